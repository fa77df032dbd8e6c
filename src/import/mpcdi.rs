//! VESA's MPCDI: an archive, or its XML alone.

use std::io::Read;

use glam::{DMat3, DVec2, DVec3, Quat, UVec2, Vec2};
use toml_edit::{Array, ArrayOfTables, InlineTable, Table};
use usvg::roxmltree::{Document, Node};

use super::xml::{self, Element, Fault};
use super::{Draft, MOST_MEGABYTES, brief, put};
use crate::media::WarpMesh;
use crate::problem::Place;
use crate::show::venue::{Projector, number, numbers};

/// Nodes each way; a finer grid is thinned out to this.
const FINEST: u32 = 257;
/// Of a region, which has use for one of each kind.
const MOST_FILES: usize = 16;

/// Gives a file that the XML names.
type Fetch<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, String>;

/// A PFM image whose samples say what each part of the projector's picture shows.
pub fn read_grid(bytes: &[u8], starts_at_bottom: bool) -> Result<WarpMesh, String> {
    let mut words = bytes.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).skip(1);
    let mut next = || std::str::from_utf8(words.next()?).ok()?.parse::<f32>().ok();
    let header = next().zip(next()).zip(next()).filter(|_| bytes.starts_with(b"PF"));
    let (sides, scale) = header.ok_or("this is not a PFM grid of three channels")?;
    let full = Vec2::from(sides).min(Vec2::splat(65536.0)).as_uvec2();
    let start = bytes
        .len()
        .checked_sub(full.x as usize * full.y as usize * 12)
        .filter(|start| *start > 8 && full.min_element() >= 2);
    let samples = bytes[start.ok_or("the PFM grid is cut short, or smaller than 2 by 2")?..].as_chunks().0;
    let size = full.min(UVec2::splat(FINEST));
    let read = if scale < 0.0 { f32::from_le_bytes } else { f32::from_be_bytes };
    let nodes: Vec<_> = WarpMesh::even(size)
        .points
        .iter()
        .map(|share| (*share * (full - 1).as_vec2()).round().as_uvec2())
        .collect();
    let sample = |at: &UVec2| {
        let index = (if starts_at_bottom { full.y - 1 - at.y } else { at.y } as usize * full.x as usize
            + at.x as usize)
            * 3;
        Some(Vec2::new(read(samples[index]), read(samples[index + 1]))).filter(|uv| uv.is_finite())
    };
    Ok(WarpMesh {
        points: nodes.iter().map(|at| at.as_vec2() / (full - 1).as_vec2()).collect(),
        uvs: Some(nodes.iter().map(|at| sample(at).unwrap_or_default()).collect()),
        levels: Some(nodes.iter().map(|at| sample(at).map_or(-1.0, |_| 1.0)).collect()),
        ..WarpMesh::even(size)
    })
}

fn projector(
    frustum: Node<'_, '_>,
    frame: Option<Node<'_, '_>>,
    size: DVec2,
    lost: &mut Vec<String>,
) -> Result<Option<Projector>, Fault> {
    let vector = |name: &str, default: DVec3| {
        let part = |axis: usize| {
            frame.map_or(Ok(None), |frame| frame.number(&format!("{name}{}", ["x", "y", "z"][axis])))
        };
        Ok::<_, Fault>(DVec3::new(
            part(0)?.unwrap_or(default.x),
            part(1)?.unwrap_or(default.y),
            part(2)?.unwrap_or(default.z),
        ))
    };
    let angle = |name| frustum.number(name).map(|degrees| degrees.unwrap_or(0.0).to_radians());
    // Yaw turns about what is down for the unturned projector, pitch about its right, and roll about its beam.
    let [right, up, back] =
        [vector("pitch", DVec3::X)?, -vector("yaw", DVec3::NEG_Y)?, -vector("roll", DVec3::NEG_Z)?]
            .map(DVec3::normalize_or_zero);
    let axes = DMat3::from_cols(right, up, back);
    let turn = axes
        * DMat3::from_rotation_y(-angle("yaw")?)
        * DMat3::from_rotation_x(angle("pitch")?)
        * DMat3::from_rotation_z(-angle("roll")?);
    let top_left = DVec2::new(angle("leftAngle")?.tan(), -angle("upAngle")?.tan());
    let span = DVec2::new(angle("rightAngle")?.tan(), -angle("downAngle")?.tan()) - top_left;
    let (fov, shift, aspect) =
        ((span.y / 2.0).atan().to_degrees() * 2.0, -top_left / span - 0.5, span.x / span.y);
    if axes.determinant() < 0.999
        || !((0.1..=175.0).contains(&fov)
            && (0.01..=100.0).contains(&aspect)
            && shift.abs().max_element() <= 8.0)
    {
        lost.push("its pose, as its axes are not right-handed or its frustum is no projector's".into());
        return Ok(None);
    }
    Ok(Some(Projector {
        fov: fov as f32,
        shift: shift.as_vec2(),
        aspect: if (aspect * size.y - size.x).abs() < 0.05 { 0.0 } else { aspect as f32 },
        ..Projector::at(vector("pos", DVec3::ZERO)?.as_vec3(), Quat::from_mat3(&turn.as_mat3()))
    }))
}

