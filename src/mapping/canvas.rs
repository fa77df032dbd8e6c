//! A picture that surfaces read, with mipmaps that are made only if one shrinks it.

use glam::{UVec2, Vec4};

use crate::gpu::{Gpu, Recorder, TARGET_FORMAT, Texture};

/// Ways to read a canvas, cheapest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Exact,
    Smooth,
    Mipmapped,
}

pub struct Canvas {
    /// Its full-size level.
    pub texture: Texture,
    /// Each smaller level, and what reads the one before it.
    halvings: Vec<(wgpu::TextureView, wgpu::BindGroup)>,
    readers: [wgpu::BindGroup; 3],
    has_mipmaps: std::sync::atomic::AtomicBool,
}

pub fn sampler(gpu: &Gpu, filter: Filter) -> wgpu::Sampler {
    let mode = if filter == Filter::Exact { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
    let plain = wgpu::SamplerDescriptor { mag_filter: mode, min_filter: mode, ..Default::default() };
    // Anisotropy keeps a slanted face sharp. It is nearly free on a real GPU, and ruinous on a software one.
    let anisotropy_clamp = if gpu.is_software() { 1 } else { 16 };
    gpu.device.create_sampler(&match filter {
        Filter::Mipmapped => wgpu::SamplerDescriptor {
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            anisotropy_clamp,
            ..plain
        },
        _ => plain,
    })
}

impl Canvas {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        use wgpu::TextureUsages as Usage;
        let usage = Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST;
        let count = size.max_element().ilog2() + 1;
        let all = gpu.create_plain_texture(size, TARGET_FORMAT, usage, [count, 1]);
        let level = |base_mip_level| {
            all.texture().create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        let reader = |view: &wgpu::TextureView, filter| {
            gpu.bind_textures(&gpu.texture_layout(1), [(view, &sampler(gpu, filter))])
        };
        let view = level(0);
        Self {
            halvings: (1..count)
                .map(|index| (level(index), reader(&level(index - 1), Filter::Smooth)))
                .collect(),
            readers: [
                reader(&view, Filter::Exact),
                reader(&view, Filter::Smooth),
                reader(&all, Filter::Mipmapped),
            ],
            texture: Texture { view, size, is_opaque: false, has_mipmaps: false },
            has_mipmaps: false.into(),
        }
    }

    /// The texture to draw a new picture on.
    pub fn renew(&self) -> &Texture {
        self.has_mipmaps.store(false, std::sync::atomic::Ordering::Relaxed);
        &self.texture
    }

    /// Brings the mipmaps up to date, with the pipeline that halves.
    pub(super) fn reduce(&self, recorder: &mut Recorder, halve: &wgpu::RenderPipeline) {
        if self.has_mipmaps.swap(true, std::sync::atomic::Ordering::Relaxed) {
            return;
        }
        for (level, larger) in &self.halvings {
            recorder.counts.draw_calls += 1;
            let pass = recorder.pass_on(level, Some(Vec4::ZERO));
            pass.set_pipeline(halve);
            pass.set_bind_group(0, larger, &[]);
            pass.draw(0..3, 0..1);
        }
    }

    pub(super) fn reader(&self, filter: Filter) -> &wgpu::BindGroup {
        &self.readers[filter as usize]
    }
}
