//! Records a frame: its passes, and the stream of uniforms that its draws read.

use glam::Vec4;

use super::{Gpu, Watchdog};

/// Room for the uniforms of one submission. A frame that needs more submits early.
const STREAM_BYTES: usize = 1 << 20;

/// Uploads go through buffers of this size, which are used again and again.
const STAGING_BYTES: usize = 1 << 20;

type Places<'a, const N: usize> = <wgpu::WriteOnly<'a, [[u8; N]]> as IntoIterator>::IntoIter;

/// What a frame cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub passes: u32,
    pub draw_calls: u32,
}

pub struct Recorder {
    pub gpu: Gpu,
    pub counts: Counts,
    /// Left open, so that draws to one target from different owners share a pass.
    open: Option<(wgpu::RenderPass<'static>, wgpu::TextureView)>,
    encoder: Option<wgpu::CommandEncoder>,
    stream: Vec<Vec4>,
    alignment: usize,
    buffer: wgpu::Buffer,
    pub uniforms: wgpu::BindGroup,
    belt: wgpu::util::StagingBelt,
    pub watchdog: Watchdog,
}

impl Recorder {
    /// The most `vec4f`s that one draw can read; every device allows it.
    pub const MOST_UNIFORMS: usize = 1024;

    /// The layout of `uniforms`.
    pub fn uniform_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let ty = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: wgpu::BufferSize::new(Self::MOST_UNIFORMS as u64 * 16),
        };
        gpu.layout([(wgpu::ShaderStages::VERTEX_FRAGMENT, ty)])
    }

    pub fn new(gpu: &Gpu) -> Self {
        let window = Self::MOST_UNIFORMS as u64 * 16;
        let buffer = gpu.create_buffer(&wgpu::BufferDescriptor {
            label: Some("uniforms"),
            size: STREAM_BYTES as u64 + window,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let binding = wgpu::BufferBinding { buffer: &buffer, offset: 0, size: wgpu::BufferSize::new(window) };
        let uniforms = gpu.bind(&Self::uniform_layout(gpu), [wgpu::BindingResource::Buffer(binding)]);
        Self {
            gpu: gpu.clone(),
            counts: Counts::default(),
            open: None,
            encoder: None,
            stream: Vec::with_capacity(STREAM_BYTES / 16 + Self::MOST_UNIFORMS),
            alignment: gpu.device.limits().min_uniform_buffer_offset_alignment.max(16) as usize / 16,
            buffer,
            uniforms,
            watchdog: Watchdog::new(gpu),
            belt: wgpu::util::StagingBelt::new(gpu.device.clone(), STAGING_BYTES as u64),
        }
    }

    /// Stores a draw's uniforms and gives their dynamic offset. Call it before opening the draw's pass.
    pub fn stream(&mut self, values: &[Vec4]) -> u32 {
        self.make_room(1);
        self.append(values)
    }

    /// The same for several draws of one pass.
    pub fn stream_each(&mut self, draws: impl IntoIterator<Item = impl AsRef<[Vec4]>> + Clone) -> Vec<u32> {
        self.make_room(
            draws
                .clone()
                .into_iter()
                .map(|values| values.as_ref().len().next_multiple_of(self.alignment))
                .sum(),
        );
        draws.into_iter().map(|values| self.append(values.as_ref())).collect()
    }

    fn make_room(&mut self, count: usize) {
        if (self.stream.len() + count) * 16 > STREAM_BYTES {
            self.submit();
        }
    }

    fn append(&mut self, values: &[Vec4]) -> u32 {
        let start = self.stream.len();
        self.stream.extend_from_slice(values);
        self.stream.resize(self.stream.len().next_multiple_of(self.alignment), Vec4::ZERO);
        start as u32 * 16
    }

    /// Writes `items` into `buffer`, in order with the passes, and with no copy on the way.
    pub fn upload<const N: usize>(
        &mut self,
        buffer: &wgpu::Buffer,
        mut offset: u64,
        mut items: impl ExactSizeIterator<Item = [u8; N]>,
    ) {
        while let count @ 1.. = items.len().min(Self::most_at_once(N)) {
            self.upload_by(buffer, offset, count, |places| {
                places.zip(&mut items).for_each(|(place, item)| place.write(item))
            });
            offset += (count * N) as u64;
        }
    }

    /// How many items of this size `upload_by` takes without making a buffer.
    pub const fn most_at_once(size: usize) -> usize {
        STAGING_BYTES / size
    }

    /// Like `upload`, with `fill` writing each of the `count` items.
    pub fn upload_by<const N: usize>(
        &mut self,
        buffer: &wgpu::Buffer,
        offset: u64,
        count: usize,
        fill: impl FnOnce(Places<'_, N>),
    ) {
        let Some(size) = wgpu::BufferSize::new((count * N) as u64) else { return };
        self.encoder();
        let encoder = self.encoder.as_mut().expect("it was just made");
        let mut staging = self.belt.write_buffer(encoder, buffer, offset, size);
        fill(staging.slice(..).into_chunks::<N>().0.into_iter());
    }

    /// Replaces all of `texture`, in order with the passes. `fill` writes each row of `length` bytes.
    pub fn upload_rows(
        &mut self,
        texture: &wgpu::Texture,
        length: usize,
        mut fill: impl FnMut(usize, wgpu::WriteOnly<'_, [u8]>),
    ) {
        let stride = length.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let side = texture.format().block_dimensions().1;
        let (rows, band) = ((texture.height() / side) as usize, STAGING_BYTES / stride);
        for first in (0..rows).step_by(band) {
            let count = band.min(rows - first);
            // Direct3D copies fastest from a multiple of 512.
            let [size, alignment] =
                [count * stride, 512].map(|n| wgpu::BufferSize::new(n as u64).expect("above 0"));
            self.encoder();
            let staging = self.belt.allocate(size, alignment);
            let mut mapped = staging.get_mapped_range_mut().expect("the belt's open buffers are mapped");
            (0..count).for_each(|row| fill(first + row, mapped.slice(row * stride..row * stride + length)));
            let layout = wgpu::TexelCopyBufferLayout {
                offset: staging.offset(),
                bytes_per_row: Some(stride as u32),
                rows_per_image: None,
            };
            let origin = wgpu::Origin3d { x: 0, y: first as u32 * side, z: 0 };
            self.encoder.as_mut().expect("it was just made").copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: staging.buffer(), layout },
                wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
                wgpu::Extent3d { height: count as u32 * side, ..texture.size() },
            );
        }
    }

    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.open = None;
        self.encoder.get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()))
    }

    /// Begins a pass that the caller ends.
    pub fn begin(
        &mut self,
        color: Option<wgpu::RenderPassColorAttachment<'_>>,
        depth: Option<wgpu::RenderPassDepthStencilAttachment<'_>>,
    ) -> wgpu::RenderPass<'_> {
        self.counts.passes += 1;
        let colors = [color];
        self.encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &colors[..usize::from(colors[0].is_some())],
            depth_stencil_attachment: depth,
            ..Default::default()
        })
    }

    /// `view` as a pass's target, first cleared to a premultiplied colour if one is given.
    pub fn attachment(view: &wgpu::TextureView, clear: Option<Vec4>) -> wgpu::RenderPassColorAttachment<'_> {
        let load = clear.map_or(wgpu::LoadOp::Load, |color| {
            let [r, g, b, a] = color.as_dvec4().to_array();
            wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a })
        });
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
    }

    pub fn depth_attachment(
        view: &wgpu::TextureView,
        clear: f32,
        store: wgpu::StoreOp,
    ) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(clear), store });
        wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
    }

    /// The shared pass on `view`; a new one if it must be cleared or another is open.
    pub fn pass_on(
        &mut self,
        view: &wgpu::TextureView,
        clear: Option<Vec4>,
    ) -> &mut wgpu::RenderPass<'static> {
        if clear.is_some() || self.open.as_ref().is_none_or(|(_, target)| target != view) {
            let pass = self.begin(Some(Self::attachment(view, clear)), None).forget_lifetime();
            self.open = Some((pass, view.clone()));
        }
        &mut self.open.as_mut().expect("it was just opened").0
    }

    /// `None` if the GPU refuses it.
    pub fn submit(&mut self) -> Option<wgpu::SubmissionIndex> {
        let commands = self.finish();
        self.gpu.queue.submit(commands)
    }

    /// What has been recorded, for whoever submits it.
    pub fn finish(&mut self) -> Option<wgpu::CommandBuffer> {
        self.open = None;
        if !self.stream.is_empty() {
            self.gpu.queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(&self.stream));
            self.stream.clear();
        }
        self.encoder.iter_mut().for_each(|encoder| self.watchdog.check(&self.gpu, encoder));
        self.encoder.iter().for_each(|encoder| self.belt.finish_and_recall_on_submit(encoder));
        self.encoder.take().map(wgpu::CommandEncoder::finish)
    }
}
