//! The textures that shaders' passes draw into. Scenes share them, since few play at once.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::UVec2;

use crate::gpu::{Gpu, Resources, TARGET_FORMAT, Texture};
use crate::media::Precision;
use crate::problem::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    pub size: UVec2,
    pub precision: Precision,
}

#[derive(Default)]
struct Shelf {
    /// Sorted, so that a scene meets its old bind groups again.
    free: Vec<Texture>,
    /// What the hungriest stacks need, most first.
    needs: Vec<usize>,
}

pub struct BufferPool {
    gpu: Gpu,
    shelves: Mutex<HashMap<Format, Shelf>>,
    stacks_at_once: AtomicUsize,
}

/// Goes back to its pool when it is dropped.
pub struct Lease {
    pub texture: Texture,
    pub format: Format,
    pool: Arc<BufferPool>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.pool.give(self.format, self.texture.clone());
    }
}

pub fn texture_format(gpu: &Gpu, precision: Precision) -> wgpu::TextureFormat {
    match precision {
        Precision::Byte => TARGET_FORMAT,
        Precision::Single if gpu.device.features().contains(wgpu::Features::FLOAT32_FILTERABLE) => {
            wgpu::TextureFormat::Rgba32Float
        }
        _ => wgpu::TextureFormat::Rgba16Float,
    }
}

impl BufferPool {
    pub fn shared(resources: &Resources) -> Result<Arc<Self>, Problem> {
        resources.get_or_make("", || {
            Ok(Self {
                gpu: resources.gpu().clone(),
                shelves: Mutex::default(),
                stacks_at_once: AtomicUsize::new(2),
            })
        })
    }

    pub fn expect_at_once(&self, stacks: usize) {
        self.stacks_at_once.store(stacks, Ordering::Relaxed);
    }

    fn shelves(&self) -> MutexGuard<'_, HashMap<Format, Shelf>> {
        self.shelves.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn make(&self, format: Format) -> Texture {
        Texture::target_of(&self.gpu, format.size, texture_format(&self.gpu, format.precision))
    }

    fn give(&self, format: Format, texture: Texture) {
        let mut shelves = self.shelves();
        let free = &mut shelves.entry(format).or_default().free;
        free.insert(free.partition_point(|free| free.view < texture.view), texture);
    }

    /// Makes room for a stack that keeps these buffers.
    pub(super) fn reserve(&self, formats: impl Iterator<Item = Format>) -> Result<(), Problem> {
        let mut counts = HashMap::<Format, usize>::new();
        formats.for_each(|format| *counts.entry(format).or_default() += 1);
        for (format, count) in counts {
            let mut shelves = self.shelves();
            let needs = &mut shelves.entry(format).or_default().needs;
            // One more is drawn into while the one that it replaces is read.
            let total = |needs: &[usize]| needs.iter().sum::<usize>() + usize::from(!needs.is_empty());
            let before = total(needs);
            needs.insert(needs.partition_point(|need| *need > count), count);
            needs.truncate(self.stacks_at_once.load(Ordering::Relaxed));
            let missing = total(needs).saturating_sub(before);
            drop(shelves);
            for _ in 0..missing {
                self.give(format, self.gpu.attempt(|| self.make(format))?);
            }
        }
        Ok(())
    }

    pub(super) fn lease(self: &Arc<Self>, format: Format) -> Lease {
        let free = self.shelves().get_mut(&format).and_then(|shelf| shelf.free.pop());
        Lease { texture: free.unwrap_or_else(|| self.make(format)), format, pool: self.clone() }
    }
}