fn read_region(
    region: Node<'_, '_>,
    is_flat: bool,
    fetch: Fetch<'_>,
    draft: &mut Draft,
) -> Result<(), Fault> {
    let (id, mut lost) = (region.attribute("id").unwrap_or("region"), Vec::new());
    let pair = |[x, y]: [&str; 2], default: DVec2| {
        Ok::<_, Fault>(DVec2::new(
            region.number(x)?.unwrap_or(default.x),
            region.number(y)?.unwrap_or(default.y),
        ))
    };
    let size = pair(["xResolution", "yResolution"], DVec2::new(1920.0, 1080.0))?;
    let (mut output, mut surface) = (draft.output(id, size.as_uvec2()), Table::new());
    match region.child("frustum").filter(|_| !is_flat) {
        Some(frustum) => {
            let projector = projector(frustum, region.child("coordinateFrame"), size, &mut lost)?;
            projector
                .into_iter()
                .for_each(|pose| put(&mut output, "projector", InlineTable::from_iter(pose.entries())));
        }
        None => {
            let (corner, part) = (pair(["x", "y"], DVec2::ZERO)?, pair(["xsize", "ysize"], DVec2::ONE)?);
            put(
                &mut surface,
                "crop",
                numbers([corner.x, corner.y, part.x, part.y].map(|share| share.clamp(0.0, 1.0))),
            );
        }
    }
    let files = region.document().root_element().child("files");
    let sets = files.iter().flat_map(Node::children).filter(|set| set.attribute("region") == Some(id));
    let files: Vec<_> = sets.flat_map(|set| set.children()).filter(Node::is_element).collect();
    let id = brief(id);
    if files.len() > MOST_FILES {
        return Err(format!("region `{id}` has more than the limit of {MOST_FILES} files").into());
    }
    for file in files {
        let (kind, path) = (
            file.tag_name().name(),
            file.child("path").and_then(|path| path.text()).unwrap_or_default().trim(),
        );
        let read = match kind {
            "geometryWarpFile" if is_flat => fetch(path)
                .and_then(|bytes| read_grid(&bytes, false))
                .map(|mesh| put(&mut surface, "mesh", draft.mesh(&mesh))),
            "alphaMap" => fetch(path).and_then(|bytes| {
                file.number("gammaEmbedded")
                    .map_err(|fault| fault.message)?
                    .into_iter()
                    .for_each(|gamma| put(&mut output, "gamma", number(gamma.clamp(1.0, 4.0))));
                let mask = InlineTable::from_iter([("image", draft.add_file("blend.png", bytes))]);
                put(&mut output, "masks", Array::from_iter([mask]));
                Ok(())
            }),
            "geometryWarpFile" => Err("give the venue an [object] with a model of the screen instead".into()),
            "betaMap" => Err("set `black_level` instead".into()),
            _ => Err("a venue has nothing like it".into()),
        };
        lost.extend(read.err().map(|reason| format!("its {kind} `{path}`: {reason}")));
    }
    let others = region
        .children()
        .filter(|part| part.is_element() && !part.is("frustum") && !part.is("coordinateFrame"));
    lost.extend(others.map(|part| format!("<{}>", part.tag_name().name())));
    if !surface.is_empty() {
        output["surface"] = ArrayOfTables::from_iter([surface]).into();
    }
    draft.outputs.push(output);
    draft.lost.extend(lost.into_iter().map(|lost| format!("region `{id}`: {lost}")));
    Ok(())
}

pub fn read(document: &Document<'_>, fetch: Fetch<'_>, draft: &mut Draft) -> Result<(), Fault> {
    let root = document.root_element();
    let is_flat = root.attribute("profile").is_none_or(|profile| profile.eq_ignore_ascii_case("2d"));
    root.descendants()
        .filter(|node| node.is("region"))
        .take(65)
        .try_for_each(|region| read_region(region, is_flat, fetch, draft))?;
    if !is_flat {
        draft
            .lost
            .push("a model of what the projectors light; add an [object] in the same coordinates".into());
    } else if root.descendants().filter(|node| node.is("buffer")).count() > 1 {
        draft.lost.push("its separate buffers; every region now shows the one canvas".into());
    }
    let others =
        root.children().filter(|part| part.has_children() && !part.is("display") && !part.is("files"));
    draft.lost.extend(others.map(|part| format!("<{}>", part.tag_name().name())));
    if draft.outputs.is_empty() { Err("this MPCDI file has no regions".into()) } else { Ok(()) }
}

pub fn read_archive(bytes: &[u8], draft: &mut Draft) -> Result<(), String> {
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(bytes)).map_err(|error| error.to_string())?;
    let mut room = MOST_MEGABYTES << 22;
    let mut fetch = |path: &str| {
        let wanted = path.replace('\\', "/").to_lowercase();
        let is_wanted = |name: &str| name == wanted || name.ends_with(&format!("/{wanted}"));
        let index = (0..archive.len()).find(|index| {
            archive
                .name_for_index(*index)
                .and_then(Result::ok)
                .is_some_and(|name| is_wanted(&name.to_lowercase()))
        });
        let entry = archive
            .by_index(index.ok_or(format!("the archive has no `{path}`"))?)
            .map_err(|error| error.to_string())?;
        let mut content = Vec::new();
        room -= entry.take(room).read_to_end(&mut content).map_err(|error| error.to_string())? as u64;
        if room == 0 {
            Err(format!("the archive unpacks to more than the limit of {} MB", MOST_MEGABYTES * 4))
        } else {
            Ok(content)
        }
    };
    let text = encoding_rs::UTF_8.decode(&fetch("mpcdi.xml")?).0.into_owned();
    xml::read(&text, &Place::file("mpcdi.xml"), |document| read(document, &mut fetch, draft))
        .map_err(|problem| problem.to_string())
}
