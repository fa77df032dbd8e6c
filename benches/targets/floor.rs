//! The least that wgpu can do for moving image layers: one pass, one fetch a layer, no engine.

use throwlight::glam::{UVec2, Vec2};
use throwlight::wgpu;
use throwlight::{Gpu, TARGET_FORMAT};

pub struct Floor {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    uniforms: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
}

fn shader(layers: usize) -> String {
    let bindings: String = (0..layers)
        .map(|n| format!("@group(0) @binding({}) var image{n}: texture_2d<f32>;\n", n + 2))
        .collect();
    let blend = |n| {
        format!(
            "{{ let s = textureSample(image{n}, linear, uv + layers[{n}].xy) * layers[{n}].z; color = s + color * (1.0 - s.a); }}\n"
        )
    };
    let blends: String = (0..layers).map(blend).collect();
    format!(
        "@group(0) @binding(0) var<uniform> layers: array<vec4f, {layers}>;
        @group(0) @binding(1) var linear: sampler;
        {bindings}
        struct Point {{ @builtin(position) clip: vec4f, @location(0) uv: vec2f }}
        @vertex fn vertex(@builtin(vertex_index) index: u32) -> Point {{
            let uv = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0;
            return Point(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
        }}
        @fragment fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {{
            var color = vec4f(0.0);
            {blends}
            return color;
        }}"
    )
}

fn upload(gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat, image: &[u8]) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    let order = wgpu::util::TextureDataOrder::default();
    wgpu::util::DeviceExt::create_texture_with_data(&gpu.device, &gpu.queue, &descriptor, order, image)
        .create_view(&Default::default())
}

impl Floor {
    pub fn new(gpu: &Gpu, images: &[image::RgbaImage]) -> Self {
        let view =
            |it: &image::RgbaImage| upload(gpu, it.dimensions().into(), wgpu::TextureFormat::Rgba8Unorm, it);
        Self::of_views(gpu, &images.iter().map(view).collect::<Vec<_>>(), wgpu::FilterMode::Linear)
    }

    /// Layers of random BC1 blocks, which lie pixel on pixel.
    #[cfg(feature = "video")]
    pub fn of_blocks(gpu: &Gpu, size: UVec2, layers: usize) -> Self {
        let mut blocks = vec![0; size.element_product() as usize / 2];
        fastrand::Rng::with_seed(1).fill(&mut blocks);
        let view = |_| upload(gpu, size, wgpu::TextureFormat::Bc1RgbaUnorm, &blocks);
        Self::of_views(gpu, &(0..layers).map(view).collect::<Vec<_>>(), wgpu::FilterMode::Nearest)
    }

    fn of_views(gpu: &Gpu, images: &[wgpu::TextureView], filter: wgpu::FilterMode) -> Self {
        let source = wgpu::ShaderSource::Wgsl(shader(images.len()).into());
        let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let compilation_options = wgpu::PipelineCompilationOptions::default;
        let pipeline = gpu.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: compilation_options(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: compilation_options(),
                targets: &[Some(TARGET_FORMAT.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let uniforms = gpu.create_buffer_with(usage, &vec![[0.0f32; 4]; images.len()]);
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: filter,
            min_filter: filter,
            lod_max_clamp: 0.0,
            ..Default::default()
        });
        let resources = [uniforms.as_entire_binding(), wgpu::BindingResource::Sampler(&sampler)];
        let resources = resources.into_iter().chain(images.iter().map(wgpu::BindingResource::TextureView));
        let entries: Vec<_> = resources
            .zip(0..)
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let bind_group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        });
        Self { gpu: gpu.clone(), pipeline, uniforms, bind_group }
    }

    pub fn draw(&self, view: &wgpu::TextureView, shifts: impl Iterator<Item = Vec2>, opacity: f32) {
        let layers: Vec<[f32; 4]> = shifts.map(|shift| [-shift.x, -shift.y, opacity, 0.0]).collect();
        self.gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::cast_slice(&layers));
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let target = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
    }
}
