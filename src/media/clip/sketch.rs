//! A frame at a fraction of its size.

use std::sync::Arc;

use fast_image_resize::{FilterType, PixelType};
use glam::UVec2;

use super::{Format, Frame, Picture, Pixels, Plane, Span, Texel};
use crate::media::image::resample;

pub struct Sketch {
    pub span: Span,
    /// Of the frame.
    format: Arc<Format>,
    shrink: u32,
    planes: Vec<Vec<u8>>,
}

fn pixel_type(texel: Texel) -> Option<PixelType> {
    match texel {
        Texel::R8 => Some(PixelType::U8),
        Texel::Rg8 => Some(PixelType::U8x2),
        Texel::R16 => Some(PixelType::U16),
        Texel::Rg16 => Some(PixelType::U16x2),
        Texel::Rgba8 => Some(PixelType::U8x4),
        Texel::Bc1 | Texel::Bc3 | Texel::Bc4 | Texel::Bc7 => None,
    }
}

fn shrunk(plane: Plane, shrink: u32) -> Plane {
    Plane { size: plane.size.map(|side| side.div_ceil(shrink)), ..plane }
}

impl Sketch {
    pub fn bytes(format: &Format, shrink: u32) -> usize {
        format.planes().into_iter().map(|plane| shrunk(plane, shrink).bytes()).sum()
    }

    /// With each side divided by `shrink`. `None` for compressed blocks.
    pub fn of(frame: &Frame, shrink: u32) -> Option<Self> {
        let Picture { format, pixels: Pixels::Rows(rows) } = &*frame.picture else { return None };
        let mut scratch = Vec::new();
        let reduce = |(index, plane): (usize, Plane)| {
            let (length, mut whole) = (plane.row_bytes(), Vec::with_capacity(plane.bytes()));
            for row in 0..plane.rows() {
                whole.extend_from_slice(&rows.row(index, row, length, &mut scratch)[..length]);
            }
            let sizes = [plane.size, shrunk(plane, shrink).size];
            resample(&whole, pixel_type(plane.texel)?, sizes, FilterType::Box)
        };
        let planes = format.planes().into_iter().enumerate().map(reduce).collect::<Option<_>>()?;
        Some(Self { span: frame.span.clone(), format: format.clone(), shrink, planes })
    }

    /// In the format of the frame, so that it is drawn with the same textures and shaders.
    pub fn enlarged(&self) -> Option<Frame> {
        let enlarge = |(plane, small): (Plane, &Vec<u8>)| {
            let sizes: [UVec2; 2] = [shrunk(plane, self.shrink).size, plane.size];
            resample(small, pixel_type(plane.texel)?, sizes, FilterType::Bilinear)
        };
        let planes: Vec<_> =
            self.format.planes().into_iter().zip(&self.planes).map(enlarge).collect::<Option<_>>()?;
        Some(Frame { span: self.span.clone(), picture: Picture::new(&self.format, planes) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::clip::{Coding, Layout, Matrix};

    #[test]
    fn a_ramp_comes_back_where_it_was_in_every_plane_and_depth() {
        let mut random = fastrand::Rng::with_seed(3);
        for bits in [8, 10].repeat(12) {
            let (size, shrink) = (UVec2::new(random.u32(41..60), random.u32(41..60)), random.u32(1..5));
            let layout = Layout::Yuv(Coding { matrix: Matrix::Bt709, is_full_range: true, bits });
            let plain = Format::plain(size, layout, random.bool());
            let format = Arc::new(Format { subsampling: UVec2::splat(2), ..plain });
            let (width, gain) = if bits > 8 { (2, 4) } else { (1, 1) };
            // The samples of plane 1 are pairs, whose second rises the other way.
            let level = |index: usize, x: u32, y: u32, second: bool| {
                gain * (10 * index as u32 + if second { x + 2 * y } else { 2 * x + y }) as u16
            };
            let samples = |index: usize, plane: Plane| {
                let row = move |y| (0..plane.size.x).flat_map(move |x| [(x, y, false), (x, y, true)]);
                (0..plane.size.y).flat_map(row).filter(move |(.., second)| index == 1 || !second)
            };
            let fill = |(index, plane)| {
                let bytes = |(x, y, second)| level(index, x, y, second).to_le_bytes().into_iter().take(width);
                samples(index, plane).flat_map(bytes).collect::<Vec<u8>>()
            };
            let planes: Vec<_> = format.planes().into_iter().enumerate().map(fill).collect();
            let frame = Frame { span: 5..6, picture: Picture::new(&format, planes) };
            let sketch = Sketch::of(&frame, shrink).unwrap();
            assert_eq!(sketch.planes.concat().len(), Sketch::bytes(&format, shrink));
            let back = sketch.enlarged().unwrap();
            let Pixels::Rows(rows) = &back.picture.pixels else { panic!("it is not staged") };
            for (index, plane) in format.planes().into_iter().enumerate() {
                let bytes = rows.row(index, 0, plane.row_bytes(), &mut Vec::new()).to_vec();
                for ((x, y, second), found) in samples(index, plane).zip(bytes.chunks(width)) {
                    let found = u16::from_le_bytes([found[0], found.get(1).copied().unwrap_or(0)]);
                    let is_inside = x.min(y) >= shrink && (UVec2::new(x, y) + shrink).cmplt(plane.size).all();
                    let error = found.abs_diff(level(index, x, y, second));
                    assert!(!is_inside || error <= 2 * gain, "{error} at {x}, {y} of {plane:?} by {shrink}");
                }
            }
        }
    }
}
