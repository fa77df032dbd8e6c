//! What a projector sees of the real object, or of a scene's world.

use glam::{UVec2, Vec4};

use super::canvas::Filter;
use super::pipelines::{DEPTH_FORMAT, Pipeline, SAMPLES};
use super::{Canvas, Lens};
use crate::gpu::{Halver, Recorder, Resources, TARGET_FORMAT};
use crate::problem::Problem;
use crate::show::venue::RealObject;

struct Body {
    pipeline: wgpu::RenderPipeline,
    halver: Halver,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    index_count: u32,
    multisampled: wgpu::TextureView,
    depth: wgpu::TextureView,
    near: f64,
}

pub struct View {
    pub lens: Lens,
    pub picture: Canvas,
    /// With none, it shows a world, which the engine draws.
    body: Option<Body>,
}

impl View {
    pub fn new(
        resources: &Resources,
        lens: Lens,
        size: UVec2,
        object: Option<&RealObject>,
    ) -> Result<Self, Problem> {
        let gpu = resources.gpu();
        let attachment = |format| {
            gpu.create_plain_texture(size, format, wgpu::TextureUsages::RENDER_ATTACHMENT, [1, SAMPLES])
        };
        let upload = |object: &RealObject| {
            let vertices: Vec<_> = object
                .positions
                .iter()
                .zip(&object.uvs)
                .map(|(at, uv)| [at.x, at.y, at.z, uv.x, uv.y])
                .collect();
            Ok(Body {
                pipeline: Pipeline::Object.get(resources)?,
                halver: Halver::shared(resources, TARGET_FORMAT)?,
                vertices: gpu.create_buffer_with(wgpu::BufferUsages::VERTEX, &vertices),
                indices: gpu.create_buffer_with(wgpu::BufferUsages::INDEX, &object.triangles),
                index_count: object.triangles.len() as u32 * 3,
                multisampled: attachment(TARGET_FORMAT),
                depth: attachment(DEPTH_FORMAT),
                near: f64::from(object.bounds.size().length()) * 1e-4,
            })
        };
        let body: Result<_, Problem> = object.map(upload).transpose();
        Ok(Self { lens, picture: Canvas::new(gpu, size), body: body? })
    }

    pub fn shows_world(&self) -> bool {
        self.body.is_none()
    }

    /// Draws the object, if it shows that, with `canvas` on its UVs.
    pub(super) fn draw_object(&self, recorder: &mut Recorder, canvas: &Canvas) {
        let Some(body) = &self.body else { return };
        canvas.reduce(recorder, &body.halver, Filter::Mipmapped);
        let to_clip = self.lens.to_clip(body.near).as_mat4();
        let (offset, uniforms) =
            (recorder.stream(&[0, 1, 2, 3].map(|index| to_clip.col(index))), recorder.uniforms.clone());
        let mut color = Recorder::attachment(&body.multisampled, Some(Vec4::W));
        (color.resolve_target, color.ops.store) = (Some(&self.picture.renew().view), wgpu::StoreOp::Discard);
        recorder.counts.draw_calls += 1;
        let mut pass = recorder
            .begin(Some(color), Some(Recorder::depth_attachment(&body.depth, 0.0, wgpu::StoreOp::Discard)));
        pass.set_pipeline(&body.pipeline);
        pass.set_bind_group(0, &uniforms, &[offset]);
        pass.set_bind_group(1, canvas.reader(Filter::Mipmapped), &[]);
        pass.set_vertex_buffer(0, body.vertices.slice(..));
        pass.set_index_buffer(body.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..body.index_count, 0, 0..1);
    }
}
