//! The mapping's pipelines, each made when a venue first needs it.

use wgpu::{BlendComponent, BlendFactor, BlendState};

use super::layout::SurfaceVertex;
use super::shade::ShadeVertex;
use crate::gpu::{Gpu, PipelineRecipe, Recorder, Resources, TARGET_FORMAT};
use crate::problem::Problem;

const SHARED: &str = include_str!("../../shaders/mapping.wgsl");
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;

#[derive(Clone, Copy, Debug)]
pub enum Pipeline {
    Surface { has_matte: bool, has_tone: bool, has_lut: bool },
    Ramp,
    Matte,
    Mark,
    Halve,
    Object,
}

pub fn matte_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    gpu.layout([Gpu::TEXTURE_AND_SAMPLER[0]])
}

pub fn lut_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let (sample_type, view_dimension) =
        (wgpu::TextureSampleType::Float { filterable: true }, wgpu::TextureViewDimension::D3);
    let table = (
        wgpu::ShaderStages::FRAGMENT,
        wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false },
    );
    gpu.layout([table, table, Gpu::TEXTURE_AND_SAMPLER[1]])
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
            Self::Surface { has_matte, has_tone, has_lut } => format!(
                "const HAS_MATTE = {has_matte}; const HAS_TONE = {has_tone}; const HAS_LUT = {has_lut};\n{SHARED}{}",
                include_str!("../../shaders/surface.wgsl")
            ),
            Self::Ramp | Self::Matte | Self::Mark => format!(
                "const IS_RAMP = {}; const IS_MATTE = {};\n{SHARED}{}",
                matches!(self, Self::Ramp),
                matches!(self, Self::Matte),
                include_str!("../../shaders/shade.wgsl")
            ),
            Self::Halve => include_str!("../../shaders/halve.wgsl").into(),
            Self::Object => include_str!("../../shaders/object.wgsl").into(),
        }
    }

    fn compile(self, gpu: &Gpu) -> wgpu::RenderPipeline {
        let module = &gpu.create_shader(self.code());
        let (uniforms, picture, matte) =
            (Recorder::uniform_layout(gpu), gpu.texture_layout(1), matte_layout(gpu));
        let blended = |color, alpha| {
            Some(wgpu::ColorTargetState { blend: Some(BlendState { color, alpha }), ..TARGET_FORMAT.into() })
        };
        let shade = |color| {
            gpu.create_pipeline(&PipelineRecipe {
                color: blended(color, blend(BlendFactor::Zero, BlendFactor::One)),
                ..PipelineRecipe::new(module, &[&uniforms, &matte], &[Some(ShadeVertex::LAYOUT)])
            })
        };
        match self {
            Self::Surface { .. } => gpu.create_pipeline(&PipelineRecipe {
                color: blended(
                    blend(BlendFactor::SrcAlphaSaturated, BlendFactor::One),
                    blend(BlendFactor::One, BlendFactor::One),
                ),
                ..PipelineRecipe::new(
                    module,
                    &[&uniforms, &picture, &matte, &lut_layout(gpu)],
                    &[Some(SurfaceVertex::LAYOUT)],
                )
            }),
            Self::Ramp | Self::Matte => shade(blend(BlendFactor::Zero, BlendFactor::Src)),
            Self::Mark => shade(BlendComponent::OVER),
            Self::Halve => gpu.create_pipeline(&PipelineRecipe::new(module, &[&picture], &[])),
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
