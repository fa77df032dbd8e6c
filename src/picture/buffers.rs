//! Targets of any size and format: shaders' buffers, and the like. Scenes share them, since few play at once.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use glam::UVec2;

use crate::faults::locked;
use crate::gpu::{Gpu, Level, Resources, TARGET_FORMAT, Texture};
use crate::media::Precision;
use crate::problem::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    pub size: UVec2,
    pub precision: Precision,
    pub has_mipmaps: bool,
}

impl Format {
    pub fn plain(size: UVec2, precision: Precision) -> Self {
        Self { size, precision, has_mipmaps: false }
    }
}

#[derive(Clone)]
pub struct Pad {
    /// All of it, for reading.
    pub texture: Texture,
    /// For drawing into.
    pub levels: Arc<[Level]>,
}

#[derive(Default)]
struct Shelf {
    /// Sorted, so that a scene meets its old bind groups again.
    free: Vec<Pad>,
    /// What the hungriest stacks need, most first.
    needs: Vec<usize>,
    /// What transitions need on feeds.
    spare: usize,
}

impl Shelf {
    fn total(&self) -> usize {
        // One more is drawn into while the one that it replaces is read.
        self.needs.iter().sum::<usize>() + usize::from(!self.needs.is_empty()) + self.spare
    }
}

pub struct BufferPool {
    gpu: Gpu,
    sampler: wgpu::Sampler,
    shelves: Mutex<HashMap<Format, Shelf>>,
    stacks_at_once: AtomicUsize,
}

/// Goes back to its pool when it is dropped.
pub struct Lease {
    pub pad: Pad,
    pub format: Format,
    pool: Arc<BufferPool>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.pool.give(self.format, self.pad.clone());
    }
}

pub fn texture_format(gpu: &Gpu, precision: Precision) -> wgpu::TextureFormat {
    match precision {
        Precision::Byte => TARGET_FORMAT,
        Precision::Single if gpu.has(wgpu::Features::FLOAT32_FILTERABLE) => wgpu::TextureFormat::Rgba32Float,
        _ => wgpu::TextureFormat::Rgba16Float,
    }
}

impl BufferPool {
    pub fn shared(resources: &Resources) -> Result<Arc<Self>, Problem> {
        resources.get_or_make("", || {
            Ok(Self {
                gpu: resources.gpu().clone(),
                shelves: Mutex::default(),
                sampler: resources.gpu().smooth_sampler(),
                stacks_at_once: AtomicUsize::new(2),
            })
        })
    }

    pub fn expect_at_once(&self, stacks: usize) {
        self.stacks_at_once.store(stacks, Ordering::Relaxed);
    }

    fn make(&self, Format { size, precision, has_mipmaps }: Format) -> Pad {
        let count = if has_mipmaps { size.max_element().bit_width() } else { 1 };
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let view =
            self.gpu.create_plain_texture(size, texture_format(&self.gpu, precision), usage, [count, 1]);
        let levels = Level::all(&self.gpu, view.texture(), &self.sampler).into();
        Pad { texture: Texture { view, size, is_opaque: false, has_mipmaps }, levels }
    }

    /// Two pixels to rehearse on, and their mipmap.
    pub(super) fn stand_in(resources: &Resources, precision: Precision) -> Result<Arc<Pad>, Problem> {
        let (pool, size) = (Self::shared(resources)?, UVec2::new(2, 1));
        let format = Format { size, precision, has_mipmaps: true };
        resources.get_or_make(format!("{precision:?}"), || Ok(pool.make(format)))
    }

    fn give(&self, format: Format, pad: Pad) {
        let mut shelves = locked(&self.shelves);
        let free = &mut shelves.entry(format).or_default().free;
        free.insert(free.partition_point(|free| free.texture.view < pad.texture.view), pad);
    }

    /// Has `raise` say that so many of each format are needed, and makes what that adds.
    fn stock(
        &self,
        formats: impl Iterator<Item = Format>,
        raise: impl Fn(&mut Shelf, usize),
    ) -> Result<(), Problem> {
        let mut counts = HashMap::<Format, usize>::new();
        formats.for_each(|format| *counts.entry(format).or_default() += 1);
        for (format, count) in counts {
            let mut shelves = locked(&self.shelves);
            let shelf = shelves.entry(format).or_default();
            let before = shelf.total();
            raise(shelf, count);
            let missing = shelf.total().saturating_sub(before);
            drop(shelves);
            for _ in 0..missing {
                self.give(format, self.gpu.attempt(|| self.make(format))?);
            }
        }
        Ok(())
    }

    /// Makes room for a stack that keeps these buffers.
    pub(super) fn reserve(&self, formats: impl Iterator<Item = Format>) -> Result<(), Problem> {
        self.stock(formats, |Shelf { needs, .. }, count| {
            needs.insert(needs.partition_point(|need| *need > count), count);
            needs.truncate(self.stacks_at_once.load(Ordering::Relaxed));
        })
    }

    /// Makes room for these besides what stacks keep, unless an earlier call has.
    pub(super) fn reserve_spare(&self, formats: impl Iterator<Item = Format>) -> Result<(), Problem> {
        self.stock(formats, |shelf, count| shelf.spare = shelf.spare.max(count))
    }

    pub(super) fn lease(self: &Arc<Self>, format: Format) -> Lease {
        let free = locked(&self.shelves).get_mut(&format).and_then(|shelf| shelf.free.pop());
        Lease { pad: free.unwrap_or_else(|| self.make(format)), format, pool: self.clone() }
    }
}
