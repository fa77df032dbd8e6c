//! The depth buffer, multisampled target and shadow maps, which all worlds take turns with.

use std::sync::Arc;

use glam::UVec2;

use super::pipelines::DEPTH;
use crate::gpu::{Gpu, Resources, TARGET_FORMAT};
use crate::problem::Problem;

/// A small picture, such as a thumbnail, shows nothing of a larger map but its cost.
fn shadow_side(canvas: UVec2) -> u32 {
    if canvas.max_element() <= 128 { 1024 } else { 2048 }
}

pub struct Attachments {
    pub depth: wgpu::TextureView,
    pub multisampled: Option<wgpu::TextureView>,
}

/// A layer for each light that casts shadows.
pub struct ShadowMaps {
    pub all: wgpu::TextureView,
    pub layers: Vec<wgpu::TextureView>,
    pub side: u32,
    pub compare: wgpu::Sampler,
}

impl ShadowMaps {
    /// With no `count`, a stand-in.
    fn new(gpu: &Gpu, count: u32, side: u32) -> Self {
        let texture = gpu.create_texture(&wgpu::TextureDescriptor {
            label: Some("shadow maps"),
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: count.max(1) },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: DEPTH,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let view = |dimension, base_array_layer, array_layer_count| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                base_array_layer,
                array_layer_count,
                ..Default::default()
            })
        };
        Self {
            side,
            all: view(wgpu::TextureViewDimension::D2Array, 0, None),
            layers: (0..count).map(|layer| view(wgpu::TextureViewDimension::D2, layer, Some(1))).collect(),
            compare: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RigSize {
    pub canvas: UVec2,
    pub samples: u32,
    pub shadow_maps: u32,
}

pub struct Rig {
    pub attachments: Arc<Attachments>,
    pub shadows: Arc<ShadowMaps>,
    /// Bound while the real ones are drawn.
    pub no_shadows: Arc<ShadowMaps>,
}

impl Rig {
    /// `None` while any of it is being made in the background.
    pub fn request(size: RigSize, resources: &Resources) -> Option<Result<Self, Problem>> {
        let RigSize { canvas, samples, shadow_maps } = size;
        let attachments = resources.request(format!("{canvas} {samples}"), move |resources| {
            let gpu = resources.gpu();
            let make = |format| {
                gpu.create_plain_texture(canvas, format, wgpu::TextureUsages::RENDER_ATTACHMENT, [1, samples])
            };
            gpu.attempt(|| Attachments {
                depth: make(DEPTH),
                multisampled: (samples > 1).then(|| make(TARGET_FORMAT)),
            })
        });
        let [shadows, no_shadows] = [shadow_maps, 0].map(|count| {
            let side = if count == 0 { 1 } else { shadow_side(canvas) };
            resources.request(format!("{count} {side}"), move |resources| {
                resources.gpu().attempt(|| ShadowMaps::new(resources.gpu(), count, side))
            })
        });
        let (attachments, shadows, no_shadows) = (attachments?, shadows?, no_shadows?);
        Some(
            attachments
                .and_then(|attachments| Ok(Self { attachments, shadows: shadows?, no_shadows: no_shadows? })),
        )
    }
}
