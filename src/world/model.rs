//! A model on the GPU, and the layer that shows one.

use std::sync::Arc;

use glam::{EulerRot, Mat4, Quat, UVec2, Vec3, Vec4};

use crate::attribute::{Color, Declared};
use crate::clock::Time;
use crate::gpu::{Recorder, Resources, TARGET_FORMAT, Texture};
use crate::media::{Image, MediaFile, Model, Pixels, Vertex};
use crate::problem::Problem;
use crate::show::ModelView;

const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const FIELD_OF_VIEW: f32 = 0.6;

struct GpuPart {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    color: Color,
    paint: wgpu::BindGroup,
}

/// A model's triangles and textures.
pub struct GpuModel {
    parts: Vec<GpuPart>,
    centre: Vec3,
    radius: f32,
}

struct Rig {
    pipeline: wgpu::RenderPipeline,
    depth: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
}

impl Rig {
    fn new(resources: &Resources, canvas: UVec2, samples: u32) -> Self {
        let gpu = resources.gpu();
        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("../../shaders/model.wgsl"));
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&Recorder::uniform_layout(gpu)), Some(&gpu.texture_layout(1))],
            ..Default::default()
        });
        let pipeline = gpu.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("model"),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(wgpu::VertexBufferLayout {
                    array_stride: size_of::<Vertex>() as u64,
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 4 => Float32x2, 3 => Unorm8x4],
                })],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(TARGET_FORMAT.into())],
            }),
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        });
        let attachment = |format| {
            gpu.create_plain_texture(canvas, format, wgpu::TextureUsages::RENDER_ATTACHMENT, [1, samples])
        };
        Self {
            pipeline,
            depth: attachment(DEPTH),
            multisampled: (samples > 1).then(|| attachment(TARGET_FORMAT)),
        }
    }
}

impl GpuModel {
    fn upload(model: Model, resources: &Resources) -> Result<Self, Problem> {
        let gpu = resources.gpu();
        let centre = Vec3::from(model.bounds().centre());
        let radius = (model.bounds().size().length() / 2.0).max(f32::MIN_POSITIVE);
        model.warnings.into_iter().for_each(|warning| resources.warn(warning));
        let white = Arc::new(Texture::upload(gpu, Image::from_straight(UVec2::ONE, vec![255; 4]))?);
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let mut parts = Vec::new();
        for part in model.meshes.into_iter().flatten() {
            let material = part.material.map(|index| model.materials[index].clone()).unwrap_or_default();
            let texture = material.color_map.and_then(|map| match map.pixels {
                Pixels::File(file) => {
                    resources.image_from(&file).map_err(|problem| resources.warn(problem)).ok()
                }
                Pixels::Embedded(_) => None,
            });
            parts.push(gpu.attempt(|| GpuPart {
                vertices: gpu.create_buffer_with(wgpu::BufferUsages::VERTEX, &part.mesh.vertices),
                indices: gpu.create_buffer_with(wgpu::BufferUsages::INDEX, &part.mesh.indices),
                color: material.color,
                paint: gpu.bind_textures(
                    &gpu.texture_layout(1),
                    [(&texture.as_ref().unwrap_or(&white).view, &sampler)],
                ),
            })?);
        }
        gpu.flush_uploads();
        Ok(Self { parts, centre, radius })
    }
}

/// A model framed so that it stays in view however it turns.
pub struct ModelStage {
    model: Arc<GpuModel>,
    rigs: [Arc<Rig>; 2],
    aspect: f32,
    pub view: ModelView,
}

impl ModelStage {
    pub fn load(file: &MediaFile, resources: &Resources, canvas: UVec2) -> Result<Self, Problem> {
        let model =
            resources.get_or_make(file.identity(), || GpuModel::upload(Model::load(file)?, resources))?;
        let rig = |samples: u32| {
            resources.get_or_make(samples.to_string(), || Ok(Rig::new(resources, canvas, samples)))
        };
        Ok(Self {
            model,
            rigs: [rig(1)?, rig(4)?],
            aspect: canvas.x as f32 / canvas.y as f32,
            view: ModelView::defaults(),
        })
    }

    pub fn is_moving(&self) -> bool {
        self.view.spin != Vec3::ZERO
    }

    pub fn draw(&self, recorder: &mut Recorder, target: &wgpu::TextureView, time: Time) {
        self.draw_with(&self.rigs[usize::from(self.view.antialias)], recorder, target, time);
    }

    pub fn rehearse(&self, recorder: &mut Recorder, target: &wgpu::TextureView) {
        self.rigs.iter().for_each(|rig| self.draw_with(rig, recorder, target, Time::default()));
    }

    fn draw_with(&self, rig: &Rig, recorder: &mut Recorder, target: &wgpu::TextureView, time: Time) {
        let degrees = (self.view.orientation.as_dvec3() + self.view.spin.as_dvec3() * time.seconds) % 360.0;
        let [x, y, z] = degrees.as_vec3().to_array().map(f32::to_radians);
        let distance = 1.05 / ((FIELD_OF_VIEW / 2.0).tan() * self.aspect.min(1.0)).atan().sin();
        let scale = Vec3::splat(1.0 / self.model.radius);
        let to_view = Mat4::from_scale_rotation_translation(
            scale,
            Quat::from_euler(EulerRot::ZYX, z, y, x),
            Vec3::NEG_Z * distance,
        ) * Mat4::from_translation(-self.model.centre);
        let projection = glam::camera::rh::proj::directx::perspective(
            FIELD_OF_VIEW,
            self.aspect,
            distance - 1.01,
            distance + 1.01,
        );
        let stream = |part: &GpuPart| {
            let columns = [projection, to_view].map(|matrix| [0, 1, 2, 3].map(|column| matrix.col(column)));
            recorder.stream(
                &[
                    columns.as_flattened(),
                    &[part.color.0 * self.view.color.0, Vec4::X * f32::from(self.view.lit)],
                ]
                .concat(),
            )
        };
        let offsets: Vec<u32> = self.model.parts.iter().map(stream).collect();
        recorder.counts.draw_calls += offsets.len() as u32;
        let uniforms = recorder.uniforms.clone();
        let mut color = Recorder::attachment(rig.multisampled.as_ref().unwrap_or(target), Some(Vec4::ZERO));
        color.resolve_target = rig.multisampled.as_ref().map(|_| target);
        let depth_ops =
            Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard });
        let mut pass = recorder.begin(
            Some(color),
            Some(wgpu::RenderPassDepthStencilAttachment { view: &rig.depth, depth_ops, stencil_ops: None }),
        );
        pass.set_pipeline(&rig.pipeline);
        for (part, offset) in self.model.parts.iter().zip(offsets) {
            pass.set_bind_group(0, &uniforms, &[offset]);
            pass.set_bind_group(1, &part.paint, &[]);
            pass.set_vertex_buffer(0, part.vertices.slice(..));
            pass.set_index_buffer(part.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..(part.indices.size() / 4) as u32, 0, 0..1);
        }
    }
}
