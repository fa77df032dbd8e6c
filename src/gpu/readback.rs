//! A target whose pixels can be read.

use crossbeam_channel::{Receiver, Sender};
use glam::UVec2;

use super::{Gpu, Texture, extent};
use crate::problem::Problem;

/// Somewhere to draw frames when there is no window.
pub struct Offscreen {
    gpu: Gpu,
    target: Texture,
    /// The buffers that no readback is using.
    spare: (Sender<wgpu::Buffer>, Receiver<wgpu::Buffer>),
}

fn row_bytes(size: UVec2) -> u32 {
    (size.x * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

fn buffer(gpu: &Gpu, size: UVec2) -> wgpu::Buffer {
    gpu.create_buffer(&wgpu::BufferDescriptor {
        label: Some("readback"),
        size: u64::from(row_bytes(size)) * u64::from(size.y),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    })
}

impl Offscreen {
    /// A target of this size.
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self, Problem> {
        gpu.check_size("the output", size)?;
        let spare = crossbeam_channel::unbounded();
        gpu.attempt(|| {
            spare.0.send(buffer(gpu, size)).ok();
            Self { gpu: gpu.clone(), target: Texture::target(gpu, size), spare }
        })
    }

    /// What to pass to `Engine::frame`.
    pub fn view(&self) -> &wgpu::TextureView {
        &self.target.view
    }

    pub(crate) fn texture(&self) -> &Texture {
        &self.target
    }

    /// Has the GPU copy the picture as it is after all that has been submitted, and does not wait.
    pub(crate) fn start_read(&self) -> Readback {
        let (size, row_bytes) = (self.target.size, row_bytes(self.target.size));
        let buffer = self.spare.1.try_recv().unwrap_or_else(|_| buffer(&self.gpu, size));
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let into = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(self.target.view.texture().as_image_copy(), into, extent(size));
        let (sender, mapped) = crossbeam_channel::bounded(1);
        // A failure shows later, as a buffer that is not mapped.
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |_| _ = sender.send(()));
        let submission = self.gpu.queue.submit([encoder.finish()]);
        Readback { gpu: self.gpu.clone(), buffer, row_bytes, submission, mapped, spare: self.spare.0.clone() }
    }

    /// Waits for the GPU and returns the picture.
    pub fn read(&self) -> Result<image::RgbImage, Problem> {
        let size = self.target.size;
        let mut picture = image::RgbImage::new(size.x, size.y);
        self.start_read().with_rows(|pixels, stride| {
            for (row, source) in picture.chunks_exact_mut(size.x as usize * 3).zip(pixels.chunks(stride)) {
                for (pixel, [blue, green, red, _]) in
                    row.as_chunks_mut().0.iter_mut().zip(source.as_chunks().0)
                {
                    *pixel = [*red, *green, *blue];
                }
            }
        })?;
        Ok(picture)
    }
}

/// A picture on its way from the GPU. Any thread can take it.
pub struct Readback {
    gpu: Gpu,
    buffer: wgpu::Buffer,
    row_bytes: u32,
    submission: Option<wgpu::SubmissionIndex>,
    mapped: Receiver<()>,
    spare: Sender<wgpu::Buffer>,
}

impl Readback {
    /// Waits for it, and gives `take` its BGRA pixels and the bytes from one row to the next.
    pub fn with_rows<T>(self, take: impl FnOnce(&[u8], usize) -> T) -> Result<T, Problem> {
        self.gpu.wait_for(self.submission);
        // Another thread's submit may be the one that is mapping it.
        self.mapped.recv_timeout(std::time::Duration::from_secs(30)).ok();
        let pixels = self.buffer.get_mapped_range(..);
        let pixels = pixels.map_err(|error| Problem::new(format!("cannot read the picture: {error}")))?;
        let taken = take(&pixels, self.row_bytes as usize);
        drop(pixels);
        self.buffer.unmap();
        self.spare.send(self.buffer).ok();
        Ok(taken)
    }
}
