//! Bind groups whose entries are numbered in order.

use super::Gpu;

type Entry = (wgpu::ShaderStages, wgpu::BindingType);

impl Gpu {
    pub(crate) const TEXTURE_AND_SAMPLER: [Entry; 2] = [
        (
            wgpu::ShaderStages::VERTEX_FRAGMENT,
            wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: true },
                view_dimension: wgpu::TextureViewDimension::D2,
                multisampled: false,
            },
        ),
        (
            wgpu::ShaderStages::VERTEX_FRAGMENT,
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        ),
    ];

    /// wgpu treats equal layouts as one.
    pub(crate) fn layout(&self, entries: impl IntoIterator<Item = Entry>) -> wgpu::BindGroupLayout {
        let entry =
            |((visibility, ty), binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries = &entries.into_iter().zip(0..).map(entry).collect::<Vec<_>>();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
    }

    pub(crate) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
        let entries = &resources.into_iter().zip(0..).map(entry).collect::<Vec<_>>();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    /// Bilinear, within one mipmap.
    pub(crate) fn smooth_sampler(&self) -> wgpu::Sampler {
        let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
        self.device.create_sampler(&wgpu::SamplerDescriptor { mag_filter, min_filter, ..Default::default() })
    }

    /// A layout of `count` textures, each followed by its sampler.
    pub(crate) fn texture_layout(&self, count: usize) -> wgpu::BindGroupLayout {
        self.layout(Self::TEXTURE_AND_SAMPLER.repeat(count))
    }

    /// A bind group for a `texture_layout`.
    pub(crate) fn bind_textures<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        pairs: impl IntoIterator<Item = (&'a wgpu::TextureView, &'a wgpu::Sampler)>,
    ) -> wgpu::BindGroup {
        use wgpu::BindingResource::{Sampler, TextureView};
        self.bind(layout, pairs.into_iter().flat_map(|(view, sampler)| [TextureView(view), Sampler(sampler)]))
    }
}
