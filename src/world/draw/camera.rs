//! What is seen, from where.

use glam::camera::rh::proj::directx::{orthographic, perspective_infinite_reverse};
use glam::camera::rh::view::look_to_mat4;
use glam::{Mat4, Vec2, Vec3, Vec3A, Vec4};

use super::Framing;
use crate::attribute::Declared;
use crate::media::Bounds;
use crate::show::{self, Aim, Projection, Role};
use crate::world::World;

/// Where something stands, and which way it points.
#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub eye: Vec3,
    pub forward: Vec3,
    pub up: Vec3,
}

impl Viewpoint {
    pub fn new(eye: Vec3, forward: Vec3, up: Vec3) -> Self {
        let forward = forward.normalize_or(Vec3::NEG_Z);
        // Looking straight down, the top of the picture is the far side.
        let up = up.reject_from_normalized(forward).try_normalize().unwrap_or(forward.cross(Vec3::NEG_X));
        Self { eye, forward, up: up.normalize_or(Vec3::Y) }
    }

    pub fn matrix(self) -> Mat4 {
        look_to_mat4(self.eye, self.forward, self.up)
    }

    /// `bounds`, as seen from here.
    pub fn sees(self, bounds: Bounds) -> Bounds {
        bounds.moved(&glam::Affine3A::from_mat4(self.matrix()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    None,
    Part,
    Whole,
}

pub struct Camera {
    pub from: Viewpoint,
    pub is_parallel: bool,
    pub to_clip: Mat4,
    /// The x, y, z and offset of the four sides of the view, one side in each lane.
    sides: [Vec4; 4],
    /// Around the part of the near plane that is in view.
    window: Bounds,
}

impl Camera {
    /// `scene` is not empty, and holds all that there is to see.
    fn new(from: Viewpoint, lens: &show::Camera, aspect: f32, scene: Bounds) -> Self {
        let (seen, is_parallel) = (from.sees(scene), lens.projection == Projection::Orthographic);
        let far = seen.min.z.abs().max(seen.max.z.abs()).max(1e-6) * 1.01;
        let near = if lens.near > 0.0 || is_parallel { lens.near } else { far * 1e-5 };
        let projection = if is_parallel {
            let half = Vec2::new(aspect, 1.0) * lens.height / 2.0;
            orthographic(-half.x, half.x, -half.y, half.y, far.max(lens.near * 2.0), lens.near)
        } else {
            perspective_infinite_reverse(lens.fov.to_radians(), aspect, near)
        };
        let shift = Mat4::from_translation((lens.shift * Vec2::new(2.0, -2.0)).extend(0.0));
        Self::through(from, is_parallel, shift * projection)
    }

    fn through(from: Viewpoint, is_parallel: bool, projection: Mat4) -> Self {
        let to_clip = projection * from.matrix();
        let [x, y, w] = [0, 1, 3].map(|row| to_clip.row(row));
        let from_clip = projection.as_dmat4().inverse();
        let on_near = |corner: f64| from_clip.project_point3(glam::DVec3::new(corner, corner, 1.0)).as_vec3();
        let window = Bounds::around([-1.0, 1.0].map(on_near))
            .moved(&glam::Affine3A::from_mat4(from.matrix().inverse()));
        let sides = Mat4::from_cols(w + x, w - x, w + y, w - y);
        Self { from, is_parallel, to_clip, window, sides: [0, 1, 2, 3].map(|row| sides.row(row)) }
    }

    #[inline]
    pub fn overlap(&self, bounds: Bounds) -> Overlap {
        let ([x, y, z, offset], centre, half) = (self.sides, bounds.centre(), bounds.size() * 0.5);
        let distance = x * centre.x + y * centre.y + z * centre.z + offset;
        let reach = x.abs() * half.x + y.abs() * half.y + z.abs() * half.z;
        if bounds.is_empty() || distance.cmplt(-reach).any() {
            Overlap::None
        } else if distance.cmpge(reach).all() {
            Overlap::Whole
        } else {
            Overlap::Part
        }
    }

    /// Whether no ray of the picture starts within `bounds`.
    pub fn is_outside(&self, bounds: Bounds) -> bool {
        (bounds.min.cmpgt(self.window.max) | bounds.max.cmplt(self.window.min)).any()
    }

    pub fn depth(&self, point: Vec3A) -> f32 {
        (Vec3::from(point) - self.from.eye).dot(self.from.forward)
    }
}

impl World {
    /// Of a camera or a light.
    pub(super) fn viewpoint(&self, slot: u32) -> Viewpoint {
        let (own, aim) =
            (&self.solver.transforms[slot as usize], self.nodes.bodies[slot as usize].own::<Aim>());
        let above = &self.solver.transforms[self.nodes.tree.parent(slot).unwrap_or(slot) as usize];
        let (eye, target) = (own.translation.into(), above.transform_point3(aim.look_at));
        let (forward, up) = if aim.aimed && target != eye {
            (target - eye, above.y_axis)
        } else {
            ((-own.z_axis).into(), own.y_axis)
        };
        Viewpoint::new(eye, forward, up.into())
    }

    /// The attributes that a camera or light has after those of `Aim`.
    pub(super) fn fixture<T: Declared>(&self, slot: u32) -> T {
        self.nodes.bodies[slot as usize]
            .own_values()
            .map_or_else(T::defaults, |own| T::read(&own[Aim::COUNT..]))
    }

    /// The camera that `view` names, if it names one.
    pub(crate) fn named_camera(&self) -> Result<Option<u32>, crate::problem::Problem> {
        let Some(name) = Some(self.view.camera.trim()).filter(|name| !name.is_empty()) else {
            return Ok(None);
        };
        let id = self.find(name)?;
        let is_camera = self.body(id)?.role == Role::Camera;
        is_camera
            .then_some(Some(id.slot))
            .ok_or_else(|| crate::problem::Problem::new(format!("`{name}` is not a camera")))
    }

    pub(super) fn camera(&self, framing: &Framing, aspect: f32, scene: Bounds) -> Camera {
        if let Some([view, projection]) = self.renderer.projector {
            let pose = view.inverse();
            let from =
                Viewpoint::new(pose.w_axis.truncate(), -pose.z_axis.truncate(), pose.y_axis.truncate());
            let near = from.sees(scene).min.z.abs().max(1e-6) * 1e-5;
            return Camera::through(from, false, Mat4::from_scale(Vec3::new(1.0, 1.0, near)) * projection);
        }
        let is_default = |slot: &u32| {
            let body = &self.nodes.bodies[*slot as usize];
            body.role == Role::Camera
                && !body.is_inner
                && self.solver.appearances[*slot as usize].opacity > 0.0
        };
        let chosen = self
            .named_camera()
            .ok()
            .flatten()
            .or_else(|| self.solver.fixtures.iter().copied().find(is_default));
        let (from, lens) = match chosen {
            Some(slot) => (self.viewpoint(slot), self.fixture(slot)),
            None => framing.camera(&self.view, aspect, self.time.seconds, scene),
        };
        Camera::new(from, &lens, aspect, scene)
    }
}
