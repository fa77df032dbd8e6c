//! Wavefront OBJ and MTL.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{BufReader, Read};

use glam::{Vec2, Vec3};

use super::{Material, MediaFile, Mesh, Model, Part, Pixels, Vertex};
use crate::attribute::Color;
use crate::problem::Problem;

const MOST_MEGABYTES: u64 = 1024;

/// Feeds tobj one tidy line at a time, and so knows the line that it stopped at.
struct TidyLines<'a> {
    lines: std::str::Lines<'a>,
    number: usize,
    pending: std::collections::VecDeque<u8>,
}

impl<'a> TidyLines<'a> {
    fn new(text: &'a str) -> Self {
        Self { lines: text.lines(), number: 0, pending: Default::default() }
    }

    fn push_statement(&mut self, line: &str) {
        let (keyword, rest) = line.trim().split_once(char::is_whitespace).unwrap_or_default();
        let keyword = keyword.to_ascii_lowercase();
        let numbers = rest.split('#').next().unwrap_or_default();
        let count = || numbers.split_whitespace().count();
        let words: &[&str] = match keyword.as_str() {
            "v" | "vn" | "f" => &[&keyword, numbers],
            "vt" => &["vt", numbers, "0"],
            "mtllib" | "usemtl" | "newmtl" => &[&keyword, rest.trim()],
            "map_kd" => &["map_Kd", rest],
            // One number is a grey.
            "kd" if count() > 0 => &["Kd", numbers, numbers, numbers],
            _ => &[],
        };
        for word in words {
            self.pending.extend(word.as_bytes());
            self.pending.push_back(b' ');
        }
        self.pending.push_back(b'\n');
    }
}

impl Read for TidyLines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let mut continued = String::new();
        while self.pending.is_empty()
            && let Some(line) = self.lines.next()
        {
            self.number += 1;
            match line.strip_suffix('\\').filter(|start| !start.starts_with('#')) {
                Some(start) => continued.extend([start, " "]),
                None if continued.is_empty() => self.push_statement(line),
                None => self.push_statement(&(std::mem::take(&mut continued) + line)),
            }
        }
        self.pending.read(buffer)
    }
}

/// The file name in a `map_Kd` statement, which follows options such as `-s 1 1 1`.
fn texture_name(statement: &str) -> &str {
    let mut rest = statement.trim();
    let mut is_argument = false;
    while let Some((word, after)) = rest.split_once(char::is_whitespace) {
        let is_number = word.parse::<f32>().is_ok();
        let is_option = word.starts_with('-') && !is_number;
        let follows_option = rest.len() < statement.trim().len();
        if !(is_option || is_argument || is_number && follows_option) {
            break;
        }
        (rest, is_argument) = (after.trim_start(), is_option);
    }
    rest
}

/// Reads the libraries of one `mtllib` statement: one name that may hold spaces, or several.
fn load_materials(file: &MediaFile, names: &str, warnings: &mut Vec<Problem>) -> tobj::MTLLoadResult {
    let libraries = file.sibling(names).map(|library| vec![library]).or_else(|missing| {
        let found: Vec<_> = names.split_whitespace().filter_map(|name| file.sibling(name).ok()).collect();
        if found.is_empty() { Err(file.place().problem(missing)) } else { Ok(found) }
    });
    let mut materials = Vec::new();
    for library in libraries.map_err(|problem| warnings.push(problem)).unwrap_or_default() {
        let loaded = library.read_lossy(MOST_MEGABYTES).and_then(|text| {
            let mut lines = BufReader::new(TidyLines::new(&text));
            tobj::load_mtl_buf(&mut lines)
                .map_err(|e| library.place().at_line(lines.get_ref().number).problem(e))
        });
        materials.extend(loaded.map_err(|problem| warnings.push(problem)).unwrap_or_default().0);
    }
    let by_name =
        materials.iter().enumerate().map(|(index, material)| (material.name.clone(), index)).collect();
    Ok((materials, by_name))
}

fn vertices(mesh: &tobj::Mesh) -> Vec<Vertex> {
    let count = mesh.positions.len() / 3;
    // tobj leaves an array short, and so out of step, when only some faces have that data.
    let complete = |numbers: &[f32], each: usize| numbers.len() == count * each;
    let is_bytes = mesh.vertex_color.iter().any(|value| *value > 1.5);
    let vertex = |index: usize| {
        let triple = |numbers: &[f32]| Vec3::from_slice(&numbers[index * 3..]);
        let mut vertex = Vertex::at(triple(&mesh.positions));
        if complete(&mesh.normals, 3) {
            vertex.normal = triple(&mesh.normals).normalize_or_zero();
        }
        if complete(&mesh.texcoords, 2) {
            vertex.uv = Vec2::new(mesh.texcoords[index * 2], 1.0 - mesh.texcoords[index * 2 + 1]);
        }
        if complete(&mesh.vertex_color, 3) {
            let color = triple(&mesh.vertex_color) * if is_bytes { 1.0 } else { 255.0 };
            vertex.color = color.extend(255.0).round().to_array().map(|value| value as u8);
        }
        vertex
    };
    (0..count).map(vertex).collect()
}

