//! Copies pictures to memory that the GPU reads, so that the frame thread touches no pixel of them.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

use crate::gpu::{Gpu, Recorder, Texture};
use crate::media::clip::{Picture, Pixels, Plane};

/// Enough for the frames decoded ahead and those in flight. Any more stay as their decoder left them.
const MOST_BUFFERS: usize = super::lookout::MOST_RUN_UP + 4;

/// Each plane with where it lies in a buffer, and the bytes of them all.
fn lay_out(planes: Vec<Plane>) -> (Vec<(Plane, usize)>, usize) {
    let mut end = 0usize;
    let place = |plane: Plane| {
        // Direct3D copies fastest from a multiple of 512.
        let start = end.next_multiple_of(512);
        end = start + stride(plane) * plane.rows();
        (plane, start)
    };
    (planes.into_iter().map(place).collect(), end)
}

fn stride(plane: Plane) -> usize {
    plane.row_bytes().next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize)
}

/// The planes of one picture. Its buffer goes back when it is dropped.
pub struct Staged {
    buffer: wgpu::Buffer,
    planes: Vec<(Plane, usize)>,
    home: Sender<wgpu::Buffer>,
}

impl Staged {
    /// It must not be dropped before that is submitted.
    pub fn copy_to(&self, textures: &[Texture], recorder: &mut Recorder) {
        for (&(plane, start), texture) in self.planes.iter().zip(textures) {
            let (texture, bytes_per_row) = (texture.view.texture(), Some(stride(plane) as u32));
            let layout =
                wgpu::TexelCopyBufferLayout { offset: start as u64, bytes_per_row, rows_per_image: None };
            let from = wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout };
            recorder.encoder().copy_buffer_to_texture(from, texture.as_image_copy(), texture.size());
        }
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        let (buffer, home) = (self.buffer.clone(), self.home.clone());
        self.buffer
            .map_async(wgpu::MapMode::Write, .., move |mapped| drop(mapped.map(|()| home.send(buffer).ok())));
    }
}

/// The buffers of one decoder or live input.
pub struct Staging {
    gpu: Gpu,
    made: usize,
    home: Sender<wgpu::Buffer>,
    free: Receiver<wgpu::Buffer>,
    /// Last, so that it goes when all else has.
    _presence: Option<Sender<()>>,
}

/// Waits, as it is dropped, for every `Staging` that it has made. A thread that is still in the GPU's
/// driver when the program exits would crash it.
pub struct Stagings {
    gpu: Gpu,
    presence: Option<Sender<()>>,
    absence: Receiver<()>,
}

impl Stagings {
    pub fn new(gpu: &Gpu) -> Self {
        let (presence, absence) = crossbeam_channel::bounded(0);
        Self { gpu: gpu.clone(), presence: Some(presence), absence }
    }

    pub fn make(&self) -> Staging {
        let ((home, free), presence) = (crossbeam_channel::unbounded(), self.presence.clone());
        Staging { gpu: self.gpu.clone(), made: 0, home, free, _presence: presence }
    }
}

impl Drop for Stagings {
    fn drop(&mut self) {
        self.presence = None;
        // One that takes longer is stuck in a file or a device, and not in the driver.
        self.absence.recv_timeout(Duration::from_secs(2)).ok();
    }
}

impl Staging {
    fn buffer(&mut self, size: u64) -> Option<wgpu::Buffer> {
        for free in self.free.try_iter() {
            if free.size() == size {
                return Some(free);
            }
            self.made -= 1;
        }
        if self.made == MOST_BUFFERS {
            return None;
        }
        self.made += 1;
        let usage = wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC;
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: true };
        #[expect(
            clippy::disallowed_methods,
            reason = "staging memory is not counted, here or in wgpu's belt"
        )]
        let create = || self.gpu.device.create_buffer(&descriptor);
        (size <= self.gpu.device.limits().max_buffer_size).then(|| self.gpu.attempt(create).ok())?
    }

    /// The same picture in a buffer, if there is one for it.
    pub fn stage(&mut self, picture: &Arc<Picture>) -> Option<Arc<Picture>> {
        let Pixels::Rows(rows) = &picture.pixels else { return None };
        let (planes, size) = lay_out(picture.format.planes());
        let (buffer, mut scratch) = (self.buffer(size as u64)?, Vec::new());
        let mut mapped = buffer.get_mapped_range_mut(..).ok()?;
        for (index, &(plane, start)) in planes.iter().enumerate() {
            let length = plane.row_bytes();
            for (row, start) in (start..).step_by(stride(plane)).take(plane.rows()).enumerate() {
                let from = &rows.row(index, row, length, &mut scratch)[..length];
                mapped.slice(start..start + length).copy_from_slice(from);
            }
        }
        drop(mapped);
        buffer.unmap();
        let pixels = Pixels::Staged(Box::new(Staged { buffer, planes, home: self.home.clone() }));
        Some(Arc::new(Picture { format: picture.format.clone(), pixels }))
    }
}
