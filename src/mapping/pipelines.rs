//! The mapping's pipelines, each made when a venue can first come to need it.

use wgpu::{BlendComponent, BlendFactor, BlendState};

use super::layout::{Cut, SurfaceVertex};
use super::shade::ShadeVertex;
use crate::gpu::{Gpu, PipelineRecipe, Recorder, Resources, TARGET_FORMAT};
use crate::problem::Problem;

const SHARED: &str = include_str!("../../shaders/mapping.wgsl");
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;

/// How a surface is shaded and laid under those above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    /// Its picture as it is, in the coverage that is left.
    Plain,
    /// The same with ramps and colour.
    Toned,
    /// Toned, and seen through the surfaces above it.
    Through,
}

#[derive(Clone, Copy, Debug)]
pub enum Pipeline {
    Surface { cut: Cut, finish: Finish, has_lut: bool },
    Ramp,
    Matte,
    Mark,
    Object,
}

/// For a colour table's curves, cube and sampler, and then the surfaces' records.
pub fn tables_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let (sample_type, view_dimension) =
        (wgpu::TextureSampleType::Float { filterable: true }, wgpu::TextureViewDimension::D3);
    let table = (
        wgpu::ShaderStages::FRAGMENT,
        wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false },
    );
    let ty = wgpu::BufferBindingType::Storage { read_only: true };
    let records = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    gpu.layout([table, table, Gpu::TEXTURE_AND_SAMPLER[1], (wgpu::ShaderStages::VERTEX, records)])
}

fn blend(src_factor: BlendFactor, dst_factor: BlendFactor) -> BlendComponent {
    BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add }
}

impl Pipeline {
    pub fn get(self, resources: &Resources) -> Result<wgpu::RenderPipeline, Problem> {
        let gpu = resources.gpu();
        let made =
            resources.get_or_make(format!("mapping {self:?}"), || gpu.attempt(|| self.compile(gpu)))?;
        Ok((*made).clone())
    }

    fn code(self) -> String {
        match self {
            Self::Surface { cut: Cut { rim, has_masks }, finish, has_lut } => format!(
                "const RIM = {}; const HAS_MASKS = {has_masks}; const HAS_LUT = {has_lut};
                const HAS_TONE = {}; const IS_THROUGH = {};\n{SHARED}{}",
                rim as u8,
                finish != Finish::Plain,
                finish == Finish::Through,
                include_str!("../../shaders/surface.wgsl")
            ),
            Self::Ramp | Self::Matte | Self::Mark => format!(
                "const IS_RAMP = {}; const IS_MATTE = {};\n{SHARED}{}",
                matches!(self, Self::Ramp),
                matches!(self, Self::Matte),
                include_str!("../../shaders/shade.wgsl")
            ),
            Self::Object => include_str!("../../shaders/object.wgsl").into(),
        }
    }

    fn compile(self, gpu: &Gpu) -> wgpu::RenderPipeline {
        let module = &gpu.create_shader(self.code());
        let (uniforms, picture) = (Recorder::uniform_layout(gpu), gpu.texture_layout(1));
        let blended = |color, alpha| {
            Some(wgpu::ColorTargetState { blend: Some(BlendState { color, alpha }), ..TARGET_FORMAT.into() })
        };
        let shade = |color| {
            gpu.create_pipeline(&PipelineRecipe {
                color: blended(color, blend(BlendFactor::Zero, BlendFactor::One)),
                ..PipelineRecipe::new(module, &[&uniforms, &picture], &[Some(ShadeVertex::LAYOUT)])
            })
        };
        let under = blend(BlendFactor::OneMinusDstAlpha, BlendFactor::One);
        match self {
            Self::Surface { finish, .. } => gpu.create_pipeline(&PipelineRecipe {
                color: match finish {
                    Finish::Through => blended(under, under),
                    _ => blended(
                        blend(BlendFactor::SrcAlphaSaturated, BlendFactor::One),
                        blend(BlendFactor::One, BlendFactor::One),
                    ),
                },
                ..PipelineRecipe::new(
                    module,
                    &[&uniforms, &picture, &gpu.texture_layout(2), &tables_layout(gpu)],
                    &[Some(SurfaceVertex::LAYOUT)],
                )
            }),
            Self::Ramp | Self::Matte => shade(blend(BlendFactor::Zero, BlendFactor::Src)),
            Self::Mark => shade(BlendComponent::OVER),
            Self::Object => {
                let attributes = &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2];
                let vertices = wgpu::VertexBufferLayout {
                    array_stride: 20,
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes,
                };
                let depth = wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::Greater),
                    stencil: Default::default(),
                    bias: Default::default(),
                };
                gpu.create_pipeline(&PipelineRecipe {
                    depth: Some(depth),
                    samples: SAMPLES,
                    ..PipelineRecipe::new(module, &[&uniforms, &picture], &[Some(vertices)])
                })
            }
        }
    }
}
