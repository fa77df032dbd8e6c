//! The marks that shaders set when a loop does not end, and telling their authors.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Gpu;
use crate::media::{MARKS, MOST_TURNS, Suspect};
use crate::problem::Place;

const BYTES: u64 = MARKS as u64 * 4;

pub struct Watchdog {
    marks: wgpu::Buffer,
    copy: wgpu::Buffer,
    pub bind_group: wgpu::BindGroup,
    /// Those drawn since the marks were last copied.
    drawn: HashMap<u32, Place>,
    is_copy_busy: Arc<AtomicBool>,
}

impl Watchdog {
    /// For a module with any suspect in it.
    pub const WGSL: &str =
        "@group(2) @binding(0) var<storage, read_write> endless_marks: array<atomic<u32>>;\n";

    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let ty = wgpu::BufferBindingType::Storage { read_only: false };
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        gpu.layout([(wgpu::ShaderStages::FRAGMENT, ty)])
    }

    pub fn new(gpu: &Gpu) -> Self {
        use wgpu::BufferUsages as Usage;
        let [marks, copy] =
            [Usage::STORAGE | Usage::COPY_SRC, Usage::MAP_READ | Usage::COPY_DST].map(|usage| {
                gpu.create_buffer(&wgpu::BufferDescriptor {
                    label: None,
                    size: BYTES,
                    usage,
                    mapped_at_creation: false,
                })
            });
        let bind_group = gpu.bind(&Self::layout(gpu), [marks.as_entire_binding()]);
        Self { marks, copy, bind_group, drawn: HashMap::new(), is_copy_busy: Arc::default() }
    }

    pub fn note(&mut self, suspects: &[Suspect]) {
        self.drawn.extend(suspects.iter().map(|suspect| (suspect.id, suspect.place.clone())));
    }

    /// Ends `encoder` with a look at the marks, which nobody waits for.
    pub fn check(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        if self.drawn.is_empty() || self.is_copy_busy.swap(true, Ordering::AcqRel) {
            return;
        }
        encoder.copy_buffer_to_buffer(&self.marks, 0, &self.copy, 0, BYTES);
        let (drawn, copy, is_busy) =
            (std::mem::take(&mut self.drawn), self.copy.clone(), self.is_copy_busy.clone());
        let report = gpu.report.clone();
        encoder.map_buffer_on_submit(&self.copy, wgpu::MapMode::Read, .., move |_| {
            let Ok(bytes) = copy.get_mapped_range(..) else { return };
            let is_marked = |id: u32| bytes[(id % MARKS) as usize * 4..][..4] == id.to_ne_bytes();
            for (_, place) in drawn.iter().filter(|(id, _)| is_marked(**id)) {
                report.once(place.problem(format!(
                    "a loop does not end within {MOST_TURNS} turns for one pixel, so this shader is no longer drawn"
                )));
            }
            drop(bytes);
            copy.unmap();
            is_busy.store(false, Ordering::Release);
        });
    }
}
