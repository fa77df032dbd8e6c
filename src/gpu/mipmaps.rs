//! Draws a texture's mipmaps, each from the one before it.

use std::ops::Range;

use glam::Vec4;

use super::{Gpu, PipelineRecipe, Recorder, Resources, Texture};
use crate::problem::Problem;

/// One mipmap by itself.
pub struct Level {
    pub texture: Texture,
    /// Reads it smoothly.
    pub reader: wgpu::BindGroup,
}

impl Level {
    /// Largest first.
    pub fn all(gpu: &Gpu, texture: &wgpu::Texture, smoothly: &wgpu::Sampler) -> Vec<Self> {
        let (layout, size) = (gpu.texture_layout(1), glam::UVec2::new(texture.width(), texture.height()));
        let level = |base_mip_level| {
            let only = wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            };
            let view = texture.create_view(&only);
            let reader = gpu.bind_textures(&layout, [(&view, smoothly)]);
            Self { texture: Texture::plain(view, (size >> base_mip_level).max(glam::UVec2::ONE)), reader }
        };
        (0..texture.mip_level_count()).map(level).collect()
    }
}

#[derive(Clone)]
pub struct Halver(wgpu::RenderPipeline);

impl Halver {
    pub fn shared(resources: &Resources, format: wgpu::TextureFormat) -> Result<Self, Problem> {
        let gpu = resources.gpu();
        let compile = || {
            let module = gpu.create_shader(include_str!("../../shaders/halve.wgsl").into());
            Self(gpu.create_pipeline(&PipelineRecipe {
                color: Some(format.into()),
                ..PipelineRecipe::new(&module, &[&gpu.texture_layout(1)], &[])
            }))
        };
        resources.get_or_make(format!("{format:?}"), || gpu.attempt(compile)).map(|it| Self::clone(&it))
    }

    /// From each of the `larger` levels, draws the next.
    pub fn draw(&self, recorder: &mut Recorder, levels: &[Level], larger: Range<usize>) {
        for larger in larger {
            recorder.counts.draw_calls += 1;
            let pass = recorder.pass_on(&levels[larger + 1].texture.view, Some(Vec4::ZERO));
            pass.set_pipeline(&self.0);
            pass.set_bind_group(0, &levels[larger].reader, &[]);
            pass.draw(0..3, 0..1);
        }
    }
}
