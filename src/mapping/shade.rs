//! Flat shapes that darken a finished output. They cover only what is masked or ramped.

use glam::{DMat3, DVec2, DVec3, IVec2, UVec2, Vec4};

use super::frame::to_clip;
use super::matte::{Area, Matte};
use crate::show::venue::EdgeBlend;

const TILE: i32 = 16;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct ShadeVertex {
    position: [f32; 3],
    value: [f32; 4],
}

impl ShadeVertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x4],
    };

    /// At homogeneous pixels of an output of `size`.
    pub fn new(at: DVec3, size: UVec2, value: Vec4) -> Self {
        Self { position: to_clip(at, size), value: value.into() }
    }
}

pub fn quad<T: Copy>([a, b, c, d]: [T; 4]) -> [T; 6] {
    [a, b, c, a, c, d]
}

pub fn rectangle(min: DVec2, max: DVec2) -> [DVec2; 4] {
    [min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)]
}

/// A strip along each blended side of the unit square, which `to_pixels` places.
pub fn ramps(blend: &EdgeBlend, to_pixels: DMat3, size: UVec2) -> impl Iterator<Item = ShadeVertex> {
    // Past the rim, to take in the picture's smoothed edge.
    const BEYOND: f64 = 0.01;
    let (sides, curve) = (blend.widths().as_dvec4().to_array().into_iter().enumerate(), blend.curve);
    sides.filter(|(_, width)| *width > 0.0).flat_map(move |(side, width)| {
        quad(rectangle(DVec2::splat(-BEYOND), DVec2::new(width, 1.0 + BEYOND))).map(|at| {
            let inwards = if side < 2 { at.x } else { 1.0 - at.x };
            let local =
                if side % 2 == 0 { DVec3::new(inwards, at.y, 1.0) } else { DVec3::new(at.y, inwards, 1.0) };
            ShadeVertex::new(to_pixels * local, size, Vec4::new((at.x / width) as f32, curve, 0.0, 0.0))
        })
    })
}

/// Triangles over the parts of a whole output's matte that are black, and over those that vary.
pub fn cover(matte: &Matte) -> [Vec<ShadeVertex>; 2] {
    let (mut black, mut varied, size) = (Vec::new(), Vec::new(), matte.area.size());
    for y in (0..matte.area.max.y).step_by(TILE as usize) {
        let tile = |x| Area { min: IVec2::new(x, y), max: (IVec2::new(x, y) + TILE).min(matte.area.max) };
        let classify = |area| {
            (area, Some(matte.range(area)).filter(|(least, _)| *least < u8::MAX).map(|(_, most)| most == 0))
        };
        let tiles: Vec<_> = (0..matte.area.max.x).step_by(TILE as usize).map(tile).map(classify).collect();
        for run in tiles.chunk_by(|a, b| a.1 == b.1) {
            let corners = quad(rectangle(run[0].0.min.as_dvec2(), run[run.len() - 1].0.max.as_dvec2()));
            let vertex = |at: DVec2, value| ShadeVertex::new(at.extend(1.0), size, value);
            match run[0].1 {
                Some(true) => black.extend(corners.map(|at| vertex(at, Vec4::W))),
                Some(false) => {
                    varied.extend(corners.map(|at| vertex(at, at.as_vec2().extend(0.0).extend(0.0))))
                }
                None => {}
            }
        }
    }
    [black, varied]
}
