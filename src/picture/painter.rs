//! Issues draws: a program, its uniforms and its textures, through a warp, into a target.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{UVec2, Vec4};

use super::buffers::BufferPool;
use super::graph::Kernel;
use super::placement::{Placement, Sampling};
use super::programs::{Footing, Program, Programs};
use crate::gpu::{Recorder, Resources, TargetPool, Texture};
use crate::mapping::{Pin, Region, Warp};
use crate::problem::Problem;

/// Far more than a show makes; it bounds memory if live changes keep finding new combinations.
const MOST_BIND_GROUPS: usize = 1 << 18;

/// Where a picture goes.
#[derive(Clone)]
pub struct Destination {
    pub view: wgpu::TextureView,
    pub warp: Arc<Warp>,
    /// Multiplies its brightness.
    pub weight: f32,
}

/// Pipelines that serve any picture.
pub struct CommonPrograms {
    pub fill: Arc<Program>,
    pub copy: Arc<Program>,
    pub overlay: Arc<Program>,
    pub any_blend: Arc<Program>,
}

/// What the painter keeps for each canvas while it is turned to another.
struct Easel {
    pool: TargetPool,
    canvas: UVec2,
    plain: Arc<Warp>,
    whole: Placement,
}

pub struct Painter {
    /// The canvas that it draws on: 0 for the main one, or else a feed.
    pub feed: usize,
    /// One for each feed. That of the current one holds the main canvas's things meanwhile.
    easels: Vec<Easel>,
    pub recorder: Recorder,
    pub pool: TargetPool,
    pub(super) buffers: Arc<BufferPool>,
    /// Is bound in place of a picture that a draw will not read.
    blank: Texture,
    pub canvas: UVec2,
    pub programs: Arc<CommonPrograms>,
    /// While rehearsing, every draw is cut down to one pixel.
    pub is_rehearsing: bool,
    /// The parts of the canvas that the venue's surfaces show: x, y, width and height.
    pub surfaces: Vec<Vec4>,
    /// The real date, unless the show is being rendered.
    pub date: Option<Vec4>,
    plain: Arc<Warp>,
    whole: Placement,
    samplers: [wgpu::Sampler; 4],
    bind_groups: HashMap<Vec<(wgpu::TextureView, Sampling)>, wgpu::BindGroup>,
    /// The arguments of the next draw.
    uniforms: Vec<Vec4>,
    textures: Vec<(wgpu::TextureView, Sampling)>,
    /// Whether each of its layers is known to show a canvas-sized source just as it is.
    pub(super) is_whole: bool,
}

fn sampler(device: &wgpu::Device, sampling: Sampling) -> wgpu::Sampler {
    let filter =
        if sampling == Sampling::Exact { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
    let (mipmap_filter, lod_max_clamp) = match sampling {
        Sampling::Mipmapped | Sampling::Repeating => (wgpu::MipmapFilterMode::Linear, 32.0),
        _ => (wgpu::MipmapFilterMode::Nearest, 0.0),
    };
    let edge = if sampling == Sampling::Repeating { wgpu::AddressMode::Repeat } else { Default::default() };
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: edge,
        address_mode_v: edge,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter,
        lod_max_clamp,
        ..Default::default()
    })
}

impl Painter {
    pub fn new(resources: &Resources, canvas: UVec2) -> Result<Self, Problem> {
        let (gpu, programs) = (resources.gpu(), Programs::shared(resources)?);
        Ok(Self {
            feed: 0,
            easels: Vec::new(),
            recorder: Recorder::new(gpu),
            pool: TargetPool::new(gpu, canvas),
            canvas,
            programs: Arc::new(CommonPrograms {
                fill: programs.get(Footing::Ground, [])?,
                copy: programs.single(Footing::Ground, Kernel::Image)?,
                overlay: programs.single(Footing::Target, Kernel::Image)?,
                any_blend: programs.get(Footing::Backdrop, [(Kernel::Image, Kernel::AnyBlend)])?,
            }),
            is_rehearsing: false,
            surfaces: Vec::new(),
            date: None,
            buffers: BufferPool::shared(resources)?,
            blank: Texture::target(gpu, UVec2::ONE),
            plain: Arc::new(Warp::new(gpu, Pin::plain(canvas))),
            whole: Placement::whole(canvas),
            samplers: [Sampling::Exact, Sampling::Smooth, Sampling::Mipmapped, Sampling::Repeating]
                .map(|sampling| sampler(&gpu.device, sampling)),
            bind_groups: HashMap::new(),
            uniforms: vec![Vec4::ZERO],
            textures: Vec::new(),
            is_whole: false,
        })
    }

