//! Wavefront OBJ: one node, with a part for each material.

mod mtl;
mod statement;
mod tidy;

use std::io::BufReader;

use glam::{Vec2, Vec3};

use self::tidy::{Style, Tidy};
use super::faces::{self, Faces, Triangle};
use super::links::{self, Links};
use super::{Material, Mesh, Model, Vertex};
use crate::media::MediaFile;
use crate::problem::Problem;

fn vertices(mesh: &tobj::Mesh) -> Vec<Vertex> {
    let is_bytes = mesh.vertex_color.iter().any(|value| *value > 1.5 && value.is_finite());
    let vertex = |index: usize| {
        let triple = |numbers: &[f32]| Vec3::from_slice(&numbers[index * 3..]);
        let uv = faces::upright(Vec2::from_slice(&mesh.texcoords[index * 2..]));
        let normal = triple(&mesh.normals).normalize_or_zero();
        let mut vertex = Vertex { normal, uv, ..Vertex::at(triple(&mesh.positions)) };
        if !mesh.vertex_color.is_empty() {
            let color = triple(&mesh.vertex_color) * if is_bytes { 1.0 } else { 255.0 };
            vertex.color = color.extend(255.0).round().to_array().map(|value| value as u8);
        }
        vertex
    };
    (0..mesh.positions.len() / 3).map(vertex).collect()
}

/// The materials that faces use, and the index among them of each name that `tidy` met.
fn materials(file: &MediaFile, tidy: &Tidy, links: &mut Links) -> (Vec<Material>, Vec<Option<u32>>) {
    let mut library = mtl::Library::default();
    for (line, names) in &tidy.libraries {
        library.add(file, &file.place().at_line(*line), names, links);
    }
    let mut materials = Vec::new();
    let index = |(line, name): &(usize, String)| {
        let Some(material) = library.get(name) else {
            if library.is_complete() {
                links.warn(&file.place().at_line(*line), format!("no library has the material `{name}`"));
            }
            return None;
        };
        materials.push(material.clone());
        Some(materials.len() as u32 - 1)
    };
    let indices = tidy.materials.iter().map(index).collect();
    (materials, indices)
}

pub fn load(file: &MediaFile) -> Result<Model, Problem> {
    let text = statement::read(file)?;
    let mut lines = BufReader::new(Tidy::new(&text));
    let options = tobj::LoadOptions { triangulate: false, ..tobj::GPU_LOAD_OPTIONS };
    let loaded = tobj::load_obj_buf(&mut lines, &options, |_| Ok(Default::default()));
    let tidy = lines.into_inner();
    let (mut pieces, _) = loaded.map_err(|error| {
        file.place().at_line(tidy.line).problem(tidy.fault.clone().unwrap_or_else(|| error.to_string()))
    })?;
    let mesh = pieces.pop().map_or_default(|piece| piece.mesh);

    let mut links = Links::new(links::find);
    let (materials, indices) = materials(file, &tidy, &mut links);
    let mut faces = Faces { vertices: vertices(&mesh), triangles: Vec::new() };
    let mut rest = mesh.indices.as_slice();
    for (face, Style { material, smoothing }) in tidy.styles.iter().enumerate() {
        let corners;
        // tobj lists no arities when all are 3.
        (corners, rest) = rest.split_at(mesh.face_arities.get(face).map_or(3, |arity| *arity as usize));
        let material = material.and_then(|name| indices[name as usize]);
        faces.add_polygon(corners, Triangle { material, smoothing: *smoothing, ..Triangle::default() });
    }
    drop((mesh, tidy));
    drop(text);
    let meshes = vec![faces.into_parts(|a, b| a == b)];
    Ok(Model { meshes, materials, warnings: links.warnings, ..Mesh::default().into() })
}
