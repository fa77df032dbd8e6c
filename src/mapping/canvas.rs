//! A picture that surfaces read, with mipmaps that are made only if one shrinks it.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::UVec2;

use crate::gpu::{Gpu, Halver, Level, Recorder, TARGET_FORMAT, Texture};

/// Ways to read a canvas, cheapest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Exact,
    Smooth,
    /// Smoothly, from one mipmap.
    Level(u8),
    Mipmapped,
}

pub struct Canvas {
    /// Its full-size level.
    pub texture: Texture,
    levels: Vec<Level>,
    exact: wgpu::BindGroup,
    mipmapped: wgpu::BindGroup,
    /// The smallest level that is up to date.
    reached: AtomicUsize,
}

fn description(filter: Filter) -> wgpu::SamplerDescriptor<'static> {
    let mode = if filter == Filter::Exact { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
    let mipmap_filter = if filter == Filter::Mipmapped {
        wgpu::MipmapFilterMode::Linear
    } else {
        wgpu::MipmapFilterMode::Nearest
    };
    wgpu::SamplerDescriptor { mag_filter: mode, min_filter: mode, mipmap_filter, ..Default::default() }
}

pub fn sampler(gpu: &Gpu, filter: Filter) -> wgpu::Sampler {
    gpu.device.create_sampler(&description(filter))
}

/// Keeps a slanted face sharp, which is nearly free on a real GPU and ruinous on a software one. Each driver
/// does it in its own way, and may soften even what lies pixel on pixel, so mattes go without.
fn anisotropic_sampler(gpu: &Gpu) -> wgpu::Sampler {
    let anisotropy_clamp = if gpu.is_software() { 1 } else { 16 };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor { anisotropy_clamp, ..description(Filter::Mipmapped) })
}

impl Canvas {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        use wgpu::TextureUsages as Usage;
        let usage = Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST;
        let count = size.max_element().bit_width();
        let all = gpu.create_plain_texture(size, TARGET_FORMAT, usage, [count, 1]);
        let reader = |view: &wgpu::TextureView, sampler: &wgpu::Sampler| {
            gpu.bind_textures(&gpu.texture_layout(1), [(view, sampler)])
        };
        let levels = Level::all(gpu, all.texture(), &gpu.smooth_sampler());
        Self {
            exact: reader(&levels[0].texture.view, &sampler(gpu, Filter::Exact)),
            mipmapped: reader(&all, &anisotropic_sampler(gpu)),
            texture: levels[0].texture.clone(),
            levels,
            reached: 0.into(),
        }
    }

    /// The texture to draw a new picture on.
    pub fn renew(&self) -> &Texture {
        self.reached.store(0, Ordering::Relaxed);
        &self.texture
    }

    /// The smallest level that `filter` reads.
    fn depth(&self, filter: Filter) -> usize {
        match filter {
            Filter::Exact | Filter::Smooth => 0,
            Filter::Level(level) => usize::from(level).min(self.levels.len() - 1),
            Filter::Mipmapped => self.levels.len() - 1,
        }
    }

    /// Brings the mipmaps that `filter` reads up to date.
    pub(super) fn reduce(&self, recorder: &mut Recorder, halver: &Halver, filter: Filter) {
        let depth = self.depth(filter);
        halver.draw(recorder, &self.levels, self.reached.fetch_max(depth, Ordering::Relaxed)..depth);
    }

    pub(super) fn reader(&self, filter: Filter) -> &wgpu::BindGroup {
        match filter {
            Filter::Exact => &self.exact,
            Filter::Mipmapped => &self.mipmapped,
            _ => &self.levels[self.depth(filter)].reader,
        }
    }
}
