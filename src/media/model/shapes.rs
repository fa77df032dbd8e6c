//! The shapes that need no file. Each is centred, and its longest side is 1.

use std::f32::consts::{FRAC_PI_2, GOLDEN_RATIO, PI, TAU};

use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

use super::{Bounds, Mesh, Vertex};
use crate::name;

pub const SHAPES: &[&str] = &[
    "cube",
    "plane",
    "sphere",
    "cylinder",
    "cone",
    "torus",
    "disc",
    "capsule",
    "tetrahedron",
    "octahedron",
    "icosahedron",
    "dodecahedron",
    "knot",
];

/// Steps in a full turn.
const AROUND: u32 = 48;

fn vertex(position: Vec3, normal: Vec3, uv: Vec2) -> Vertex {
    Vertex { normal, uv, second_uv: uv, ..Vertex::at(position) }
}

/// A grid over 0..1, which runs right and down when seen from the front.
fn sheet(columns: u32, rows: u32, at: impl Fn(Vec2) -> Vertex) -> Mesh {
    let cells = |columns, rows| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    let point = |(column, row)| at(vec2(column as f32 / columns as f32, row as f32 / rows as f32));
    let vertices: Vec<Vertex> = cells(columns + 1, rows + 1).map(point).collect();
    let triangles = cells(columns, rows).flat_map(|(column, row)| {
        let [top, bottom] = [row, row + 1].map(|row| row * (columns + 1) + column);
        [[top, bottom, bottom + 1], [top, bottom + 1, top + 1]]
    });
    // At a pole, one triangle of each cell is only a line.
    let has_area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| vertices[corner as usize].position);
        (b - a).cross(c - a).length() > 1e-7
    };
    let indices = triangles.filter(has_area).flatten().collect();
    Mesh { vertices, indices }
}

/// Turns an outline about Y. From the top down, it gives a point and a normal as (outward, up).
fn lathe(rows: u32, outline: impl Fn(f32) -> [Vec2; 2]) -> Mesh {
    sheet(AROUND, rows, |uv| {
        let (sin, cos) = ((uv.x - 0.5) * TAU).sin_cos();
        let [position, normal] = outline(uv.y).map(|at| vec3(at.x * sin, at.y, at.x * cos));
        vertex(position, normal, uv)
    })
}

/// The direction that is `angle` clockwise from up.
fn bearing(angle: f32) -> Vec2 {
    angle.sin_cos().into()
}

/// A vertex in XY that faces +Z, under an upright picture of size 1.
fn flat(at: Vec2) -> Vertex {
    vertex(at.extend(0.0), Vec3::Z, vec2(0.5 + at.x, 0.5 - at.y))
}

fn plane() -> Mesh {
    sheet(1, 1, |uv| flat(vec2(uv.x - 0.5, 0.5 - uv.y)))
}

fn disc() -> Mesh {
    sheet(AROUND, 1, |uv| flat(bearing(-uv.x * TAU) * uv.y * 0.5))
}

/// Adds flat faces to `whole`, each half a unit out and then turned.
fn with_faces(mut whole: Mesh, face: &Mesh, turns: impl IntoIterator<Item = Quat>) -> Mesh {
    for turn in turns {
        let place = Affine3A::from_rotation_translation(turn, turn * Vec3::Z * 0.5);
        let placed = |at: &Vertex| vertex(place.transform_point3(at.position), turn * at.normal, at.uv);
        whole.indices.extend(face.indices.iter().map(|index| index + whole.vertices.len() as u32));
        whole.vertices.extend(face.vertices.iter().map(placed));
    }
    whole
}

fn capsule() -> Mesh {
    let quarter = AROUND / 4;
    let rows = quarter * 2 + 1;
    let mut mesh = lathe(rows, |down| {
        let row = (down * rows as f32).round() as u32;
        let (step, centre) = if row <= quarter { (row, 0.25) } else { (row - 1, -0.25) };
        let normal = bearing(step as f32 / quarter as f32 * FRAC_PI_2);
        [Vec2::Y * centre + normal * 0.25, normal]
    });
    for at in &mut mesh.vertices {
        *at = vertex(at.position, at.normal, at.uv.with_y(0.5 - at.position.y));
    }
    mesh
}

/// A tube that winds twice around a ring's axis and three times through its hole.
fn knot() -> Mesh {
    sheet(AROUND * 4, AROUND / 3, |uv| {
        let (ring, winding) = (Vec2::from_angle(uv.x * TAU * 2.0), Vec2::from_angle(uv.x * TAU * 3.0));
        let outward = (ring * winding.x).extend(winding.y);
        let along_ring = ring.perp().extend(0.0) * (2.0 + winding.x);
        let tangent = (along_ring * 2.0 + (ring * -winding.y).extend(winding.x) * 3.0).normalize();
        let normal = Quat::from_axis_angle(tangent, uv.y * TAU) * outward;
        vertex(ring.extend(0.0) * 2.0 + outward + normal * 0.45, normal, uv)
    })
}

/// A point with every choice of signs, and every rotation of its coordinates.
fn symmetric(point: Vec3) -> Vec<Vec3> {
    let mut points = Vec::new();
    for Vec3 { x, y, z } in (Bounds { min: (-point).into(), max: point.into() }).corners().map(Vec3::from) {
        for turned in [vec3(x, y, z), vec3(y, z, x), vec3(z, x, y)] {
            if !points.contains(&turned) {
                points.push(turned);
            }
        }
    }
    points
}