/// Cuts a polygon, concave or not, into triangles.
fn triangulate(corners: &[u32], vertices: &[Vertex], triangles: &mut Vec<u32>) {
    let at = |corner: usize| vertices[corners[corner % corners.len()] as usize].position.as_dvec3();
    let count = corners.len();
    let normal = (1..count - 1).map(|i| (at(i) - at(0)).cross(at(i + 1) - at(0))).sum::<glam::DVec3>();
    let is_convex = (0..count).all(|i| (at(i + 1) - at(i)).cross(at(i + 2) - at(i + 1)).dot(normal) >= 0.0);
    match normal.try_normalize().filter(|_| !is_convex) {
        None => triangles.extend((1..count - 1).flat_map(|i| [corners[0], corners[i], corners[i + 1]])),
        Some(normal) => {
            let (across, up) = normal.any_orthonormal_pair();
            let flat = (0..count).map(|i| [across, up].map(|axis| axis.dot(at(i) - at(0))));
            let mut cut: Vec<u32> = Vec::new();
            earcut::Earcut::new().earcut(flat, &[], &mut cut);
            triangles.extend(cut.into_iter().map(|corner| corners[corner as usize]));
        }
    }
}

fn append(whole: &mut Mesh, piece: tobj::Mesh) {
    let first = whole.vertices.len() as u32;
    whole.vertices.extend(vertices(&piece));
    let corners: Vec<u32> = piece.indices.into_iter().map(|index| index + first).collect();
    if piece.face_arities.is_empty() {
        return whole.indices.extend(corners);
    }
    let mut rest = corners.as_slice();
    for arity in piece.face_arities {
        let face;
        (face, rest) = rest.split_at(arity as usize);
        if face.len() >= 3 {
            triangulate(face, &whole.vertices, &mut whole.indices);
        }
    }
}

pub fn load(file: &MediaFile) -> Result<Model, Problem> {
    let text = file.read_lossy(MOST_MEGABYTES)?;
    let warnings = RefCell::new(Vec::new());
    let mut lines = BufReader::new(TidyLines::new(&text));
    let options = tobj::LoadOptions { triangulate: false, ..tobj::GPU_LOAD_OPTIONS };
    let loaded = tobj::load_obj_buf(&mut lines, &options, |names| {
        load_materials(file, &names.to_string_lossy(), &mut warnings.borrow_mut())
    });
    let (pieces, materials) = loaded.map_err(|error| {
        use tobj::LoadError::*;
        match error {
            // These are found when a group ends, not on the line at fault.
            FaceVertexOutOfBounds
            | FaceTexCoordOutOfBounds
            | FaceNormalOutOfBounds
            | FaceColorOutOfBounds => file.place().problem(error),
            _ => file.place().at_line(lines.get_ref().number).problem(error),
        }
    })?;
    drop(lines);
    drop(text);

    let mut by_material = BTreeMap::<Option<usize>, Mesh>::new();
    for piece in pieces {
        append(by_material.entry(piece.mesh.material_id).or_default(), piece.mesh);
    }
    let (materials, mut warnings) = (materials.unwrap_or_default(), warnings.into_inner());
    let material = |read: &tobj::Material| {
        let texture = read.diffuse_texture.as_deref().and_then(|statement| {
            let found = file.sibling(texture_name(statement));
            found.map_err(|missing| warnings.push(file.place().problem(missing))).ok()
        });
        let [red, green, blue] = read.diffuse.unwrap_or([1.0; 3]);
        let color_map = texture.map(|file| Pixels::File(file).into());
        Material { color: Color::rgb(red, green, blue), color_map, ..Material::default() }
    };
    let materials = materials.iter().map(material).collect();
    let part = |(material, mesh)| Part { mesh, material, ..Part::default() };
    let parts = by_material.into_iter().filter(|(_, mesh)| !mesh.indices.is_empty()).map(part).collect();
    Ok(Model { meshes: vec![parts], materials, warnings, ..Mesh::default().into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texture_names_lose_their_options_and_keep_their_spaces() {
        assert_eq!(texture_name("wood grain.png"), "wood grain.png");
        assert_eq!(texture_name("2 by 4.png"), "2 by 4.png");
        assert_eq!(texture_name("-s 1 -1 1 -clamp on -bm 2 wood grain.png"), "wood grain.png");
    }

    #[test]
    fn a_concave_face_keeps_its_area_from_any_first_corner() {
        let l_shape = [(0., 0.), (3., 0.), (3., 1.), (1., 1.), (1., 3.), (0., 3.)];
        let vertices = l_shape.map(|(y, z)| Vertex::at(Vec3::new(5.0, y, z)));
        for first in 0..6 {
            let corners: Vec<u32> = (0..6).map(|corner| (corner + first) % 6).collect();
            let mut triangles = Vec::new();
            triangulate(&corners, &vertices, &mut triangles);
            let area = |triangle: &[u32]| {
                let [a, b, c] = [0, 1, 2].map(|corner| vertices[triangle[corner] as usize].position);
                (b - a).cross(c - a).length() / 2.0
            };
            assert_eq!(triangles.chunks(3).map(area).sum::<f32>(), 5.0);
        }
    }
}
