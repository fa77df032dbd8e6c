//! Where a node is within its parent.

use std::f32::consts::TAU;

use glam::{Affine3A, EulerRot, Mat3A, Quat, Vec3, Vec3A};

/// A node is scaled and then turned about its pivot, and then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Within its parent.
    pub position: Vec3,
    /// Degrees about X, then Y, then Z.
    pub rotation: Vec3,
    /// Degrees a second, added to `rotation`.
    pub spin: Vec3,
    /// Along each axis; a negative number mirrors.
    pub scale: Vec3,
    /// The point, in its own space, that turning and scaling leave in place.
    pub pivot: Vec3,
}

impl Default for Pose {
    fn default() -> Self {
        let zero = Vec3::ZERO;
        Self { position: zero, rotation: zero, spin: zero, scale: Vec3::ONE, pivot: zero }
    }
}

/// The sines of three angles, given in whole turns. Libm takes five times as long.
#[inline]
fn sine(turns: Vec3A) -> Vec3A {
    // Adding this leaves an f32 no bits for a fraction.
    const ROUNDER: Vec3A = Vec3A::splat(12_582_912.0);
    let turns = turns - ((turns + ROUNDER) - ROUNDER);
    let angle = turns.min(0.5 - turns).max(-0.5 - turns) * TAU;
    let square = angle * angle;
    let terms = [-2.388_985_9e-8, 2.752_556_2e-6, -1.984_087_4e-4, 8.333_331e-3, -1.666_666_7e-1, 1.0];
    angle * terms[1..].iter().fold(Vec3A::splat(terms[0]), |sum, term| sum * square + *term)
}

/// The sine and the cosine of an angle in turns, where at most one of the three is not zero.
fn lone_angle(turns: Vec3A) -> [f32; 2] {
    let both = sine(turns.element_sum() + Vec3A::Y * 0.25);
    [both.x, both.y]
}

/// What is known of a pose's rotation before the time is. Most nodes turn about one axis at most, and
/// then need no sine in any frame.
#[derive(Clone, Copy, Default)]
pub struct Hinge {
    /// A bit for each axis that it is or will be turned about.
    axes: u32,
    at_rest: [f32; 2],
}

impl Hinge {
    pub fn of(pose: &Pose) -> Self {
        let axes = (pose.rotation.cmpne(Vec3::ZERO) | pose.spin.cmpne(Vec3::ZERO)).bitmask();
        let at_rest =
            if axes.count_ones() == 1 { lone_angle(Vec3A::from(pose.rotation) / 360.0) } else { [0.0; 2] };
        Self { axes, at_rest }
    }
}

/// Poses nodes at one moment. It remembers the last spin, which neighbours mostly share.
pub struct Poser {
    seconds: f64,
    spin: Vec3,
    turned: Vec3A,
    spun: [f32; 2],
}

impl Poser {
    pub fn at(seconds: f64) -> Self {
        Self { seconds, spin: Vec3::ZERO, turned: Vec3A::ZERO, spun: lone_angle(Vec3A::ZERO) }
    }

    /// From the space of a node with this pose to the space that `parent` leads to.
    pub fn place(&mut self, pose: &Pose, parent: &Affine3A) -> Affine3A {
        self.place_on(Hinge::of(pose), pose, parent)
    }

    #[inline(always)]
    pub fn place_on(&mut self, Hinge { axes, at_rest }: Hinge, pose: &Pose, parent: &Affine3A) -> Affine3A {
        if bytemuck::bytes_of(&pose.spin) != bytemuck::bytes_of(&self.spin) {
            // In f64, so that a spin is still smooth after months.
            let turns = pose.spin.to_array().map(|spin| f64::from(spin) * (self.seconds / 360.0));
            self.turned = turns.map(|turns| (turns - turns as i64 as f64) as f32).into();
            (self.spin, self.spun) = (pose.spin, lone_angle(self.turned));
        }
        let (sin, cos) = if axes & axes.wrapping_sub(1) == 0 {
            let ([sin, cos], [spun_sin, spun_cos]) = (at_rest.map(Vec3A::splat), self.spun);
            (sin * spun_cos + cos * spun_sin, cos * spun_cos - sin * spun_sin)
        } else {
            let turns = Vec3A::from(pose.rotation) * (1.0 / 360.0) + self.turned;
            (sine(turns), sine(turns + 0.25))
        };
        let turn = |a: Vec3A, b: Vec3A, axis: usize| match axes >> axis & 1 {
            0 => (a, b),
            _ => (a * cos[axis] + b * sin[axis], b * cos[axis] - a * sin[axis]),
        };
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = parent.matrix3;
        let mut translation =
            parent.translation + x * pose.position.x + y * pose.position.y + z * pose.position.z;
        let (x, y) = turn(x, y, 2);
        let (z, x) = turn(z, x, 1);
        let (y, z) = turn(y, z, 0);
        let matrix3 = Mat3A::from_cols(x * pose.scale.x, y * pose.scale.y, z * pose.scale.z);
        if bytemuck::cast::<_, [u32; 3]>(pose.pivot) != [0; 3] {
            translation += (parent.matrix3 - matrix3) * Vec3A::from(pose.pivot);
        }
        Affine3A { matrix3, translation }
    }
}

impl Pose {
    /// A node that is only moved.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..Self::default() }
    }

    /// The `rotation` that turns as `quaternion` does.
    pub fn rotation_of(quaternion: Quat) -> Vec3 {
        // In f64, as the angles lose half their digits near a quarter turn about Y.
        let (z, y, x) = quaternion.as_dquat().normalize().to_euler(EulerRot::ZYX);
        [x, y, z].map(|angle| angle.to_degrees() as f32).into()
    }

    pub(super) fn is_mirrored(&self) -> bool {
        self.scale.is_negative_bitmask().count_ones() % 2 == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_as_the_product_of_plain_matrices_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut vector = |reach: f32| Vec3::from(std::array::from_fn(|_| (random.f32() * 2.0 - 1.0) * reach));
        for (seconds, case) in [0.0, 1.25, 15_811_200.01].repeat(300).into_iter().zip(0..) {
            let axes = Vec3::from([1, 2, 4].map(|bit| f32::from(case & bit > 0)));
            let [position, scale, pivot] = [(); 3].map(|()| vector(2.0));
            let pose =
                Pose { position, rotation: vector(720.0) * axes, spin: vector(90.0) * axes, scale, pivot };
            let parent = Affine3A::from_cols(vector(1.0).into(), Vec3A::Y, vector(1.0).into(), Vec3A::ONE);
            let degrees = (pose.rotation.as_dvec3() + pose.spin.as_dvec3() * seconds) % 360.0;
            let [x, y, z] = degrees.as_vec3().to_array().map(f32::to_radians);
            let expected = parent
                * Affine3A::from_translation(position + pivot)
                * Affine3A::from_rotation_z(z)
                * Affine3A::from_rotation_y(y)
                * Affine3A::from_rotation_x(x)
                * Affine3A::from_scale(scale)
                * Affine3A::from_translation(-pivot);
            assert!(Poser::at(seconds).place(&pose, &parent).abs_diff_eq(expected, 5e-5), "{pose:?}");
        }
    }

    #[test]
    fn a_chain_of_unturned_nodes_neither_shrinks_nor_grows() {
        let step = |above: Affine3A, _| Poser::at(0.0).place(&Pose::at(Vec3::X), &above);
        let end = (0..100_000).fold(Affine3A::IDENTITY, step);
        assert_eq!(end, Affine3A::from_translation(Vec3::X * 100_000.0));
    }
}
