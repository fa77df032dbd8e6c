//! Pipelines for stacks of layers, shared by structure.

use std::sync::Arc;

use super::graph::{Graph, Kernel, Tuning};
use crate::gpu::{Cache, Gpu, PipelineRecipe, Recorder, Resources, TARGET_FORMAT, Watchdog};
use crate::mapping::WarpVertex;
use crate::media::Suspect;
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
    /// A quicker one for draws that read no mipmaps, on devices where that matters.
    pub without_mipmaps: Option<wgpu::RenderPipeline>,
    pub textures: wgpu::BindGroupLayout,
    pub uniforms: usize,
    /// The shaders in it whose loops may not end.
    pub suspects: Arc<[Suspect]>,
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
        let located = graph.add(Kernel::Locate, &[Graph::POINT]);
        let spot = graph.add(Kernel::Bound, &[located]);
        let uv = graph.add(Kernel::Uv, &[spot]);
        let color = graph.add(source, &[uv]);
        let color = graph.add(Kernel::Fade, &[spot, color]);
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
        self.of_graph(lower(footing, strata), footing == Footing::Target)
    }

    pub fn of_graph(&self, graph: Graph, blends: bool) -> Result<Program, Problem> {
        self.cache.get((graph.clone(), blends), || self.gpu.attempt(|| self.compile(&graph, blends)))
    }

    /// One source in the normal mode.
    pub fn single(&self, footing: Footing, source: Kernel) -> Result<Program, Problem> {
        self.get(footing, [(source, Kernel::Blend(Blend::Normal))])
    }

    fn compile(&self, graph: &Graph, blends: bool) -> Program {
        // A software GPU fetches each uniform again for every few pixels and is slowed by a mipmap bias,
        // which together cost it 70%. Real GPUs get both for nothing, so they are left alone.
        let is_software = self.gpu.is_software();
        let spare_varyings = self.gpu.device.limits().max_inter_stage_shader_variables.saturating_sub(2);
        let varyings = if is_software { spare_varyings as usize } else { 0 };
        let textures = self.gpu.texture_layout(graph.textures());
        let suspects: Arc<[Suspect]> =
            graph.routines().filter_map(|routine| routine.suspect.clone()).collect();
        let groups = [&Recorder::uniform_layout(&self.gpu), &textures, &Watchdog::layout(&self.gpu)];
        let pipeline = |reads_mipmaps| {
            let blend = blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            self.gpu.create_pipeline(&PipelineRecipe {
                color: Some(wgpu::ColorTargetState { blend, ..TARGET_FORMAT.into() }),
                ..PipelineRecipe::new(
                    &self.gpu.create_shader(graph.to_wgsl(Tuning { varyings, reads_mipmaps })),
                    &groups[..2 + usize::from(!suspects.is_empty())],
                    &[Some(WarpVertex::LAYOUT)],
                )
            })
        };
        Program {
            pipeline: pipeline(true),
            without_mipmaps: (is_software && graph.has_images()).then(|| pipeline(false)),
            uniforms: graph.uniforms(),
            textures: textures.clone(),
            suspects: suspects.clone(),
        }
    }
}
