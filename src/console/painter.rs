//! Draws egui's meshes. egui's own renderer is tied to an older wgpu than the engine's.

use std::collections::HashMap;

use egui::epaint::{ImageDelta, Mesh, Primitive};
use egui::{ClippedPrimitive, ImageData, Rect, TextureId};
use glam::{UVec2, Vec2, Vec4};

use crate::gpu::{Gpu, PipelineRecipe, Recorder, TARGET_FORMAT, Texture};

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Vertex {
    /// In clip space.
    place: Vec2,
    uv: Vec2,
    tint: [u8; 4],
}

pub struct Painter {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    textures: HashMap<TextureId, (Texture, wgpu::BindGroup)>,
}

impl Painter {
    pub fn new(gpu: &Gpu) -> Self {
        let module = gpu.create_shader(include_str!("../../shaders/console.wgsl").into());
        let layout = gpu.texture_layout(1);
        let vertices = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
        };
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = gpu.create_pipeline(&PipelineRecipe {
            color: Some(wgpu::ColorTargetState { blend, ..TARGET_FORMAT.into() }),
            ..PipelineRecipe::new(&module, &[&layout], &[Some(vertices)])
        });
        // The fonts and the console's pictures all ask for this filter.
        let sampler = gpu.smooth_sampler();
        Self { gpu: gpu.clone(), pipeline, layout, sampler, textures: HashMap::new() }
    }

    /// Makes, replaces or patches a texture.
    pub fn set_texture(&mut self, id: TextureId, change: &ImageDelta) {
        let ImageData::Color(image) = &change.image;
        let [size, corner] = [image.resolution(), change.pos.unwrap_or_default()]
            .map(|pair| UVec2::from(pair.map(|side| side as u32)));
        if change.is_whole() && self.textures.get(&id).is_none_or(|(texture, _)| texture.size != size) {
            let texture = Texture::target_of(&self.gpu, size, wgpu::TextureFormat::Rgba8Unorm);
            let bindings = self.gpu.bind_textures(&self.layout, [(&texture.view, &self.sampler)]);
            self.textures.insert(id, (texture, bindings));
        }
        if let Some((texture, _)) = self.textures.get(&id) {
            texture.write(&self.gpu, 0, corner, size.x, image.as_raw());
        }
    }

    pub fn free_texture(&mut self, id: TextureId) {
        self.textures.remove(&id);
    }

    /// Draws over black. `scale` is the pixels to one of egui's points.
    pub fn paint(&self, target: &Texture, scale: f32, primitives: &[ClippedPrimitive]) {
        let meshes: Vec<(Rect, &Mesh)> = primitives
            .iter()
            .filter_map(|clipped| match &clipped.primitive {
                Primitive::Mesh(mesh) if !mesh.is_empty() => Some((clipped.clip_rect, mesh)),
                _ => None,
            })
            .collect();
        let to_clip = Vec2::new(2.0, -2.0) * scale / target.size.as_vec2();
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        for (_, mesh) in &meshes {
            indices.extend(mesh.indices.iter().map(|index| index + vertices.len() as u32));
            vertices.extend(mesh.vertices.iter().map(|vertex| Vertex {
                place: Vec2::new(vertex.pos.x, vertex.pos.y) * to_clip + Vec2::new(-1.0, 1.0),
                uv: Vec2::new(vertex.uv.x, vertex.uv.y),
                tint: vertex.color.to_array(),
            }));
        }

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(Recorder::attachment(&target.view, Some(Vec4::W)))],
            ..Default::default()
        });
        if !meshes.is_empty() {
            let vertices = self.gpu.create_buffer_with(wgpu::BufferUsages::VERTEX, &vertices);
            let indices = self.gpu.create_buffer_with(wgpu::BufferUsages::INDEX, &indices);
            pass.set_pipeline(&self.pipeline);
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        }
        let mut end = 0;
        for (clip, mesh) in meshes {
            let start = end;
            end += mesh.indices.len() as u32;
            let [least, most] = [clip.min, clip.max]
                .map(|corner| (Vec2::new(corner.x, corner.y) * scale).round().as_uvec2().min(target.size));
            let Some((_, bindings)) = self.textures.get(&mesh.texture_id) else { continue };
            if least.cmplt(most).all() {
                pass.set_scissor_rect(least.x, least.y, most.x - least.x, most.y - least.y);
                pass.set_bind_group(0, bindings, &[]);
                pass.draw_indexed(start..end, 0, 0..1);
            }
        }
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
    }
}

#[cfg(test)]
mod tests {
    use egui::{Color32, ColorImage, TextureOptions, pos2};

    use super::*;
    use crate::gpu::Offscreen;

    #[test]
    fn meshes_are_scaled_clipped_tinted_and_blended_over_patched_textures() {
        let gpu = Gpu::open().unwrap();
        let (mut painter, id) = (Painter::new(&gpu), TextureId::Managed(3));
        let filled = |size, color| ColorImage::filled(size, color);
        painter.set_texture(id, &ImageDelta::full(filled([8, 8], Color32::WHITE), TextureOptions::LINEAR));
        let patch = filled([4, 2], Color32::from_rgb(0, 200, 100));
        painter.set_texture(id, &ImageDelta::partial([4, 6], patch, TextureOptions::LINEAR));
        let square = |clip_rect, tint| {
            let (mut mesh, uv) = (Mesh::with_texture(id), Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)));
            mesh.add_rect_with_uv(uv * 4.0, uv, tint);
            ClippedPrimitive { clip_rect, primitive: Primitive::Mesh(mesh) }
        };
        let primitives = [
            square(Rect::EVERYTHING, Color32::from_gray(102)),
            square(Rect::NOTHING, Color32::WHITE),
            square(Rect::everything_above(1.0), Color32::from_rgba_premultiplied(51, 0, 0, 51)),
        ];
        let screen = Offscreen::new(&gpu, UVec2::new(10, 8)).unwrap();
        painter.paint(&Texture::plain(screen.view().clone(), UVec2::new(10, 8)), 2.0, &primitives);

        for (x, y, pixel) in screen.read().unwrap().enumerate_pixels() {
            let expected = match (x, y) {
                (8.., _) => [0, 0, 0],
                (_, ..2) => [133, 82, 82],
                (4.., 6..) => [0, 80, 40],
                _ => [102, 102, 102],
            };
            assert!(pixel.0.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{x}, {y}: {pixel:?}");
        }
        assert_eq!(gpu.take_errors().count(), 0);
    }
}
