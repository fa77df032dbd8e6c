//! A projector as a camera.

use glam::{DMat4, DVec2, DVec3, DVec4, Quat, Vec3};

use crate::attribute::Declared;
use crate::show::Venue;
use crate::show::venue::{Output, Projector};

/// The pose of `output`'s projector or, until it has one, a view of the whole object.
pub fn pose_of(venue: &Venue, output: &Output) -> Projector {
    let around = |bounds: crate::media::Bounds| {
        let turn = Quat::from_rotation_y(0.6) * Quat::from_rotation_x(-0.45);
        Projector::at(Vec3::from(bounds.centre()) + turn * Vec3::Z * bounds.size().length() * 2.2, turn)
    };
    let framing = || venue.object.as_ref().map_or_else(Projector::defaults, |object| around(object.bounds));
    output.projector.clone().unwrap_or_else(framing)
}

#[derive(Clone, Copy, Debug)]
pub struct Lens {
    pub eye: DVec3,
    /// From the room to the projector's own space.
    view: DMat4,
    /// From there to clip-space x, y and w, with 1 for z.
    projection: DMat4,
}

impl Lens {
    /// `aspect` is the output's.
    pub fn new(projector: &Projector, aspect: f64) -> Self {
        let aspect = if projector.aspect > 0.0 { projector.aspect.into() } else { aspect };
        let (focal, shift) =
            (1.0 / (f64::from(projector.fov) / 2.0).to_radians().tan(), projector.shift.as_dvec2() * 2.0);
        let (eye, depth) = (projector.position.as_dvec3(), DVec4::new(-shift.x, shift.y, 0.0, -1.0));
        Self {
            eye,
            view: DMat4::from_rotation_translation(projector.orientation().as_dquat().normalize(), eye)
                .inverse(),
            projection: DMat4::from_cols(DVec4::X * focal / aspect, DVec4::Y * focal, depth, DVec4::Z),
        }
    }

    /// The view, and a projection whose depth is 1 at a distance of 1.
    pub fn matrices(&self) -> [glam::Mat4; 2] {
        [self.view.as_mat4(), self.projection.as_mat4()]
    }

    /// From the room to clip space. Depth is 1 at `near`, and falls to 0 far away.
    pub fn to_clip(self, near: f64) -> DMat4 {
        DMat4::from_scale(DVec3::new(1.0, 1.0, near)) * self.projection * self.view
    }

    /// A point in 0..1 of the picture, multiplied by its depth, and then that depth.
    pub fn project(&self, point: DVec3) -> DVec3 {
        let clip = self.projection * (self.view * point.extend(1.0));
        DVec3::new((clip.w + clip.x) / 2.0, (clip.w - clip.y) / 2.0, clip.w)
    }

    /// The direction of the light that leaves through a point of the picture, as long as one unit of depth.
    pub fn ray(&self, at: DVec2) -> DVec3 {
        let (clip, p) = (DVec2::new(at.x * 2.0 - 1.0, 1.0 - at.y * 2.0), &self.projection);
        let own = DVec3::new((clip.x + p.z_axis.x) / p.x_axis.x, (clip.y + p.z_axis.y) / p.y_axis.y, -1.0);
        DVec3::new(
            self.view.x_axis.truncate().dot(own),
            self.view.y_axis.truncate().dot(own),
            self.view.z_axis.truncate().dot(own),
        )
    }
}
