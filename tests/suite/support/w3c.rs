//! The formulas of W3C Compositing and Blending Level 1, step by step, to check the shaders against.

use throwlight::glam::{DVec3, DVec4};

use super::Rgb;

pub const MODES: [&str; 18] = [
    "normal",
    "multiply",
    "screen",
    "darken",
    "lighten",
    "difference",
    "exclusion",
    "add",
    "subtract",
    "overlay",
    "hard-light",
    "soft-light",
    "color-dodge",
    "color-burn",
    "hue",
    "saturation",
    "color",
    "luminosity",
];

fn separable(mode: &str, b: f64, s: f64) -> f64 {
    match mode {
        "normal" => s,
        "multiply" => b * s,
        "screen" => 1.0 - (1.0 - b) * (1.0 - s),
        "overlay" => separable("hard-light", s, b),
        "darken" => b.min(s),
        "lighten" => b.max(s),
        "color-dodge" if b == 0.0 => 0.0,
        "color-dodge" => (b / (1.0 - s)).min(1.0),
        "color-burn" if b == 1.0 => 1.0,
        "color-burn" => 1.0 - ((1.0 - b) / s).min(1.0),
        "hard-light" if s <= 0.5 => separable("multiply", b, 2.0 * s),
        "hard-light" => separable("screen", b, 2.0 * s - 1.0),
        "soft-light" if s <= 0.5 => b - (1.0 - 2.0 * s) * b * (1.0 - b),
        "soft-light" if b <= 0.25 => b + (2.0 * s - 1.0) * (16.0 * b.powi(3) - 12.0 * b * b + 3.0 * b),
        "soft-light" => b + (2.0 * s - 1.0) * (b.sqrt() - b),
        "difference" => (b - s).abs(),
        "exclusion" => b + s - 2.0 * b * s,
        "add" => (b + s).min(1.0),
        "subtract" => (b - s).max(0.0),
        _ => panic!("no mode is called {mode}"),
    }
}

fn lum(color: DVec3) -> f64 {
    0.3 * color.x + 0.59 * color.y + 0.11 * color.z
}

fn set_lum(color: DVec3, level: f64) -> DVec3 {
    let mut color = color + (level - lum(color));
    let (least, most) = (color.min_element(), color.max_element());
    if least < -1e-12 {
        color = level + (color - level) * level / (level - least);
    }
    if most > 1.0 + 1e-12 {
        color = level + (color - level) * (1.0 - level) / (most - level);
    }
    color
}

fn sat(color: DVec3) -> f64 {
    color.max_element() - color.min_element()
}

fn set_sat(color: DVec3, saturation: f64) -> DVec3 {
    let mut order = [0, 1, 2];
    order.sort_by(|a, b| color[*a].total_cmp(&color[*b]));
    let ([least, middle, most], mut result) = (order, DVec3::ZERO);
    if color[most] > color[least] {
        result[middle] = (color[middle] - color[least]) * saturation / (color[most] - color[least]);
        result[most] = saturation;
    }
    result
}

fn mix(mode: &str, b: DVec3, s: DVec3) -> DVec3 {
    match mode {
        "hue" => set_lum(set_sat(s, sat(b)), lum(b)),
        "saturation" => set_lum(set_sat(b, sat(s)), lum(b)),
        "color" => set_lum(s, lum(b)),
        "luminosity" => set_lum(b, lum(s)),
        _ => [0, 1, 2].map(|channel| separable(mode, b[channel], s[channel])).into(),
    }
}

/// `source` blended onto `backdrop`. All three colours have straight alpha.
pub fn composite(mode: &str, backdrop: DVec4, source: DVec4) -> DVec4 {
    let (b, s) = (backdrop.truncate(), source.truncate());
    let blended = (1.0 - backdrop.w) * s + backdrop.w * mix(mode, b, s);
    let alpha = source.w + backdrop.w * (1.0 - source.w);
    let color = source.w * blended + (1.0 - source.w) * backdrop.w * b;
    if alpha == 0.0 { DVec4::ZERO } else { (color / alpha).extend(alpha) }
}

pub fn from_bytes(color: image::Rgba<u8>) -> DVec4 {
    DVec4::from(color.0.map(f64::from)) / 255.0
}

/// The colour as it shows on the black canvas.
pub fn on_black(color: DVec4) -> Rgb {
    (color.truncate() * color.w * 255.0).round().to_array().map(|channel| channel as u8)
}
