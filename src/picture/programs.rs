//! Pipelines for stacks of layers, shared by structure.

use std::sync::Arc;

use super::buffers::texture_format;
use super::graph::{Graph, Kernel, Tuning};
use crate::gpu::{Gpu, PipelineRecipe, Recorder, Resources, Watchdog, WeakCache};
use crate::mapping::WarpVertex;
use crate::media::{Precision, Shader, Suspect};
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

/// How a draw's result goes into its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Writing {
    Replacing(Precision),
    Blending,
}

#[derive(Debug)]
pub struct Program {
    pub pipeline: wgpu::RenderPipeline,
    /// A quicker one for draws that read no mipmaps, on devices where that matters.
    pub without_mipmaps: Option<wgpu::RenderPipeline>,
    /// The same for clips that all fill the canvas pixel on pixel.
    pub whole: Option<wgpu::RenderPipeline>,
    pub textures: wgpu::BindGroupLayout,
    pub uniforms: usize,
    /// The shaders in it whose loops may not end.
    pub suspects: Arc<[Suspect]>,
}

/// Each goes with the last stack that uses it, on the thread that drops that.
pub struct Programs {
    gpu: Gpu,
    cache: WeakCache<(Graph, Writing), Program>,
    /// Those that draw into a shader's buffers, by their code.
    pub passes: WeakCache<(String, Precision), Program>,
    /// The shaders of `wgsl` nodes.
    pub codes: WeakCache<Arc<str>, Shader>,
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
        let (cache, passes, codes) = Default::default();
        resources.get_or_make("", || Ok(Self { gpu: resources.gpu().clone(), cache, passes, codes }))
    }

    /// The most textures that one draw can sample.
    pub fn most_textures(&self) -> usize {
        let limits = self.gpu.device.limits();
        let of_stage = limits.max_sampled_textures_per_shader_stage.min(limits.max_samplers_per_shader_stage);
        of_stage.min(limits.max_bindings_per_bind_group / 2) as usize
    }

    pub fn get(
        &self,
        footing: Footing,
        strata: impl IntoIterator<Item = Stratum>,
    ) -> Result<Arc<Program>, Problem> {
        let writing =
            if footing == Footing::Target { Writing::Blending } else { Writing::Replacing(Precision::Byte) };
        self.of_graph(lower(footing, strata), writing)
    }

    pub fn of_graph(&self, graph: Graph, writing: Writing) -> Result<Arc<Program>, Problem> {
        self.cache.get((graph.clone(), writing), || self.gpu.attempt(|| self.compile(&graph, writing)))
    }

    /// One source in the normal mode.
    pub fn single(&self, footing: Footing, source: Kernel) -> Result<Arc<Program>, Problem> {
        self.get(footing, [(source, Kernel::Blend(Blend::Normal))])
    }

    /// One source on a colour, for a target of this precision.
    pub fn alone(&self, source: Kernel, precision: Precision) -> Result<Arc<Program>, Problem> {
        self.of_graph(
            lower(Footing::Ground, [(source, Kernel::Blend(Blend::Normal))]),
            Writing::Replacing(precision),
        )
    }

    fn compile(&self, graph: &Graph, writing: Writing) -> Program {
        // A software GPU fetches each uniform again for every few pixels and is slowed by a mipmap bias,
        // which together cost it 70%, and placing a clip adds a third. Real GPUs are left alone.
        let is_software = self.gpu.is_software();
        let spare_varyings = self.gpu.device.limits().max_inter_stage_shader_variables.saturating_sub(2);
        let varyings = if is_software { spare_varyings as usize } else { 0 };
        let textures = self.gpu.texture_layout(graph.textures());
        let suspects: Arc<[Suspect]> =
            graph.routines().filter_map(|routine| routine.suspect.clone()).collect();
        let groups = [&Recorder::uniform_layout(&self.gpu), &textures, &Watchdog::layout(&self.gpu)];
        let (precision, blend) = match writing {
            Writing::Replacing(precision) => (precision, None),
            Writing::Blending => (Precision::Byte, Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
        };
        let pipeline = |reads_mipmaps, is_whole| {
            self.gpu.create_pipeline(&PipelineRecipe {
                color: Some(wgpu::ColorTargetState { blend, ..texture_format(&self.gpu, precision).into() }),
                ..PipelineRecipe::new(
                    &self.gpu.create_shader(graph.to_wgsl(Tuning { varyings, reads_mipmaps, is_whole })),
                    &groups[..2 + usize::from(!suspects.is_empty())],
                    &[Some(WarpVertex::LAYOUT)],
                )
            })
        };
        Program {
            pipeline: pipeline(true, false),
            without_mipmaps: (is_software && graph.has_images()).then(|| pipeline(false, false)),
            // Shaders would take too long to compile twice.
            whole: (is_software && graph.has_planes() && !graph.calls_shaders())
                .then(|| pipeline(false, true)),
            uniforms: graph.uniforms(),
            textures: textures.clone(),
            suspects: suspects.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Engine, Offscreen, Options, Show};

    #[test]
    fn the_pipelines_of_a_shader_go_once_it_has_been_edited() {
        let (gpu, folder) = (Gpu::open().unwrap(), tempfile::tempdir().unwrap());
        let save = |red: u8| {
            let code = format!(
                "fn shade(uv: vec2f, input: vec4f, previous: vec4f) -> vec4f {{ return vec4f({red} / 255.0, 0, 0, 1); }}"
            );
            std::fs::write(folder.path().join("pass.wgsl"), &code).unwrap();
            std::fs::write(
                folder.path().join("fused.wgsl"),
                code.replace(", input: vec4f, previous: vec4f", ""),
            )
            .unwrap();
        };
        let show = "size = [8, 8]\n[[scene]]\nlayer = [{ source = 'fused.wgsl', effects = [{ source = 'pass.wgsl' }] }]";
        std::fs::write(folder.path().join("show.toml"), show).unwrap();
        save(0);
        let mut engine =
            Engine::new(&gpu, Show::new().with_file(folder.path()).unwrap(), Options::default()).unwrap();
        engine.follow_files(None).unwrap();
        let (programs, target) =
            (Programs::shared(engine.resources()).unwrap(), Offscreen::new(&gpu, [8, 8].into()).unwrap());
        let alive = || [programs.cache.count(), programs.passes.count()];
        let (at_start, mut frames) = (alive(), 0..9000);
        for red in 1..4 {
            save(red);
            while target.read().unwrap()[(0, 0)][0] != red || alive() != at_start {
                engine.frame(frames.next().expect("old pipelines stay"), &[], Some(target.view()));
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        }
    }
}
