//! Opens the GPU, counts what is made on it and collects its errors.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use crossbeam_channel::Receiver;
use glam::UVec2;

use crate::problem::Problem;

/// Set, the GPU is used as the plainest real one would be: with no optional feature, within WebGPU's default
/// limits, and without the shortcuts that suit a software one.
const PLAIN_GPU: &str = "THROWLIGHT_PLAIN_GPU";

/// Each is used where the GPU has it.
const OPTIONAL_FEATURES: wgpu::Features = wgpu::Features::POLYGON_MODE_LINE
    .union(wgpu::Features::FLOAT32_FILTERABLE)
    .union(wgpu::Features::TEXTURE_COMPRESSION_BC)
    .union(wgpu::Features::TEXTURE_FORMAT_16BIT_NORM);

/// A device and its queue. Clones share them.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// For raw wgpu. What is made through the `create_` methods here also counts in `--stats`.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    pub(crate) adapter: wgpu::Adapter,
    is_software: bool,
    created: Arc<AtomicU64>,
    errors: Receiver<Problem>,
    pub(super) report: Report,
}

/// Takes the faults that come to light while the GPU works.
#[derive(Clone, Debug)]
pub(super) struct Report(crossbeam_channel::Sender<Problem>, Arc<Mutex<HashSet<String>>>);

impl Report {
    pub fn once(&self, problem: Problem) {
        if self.1.lock().is_ok_and(|mut seen| seen.len() < 1024 && seen.insert(problem.to_string())) {
            self.0.try_send(problem).ok();
        }
    }
}

impl Gpu {
    pub(crate) fn instance() -> wgpu::Instance {
        // Validation layers are slow, so even debug builds use them only when WGPU_VALIDATION asks.
        let flags = wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() }
                .with_env(),
        );
        // The last instance to go unloads the drivers, which crashes if another thread is exiting just then.
        static KEPT: OnceLock<wgpu::Instance> = OnceLock::new();
        KEPT.get_or_init(|| instance.clone());
        instance
    }

    /// Opens the fastest GPU, or the one whose name holds `WGPU_ADAPTER_NAME`. It needs no display.
    pub fn open() -> Result<Self, Problem> {
        Self::open_for(&Self::instance(), None)
    }

    pub(crate) fn open_for(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, Problem> {
        let adapter = match std::env::var("WGPU_ADAPTER_NAME") {
            Ok(wanted) => pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()))
                .into_iter()
                .find(|adapter| adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase()))
                .ok_or_else(|| {
                    Problem::new(format!("no GPU is called `{wanted}`; `throwlight devices` lists them"))
                })?,
            Err(_) => pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
                power_preference: wgpu::PowerPreference::HighPerformance,
                compatible_surface: surface,
                ..Default::default()
            }))
            .map_err(|_| Self::none_found())?,
        };
        let is_plain = std::env::var_os(PLAIN_GPU).is_some();
        let (required_features, required_limits) = match is_plain {
            true => {
                (wgpu::Features::empty(), wgpu::Limits::default().or_worse_values_from(&adapter.limits()))
            }
            false => (adapter.features() & OPTIONAL_FEATURES, adapter.limits()),
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features,
            required_limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }))
        .map_err(|error| Problem::new(format!("cannot open the GPU: {error}")))?;

        let (sender, errors) = crossbeam_channel::bounded(64);
        let report = Report(sender, Arc::default());
        let uncaptured = report.clone();
        // By default wgpu panics, and would do so on every frame.
        device.on_uncaptured_error(Arc::new(move |error| {
            uncaptured.once(Problem::new(format!("the GPU refused a call: {error}").trim_end()));
        }));
        let is_software = !is_plain && adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        Ok(Self { device, queue, adapter, is_software, created: Arc::default(), errors, report })
    }

    pub(crate) fn none_found() -> Problem {
        Problem::new(
            "found no GPU that can draw here; install a Vulkan driver (on Debian, mesa-vulkan-drivers)",
        )
    }

    fn counted<T>(&self, made: T) -> T {
        self.created.fetch_add(1, Ordering::Relaxed);
        made
    }

    /// Makes a buffer.
    #[expect(clippy::disallowed_methods)]
    pub fn create_buffer(&self, descriptor: &wgpu::BufferDescriptor<'_>) -> wgpu::Buffer {
        self.counted(self.device.create_buffer(descriptor))
    }

    /// Makes a buffer that holds `items`.
    #[expect(clippy::disallowed_methods)]
    pub fn create_buffer_with<T: bytemuck::Pod>(
        &self,
        usage: wgpu::BufferUsages,
        items: &[T],
    ) -> wgpu::Buffer {
        let descriptor =
            wgpu::util::BufferInitDescriptor { label: None, contents: bytemuck::cast_slice(items), usage };
        self.counted(wgpu::util::DeviceExt::create_buffer_init(&self.device, &descriptor))
    }

    /// Makes a texture.
    #[expect(clippy::disallowed_methods)]
    pub fn create_texture(&self, descriptor: &wgpu::TextureDescriptor<'_>) -> wgpu::Texture {
        self.counted(self.device.create_texture(descriptor))
    }

    /// Makes a render pipeline.
    #[expect(clippy::disallowed_methods)]
    pub fn create_render_pipeline(
        &self,
        descriptor: &wgpu::RenderPipelineDescriptor<'_>,
    ) -> wgpu::RenderPipeline {
        self.counted(self.device.create_render_pipeline(descriptor))
    }

    /// How many buffers, textures and pipelines have been made.
    pub(crate) fn created(&self) -> u64 {
        self.created.load(Ordering::Relaxed)
    }

    /// Waits until everything submitted has run.
    pub fn wait(&self) {
        self.wait_for(None);
    }

    pub(crate) fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) {
        // With no timeout this fails only for an index that was never submitted.
        self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).ok();
    }

    /// Sends pending uploads on their way and frees their staging memory.
    pub(crate) fn flush_uploads(&self) {
        // While a show plays only the frame thread submits, and it takes these along.
        if !Self::is_background() {
            self.wait_for(self.queue.submit([]));
        }
    }

    /// Runs `make`, and returns what the GPU objects to instead of reporting it.
    pub(crate) fn attempt<T>(&self, make: impl FnOnce() -> T) -> Result<T, Problem> {
        use wgpu::ErrorFilter::*;
        let scopes = [Validation, OutOfMemory, Internal].map(|filter| self.device.push_error_scope(filter));
        let made = make();
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(Ok(made), |error| Err(Problem::new(error.to_string().trim_end())))
    }

    /// Errors since the last call; each different one comes once.
    pub(crate) fn take_errors(&self) -> impl Iterator<Item = Problem> {
        self.errors.try_iter()
    }

    pub(crate) fn check_size(&self, what: &str, size: UVec2) -> Result<(), Problem> {
        let most = self.device.limits().max_texture_dimension_2d;
        let fits = size.min_element() >= 1 && size.max_element() <= most;
        fits.ok_or_else(|| {
            Problem::new(format!("{what} is {}x{}; this GPU takes 1 to {most} pixels a side", size.x, size.y))
        })
    }

    pub(crate) fn is_software(&self) -> bool {
        self.is_software
    }

    pub(crate) fn has(&self, feature: wgpu::Features) -> bool {
        self.device.features().contains(feature)
    }
}
