//! Images on the GPU, and the pool of targets that passes draw into.

use glam::UVec2;

use super::Gpu;
use crate::media::Image;
use crate::problem::Problem;

/// The format of every target. It holds sRGB-encoded colours multiplied by their alpha.
// Every window can have it, so one pipeline serves both the canvas and the projector.
pub const TARGET_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8Unorm;

/// A picture on the GPU, premultiplied and sRGB-encoded. Clones share it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// All of it, mipmaps included.
    pub view: wgpu::TextureView,
    /// In pixels.
    pub size: UVec2,
    /// Whether every pixel is known to be opaque.
    pub is_opaque: bool,
    pub(crate) has_mipmaps: bool,
}

pub fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

impl Gpu {
    pub(crate) fn create_plain_texture(
        &self,
        size: UVec2,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
        [mip_level_count, sample_count]: [u32; 2],
    ) -> wgpu::TextureView {
        let dimension = wgpu::TextureDimension::D2;
        let size = extent(size);
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count,
            sample_count,
            dimension,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        self.create_texture(&descriptor).create_view(&Default::default())
    }
}

impl Texture {
    pub(crate) fn target(gpu: &Gpu, size: UVec2) -> Self {
        Self::target_of(gpu, size, TARGET_FORMAT)
    }

    pub(crate) fn target_of(gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat) -> Self {
        use wgpu::TextureUsages as Usage;
        let usage = Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST;
        Self::plain(gpu.create_plain_texture(size, format, usage, [1, 1]), size)
    }

    /// A view of one level, whatever that holds.
    pub(crate) fn plain(view: wgpu::TextureView, size: UVec2) -> Self {
        Self { view, size, is_opaque: false, has_mipmaps: false }
    }

    /// Uploads `image` with its mipmaps and drops the CPU's copy.
    pub fn upload(gpu: &Gpu, mut image: Image) -> Result<Self, Problem> {
        // In bands, so that a huge image needs no staging copy of its own size.
        const BAND_BYTES: usize = 4 << 20;
        while image.size.max_element() > gpu.device.limits().max_texture_dimension_2d {
            image = image.halved();
        }
        let levels = image.size.max_element().bit_width();
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let view = gpu.attempt(|| {
            gpu.create_plain_texture(image.size, wgpu::TextureFormat::Rgba8Unorm, usage, [levels, 1])
        })?;
        let texture = Self { view, size: image.size, is_opaque: image.is_opaque, has_mipmaps: levels > 1 };
        for level in 0..levels {
            let row_bytes = image.size.x as usize * 4;
            let band_rows = BAND_BYTES / row_bytes;
            for (index, band) in image.pixels.chunks(band_rows * row_bytes).enumerate() {
                texture.write(gpu, level, UVec2::new(0, (index * band_rows) as u32), image.size.x, band);
                if band.len() * 8 > BAND_BYTES {
                    gpu.flush_uploads();
                }
            }
            image = image.halved();
        }
        gpu.flush_uploads();
        Ok(texture)
    }

    /// Replaces a rectangle of one mipmap level.
    pub(crate) fn write(&self, gpu: &Gpu, mip_level: u32, corner: UVec2, width: u32, pixels: &[u8]) {
        let origin = wgpu::Origin3d { x: corner.x, y: corner.y, z: 0 };
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, origin, ..self.view.texture().as_image_copy() },
            pixels,
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(width * 4), ..Default::default() },
            extent(UVec2::new(width, pixels.len() as u32 / (width * 4))),
        );
    }
}

/// Canvas-sized targets, lent out for as long as their picture is needed.
pub struct TargetPool {
    gpu: Gpu,
    size: UVec2,
    made: usize,
    /// Kept sorted, so that a scene meets the same targets, and so its old bind groups, each time.
    free: Vec<Texture>,
}

impl TargetPool {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        Self { gpu: gpu.clone(), size, made: 0, free: Vec::new() }
    }

    /// Makes sure that `count` targets can be out at once.
    pub fn reserve(&mut self, count: usize) {
        while self.made < count {
            self.made += 1;
            self.give(Texture::target(&self.gpu, self.size));
        }
    }

    pub fn made(&self) -> usize {
        self.made
    }

    /// Takes in targets that another thread has made.
    pub fn adopt(&mut self, targets: Vec<Texture>) {
        self.made += targets.len();
        targets.into_iter().for_each(|target| self.give(target));
    }

    pub fn take(&mut self) -> Texture {
        self.reserve(self.made + usize::from(self.free.is_empty()));
        self.free.pop().expect("one was reserved")
    }

    pub fn give(&mut self, target: Texture) {
        let at = self.free.partition_point(|free| free.view < target.view);
        self.free.insert(at, target);
    }

    pub fn free(&self) -> &[Texture] {
        &self.free
    }
}