    /// Makes room for another feed, with `targets` in its pool.
    pub fn add_feed(&mut self, canvas: UVec2, targets: usize) {
        let gpu = &self.recorder.gpu;
        let (mut pool, plain) = (TargetPool::new(gpu, canvas), Arc::new(Warp::new(gpu, Pin::plain(canvas))));
        pool.reserve(targets);
        self.easels.push(Easel { pool, canvas, plain, whole: Placement::whole(canvas) });
    }

    /// How many it can be turned to, the main one included.
    pub fn canvases(&self) -> usize {
        self.easels.len() + 1
    }

    /// Goes on to draw on another canvas. Gives the one that it was turned to.
    pub fn turn_to(&mut self, feed: usize) -> usize {
        for index in [self.feed, feed].into_iter().filter_map(|feed| feed.checked_sub(1)) {
            let easel = &mut self.easels[index];
            std::mem::swap(&mut self.pool, &mut easel.pool);
            std::mem::swap(&mut self.canvas, &mut easel.canvas);
            std::mem::swap(&mut self.plain, &mut easel.plain);
            std::mem::swap(&mut self.whole, &mut easel.whole);
        }
        std::mem::replace(&mut self.feed, feed)
    }

    /// A canvas-sized target, drawn on pixel for pixel.
    pub fn plainly(&self, target: &Texture) -> Destination {
        Destination { view: target.view.clone(), warp: self.plain.clone(), weight: 1.0 }
    }

    /// Whether drawing on `destination` is the same as drawing on the canvas.
    pub fn is_plain(&self, destination: &Destination) -> bool {
        let warp = &destination.warp;
        warp.fills && warp.is_aligned && warp.pin.output == self.canvas && destination.weight == 1.0
    }

    /// Lets go of every texture that has been drawn with, some of which may be gone from the show.
    pub fn forget_bindings(&mut self) -> impl Send + use<> {
        std::mem::take(&mut self.bind_groups)
    }

    /// The same for one texture.
    pub(super) fn forget(&mut self, view: &wgpu::TextureView) {
        self.bind_groups.retain(|textures, _| textures.iter().all(|(bound, _)| bound != view));
    }

    pub fn push_uniforms(&mut self, values: &[Vec4]) {
        self.uniforms.extend_from_slice(values);
    }

    pub(super) fn push_texture(&mut self, texture: &Texture, sampling: Sampling) {
        let best = if texture.has_mipmaps { Sampling::Mipmapped } else { Sampling::Smooth };
        let sampling = if sampling == Sampling::Repeating { sampling } else { sampling.min(best) };
        self.textures.push((texture.view.clone(), sampling));
    }

    pub(super) fn push_blank(&mut self, sampling: Sampling) {
        self.push_texture(&self.blank.clone(), sampling);
    }

    /// Makes a canvas-sized picture the next layer of the draw.
    pub(super) fn push_picture(&mut self, picture: &Texture, sampling: Sampling) {
        self.push_faded_picture(picture, 1.0, sampling);
    }

    pub(super) fn push_faded_picture(&mut self, picture: &Texture, opacity: f32, sampling: Sampling) {
        self.push_uniforms(&self.whole.uniforms(opacity));
        self.push_texture(picture, sampling);
    }

    pub(super) fn picture_sampling(&self, destination: &Destination) -> Sampling {
        self.whole.sampling_through(&destination.warp)
    }

