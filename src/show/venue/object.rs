//! The real object, the projectors around it, and the point pairs that place them.

use glam::{Affine3A, DVec2, DVec3, EulerRot, Quat, Vec2, Vec3};

use super::surface::read_named;
use crate::attribute::{Declared, Literal, Scale3, attributes, describe};
use crate::media::{Bounds, MediaFile, Mesh, Model};
use crate::show::table::Table;

const MOST_TRIANGLES: usize = 4_000_000;

attributes! {
    /// A projector's pose and lens. Unturned, it points down -Z with Y up.
    pub struct Projector {
        /// Where its lens is.
        position: Vec3 = Vec3::ZERO;
        /// Degrees about X, then Y, then Z.
        rotation: Vec3 = Vec3::ZERO;
        /// Degrees from top to bottom, with no shift.
        fov: f32 = 30.0, 0.1..=175.0;
        /// Where its axis meets the picture, in widths and heights from the middle, rightwards and downwards.
        shift: Vec2 = Vec2::ZERO, -8.0..=8.0;
        /// The width of its beam over the height; 0 takes the output's.
        aspect: f32 = 0.0, 0.0..=100.0;
    }
}

attributes! {
    pub struct Placing {
        /// Where the model's origin is.
        position: Vec3 = Vec3::ZERO;
        /// Degrees about X, then Y, then Z.
        rotation: Vec3 = Vec3::ZERO;
        /// Along each axis.
        scale: Scale3 = Scale3(Vec3::ONE);
    }
}

fn turn(degrees: Vec3) -> Quat {
    Quat::from_euler(EulerRot::XYZEx, degrees.x.to_radians(), degrees.y.to_radians(), degrees.z.to_radians())
}

impl Projector {
    pub fn at(position: Vec3, orientation: Quat) -> Self {
        let rotation = glam::DVec3::from(orientation.as_dquat().normalize().to_euler(EulerRot::XYZEx));
        Self { position, rotation: rotation.map(f64::to_degrees).as_vec3(), ..Self::defaults() }
    }

    pub fn orientation(&self) -> Quat {
        turn(self.rotation)
    }

    pub(super) fn from_table(mut table: Table<'_>) -> Self {
        let projector = table.unwired(Self::schema()).read();
        table.finish("projector");
        projector
    }
}

/// A point of the object, and the pixel that lights it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointPair {
    pub world: DVec3,
    /// From the top left of an output of its `size`.
    pub pixel: DVec2,
}

fn coordinates<const N: usize>(literal: &Literal) -> Result<[f64; N], String> {
    let number = |item: &Literal| item.as_f64().filter(|number| number.abs() < 1e9);
    let numbers = literal.as_array().and_then(|items| items.iter().map(number).collect::<Option<Vec<_>>>());
    (numbers.and_then(|numbers| numbers.try_into().ok()))
        .ok_or_else(|| format!("expected {N} numbers, found {}", describe(literal)))
}

impl PointPair {
    pub(super) fn read(mut table: Table<'_>) -> Option<Self> {
        table.text("label");
        table.text("name");
        if !(table.has("world") && table.has("pixel")) {
            table.report("", "a point needs `world = [x, y, z]` and `pixel = [x, y]`");
        }
        let (world, pixel) = (table.parse("world", coordinates), table.parse("pixel", coordinates));
        table.finish("point");
        Some(Self { world: world?.into(), pixel: pixel?.into() })
    }
}

/// A model of what is projected on, as one mesh in the room's coordinates.
#[derive(Debug, PartialEq)]
pub struct RealObject {
    pub positions: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub triangles: Vec<[u32; 3]>,
    pub bounds: Bounds,
}

impl RealObject {
    fn of(model: &Model, placing: Affine3A) -> Self {
        let (mut positions, mut uvs, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        for (node, transform) in model.nodes.iter().zip(model.transforms()) {
            for part in node.mesh.iter().flat_map(|mesh| &model.meshes[*mesh]) {
                let (first, transform) = (positions.len() as u32, placing * transform);
                triangles.extend(
                    part.mesh
                        .indices
                        .as_chunks()
                        .0
                        .iter()
                        .map(|corners: &[u32; 3]| corners.map(|index| first + index)),
                );
                positions.extend(part.mesh.vertices.iter().map(|at| transform.transform_point3(at.position)));
                uvs.extend(part.mesh.vertices.iter().map(|vertex| vertex.uv));
            }
        }
        Self { bounds: Bounds::around(positions.iter().copied()), positions, uvs, triangles }
    }

    pub(super) fn read(root: &mut Table<'_>, file: &MediaFile) -> Option<Self> {
        let mut table = root.table("object")?;
        let Placing { position, rotation, scale } = table.unwired(Placing::schema()).read();
        if !table.has("model") {
            table.report("", "the object needs a `model`: a file, or a shape like \"cube\"");
        }
        let shape = table.peek_text("model").and_then(Mesh::shape).map(Model::from);
        let model = shape.or_else(|| read_named(&mut table, "model", file, Model::load));
        let model = model.filter(|model| {
            let fits = (1..=MOST_TRIANGLES).contains(&model.triangles());
            fits.ok_or_else(|| {
                table.report("model", format!("the object needs 1 to {MOST_TRIANGLES} triangles"))
            })
            .is_ok()
        });
        table.finish("object");
        Some(Self::of(&model?, Affine3A::from_scale_rotation_translation(scale.0, turn(rotation), position)))
    }
}
