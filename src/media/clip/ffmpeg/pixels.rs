//! From FFmpeg's frames to pictures, with no copy wherever the GPU can take them as they are.

use std::sync::Arc;

use ffmpeg_next::format::Pixel;
use ffmpeg_next::software::scaling;
use ffmpeg_next::{chroma, color, frame};
use glam::UVec2;

use super::{describe, raw};
use crate::media::Image;
use crate::media::clip::format::Matrix;
use crate::media::clip::{Abilities, Coding, Format, Layout, Light, Picture, Rows};

struct Decoded {
    frame: frame::Video,
    is_deep: bool,
}

fn interleave<const N: usize>(u: &[u8], v: &[u8], both: &mut [u8]) {
    let pairs = both.as_chunks_mut::<N>().0.as_chunks_mut::<2>().0;
    for ((pair, u), v) in pairs.iter_mut().zip(u.as_chunks().0).zip(v.as_chunks().0) {
        *pair = [*u, *v];
    }
}

impl Rows for Decoded {
    fn row<'a>(&'a self, plane: usize, row: usize, length: usize, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        let of = |plane| &self.frame.data(plane)[row * self.frame.stride(plane)..];
        match plane {
            1 if self.frame.format() != Pixel::NV12 => {
                scratch.resize(length, 0);
                (if self.is_deep { interleave::<2> } else { interleave::<1> })(of(1), of(2), scratch);
                scratch
            }
            2 => of(3),
            _ => of(plane),
        }
    }
}

fn size(frame: &frame::Video) -> UVec2 {
    UVec2::new(frame.width(), frame.height())
}

/// The old names of full-range formats, which swscale would squeeze.
fn without_range(pixel: Pixel) -> Pixel {
    match pixel {
        Pixel::YUVJ420P => Pixel::YUV420P,
        Pixel::YUVJ422P => Pixel::YUV422P,
        Pixel::YUVJ444P => Pixel::YUV444P,
        other => other,
    }
}

fn coding(frame: &frame::Video, bits: u8) -> Coding {
    use color::Space::*;
    let is_jpeg = without_range(frame.format()) != frame.format();
    let matrix = match frame.color_space() {
        BT709 => Matrix::Bt709,
        BT470BG | SMPTE170M | FCC => Matrix::Bt601,
        BT2020NCL | BT2020CL => Matrix::Bt2020,
        SMPTE240M => Matrix::Smpte240,
        YCGCO => Matrix::YCgCo,
        _ if frame.color_primaries() == color::Primaries::BT2020 => Matrix::Bt2020,
        // What players take a file with no tag to be.
        _ if !is_jpeg && (frame.width() >= 1280 || frame.height() > 576) => Matrix::Bt709,
        _ => Matrix::Bt601,
    };
    let is_full_range = match frame.color_range() {
        color::Range::Unspecified => is_jpeg || matrix == Matrix::YCgCo,
        range => range == color::Range::JPEG,
    };
    Coding { matrix, is_full_range, bits }
}

fn light(frame: &frame::Video) -> Light {
    match (frame.color_transfer_characteristic(), frame.color_primaries()) {
        (color::TransferCharacteristic::SMPTE2084, _) => Light::Pq,
        (color::TransferCharacteristic::ARIB_STD_B67, _) => Light::Hlg,
        (_, color::Primaries::BT2020) => Light::Wide,
        _ => Light::Standard,
    }
}

/// The format that all frames of a stream are brought to.
#[derive(Clone)]
pub struct Target {
    pub format: Arc<Format>,
    pixel: Pixel,
}

