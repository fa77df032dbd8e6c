//! Draws the passes of a shader into its buffers.

use std::sync::Arc;

use glam::Vec4;

use super::Painter;
use super::buffers::{BufferPool, Format, Lease, Pad, texture_format};
use super::graph::Graph;
use super::kept::Stamp;
use super::lower::Lowering;
use super::placement::Sampling;
use super::programs::{Program, Programs};
use super::recipe::{Origin, Recipe, Values};
use super::shading::Bound;
use super::wiring::{Call, Input};
use crate::attribute::Scope;
use crate::clock::Time;
use crate::gpu::{Gpu, Halver, PipelineRecipe, Recorder, Resources, Texture, Watchdog};
use crate::media::{Painting, Precision, Routine, Shader};
use crate::problem::Problem;

const MOST_MEGABYTES: u64 = 2048;

pub struct Passes {
    pub shader: Arc<Shader>,
    /// One for each pass.
    pub recipes: Vec<Recipe>,
    bounds: Vec<Arc<Bound>>,
    programs: Vec<Arc<Program>>,
    /// For each buffer that has mipmaps, what draws them.
    halvers: Vec<Option<Halver>>,
    pub formats: Vec<Format>,
    pool: Arc<BufferPool>,
    /// One of each buffer's format, for rehearsing.
    stand_ins: Vec<Arc<Pad>>,
}

/// The buffers of a shader that plays.
pub struct Buffers {
    pub leases: Vec<Lease>,
    drawn: Option<Stamp>,
    /// When they were last drawn, with how many frames came before.
    time: Option<Time>,
}

/// The calls of a pass's routines, whose uniforms and textures follow each other.
fn calls(routines: &[Arc<Routine>], wgsl: &mut String) -> (Vec<String>, usize) {
    let (mut uniforms, mut textures, mut calls) = (Graph::OWN_UNIFORMS, 0, Vec::new());
    for (index, routine) in routines.iter().enumerate() {
        *wgsl += &routine.instance(&format!("stage{index}_"), textures);
        let packs: String =
            (uniforms..).take(routine.packs.len()).map(|slot| format!(", uniforms[{slot}]")).collect();
        calls.push(format!("stage{index}_main(uv{packs})"));
        (uniforms, textures) = (uniforms + routine.packs.len(), textures + routine.textures());
    }
    (calls, uniforms)
}

fn to_wgsl(painting: &Painting) -> (String, usize) {
    let mut wgsl = String::from(Watchdog::WGSL);
    let (calls, uniforms) = calls(painting.routines(), &mut wgsl);
    wgsl += &format!("@group(0) @binding(0) var<uniform> uniforms: array<vec4f, {uniforms}>;\n");
    let (mut fields, mut per_vertex, mut per_pixel) = (String::new(), String::new(), String::new());
    match *painting {
        Painting::Particles(..) => {
            let frame = include_str!("../../shaders/particles.wgsl");
            return (
                format!("{wgsl}{frame}fn particle_half(uv: vec2f) -> vec4f {{ return {}; }}", calls[0]),
                uniforms,
            );
        }
        Painting::Quad(_, links) => {
            // OpenGL's depths run from -w.
            per_vertex =
                format!("at.position = {}; at.position.z = (at.position.z + at.position.w) * 0.5;", calls[0]);
            for link in 1..=links {
                fields += &format!("@location({link} - 1) link{link}: vec4f,");
                per_vertex += &format!("at.link{link} = stage0_own_throwlight_links[{link}];");
                per_pixel += &format!("stage1_own_throwlight_links[{link}] = at.link{link};");
            }
        }
        Painting::Pixels(_) => {}
    }
    wgsl += include_str!("../../shaders/buffer.wgsl");
    wgsl += &format!(
        "struct Fragment {{ @builtin(position) position: vec4f, {fields} }}
        fn prepare(uv: vec2f, position: vec4f) -> Fragment {{ var at: Fragment; at.position = position; {per_vertex} return at; }}
        fn picture(uv: vec2f, at: Fragment) -> vec4f {{ {per_pixel} return {}; }}",
        calls[calls.len() - 1]
    );
    (wgsl, uniforms)
}

fn program(
    gpu: &Gpu,
    painting: &Painting,
    precision: Precision,
    (wgsl, uniforms): (String, usize),
) -> Program {
    let routines = painting.routines();
    let textures = gpu.texture_layout(routines.iter().map(|routine| routine.textures()).sum());
    let suspects: Arc<[_]> = routines.iter().filter_map(|routine| routine.suspect.clone()).collect();
    let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
    let blend =
        matches!(painting, Painting::Particles(..)).then_some(wgpu::BlendState { color: add, alpha: add });
    let groups = [&Recorder::uniform_layout(gpu), &textures, &Watchdog::layout(gpu)];
    let pipeline = gpu.create_pipeline(&PipelineRecipe {
        color: Some(wgpu::ColorTargetState { blend, ..texture_format(gpu, precision).into() }),
        ..PipelineRecipe::new(&gpu.create_shader(wgsl), &groups[..2 + usize::from(!suspects.is_empty())], &[])
    });
    Program { pipeline, without_mipmaps: None, whole: None, textures: textures.clone(), uniforms, suspects }
}

