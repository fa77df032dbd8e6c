//! A colour lookup table as the picture that the `lut` effect reads.

use glam::{UVec2, UVec3, Vec3};

use super::{Lut, LutTable};
use crate::media::Image;
use crate::problem::Problem;

const MOST_STEPS: usize = 64;

fn look_up(cube: &LutTable, color: Vec3) -> Vec3 {
    let (side, last) = (cube.side as u32, cube.side as f32 - 1.0);
    let at = cube.locate(color) * last;
    let below = at.floor().min(Vec3::splat(last - 1.0));
    let corner = |bits: u32| {
        let step = UVec3::new(bits, bits >> 1, bits >> 2) & 1;
        let weight = Vec3::select(step.cmpeq(UVec3::ONE), at - below, 1.0 + below - at).element_product();
        cube.rows[(below.as_uvec3() + step).dot(UVec3::new(1, side, side * side)) as usize] * weight
    };
    (0..8).map(corner).sum()
}

impl Lut {
    pub fn is_named(path: &std::path::Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cube"))
    }

    /// A row of squares, one for each blue, in which red runs across and green down.
    pub fn to_strip(&self) -> Result<Image, Problem> {
        // A multiple of its own steps keeps its entries exact, and finer ones keep what is clipped sharp.
        let steps = self.cube.as_ref().map_or(1, |cube| cube.side - 1).min(MOST_STEPS);
        let side = (MOST_STEPS / steps * steps + 1) as u32;
        let pixel = |index: u32| {
            let color = UVec3::new(index % side, index / side / side, index / side % side).as_vec3()
                / (side - 1) as f32;
            let color = self.curves.as_ref().map_or(color, |curves| curves.follow(color));
            let color = self.cube.as_ref().map_or(color, |cube| look_up(cube, color));
            (color.saturate().extend(1.0) * 255.0).round().as_u8vec4().to_array()
        };
        Image::from_rgba(UVec2::new(side * side, side), (0..side.pow(3)).flat_map(pixel).collect())
    }
}
