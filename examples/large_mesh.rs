//! Preloads a knot of half a million triangles, and draws it with raw wgpu.
//! Space cuts between it and a second knot, with no pause however large they are.

use std::f32::consts::TAU;

use throwlight::glam::{Mat4, Vec3};
use throwlight::{DrawContext, Error, Gpu, InitContext, InitError, SceneElement, Show, TARGET_FORMAT, wgpu};

const RINGS: u32 = 2560;
const SIDES: u32 = 96;
const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    /// How far along the knot, in turns.
    along: f32,
}

/// A twisted rope that winds `around` a torus's axis so many times, and `through` its hole so many.
#[derive(Clone, Copy)]
struct Shape {
    around: f32,
    through: f32,
}

impl Shape {
    fn surface(self, along: f32, across: f32) -> Vec3 {
        let radial =
            |along: f32| Vec3::new((along * TAU * self.around).cos(), (along * TAU * self.around).sin(), 0.0);
        let outwards = |along: f32| {
            let (sin, cos) = (along * TAU * self.through).sin_cos();
            radial(along) * cos + Vec3::Z * sin
        };
        let core = |along| radial(along) + outwards(along) * 0.45;
        let sideways = (core(along + 1e-3) - core(along - 1e-3)).normalize().cross(outwards(along));
        let (sin, cos) = (across * TAU).sin_cos();
        let thickness = 0.16 + 0.025 * ((across * 6.0 + along * 60.0) * TAU).sin();
        core(along) + (outwards(along) * cos + sideways * sin) * thickness
    }

    fn vertex(self, index: u32) -> Vertex {
        let (along, across) = ((index / SIDES) as f32 / RINGS as f32, (index % SIDES) as f32 / SIDES as f32);
        let forwards = self.surface(along + 2e-4, across) - self.surface(along - 2e-4, across);
        let round = self.surface(along, across + 4e-3) - self.surface(along, across - 4e-3);
        Vertex { position: self.surface(along, across), normal: round.cross(forwards).normalize(), along }
    }
}

fn triangles(index: u32) -> [u32; 6] {
    let corner = |rings, sides| (index / SIDES + rings) % RINGS * SIDES + (index + sides) % SIDES;
    [corner(0, 0), corner(0, 1), corner(1, 1), corner(0, 0), corner(1, 1), corner(1, 0)]
}

fn pipeline(gpu: &Gpu) -> wgpu::RenderPipeline {
    let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("large_mesh.wgsl"));
    gpu.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("knot"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Vertex>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32],
            })],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(TARGET_FORMAT.into())],
        }),
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

/// Everything on the GPU. `init` makes it all, so that `draw` makes nothing.
struct Loaded {
    pipeline: wgpu::RenderPipeline,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    camera: wgpu::Buffer,
    bindings: wgpu::BindGroup,
    depth: wgpu::TextureView,
}

struct Knot {
    shape: Shape,
    loaded: Option<Loaded>,
}

impl SceneElement for Knot {
    fn init(&mut self, context: &mut InitContext<'_>) -> Result<(), InitError> {
        use wgpu::BufferUsages as Usage;
        let (gpu, pipeline) = (context.gpu, pipeline(context.gpu));
        let vertices: Vec<_> = (0..RINGS * SIDES).map(|index| self.shape.vertex(index)).collect();
        let indices: Vec<_> = (0..RINGS * SIDES).flat_map(triangles).collect();
        let camera = gpu.create_buffer_with(Usage::UNIFORM | Usage::COPY_DST, &[Mat4::IDENTITY; 2]);
        let bindings = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: camera.as_entire_binding() }],
        });
        let depth = gpu.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: context.size.x, height: context.size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: DEPTH_FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        self.loaded = Some(Loaded {
            vertices: gpu.create_buffer_with(Usage::VERTEX, &vertices),
            indices: gpu.create_buffer_with(Usage::INDEX, &indices),
            depth: depth.create_view(&Default::default()),
            pipeline,
            camera,
            bindings,
        });
        Ok(())
    }

    fn draw(&mut self, context: &mut DrawContext<'_>) {
        let Some(loaded) = &self.loaded else { return };
        let turned = |seconds_a_turn: f64| (context.time.seconds / seconds_a_turn).fract() as f32 * TAU;
        let to_view = Mat4::from_translation(Vec3::Z * -5.8)
            * Mat4::from_rotation_x(-0.4)
            * Mat4::from_rotation_y(turned(24.0))
            * Mat4::from_rotation_z(turned(37.0));
        let size = context.size().as_vec2();
        let projection =
            throwlight::glam::camera::rh::proj::directx::perspective(0.62, size.x / size.y, 1.0, 10.0);
        context.gpu().queue.write_buffer(&loaded.camera, 0, bytemuck::cast_slice(&[projection, to_view]));

        let mut pass = context.render_pass(Some(&loaded.depth));
        pass.set_pipeline(&loaded.pipeline);
        pass.set_bind_group(0, &loaded.bindings, &[]);
        pass.set_vertex_buffer(0, loaded.vertices.slice(..));
        pass.set_index_buffer(loaded.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..RINGS * SIDES * 6, 0, 0..1);
    }

    // The picture follows from the time alone, so `render --time` can jump straight there.
    fn has_memory(&self) -> bool {
        false
    }
}

fn main() -> Result<std::process::ExitCode, Error> {
    let knot = |around, through| Knot { shape: Shape { around, through }, loaded: None };
    let show = Show::new().with_scene("rosette", knot(3.0, 5.0))?.with_scene("trefoil", knot(2.0, 3.0))?;
    Ok(throwlight::play(show))
}