impl Lowering<'_> {
    pub(super) fn passes(
        &mut self,
        of: &Input,
        call: &Call,
        shader: &Arc<Shader>,
    ) -> Result<Passes, Problem> {
        let formats = self.formats(shader, call);
        let bytes =
            |format: &Format| format.size.as_u64vec2().element_product() * (4 << format.precision as u64);
        if formats.iter().map(bytes).sum::<u64>() > MOST_MEGABYTES << 20 {
            return Err(Problem::new(format!(
                "a shader's buffers need more than the limit of {MOST_MEGABYTES} MB"
            )));
        }
        let (mut recipes, mut bounds) = (Vec::new(), Vec::new());
        for (index, pass) in shader.passes.iter().enumerate() {
            let mut recipe =
                Recipe { clocks: Vec::from_iter(shader.has_memory().then_some(None)), ..Recipe::default() };
            let bind = |routine| self.bind(&mut recipe, (of, call, shader), routine, Some(index));
            let bound = pass.painting.routines().iter().map(bind).collect::<Option<Vec<_>>>();
            bounds.extend(
                bound.ok_or_else(|| Problem::new("the GPU has no room for a shader's images"))?.pop(),
            );
            recipes.push(recipe);
        }
        let pool = BufferPool::shared(self.resources)?;
        Ok(Passes {
            shader: shader.clone(),
            recipes,
            bounds,
            programs: Vec::new(),
            halvers: Vec::new(),
            formats,
            pool,
            stand_ins: Vec::new(),
        })
    }
}

impl Passes {
    pub fn compiled(mut self, resources: &Resources) -> Result<Self, Problem> {
        let (gpu, programs) = (resources.gpu(), Programs::shared(resources)?);
        for pass in &self.shader.passes {
            let (code, precision) = (to_wgsl(&pass.painting), self.formats[pass.buffer].precision);
            let key = (code.0.clone(), precision);
            self.programs.push(
                programs.passes.get(key, || gpu.attempt(|| program(gpu, &pass.painting, precision, code)))?,
            );
        }
        for &Format { precision, has_mipmaps, .. } in &self.formats {
            let halver = || Halver::shared(resources, texture_format(gpu, precision));
            self.halvers.push(has_mipmaps.then(halver).transpose()?);
            self.stand_ins.push(BufferPool::stand_in(resources, precision)?);
        }
        Ok(self)
    }

    /// Buffers with nothing in them, unless `old` ones still fit.
    pub fn provide(&self, old: Option<Buffers>, painter: &mut Painter) -> Buffers {
        let fits = |old: &Buffers| old.leases.iter().map(|lease| &lease.format).eq(&self.formats);
        old.filter(fits).unwrap_or_else(|| {
            let leases: Vec<_> = self.formats.iter().map(|format| self.pool.lease(*format)).collect();
            leases
                .iter()
                .flat_map(|lease| lease.pad.levels.iter())
                .for_each(|level| _ = painter.recorder.pass_on(&level.texture.view, Some(Vec4::ZERO)));
            Buffers { leases, drawn: None, time: None }
        })
    }

    fn draw_pass<'a>(
        &'a self,
        index: usize,
        painter: &mut Painter,
        target: &Texture,
        values: Values<'_>,
        picture_of: &dyn Fn(&Origin) -> &'a Texture,
    ) {
        let (pass, bound) = (&self.shader.passes[index], &self.bounds[index]);
        let vertices = match pass.painting {
            Painting::Particles(..) if painter.is_rehearsing => 3,
            Painting::Particles(_, count) => (bound.param(count, values.scope).x as u32).min(1 << 24) * 3,
            _ => 6,
        };
        self.recipes[index].push(painter, values, Sampling::Exact, picture_of);
        let size = bound.buffer_size(pass.buffer, values.scope).min(target.size);
        painter.draw_unwarped(&self.programs[index], &target.view, size, vertices);
    }

    fn halve(&self, buffer: usize, painter: &mut Painter, Pad { levels, .. }: &Pad) {
        if let Some(halver) = &self.halvers[buffer] {
            halver.draw(&mut painter.recorder, levels, 0..levels.len() - 1);
        }
    }

    /// Whether it is of an effect at zero.
    pub fn is_off(&self, scope: &Scope) -> bool {
        self.bounds[0].amount(scope) == 0.0
    }

    /// Brings `buffers` up to `stamp`. A frame that is drawn twice moves persistent ones on only once.
    pub fn draw<'a>(
        &self,
        buffers: &mut Buffers,
        stamp: Stamp,
        painter: &mut Painter,
        mut values: Values<'_>,
        picture_of: &dyn Fn(&Origin) -> &'a Texture,
    ) {
        let is_again =
            self.shader.has_memory() && buffers.time.is_some_and(|time| time.seconds == values.time.seconds);
        if is_again || buffers.drawn.replace(stamp) == Some(stamp) {
            return;
        }
        if self.shader.has_memory() {
            // Shaders set themselves up in frame 0, so that is whenever their buffers are new.
            let since =
                |last: Time| Some((values.time.seconds - last.seconds) as f32).filter(|step| *step > 0.0);
            let step = buffers.time.and_then(since).unwrap_or(values.time.step);
            values.time = Time { frame: buffers.time.map_or(0, |last| last.frame + 1), step, ..values.time };
            buffers.time = Some(values.time);
        }
        for (index, pass) in self.shader.passes.iter().enumerate() {
            let target = self.pool.lease(self.formats[pass.buffer]);
            self.draw_pass(index, painter, &target.pad.levels[0].texture, values, &|origin| match origin {
                Origin::Buffer { piece: None, buffer } => &buffers.leases[*buffer].pad.texture,
                _ => picture_of(origin),
            });
            self.halve(pass.buffer, painter, &target.pad);
            buffers.leases[pass.buffer] = target;
        }
    }

    pub fn rehearse(&self, painter: &mut Painter, values: Values<'_>, stand_in: &Texture) {
        for (index, pass) in self.shader.passes.iter().enumerate() {
            let target = &self.stand_ins[pass.buffer];
            self.draw_pass(index, painter, &target.levels[0].texture, values, &|_| stand_in);
            self.halve(pass.buffer, painter, target);
        }
    }
}
