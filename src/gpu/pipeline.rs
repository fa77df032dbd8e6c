//! The few things in which the engine's own pipelines differ.

use super::{Gpu, TARGET_FORMAT};

pub struct PipelineRecipe<'a> {
    pub module: &'a wgpu::ShaderModule,
    pub groups: &'a [&'a wgpu::BindGroupLayout],
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    /// With `None`, only depth is drawn.
    pub color: Option<wgpu::ColorTargetState>,
    /// Whether the fragment shader runs even so.
    pub discards: bool,
    pub depth: Option<wgpu::DepthStencilState>,
    pub primitive: wgpu::PrimitiveState,
    pub samples: u32,
}

impl<'a> PipelineRecipe<'a> {
    /// Triangles that replace what is in a target.
    pub fn new(
        module: &'a wgpu::ShaderModule,
        groups: &'a [&'a wgpu::BindGroupLayout],
        buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    ) -> Self {
        Self {
            module,
            groups,
            buffers,
            color: Some(TARGET_FORMAT.into()),
            discards: false,
            depth: None,
            primitive: Default::default(),
            samples: 1,
        }
    }
}

impl Gpu {
    pub(crate) fn create_shader(&self, wgsl: String) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(wgsl.into()),
        })
    }

    pub(crate) fn create_pipeline(&self, recipe: &PipelineRecipe<'_>) -> wgpu::RenderPipeline {
        let bind_group_layouts = &recipe.groups.iter().map(|group| Some(*group)).collect::<Vec<_>>();
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts,
            ..Default::default()
        });
        let (module, targets) = (recipe.module, [recipe.color.clone()]);
        let compilation_options = wgpu::PipelineCompilationOptions::default;
        self.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: compilation_options(),
                buffers: recipe.buffers,
            },
            fragment: (recipe.color.is_some() || recipe.discards).then(|| wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: compilation_options(),
                targets: &targets[..usize::from(recipe.color.is_some())],
            }),
            primitive: recipe.primitive,
            depth_stencil: recipe.depth.clone(),
            multisample: wgpu::MultisampleState { count: recipe.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