    /// The pass on `view`, set up with `program` and the arguments pushed since the last draw.
    fn begin(
        &mut self,
        program: &Program,
        view: &wgpu::TextureView,
        first_uniform: Vec4,
        clear: Option<Vec4>,
    ) -> &mut wgpu::RenderPass<'static> {
        debug_assert_eq!(self.uniforms.len(), program.uniforms);
        self.uniforms[0] = first_uniform;
        let offset = self.recorder.stream(&self.uniforms);
        if !self.bind_groups.contains_key(&self.textures) {
            if self.bind_groups.len() == MOST_BIND_GROUPS {
                self.bind_groups.clear();
            }
            let pairs =
                self.textures.iter().map(|(view, sampling)| (view, &self.samplers[*sampling as usize]));
            self.bind_groups
                .insert(self.textures.clone(), self.recorder.gpu.bind_textures(&program.textures, pairs));
        }
        self.recorder.counts.draw_calls += 1;
        self.recorder.watchdog.note(&program.suspects);
        let marks = (!program.suspects.is_empty()).then(|| self.recorder.watchdog.bind_group.clone());
        let uniforms = self.recorder.uniforms.clone();
        let pass = self.recorder.pass_on(view, clear);
        let reads_mipmaps = self.textures.iter().any(|(_, sampling)| *sampling == Sampling::Mipmapped);
        let is_exact = self.textures.iter().all(|(_, sampling)| *sampling == Sampling::Exact);
        let is_whole = std::mem::take(&mut self.is_whole) && is_exact;
        let whole = program.whole.as_ref().filter(|_| is_whole);
        let quicker = whole.or(program.without_mipmaps.as_ref().filter(|_| !reads_mipmaps));
        pass.set_pipeline(quicker.unwrap_or(&program.pipeline));
        pass.set_bind_group(0, &uniforms, &[offset]);
        pass.set_bind_group(1, &self.bind_groups[&self.textures], &[]);
        marks.iter().for_each(|marks| pass.set_bind_group(2, marks, &[]));
        self.uniforms.truncate(1);
        self.textures.clear();
        pass
    }

    /// Draws with the arguments pushed since the last draw, within `bounds` or else everywhere.
    pub(super) fn draw(&mut self, program: &Program, destination: &Destination, bounds: Option<Region>) {
        let warp = &destination.warp;
        let (corner, size) = match bounds {
            _ if self.is_rehearsing => (warp.pin.output / 2, UVec2::ONE),
            Some(bounds) => warp.scissor(bounds),
            None => (UVec2::ZERO, warp.pin.output),
        };
        let pixel = self.canvas.as_vec2().recip();
        let own = Vec4::new(destination.weight, 0.0, pixel.x, pixel.y);
        let pass = self.begin(program, &destination.view, own, None);
        pass.set_vertex_buffer(0, warp.vertices.slice(..));
        pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
        pass.draw(0..warp.vertex_count, 0..1);
    }

    /// Starts the top left `size` of `view` with a program that makes its own vertices.
    pub(super) fn draw_unwarped(
        &mut self,
        program: &Program,
        view: &wgpu::TextureView,
        size: UVec2,
        vertices: u32,
    ) {
        let size = size.as_vec2();
        let pass = self.begin(program, view, size.extend(0.0).extend(0.0), Some(Vec4::ZERO));
        pass.set_viewport(0.0, 0.0, size.x, size.y, 0.0, 1.0);
        pass.draw(0..vertices, 0..1);
    }

    /// Starts `destination` afresh. Says whether that alone has given the picture its `ground`.
    pub(super) fn clear(&mut self, destination: &Destination, ground: Vec4) -> bool {
        let is_enough = destination.warp.fills || ground.truncate() == glam::Vec3::ZERO;
        let color = if is_enough { (ground * destination.weight).with_w(ground.w) } else { Vec4::ZERO };
        self.recorder.pass_on(&destination.view, Some(color));
        is_enough
    }

    /// Starts `destination` with a picture of one premultiplied colour.
    pub fn fill(&mut self, destination: &Destination, color: Vec4) {
        if !self.clear(destination, color) {
            self.push_uniforms(&[color]);
            self.draw(&self.programs.clone().fill, destination, None);
        }
    }

    /// Starts `destination` with a canvas-sized picture.
    pub fn copy(&mut self, destination: &Destination, picture: &Texture) {
        self.clear(destination, Vec4::ZERO);
        self.push_uniforms(&[Vec4::ZERO]);
        self.push_picture(picture, self.picture_sampling(destination));
        self.draw(&self.programs.clone().copy, destination, None);
    }

    /// Starts `destination` with what `draw` puts on a canvas-sized target.
    pub fn on_canvas(
        &mut self,
        destination: &Destination,
        draw: impl FnOnce(&mut Recorder, &wgpu::TextureView),
    ) {
        if self.is_plain(destination) {
            return draw(&mut self.recorder, &destination.view);
        }
        let apart = self.pool.take();
        draw(&mut self.recorder, &apart.view);
        self.copy(destination, &apart);
        self.pool.give(apart);
    }

    /// Lays a picture of any size over what `destination` holds, with its pixels kept square.
    pub fn overlay(&mut self, destination: &Destination, picture: &Texture) {
        self.push_uniforms(&Placement::whole(picture.size).uniforms(1.0));
        self.push_texture(picture, Sampling::Exact);
        self.draw(&self.programs.clone().overlay, destination, None);
    }

    /// Touches every target and draws with every common program, as drivers finish their work on first use.
    pub fn rehearse(&mut self, stage: &Destination) {
        for target in self.pool.free() {
            self.recorder.pass_on(&target.view, Some(Vec4::ZERO));
        }
        let (programs, stand_in) = (self.programs.clone(), &self.pool.free()[0].clone());
        self.push_uniforms(&[Vec4::ZERO]);
        self.draw(&programs.fill, stage, None);
        for sampling in [Sampling::Exact, Sampling::Smooth] {
            self.push_uniforms(&[Vec4::ZERO]);
            self.push_picture(stand_in, sampling);
            self.draw(&programs.copy, stage, None);
            self.push_picture(stand_in, sampling);
            self.draw(&programs.overlay, stage, None);
            self.push_picture(stand_in, sampling);
            self.push_picture(stand_in, sampling);
            self.push_uniforms(&[Vec4::ZERO]);
            self.draw(&programs.any_blend, stage, None);
        }
    }
}
