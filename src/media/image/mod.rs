//! Still pictures, decoded to what the compositor samples.

mod cube_map;
mod dialects;
mod vector;

use std::io::Cursor;

use fast_image_resize::images::{Image as Resized, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use glam::{UVec2, Vec4};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use self::dialects::{GreyExr, is_premultiplied_tiff};
use crate::attribute::Color;
use crate::media::MediaFile;
use crate::problem::Problem;
pub use cube_map::{CubeMap, FACES};
pub use vector::{Drawing, Lettering};

const MOST_FILE_MEGABYTES: u64 = 1024;
const MOST_PIXELS: u64 = 16384 * 16384;

/// Upright, sRGB-encoded RGBA. Colours are multiplied by alpha, so that filtering leaves no fringes.
pub struct Image {
    pub(crate) size: UVec2,
    pub(crate) pixels: Vec<u8>,
    pub(crate) is_opaque: bool,
}

/// High-dynamic-range files hold linear light, already multiplied by alpha.
fn from_linear(image: DynamicImage) -> RgbaImage {
    let linear = image.into_rgba32f();
    RgbaImage::from_fn(linear.width(), linear.height(), |x, y| {
        let light = Vec4::from(linear.get_pixel(x, y).0);
        let alpha = light.w.clamp(0.0, 1.0);
        let Color(straight) = Color::from_linear((light / alpha).with_w(alpha));
        // The cast turns NaN into 0.
        straight.to_array().map(|value| (value * 255.0).round() as u8).into()
    })
}

fn check_size((width, height): (u32, u32), bytes_per_pixel: u8) -> Result<(), String> {
    let pixels = u64::from(width) * u64::from(height);
    let fits = (1..=MOST_PIXELS).contains(&pixels) && pixels * u64::from(bytes_per_pixel) <= MOST_PIXELS * 8;
    fits.ok_or_else(|| format!("{width}x{height} is outside the limit of 1 to {MOST_PIXELS} pixels and 2 GB"))
}

fn decode(bytes: Vec<u8>, named: Option<ImageFormat>) -> Result<RgbaImage, Box<dyn std::error::Error>> {
    if let Some(grey) = GreyExr::detect(&bytes) {
        check_size(grey.size(), image::ColorType::Rgba32F.bytes_per_pixel())?;
        return Ok(from_linear(grey.decode(&bytes)?.into()));
    }
    let mut reader = ImageReader::new(Cursor::new(bytes));
    named.into_iter().for_each(|format| reader.set_format(format));
    let mut reader = reader.with_guessed_format()?;
    let is_linear = matches!(reader.format(), Some(ImageFormat::OpenExr | ImageFormat::Hdr));
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MOST_PIXELS * 8);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    check_size(decoder.dimensions(), decoder.color_type().bytes_per_pixel())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(if is_linear { from_linear(image) } else { image.into_rgba8() })
}

impl Image {
    pub(crate) fn load(file: &MediaFile) -> Result<Self, Problem> {
        Self::read(file, true)
    }

    /// With its alpha ignored.
    pub(crate) fn load_opaque(file: &MediaFile) -> Result<Self, Problem> {
        Self::read(file, false)
    }

    fn read(file: &MediaFile, keeps_alpha: bool) -> Result<Self, Problem> {
        let (bytes, named) = (file.read(MOST_FILE_MEGABYTES)?, ImageFormat::from_path(file.path()).ok());
        Self::decode(bytes, named, keeps_alpha).map_err(|problem| problem.seen_from(&file.place()))
    }

    pub(crate) fn from_bytes(bytes: &[u8], keeps_alpha: bool) -> Result<Self, Problem> {
        Self::decode(bytes.to_vec(), None, keeps_alpha)
    }

    fn decode(bytes: Vec<u8>, named: Option<ImageFormat>, keeps_alpha: bool) -> Result<Self, Problem> {
        let is_premultiplied = is_premultiplied_tiff(&bytes);
        let mut decoded =
            decode(bytes, named).map_err(|error| Problem::new(format!("cannot read this image: {error}")))?;
        decoded.pixels_mut().take_while(|_| !keeps_alpha).for_each(|pixel| pixel[3] = u8::MAX);
        let (size, pixels) = (decoded.dimensions().into(), decoded.into_raw());
        Ok(if is_premultiplied {
            Self::from_premultiplied(size, pixels)
        } else {
            Self::from_straight(size, pixels)
        })
    }

    /// From rows of sRGB-encoded red, green and blue with straight alpha, top row first.
    pub fn from_rgba(size: UVec2, pixels: Vec<u8>) -> Result<Self, Problem> {
        check_size(size.into(), 4).map_err(Problem::new)?;
        let is_whole = pixels.len() as u64 == size.as_u64vec2().element_product() * 4;
        let short = || Problem::new(format!("{}x{} pixels need four bytes each", size.x, size.y));
        is_whole.then(|| Self::from_straight(size, pixels)).ok_or_else(short)
    }

    pub(crate) fn from_premultiplied(size: UVec2, pixels: Vec<u8>) -> Self {
        Self::new(size, pixels, u8::min)
    }

    pub(crate) fn from_straight(size: UVec2, pixels: Vec<u8>) -> Self {
        Self::new(size, pixels, |value, alpha| ((u16::from(value) * u16::from(alpha) + 127) / 255) as u8)
    }

    fn new(size: UVec2, mut pixels: Vec<u8>, with_alpha: impl Fn(u8, u8) -> u8) -> Self {
        let texels = pixels.as_chunks_mut::<4>().0;
        let is_opaque = texels.iter().fold(u8::MAX, |least, texel| least & texel[3]) == u8::MAX;
        if !is_opaque {
            for [color @ .., alpha] in texels {
                *color = color.map(|value| with_alpha(value, *alpha));
            }
        }
        Self { size, pixels, is_opaque }
    }

    /// The next mipmap: half the size, each pixel the mean of those that it covers.
    pub(crate) fn halved(&self) -> Self {
        let size = (self.size / 2).max(UVec2::ONE);
        let pixels = resample(&self.pixels, PixelType::U8x4, [self.size, size], FilterType::Box)
            .expect("an image holds four bytes for each pixel");
        Self { size, pixels, is_opaque: self.is_opaque }
    }
}

/// Treats every channel alike. `None` if `pixels` does not hold a picture of the first size.
pub fn resample(
    pixels: &[u8],
    kind: PixelType,
    [from, to]: [UVec2; 2],
    filter: FilterType,
) -> Option<Vec<u8>> {
    let mut resized = Resized::new(to.x, to.y, kind);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter)).use_alpha(false);
    Resizer::new().resize(&ImageRef::new(from.x, from.y, pixels, kind).ok()?, &mut resized, &options).ok()?;
    Some(resized.into_vec())
}