/// The solid with these corners, and a face in each of those directions.
fn polyhedron(corners: &[Vec3], directions: &[Vec3]) -> Mesh {
    let mut mesh = Mesh::default();
    for normal in directions.iter().map(|direction| direction.normalize()) {
        let reach = corners.iter().map(|corner| corner.dot(normal)).fold(0.0, f32::max);
        let mut face: Vec<Vec3> =
            corners.iter().copied().filter(|at| at.dot(normal) > reach - 0.01).collect();
        let up = face[0].reject_from(normal);
        let on_face = |at: Vec3| vec2(at.dot(up.cross(normal)), at.dot(up)) * 0.5 / up.length_squared();
        face.sort_by(|a, b| on_face(*a).to_angle().total_cmp(&on_face(*b).to_angle()));
        let first = mesh.vertices.len() as u32;
        mesh.indices.extend((2..face.len() as u32).flat_map(|last| [first, first + last - 1, first + last]));
        mesh.vertices.extend(face.into_iter().map(|at| vertex(at, normal, flat(on_face(at)).uv)));
    }
    mesh
}

impl Mesh {
    /// A `cube`, `plane`, `sphere`, `cylinder`, `cone`, `torus`, `disc`, `capsule`, `tetrahedron`,
    /// `octahedron`, `icosahedron`, `dodecahedron` or `knot`: centred, and 1 across.
    ///
    /// The plane, disc and knot face +Z; the other round shapes are turned about Y.
    pub fn shape(name: &str) -> Option<Self> {
        let [top, bottom] = [-FRAC_PI_2, FRAC_PI_2].map(Quat::from_rotation_x);
        let (eight, twelve) = (symmetric(Vec3::ONE), symmetric(vec3(0.0, 1.0, GOLDEN_RATIO)));
        let twenty = [eight.clone(), symmetric(vec3(0.0, GOLDEN_RATIO, 1.0 / GOLDEN_RATIO))].concat();
        let mut mesh = match name::fold(name).as_ref() {
            "cube" => {
                let sides = (0..4).map(|side| Quat::from_rotation_y(side as f32 * FRAC_PI_2));
                with_faces(Self::default(), &plane(), sides.chain([top, bottom]))
            }
            "plane" => plane(),
            "sphere" => lathe(AROUND / 2, |down| [bearing(down * PI) * 0.5, bearing(down * PI)]),
            "cylinder" => {
                with_faces(lathe(1, |down| [vec2(0.5, 0.5 - down), Vec2::X]), &disc(), [top, bottom])
            }
            "cone" => {
                let side = lathe(8, |down| [vec2(down * 0.5, 0.5 - down), vec2(2.0, 1.0).normalize()]);
                with_faces(side, &disc(), [bottom])
            }
            "torus" => lathe(AROUND / 2, |down| {
                let normal = bearing(down * TAU - FRAC_PI_2);
                [Vec2::X * 0.35 + normal * 0.15, normal]
            }),
            "disc" => disc(),
            "capsule" => capsule(),
            "tetrahedron" => {
                let (even, odd): (Vec<_>, Vec<_>) = eight.iter().partition(|at| at.element_product() > 0.0);
                polyhedron(&even, &odd)
            }
            "octahedron" => polyhedron(&symmetric(Vec3::X), &eight),
            "icosahedron" => polyhedron(&twelve, &twenty),
            "dodecahedron" => polyhedron(&twenty, &twelve),
            "knot" => knot(),
            _ => return None,
        };
        let bounds = Bounds::around(mesh.vertices.iter().map(|vertex| vertex.position));
        for vertex in &mut mesh.vertices {
            vertex.position = (vertex.position - Vec3::from(bounds.centre())) / bounds.size().max_element();
        }
        Some(mesh)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn triangles(name: &str) -> Vec<[Vertex; 3]> {
        let mesh = Mesh::shape(name).unwrap();
        mesh.check().unwrap();
        mesh.indices
            .as_chunks()
            .0
            .iter()
            .map(|corners| corners.map(|at| mesh.vertices[at as usize]))
            .collect()
    }

    #[test]
    fn every_shape_is_wound_as_its_normals_point_and_its_picture_is_not_mirrored() {
        for name in SHAPES {
            for [a, b, c] in triangles(name) {
                let facing = (b.position - a.position).cross(c.position - a.position).normalize();
                assert!([a, b, c].iter().all(|at| at.normal.dot(facing) > 0.9), "{name}");
                assert!((b.uv - a.uv).perp_dot(c.uv - a.uv) < 0.0, "{name}");
                assert!((a.uv - 0.5).abs().max_element() < 0.5001, "{name}");
            }
        }
    }

    #[test]
    fn solids_hold_the_volumes_of_geometry() {
        let volumes = [
            ("cube", 1.0),
            ("sphere", PI / 6.0),
            ("cylinder", PI / 4.0),
            ("cone", PI / 12.0),
            ("torus", TAU * 0.35 * PI * 0.15 * 0.15),
            ("capsule", PI / 48.0 + PI / 32.0),
            ("tetrahedron", 1.0 / 3.0),
            ("octahedron", 1.0 / 6.0),
            ("icosahedron", 2.181_695 / GOLDEN_RATIO.powi(3)),
            ("dodecahedron", 7.663_119 / GOLDEN_RATIO.powi(6)),
        ];
        for (name, expected) in volumes {
            let cone = |[a, b, c]: [Vertex; 3]| a.position.dot(b.position.cross(c.position)) / 6.0;
            let volume: f32 = triangles(name).into_iter().map(cone).sum();
            assert!((volume / expected - 1.0).abs() < 0.02, "{name}: {volume}");
        }
    }

    #[test]
    fn flat_shapes_face_the_viewer_with_the_picture_upright() {
        for at in ["Plane", "disc"].into_iter().flat_map(triangles).flatten() {
            assert_eq!((at.position.z, at.normal), (0.0, Vec3::Z));
            assert!(at.uv.abs_diff_eq(vec2(at.position.x + 0.5, 0.5 - at.position.y), 1e-5));
        }
    }
}
