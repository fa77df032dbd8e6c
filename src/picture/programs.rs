//! Pipelines for stacks of layers, shared by structure.

use std::sync::Arc;

use super::graph::{Graph, Kernel};
use crate::gpu::{Cache, Gpu, Recorder, Resources, TARGET_FORMAT};
use crate::mapping::WarpVertex;
use crate::problem::Problem;
use crate::show::Blend;

/// What a draw's layers lie on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Footing {
    /// A colour, its first uniform.
    Ground,
    /// A finished picture, its first layer.
    Backdrop,
    /// Whatever is in the target, by the GPU's own blending. Only for the normal mode.
    Target,
}

/// A layer as a pipeline sees it: its source's kernel, and the kernel that blends it.
pub type Stratum = (Kernel, Kernel);

#[derive(Clone, Debug)]
pub struct Program {
    pub pipeline: wgpu::RenderPipeline,
    pub textures: wgpu::BindGroupLayout,
    pub uniforms: usize,
}

pub struct Programs {
    gpu: Gpu,
    cache: Cache<(Graph, bool), Program>,
}

fn lower(footing: Footing, strata: impl IntoIterator<Item = Stratum>) -> Graph {
    let mut graph = Graph::default();
    let mut below = (footing == Footing::Ground).then(|| graph.add(Kernel::Constant, &[]));
    let backdrop = (footing == Footing::Backdrop).then_some((Kernel::Image, Kernel::Blend(Blend::Normal)));
    for (source, blend) in backdrop.into_iter().chain(strata) {
        let spot = graph.add(Kernel::Place, &[Graph::CANVAS]);
        let color = graph.add(source, &[spot]);
        below = Some(below.map_or(color, |below| graph.add(blend, &[below, color])));
    }
    graph
}

impl Programs {
    pub fn shared(resources: &Resources) -> Result<Arc<Self>, Problem> {
        resources.get_or_make("", || Ok(Self { gpu: resources.gpu().clone(), cache: Cache::default() }))
    }

    /// The most textures that one draw can sample.
    pub fn most_textures(&self) -> usize {
        let limits = self.gpu.device.limits();
        limits.max_sampled_textures_per_shader_stage.min(limits.max_samplers_per_shader_stage) as usize
    }

    pub fn get(
        &self,
        footing: Footing,
        strata: impl IntoIterator<Item = Stratum>,
    ) -> Result<Program, Problem> {
        let (graph, blends) = (lower(footing, strata), footing == Footing::Target);
        self.cache.get((graph.clone(), blends), || self.gpu.attempt(|| self.compile(&graph, blends)))
    }

    /// One source in the normal mode.
    pub fn single(&self, footing: Footing, source: Kernel) -> Result<Program, Problem> {
        self.get(footing, [(source, Kernel::Blend(Blend::Normal))])
    }

    fn compile(&self, graph: &Graph, blends: bool) -> Program {
        let device = &self.gpu.device;
        let source = wgpu::ShaderSource::Wgsl(graph.to_wgsl().into());
        let module =
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("picture"), source });
        let textures = self.gpu.texture_layout(graph.textures());
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&Recorder::uniform_layout(&self.gpu)), Some(&textures)],
            ..Default::default()
        });
        let blend = blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = self.gpu.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("picture"),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(WarpVertex::LAYOUT)],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..TARGET_FORMAT.into() })],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Program { pipeline, textures, uniforms: graph.uniforms() }
    }
}
