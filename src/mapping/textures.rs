//! Mattes and colour tables on the GPU.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DMat3, UVec2, UVec3, Vec3};

use super::canvas::{Filter, sampler};
use super::matte::{Area, HALVINGS, Matte};
use crate::gpu::{Gpu, Resources};
use crate::media::Lut;
use crate::problem::Problem;

/// `levels` are its mipmaps, the largest first.
fn upload(
    gpu: &Gpu,
    size: UVec3,
    dimension: wgpu::TextureDimension,
    format: wgpu::TextureFormat,
    levels: &[impl AsRef<[u8]>],
) -> wgpu::TextureView {
    let extent = wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z };
    let texture = gpu.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: extent,
        mip_level_count: levels.len() as u32,
        sample_count: 1,
        dimension,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    for (mip_level, bytes) in (0..).zip(levels) {
        let (extent, bytes) = (extent.mip_level_size(mip_level, dimension), bytes.as_ref());
        let row = bytes.len() as u32 / (extent.height * extent.depth_or_array_layers);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(row),
            rows_per_image: Some(extent.height),
        };
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
            bytes,
            layout,
            extent,
        );
    }
    texture.create_view(&Default::default())
}

fn halved(levels: &[u8], width: usize) -> Vec<u8> {
    let mean = |(upper, lower): (&[u8; 2], &[u8; 2])| {
        ((upper.iter().chain(lower).map(|level| u16::from(*level)).sum::<u16>() + 2) / 4) as u8
    };
    let pairs = levels.chunks(width * 2).map(|rows| rows.split_at(width));
    pairs.flat_map(|(upper, lower)| upper.as_chunks().0.iter().zip(lower.as_chunks().0).map(mean)).collect()
}

/// A matte's texture. One that ends in its own surface's rim can have mipmaps; others are read past their edge.
pub fn matte(gpu: &Gpu, matte: &Matte, has_mipmaps: bool) -> wgpu::TextureView {
    let (size, mut levels) = (matte.area.size(), vec![Cow::from(&matte.levels)]);
    for level in 0..if has_mipmaps { HALVINGS as usize } else { 0 } {
        levels.push(halved(&levels[level], size.x as usize >> level).into());
    }
    upload(gpu, size.extend(1), wgpu::TextureDimension::D2, wgpu::TextureFormat::R8Unorm, &levels)
}

/// Reads mattes: pixel for pixel where they were baked, and smoothly once they have moved.
pub struct Readers([wgpu::BindGroup; 2]);

impl Readers {
    pub fn get(&self, is_at_rest: bool) -> &wgpu::BindGroup {
        &self.0[usize::from(!is_at_rest)]
    }
}

/// What all outputs share, since a GPU allows few samplers.
pub struct Shelf {
    gpu: Gpu,
    blank: wgpu::TextureView,
    samplers: [wgpu::Sampler; 2],
}

impl Shelf {
    pub fn shared(resources: &Resources) -> Result<Arc<Self>, Problem> {
        let gpu = resources.gpu();
        resources.get_or_make("mapping", || {
            let blank = matte(gpu, &Matte::clear(Area::of_size(UVec2::ONE), DMat3::IDENTITY), false);
            let samplers = [Filter::Exact, Filter::Mipmapped].map(|filter| sampler(gpu, filter));
            Ok(Self { gpu: gpu.clone(), blank, samplers })
        })
    }

    /// A missing matte hides nothing.
    pub fn readers(&self, mattes: &[Option<wgpu::TextureView>]) -> Readers {
        let layout = self.gpu.texture_layout(mattes.len());
        Readers(self.samplers.each_ref().map(|sampler| {
            let views = mattes.iter().map(|view| view.as_ref().unwrap_or(&self.blank));
            self.gpu.bind_textures(&layout, views.map(|view| (view, sampler)))
        }))
    }
}

/// Curves that lead each 8-bit level to its place in a cube, and that cube. What `lut` lacks changes nothing.
pub fn lut(gpu: &Gpu, lut: &Lut) -> [wgpu::TextureView; 2] {
    let table = |size, rows: &mut dyn Iterator<Item = Vec3>| {
        let halves =
            rows.flat_map(|row| row.clamp(Vec3::splat(-6e4), Vec3::splat(6e4)).extend(1.0).to_array());
        let bytes: Vec<_> = halves.flat_map(|value| half::f16::from_f32(value).to_ne_bytes()).collect();
        upload(gpu, size, wgpu::TextureDimension::D3, wgpu::TextureFormat::Rgba16Float, &[bytes])
    };
    let lead = |level: u8| {
        let color = Vec3::splat(f32::from(level) / 255.0);
        let shaped = lut.curves.as_ref().map_or(color, |curves| curves.follow(color));
        lut.cube.as_ref().map_or(shaped, |cube| cube.locate(shaped))
    };
    let cube = match &lut.cube {
        Some(cube) => table(UVec3::splat(cube.side as u32), &mut cube.rows.iter().copied()),
        None => table(
            UVec3::splat(2),
            &mut (0..8).map(|index| (UVec3::new(index, index / 2, index / 4) % 2).as_vec3()),
        ),
    };
    [table(UVec3::new(256, 1, 1), &mut (0..=u8::MAX).map(lead)), cube]
}
