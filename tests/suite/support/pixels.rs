//! Pictures to play, and comparisons of what comes out.

use image::{RgbImage, RgbaImage};

pub type Rgb = [u8; 3];

pub const BLACK: Rgb = [0, 0, 0];
pub const WHITE: Rgb = [255, 255, 255];
pub const RED: Rgb = [255, 0, 0];
pub const GREEN: Rgb = [0, 255, 0];
pub const BLUE: Rgb = [0, 0, 255];
pub const YELLOW: Rgb = [255, 255, 0];

pub fn opaque([red, green, blue]: Rgb) -> image::Rgba<u8> {
    [red, green, blue, u8::MAX].into()
}

/// The quarter of `quarters` that holds a point in 0..1.
pub fn quarter_at(u: f64, v: f64) -> Rgb {
    [[RED, GREEN], [YELLOW, BLUE]][usize::from(v >= 0.5)][usize::from(u >= 0.5)]
}

/// Red, green, blue and yellow, clockwise from the top left.
pub fn quarters(width: u32, height: u32) -> RgbaImage {
    let share = |part, whole| f64::from(part) / f64::from(whole);
    RgbaImage::from_fn(width, height, |x, y| opaque(quarter_at(share(x, width), share(y, height))))
}

/// Random colours, with alphas from `least_alpha` up.
pub fn noise(width: u32, height: u32, seed: u64, least_alpha: u8) -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(seed);
    RgbaImage::from_fn(width, height, |_, _| {
        [random.u8(..), random.u8(..), random.u8(..), random.u8(least_alpha..)].into()
    })
}

pub fn centre(picture: &RgbImage) -> Rgb {
    picture[(picture.width() / 2, picture.height() / 2)].0
}

fn is_near(found: Rgb, expected: Rgb, tolerance: u8) -> bool {
    found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= tolerance)
}

#[track_caller]
pub fn assert_near(found: Rgb, expected: Rgb, tolerance: u8) {
    assert!(is_near(found, expected, tolerance), "found {found:?}, expected {expected:?}");
}

/// Compares every pixel for which `expected` gives a colour; that must be at least a quarter of them.
#[track_caller]
pub fn assert_pixels(
    what: &str,
    picture: &RgbImage,
    tolerance: u8,
    expected: impl Fn(u32, u32) -> Option<Rgb>,
) {
    let mut compared = 0;
    for (x, y, found) in picture.enumerate_pixels() {
        let Some(expected) = expected(x, y) else { continue };
        assert!(
            is_near(found.0, expected, tolerance),
            "{what}: at ({x}, {y}) found {:?}, expected {expected:?}",
            found.0
        );
        compared += 1;
    }
    assert!(compared * 4 >= picture.pixels().len(), "{what}: only {compared} pixels were compared");
}

#[track_caller]
pub fn assert_same(what: &str, picture: &RgbImage, expected: &RgbImage, tolerance: u8) {
    assert_eq!(picture.dimensions(), expected.dimensions(), "{what}");
    assert_pixels(what, picture, tolerance, |x, y| Some(expected[(x, y)].0));
}

/// The colour that `at` gives throughout `margin` pixels around a pixel's centre; `None` near an edge.
pub fn away_from_edges(x: u32, y: u32, margin: f64, at: impl Fn(f64, f64) -> Rgb) -> Option<Rgb> {
    let (x, y) = (f64::from(x) + 0.5, f64::from(y) + 0.5);
    let steps = [-margin, -margin / 2.0, 0.0, margin / 2.0, margin];
    let color = at(x, y);
    steps.iter().all(|dx| steps.iter().all(|dy| at(x + dx, y + dy) == color)).then_some(color)
}
