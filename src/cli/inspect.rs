//! `throwlight inspect`

use std::path::PathBuf;

use glam::Vec3;
use serde_json::json;

use super::terminal;
use crate::attribute::{AttributeType, Declared, Kind, Literal};
use crate::import::Draft;
use crate::media::clip::{self, Abilities, Clip, Facts, Layout, Light};
use crate::media::{
    self, Animation, Bounds, Drawing, Fixture, Image, Lut, MediaFile, MediaKind, Model, Shader,
};
use crate::problem::{Error, Printable, Problem};
use crate::show::ClipAttributes;
use crate::signal::sound::{SoundFacts, SoundFile};

#[derive(clap::Args)]
pub struct Arguments {
    /// An image, clip, sound, model or shader file
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn model_facts(model: &Model) -> Literal {
    let Bounds { min, max } = model.bounds();
    // Adding zero turns -0 into 0.
    let bounds = [min, max].map(|corner| Kind::Vec3.write(&Vec3::from(corner + 0.0).into_value()));
    let (mut cameras, mut lights) = (Vec::new(), Vec::new());
    for node in &model.nodes {
        match node.fixture {
            Some(Fixture::Perspective { .. } | Fixture::Orthographic { .. }) => cameras.push(&node.name),
            Some(_) => lights.push(&node.name),
            None => {}
        }
    }
    let clip = |clip: &Animation| json!({ "name": clip.name, "seconds": Kind::Float.write(&clip.seconds().into_value()) });
    json!({
        "type": "model",
        "triangles": model.triangles(),
        "bounds": bounds,
        "nodes": model.nodes.iter().map(|node| &node.name).collect::<Vec<_>>(),
        "materials": model.materials.len(),
        "animations": model.animations.iter().map(clip).collect::<Vec<_>>(),
        "cameras": cameras,
        "lights": lights,
        "skins": model.skins.len(),
    })
}

fn rounded(number: f64, decimals: i32) -> f64 {
    (number * 10f64.powi(decimals)).round() / 10f64.powi(decimals)
}

fn sound_facts(file: &MediaFile) -> Result<Literal, Problem> {
    let SoundFacts { seconds, bpm } =
        SoundFile::open(file.path()).and_then(SoundFile::facts).map_err(|why| file.place().problem(why))?;
    Ok(json!({ "type": "sound", "seconds": rounded(seconds, 3), "bpm": bpm.map(|bpm| rounded(bpm, 1)) }))
}

fn clip_facts(file: &MediaFile) -> Result<Literal, Problem> {
    let (clip, _) = Clip::open(file, Abilities::ALL, ClipAttributes::defaults().fps.into())?;
    let Facts { codec, format, duration, frames_per_second, has_sound, fault, .. } = &clip.facts;
    fault.iter().for_each(|why| terminal::message("warning", &file.place().problem(why)));
    let coding = if let Layout::Yuv(coding) = format.layout { Some(coding) } else { None };
    Ok(json!({
        "type": "video",
        "codec": codec,
        "size": format.shown_size().to_array(),
        "stored_size": format.size.to_array(),
        "fps": rounded(*frames_per_second, 6),
        "frames": clip.count_frames()?,
        "seconds": rounded(clip::seconds(*duration), 6),
        "alpha": format.has_alpha,
        "sound": has_sound,
        "bits": coding.map(|coding| coding.bits),
        "matrix": coding.map(|coding| format!("{:?}", coding.matrix).to_lowercase()),
        "range": coding.map(|coding| if coding.is_full_range { "full" } else { "limited" }),
        "hdr": matches!(format.light, Light::Pq | Light::Hlg),
    }))
}

fn lut_facts(Lut { curves, cube }: &Lut) -> Literal {
    let (tables, write) = (curves.iter().chain(cube), |row: Vec3| Kind::Vec3.write(&row.into_value()));
    json!({
        "type": "lut",
        "size_1d": curves.as_ref().map(|table| table.side),
        "size_3d": cube.as_ref().map(|table| table.side),
        "domain": tables.clone().next().map(|table| table.domain.map(write)),
        "rows": tables.clone().map(|table| table.rows.len()).sum::<usize>(),
        "last_row": tables.flat_map(|table| &table.rows).next_back().copied().map(write),
    })
}

/// What `import` would make of it.
fn mapping_facts(draft: &Draft) -> Literal {
    let output = |table: &toml_edit::Table| {
        let surfaces =
            table.get("surface").and_then(|list| list.as_array_of_tables()).map_or(0, |list| list.len());
        let size = [0, 1].map(|axis| table["size"][axis].as_integer());
        json!({ "name": table["name"].as_str(), "size": size, "surfaces": surfaces })
    };
    json!({
        "type": "mapping",
        "canvas": draft.canvas.map(|size| size.to_array()),
        "outputs": draft.outputs.iter().map(output).collect::<Vec<_>>(),
        "meshes": draft.mesh_sizes.iter().map(|size| size.to_array()).collect::<Vec<_>>(),
        "not_carried_over": draft.lost,
    })
}

pub fn facts(file: &MediaFile) -> Result<Literal, Problem> {
    match file.path().extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "cube" => return Ok(lut_facts(&Lut::load(file)?)),
        "xml" | "mpcdi" | "data" | "pfm" => return Ok(mapping_facts(&Draft::read(file, "")?)),
        other if SoundFile::has_extension(other) => return sound_facts(file),
        _ => {}
    }
    Ok(match MediaKind::of_file(file).map_err(|message| file.place().problem(message))? {
        MediaKind::Image => {
            let image: Image = media::load(file)?;
            json!({ "type": "image", "size": image.size.to_array(), "alpha": !image.is_opaque })
        }
        MediaKind::Clip => clip_facts(file)?,
        MediaKind::Svg => {
            let drawing = Drawing::load(file)?;
            drawing.warnings.iter().for_each(|warning| terminal::message("warning", warning));
            json!({ "type": "svg", "size": Kind::Vec2.write(&drawing.size.into_value()) })
        }
        MediaKind::Model => {
            let model = Model::load(file)?;
            model.warnings.iter().for_each(|warning| terminal::message("warning", warning));
            model_facts(&model)
        }
        MediaKind::Shader => {
            let shader = Shader::load(file)?;
            let inputs: Vec<_> = shader.params_schema(false).iter().map(|spec| spec.to_literal()).collect();
            json!({ "type": "shader", "dialect": shader.dialect, "moves": shader.moves(), "inputs": inputs })
        }
    })
}

fn plain(value: &Literal) -> String {
    match value {
        Literal::String(text) => Printable(&text.replace('\n', "\\n")).to_string(),
        Literal::Array(items) if items.iter().any(Literal::is_object) => {
            items.iter().map(|item| format!("\n  {}", plain(item))).collect()
        }
        Literal::Array(items) => format!("[{}]", items.iter().map(plain).collect::<Vec<_>>().join(", ")),
        Literal::Object(fields) => lines(fields).join(", "),
        other => other.to_string(),
    }
}

fn lines(fields: &serde_json::Map<String, Literal>) -> Vec<String> {
    let filled = fields.iter().filter(|(_, value)| !value.is_null() && *value != "");
    filled.map(|(key, value)| format!("{key}: {}", plain(value))).collect()
}

pub fn run(arguments: &Arguments) -> Result<(), Error> {
    let text = match facts(&MediaFile::on_disk(&arguments.file)?)? {
        Literal::Object(fields) if !arguments.json => lines(&fields).join("\n"),
        facts => facts.to_string(),
    };
    terminal::result(text).map(drop)
}
