//! Where a layer lies on the canvas.

use glam::{UVec2, Vec2, Vec4};

use crate::mapping::{Region, Warp};
use crate::show::{Fit, Look};

/// Ways to read a texture, cheapest first. Each is right wherever those before it are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sampling {
    /// One texel, for a layer that lies pixel on pixel.
    Exact,
    Smooth,
    Mipmapped,
    /// The same, with the texture tiled. Only shaders ask for it.
    Repeating,
}

impl Sampling {
    pub const ALL: [Self; 3] = [Self::Exact, Self::Smooth, Self::Mipmapped];

    /// What a texture of `size` needs to be stretched over `grid`.
    pub fn for_stretch(size: UVec2, grid: UVec2) -> Self {
        Self::for_scale(size == grid, (size.as_vec2() / grid.as_vec2()).max_element())
    }

    fn for_scale(is_aligned: bool, texels_per_pixel: f32) -> Self {
        if is_aligned {
            Self::Exact
        } else if texels_per_pixel <= std::f32::consts::SQRT_2 {
            // Up to here the shader's mipmap bias selects the full-size image anyway.
            Self::Smooth
        } else {
            Self::Mipmapped
        }
    }
}

/// Rounding error, in pixels, that changes no picture.
const SLACK: f32 = 2e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    centre: Vec2,
    /// The inverse of its rotation, as a cosine and a sine.
    unturn: Vec2,
    half_size: Vec2,
    uv_per_pixel: Vec2,
    uv_middle: Vec2,
    /// Keeps the filter from reading what was cropped away.
    uv_limits: Vec4,
    texels_per_pixel: f32,
    is_aligned: bool,
    /// The part of the canvas that it can touch.
    pub bounds: Region,
    pub covers_canvas: bool,
    /// Whether it shows a canvas-sized source just as it is.
    pub is_whole: bool,
}

impl Placement {
    /// Pixels of the canvas for each of the source.
    pub fn zoom(look: &Look, source: Vec2, canvas: Vec2) -> Vec2 {
        let stretch = canvas / (look.crop.size() * source);
        look.scale.0
            * match look.fit {
                Fit::Contain => Vec2::splat(stretch.min_element()),
                Fit::Cover => Vec2::splat(stretch.max_element()),
                Fit::Stretch => stretch,
            }
    }

    pub fn new(look: &Look, source: UVec2, canvas: UVec2) -> Self {
        let (texels, pixels) = (source.as_vec2(), canvas.as_vec2());
        let (crop_corner, crop_size) = (look.crop.corner(), look.crop.size());
        let part = crop_size * texels;
        let zoom = Self::zoom(look, texels, pixels);
        let (centre, half_size) = (look.position * pixels, part * zoom.abs() / 2.0);
        let quarters = look.rotation.rem_euclid(360.0) / 90.0;
        let is_square = quarters.fract() == 0.0;
        let unturn = Vec2::from_angle(-quarters * std::f32::consts::FRAC_PI_2);
        let unturn = if is_square { unturn.round() } else { unturn };
        let reach = Vec2::new(unturn.abs().dot(half_size), unturn.perp().abs().dot(half_size));

        let (uv_per_pixel, uv_middle) = (1.0 / (zoom * texels), crop_corner + crop_size / 2.0);
        let texel_at = |pixel: Vec2| (unturn.rotate(pixel - centre) * uv_per_pixel + uv_middle) * texels;
        let first = texel_at(centre.round());
        let is_aligned = is_square
            && ((zoom.abs() - 1.0) * part).abs().max_element() < SLACK
            && first.abs_diff_eq(first.round(), SLACK);
        let inset = (crop_size - 1.0 / texels).max(Vec2::ZERO) / 2.0;
        // A limit upsets the choice of mipmap beside it, so sides that are not cropped go without.
        let low = Vec2::select(crop_corner.cmpgt(Vec2::ZERO), uv_middle - inset, Vec2::NEG_ONE);
        let high =
            Vec2::select((crop_corner + crop_size).cmplt(Vec2::ONE), uv_middle + inset, Vec2::splat(2.0));
        let is_there = half_size.is_finite() && half_size.min_element() > 1e-4;
        let bounds = Region { min: centre - reach - 0.5, max: centre + reach + 0.5 };
        let mut placement = Self {
            centre,
            unturn,
            half_size,
            uv_per_pixel,
            uv_middle,
            uv_limits: Vec4::new(low.x, low.y, high.x, high.y),
            texels_per_pixel: 1.0 / zoom.abs().min_element(),
            is_aligned,
            bounds: if is_there { bounds.intersection(Region::of_size(canvas)) } else { Region::EMPTY },
            covers_canvas: false,
            is_whole: [Vec2::ZERO, pixels, pixels * Vec2::X]
                .iter()
                .all(|at| texel_at(*at).abs_diff_eq(*at, SLACK))
                && source == canvas
                && crop_size == Vec2::ONE,
        };
        placement.covers_canvas = is_there && placement.contains(Region::of_size(canvas));
        placement
    }

    pub fn whole(size: UVec2) -> Self {
        Self::new(&crate::attribute::Declared::defaults(), size, size)
    }

    fn holds(&self, point: Vec2) -> bool {
        self.unturn.rotate(point - self.centre).abs().cmple(self.half_size + SLACK).all()
    }

    fn contains(&self, region: Region) -> bool {
        region.corners().into_iter().all(|corner| self.holds(corner))
    }

    /// Whether all of `other` that is on the canvas lies within this.
    pub fn hides(&self, other: &Self) -> bool {
        let outline = Region { min: -other.half_size, max: other.half_size }.corners();
        let turn = other.unturn * Vec2::new(1.0, -1.0);
        self.contains(other.bounds)
            || outline.into_iter().all(|corner| self.holds(turn.rotate(corner) + other.centre))
    }

    /// The cheapest sampling that is right on the canvas itself.
    pub fn sampling(&self) -> Sampling {
        self.sampling_at(true, 1.0)
    }

    pub fn sampling_through(&self, warp: &Warp) -> Sampling {
        self.sampling_at(warp.is_aligned, warp.least_scale)
    }

    fn sampling_at(&self, is_aligned: bool, scale: f32) -> Sampling {
        Sampling::for_scale(self.is_aligned && is_aligned, self.texels_per_pixel / scale)
    }

    /// The arguments of `locate` and `bound`.
    pub fn uniforms(&self, opacity: f32) -> [Vec4; 4] {
        let join = |a: Vec2, b: Vec2| Vec4::new(a.x, a.y, b.x, b.y);
        // The canvas's own edge is smoothed by the warp, not a second time here.
        let edge =
            if self.covers_canvas { Vec2::splat(1e30) } else { self.half_size.max(Vec2::splat(0.5)) + 0.5 };
        let thinness = (self.half_size * 2.0).min(Vec2::ONE).element_product();
        [
            join(self.unturn, -self.unturn.rotate(self.centre)),
            join(self.uv_per_pixel, self.uv_middle),
            join(edge, Vec2::X * opacity * thinness),
            self.uv_limits,
        ]
    }
}
