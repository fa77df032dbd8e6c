//! `throwlight inspect`

use std::path::PathBuf;

use serde_json::json;

use super::terminal;
use crate::attribute::{AttributeType, Kind, Literal};
use crate::media::{self, Bounds, Image, MediaFile, MediaKind, Model, Shader};
use crate::problem::{Error, Problem};

#[derive(clap::Args)]
pub struct Arguments {
    /// An image, model or shader file
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn facts(file: &MediaFile) -> Result<Literal, Problem> {
    Ok(match MediaKind::of(file.path()).map_err(|message| file.place().problem(message))? {
        MediaKind::Image => {
            let image: Image = media::load(file)?;
            json!({ "type": "image", "size": image.size.to_array(), "alpha": !image.is_opaque })
        }
        MediaKind::Model => {
            let model = Model::load(file)?;
            model.warnings.iter().for_each(|warning| terminal::message("warning", warning));
            let Bounds { min, max } = model.bounds();
            let bounds = [min, max].map(|corner| Kind::Vec3.write(&glam::Vec3::from(corner).into_value()));
            json!({ "type": "model", "triangles": model.triangles(), "bounds": bounds, "materials": model.materials.len() })
        }
        MediaKind::Shader => {
            let shader = Shader::load(file)?;
            let inputs: Vec<_> = shader.params.iter().map(|spec| spec.to_literal()).collect();
            json!({ "type": "shader", "moves": shader.uses_time, "inputs": inputs })
        }
    })
}

fn plain(value: &Literal) -> String {
    match value {
        Literal::String(text) => text.escape_debug().to_string(),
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
