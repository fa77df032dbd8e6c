//! A target whose pixels can be read.

use glam::UVec2;

use super::{Gpu, Texture, extent};
use crate::problem::Problem;

/// Somewhere to draw frames when there is no window.
pub struct Offscreen {
    gpu: Gpu,
    target: Texture,
    buffer: wgpu::Buffer,
    row_bytes: u32,
}

impl Offscreen {
    /// A target of this size.
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self, Problem> {
        gpu.check_size("the output", size)?;
        let row_bytes = (size.x * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let descriptor = wgpu::BufferDescriptor {
            label: Some("readback"),
            size: u64::from(row_bytes) * u64::from(size.y),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        };
        gpu.attempt(|| Self {
            gpu: gpu.clone(),
            target: Texture::target(gpu, size),
            buffer: gpu.create_buffer(&descriptor),
            row_bytes,
        })
    }

    /// What to pass to `Engine::frame`.
    pub fn view(&self) -> &wgpu::TextureView {
        &self.target.view
    }

    /// Waits for the GPU and returns the picture.
    pub fn read(&self) -> Result<image::RgbImage, Problem> {
        let size = self.target.size;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(self.row_bytes), ..Default::default() };
        let into = wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout };
        encoder.copy_texture_to_buffer(self.target.view.texture().as_image_copy(), into, extent(size));
        // A failure shows below, as a buffer that is not mapped.
        encoder.map_buffer_on_submit(&self.buffer, wgpu::MapMode::Read, .., |_| {});
        self.gpu.wait_for(Some(self.gpu.queue.submit([encoder.finish()])));

        let mapped = self
            .buffer
            .get_mapped_range(..)
            .map_err(|e| Problem::new(format!("cannot read the picture: {e}")))?;
        let mut picture = image::RgbImage::new(size.x, size.y);
        for (row, source) in
            picture.chunks_exact_mut(size.x as usize * 3).zip(mapped.chunks(self.row_bytes as usize))
        {
            for (pixel, [blue, green, red, _]) in row.as_chunks_mut().0.iter_mut().zip(source.as_chunks().0) {
                *pixel = [*red, *green, *blue];
            }
        }
        drop(mapped);
        self.buffer.unmap();
        Ok(picture)
    }
}
