//! Triangles and what they are painted with.

use glam::{Vec2, Vec3};

use super::MediaFile;
use crate::attribute::Color;

/// A corner of a triangle.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Vertex {
    /// Right-handed, with Y up.
    pub position: Vec3,
    /// Zero shades the triangle flat.
    pub normal: Vec3,
    /// From the texture's top left.
    pub uv: Vec2,
    /// sRGB-encoded red, green, blue and alpha.
    pub color: [u8; 4],
}

impl Vertex {
    /// A white, flat-shaded vertex.
    pub fn at(position: Vec3) -> Self {
        Self { position, normal: Vec3::ZERO, uv: Vec2::ZERO, color: [u8::MAX; 4] }
    }
}

/// Triangles, as three indices each into `vertices`.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// The corners.
    pub vertices: Vec<Vertex>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
}

/// The triangles of a model that share a material.
pub struct Part {
    pub mesh: Mesh,
    pub color: Color,
    pub texture: Option<MediaFile>,
}

/// What a model file holds.
pub struct Model {
    pub parts: Vec<Part>,
    /// What it refers to and could not be found; it is drawn without.
    pub warnings: Vec<crate::problem::Problem>,
}

impl Model {
    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        self.parts.iter().flat_map(|part| &part.mesh.vertices).map(|vertex| vertex.position)
    }

    pub fn triangles(&self) -> usize {
        self.parts.iter().map(|part| part.mesh.indices.len() / 3).sum()
    }

    /// The least and the greatest corner of the box around it.
    pub fn bounds(&self) -> [Vec3; 2] {
        self.positions()
            .fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[min, max], at| [min.min(at), max.max(at)])
    }
}