impl Target {
    /// The cheapest that loses nothing of `frame`. With `is_live` it is always opaque 8-bit YUV.
    pub fn of(frame: &frame::Video, abilities: Abilities, is_live: bool) -> Result<Self, String> {
        let facts = |pixel| raw::pixel_facts(pixel).ok_or("its pixels are of an unknown kind");
        let (own, is_deep_allowed) = (facts(frame.format())?, abilities.sixteen_bits && !is_live);
        let has_alpha = own.has_alpha && !is_live;
        let pixel = match frame.format() {
            _ if own.is_rgb_or_grey => {
                if is_live {
                    Pixel::YUV444P
                } else {
                    Pixel::RGBA
                }
            }
            Pixel::NV12 => Pixel::YUV420P,
            pixel if own.is_planar && (own.bits == 8 || is_deep_allowed) && has_alpha == own.has_alpha => {
                without_range(pixel)
            }
            _ if has_alpha => Pixel::YUVA444P,
            _ if own.bits > 8 && is_deep_allowed => Pixel::YUV444P16LE,
            _ if own.subsampling == UVec2::ONE => Pixel::YUV444P,
            _ if own.subsampling.y == 1 => Pixel::YUV422P,
            _ => Pixel::YUV420P,
        };
        let raw::PixelFacts { bits, subsampling, .. } = facts(pixel)?;
        let layout = match pixel {
            Pixel::RGBA => Layout::Rgba,
            _ if own.is_rgb_or_grey => {
                Layout::Yuv(Coding { matrix: Matrix::Bt601, is_full_range: false, bits })
            }
            _ => Layout::Yuv(coding(frame, bits)),
        };
        let is_cosited = match frame.chroma_location() {
            chroma::Location::Center | chroma::Location::Bottom => [false, false],
            chroma::Location::TopLeft => [true, true],
            chroma::Location::Top => [false, true],
            _ => [true, false],
        };
        let pixel_aspect = sane_aspect(frame.aspect_ratio()).unwrap_or(1.0);
        let plain = Format::plain(size(frame), layout, has_alpha);
        let format = Format { light: light(frame), subsampling, is_cosited, pixel_aspect, ..plain };
        Ok(Self { format: Arc::new(format), pixel })
    }

    fn takes(&self, frame: &frame::Video) -> bool {
        let pixel = if frame.format() == Pixel::NV12 { Pixel::YUV420P } else { frame.format() };
        (pixel, size(frame)) == (self.pixel, self.format.size) && raw::is_top_down(frame)
    }

    pub fn picture(
        &self,
        frame: frame::Video,
        scaler: &mut Option<scaling::Context>,
    ) -> Result<Arc<Picture>, String> {
        let mut frame = raw::download(frame).map_err(describe)?;
        frame.set_format(without_range(frame.format()));
        if !self.takes(&frame) {
            let from = scaling::context::Definition {
                format: frame.format(),
                width: frame.width(),
                height: frame.height(),
            };
            let (to, flags) = (self.format.size, scaling::Flags::BILINEAR);
            let known = scaler.take().filter(|scaler| *scaler.input() == from).map(Ok);
            let new =
                || scaling::Context::get(from.format, from.width, from.height, self.pixel, to.x, to.y, flags);
            let mut converted = frame::Video::empty();
            scaler
                .insert(known.unwrap_or_else(new).map_err(describe)?)
                .run(&frame, &mut converted)
                .map_err(describe)?;
            frame = converted;
        }
        let is_deep = matches!(self.format.layout, Layout::Yuv(Coding { bits: 9.., .. }));
        if self.format.layout == Layout::Rgba && self.format.has_alpha {
            let rows = frame.data(0).chunks(frame.stride(0)).map(|row| &row[..frame.width() as usize * 4]);
            let image = Image::from_straight(self.format.size, rows.collect::<Vec<_>>().concat());
            return Ok(Picture::new(&self.format, vec![image.pixels]));
        }
        Ok(Picture::new(&self.format, Decoded { frame, is_deep }))
    }
}

pub fn sane_aspect(ratio: ffmpeg_next::Rational) -> Option<f64> {
    Some(f64::from(ratio)).filter(|ratio| (0.1..=10.0).contains(ratio))
}
