//! A pin as triangles. Each vertex carries its canvas coordinate and a weight.

use glam::{DVec2, UVec2, Vec2};

use super::{Pin, Region};
use crate::gpu::Gpu;

/// A quad, and a strip along each of its edges.
const MOST_VERTICES: usize = 30;

#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct WarpVertex {
    /// Clip-space x, y and w. The rasteriser's division by w makes the pin perspective-correct.
    position: [f32; 3],
    canvas: [f32; 2],
    weight: f32,
}

impl WarpVertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32],
    };

    fn new(pin: &Pin, canvas: DVec2, weight: f32) -> Self {
        let point = pin.project(canvas);
        let clip = (point.truncate() / pin.output.as_dvec2() * 2.0 - point.z) * DVec2::new(1.0, -1.0);
        Self { position: clip.extend(point.z).as_vec3().into(), canvas: canvas.as_vec2().into(), weight }
    }
}

fn signed_area([a, b, c, d]: [DVec2; 4]) -> f64 {
    (c - a).perp_dot(d - b) / 2.0
}

/// `outline` with each edge moved outwards by `distance`, if that leaves a sound shape.
fn grown(outline: [DVec2; 4], distance: f64) -> Option<[DVec2; 4]> {
    let edge = |of: &[DVec2; 4], index: usize| of[(index + 1) % 4] - of[index % 4];
    let outwards = |index: usize| -edge(&outline, index).normalize().perp() * signed_area(outline).signum();
    let moved = [0, 1, 2, 3].map(|index| {
        let (before, after) = (outwards(index + 3), outwards(index));
        outline[index] + (before + after) * distance / (1.0 + before.dot(after))
    });
    (0..4).all(|index| edge(&moved, index).dot(edge(&outline, index)) > 0.0).then_some(moved)
}

fn quad([a, b, c, d]: [WarpVertex; 4]) -> [WarpVertex; 6] {
    [a, b, c, a, c, d]
}

/// The pinned quad with a pixel-wide ramp around it, which smooths its edges at no cost per pixel.
fn smooth_edged(pin: &Pin, outline: [DVec2; 4]) -> Option<Vec<WarpVertex>> {
    let ring = |distance: f64, weight: f32| {
        let [a, b, c, d] =
            grown(outline, distance)?.map(|at| Some(WarpVertex::new(pin, pin.to_canvas(at)?, weight)));
        Some([a?, b?, c?, d?])
    };
    let (inner, outer) = (ring(-0.5, 1.0)?, ring(0.5, 0.0)?);
    let strips = (0..4).flat_map(|i| quad([outer[i], outer[(i + 1) % 4], inner[(i + 1) % 4], inner[i]]));
    Some(quad(inner).into_iter().chain(strips).collect())
}

/// How a picture is laid on its target.
pub struct Warp {
    pub pin: Pin,
    pub vertices: wgpu::Buffer,
    pub vertex_count: u32,
    /// Whether the picture covers the target from edge to edge.
    pub fills: bool,
    pub is_aligned: bool,
    pub least_scale: f32,
    /// Output pixels covered for each canvas pixel shown.
    pub magnification: f32,
}

impl Warp {
    pub fn new(gpu: &Gpu, pin: Pin) -> Self {
        let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST;
        let vertices =
            gpu.create_buffer_with(usage, &[<WarpVertex as bytemuck::Zeroable>::zeroed(); MOST_VERTICES]);
        Self::in_buffer(gpu, pin, vertices)
    }

    /// Its successor, which takes over its buffer.
    pub fn repinned(&self, gpu: &Gpu, pin: Pin) -> Self {
        Self::in_buffer(gpu, pin, self.vertices.clone())
    }

    fn in_buffer(gpu: &Gpu, pin: Pin, vertices: wgpu::Buffer) -> Self {
        let outline = pin.outline(pin.crop);
        let lies_on = |region: Region| {
            let matches = |(at, corner): (&DVec2, Vec2)| at.abs_diff_eq(corner.as_dvec2(), 1e-2);
            outline.is_some_and(|outline| outline.iter().zip(region.corners()).all(matches))
        };
        let fills = lies_on(Region::of_size(pin.output));
        let [a, b, _, d] = pin.crop.corners().map(|corner| corner.as_dvec2());
        let triangles = if fills {
            // One triangle has no diagonal along which pixels are shaded twice.
            [a, b * 2.0 - a, d * 2.0 - a].map(|at| WarpVertex::new(&pin, at, 1.0)).to_vec()
        } else {
            let is_crisp = |[a, _, c, _]: &[DVec2; 4]| {
                lies_on(Region { min: a.as_vec2().round(), max: c.as_vec2().round() })
            };
            let smooth =
                outline.filter(|outline| !is_crisp(outline)).and_then(|outline| smooth_edged(&pin, outline));
            smooth.unwrap_or_else(|| {
                quad(pin.crop.corners().map(|at| WarpVertex::new(&pin, at.as_dvec2(), 1.0))).to_vec()
            })
        };
        gpu.queue.write_buffer(&vertices, 0, bytemuck::cast_slice(&triangles));
        let covered = outline.map_or(f32::INFINITY, |outline| signed_area(outline).abs() as f32);
        Self {
            pin,
            vertices,
            vertex_count: triangles.len() as u32,
            fills,
            is_aligned: pin.is_aligned(),
            least_scale: pin.least_scale(),
            magnification: covered.min(Region::of_size(pin.output).area()) / pin.crop.area(),
        }
    }

    /// The output pixels that a region of the canvas can touch: their corner and their size.
    pub fn scissor(&self, region: Region) -> (UVec2, UVec2) {
        let Some(outline) = self.pin.outline(region) else { return (UVec2::ZERO, self.pin.output) };
        let min = (outline.into_iter().fold(DVec2::INFINITY, DVec2::min) - 1.0)
            .floor()
            .as_uvec2()
            .min(self.pin.output);
        let max = (outline.into_iter().fold(DVec2::NEG_INFINITY, DVec2::max) + 1.0)
            .ceil()
            .as_uvec2()
            .min(self.pin.output);
        (min, max.saturating_sub(min))
    }
}
