//! Repeaters: a node's model, many times over.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{UVec3, Vec3};

use super::address::Field;
use super::body::Body;
use super::{ObjectId, Pose, World};
use crate::attribute::{Color, Declared};
use crate::problem::Problem;
use crate::show::{Copies, Grid, Ring, Role, Scatter};

/// Where each copy stands, and how it is turned before its own rotation.
fn places(
    role: Role,
    values: &[crate::attribute::Value],
    seed: u64,
) -> (usize, Box<dyn FnMut(usize) -> Pose>) {
    match role {
        Role::Grid => {
            let Grid { count, spacing } = Grid::read(values);
            let count = count.0.as_uvec3().max(UVec3::ONE);
            let place = move |index: usize| {
                let index = index as u32;
                let cell = UVec3::new(index, index / count.x, index / count.x / count.y) % count;
                Pose::at((cell.as_vec3() - (count - 1).as_vec3() / 2.0) * spacing.0)
            };
            (count.as_u64vec3().element_product() as usize, Box::new(place))
        }
        Role::Ring => {
            let Ring { count, radius, turns, rise } = Ring::read(values);
            let place = move |index: usize| {
                let share = index as f32 / count as f32;
                let (sin, cos) = (share * turns * TAU).sin_cos();
                let height = (index as f32 - (count - 1) as f32 / 2.0) / count as f32 * rise;
                Pose {
                    rotation: Vec3::Y * share * turns * 360.0,
                    ..Pose::at([sin * radius, height, cos * radius])
                }
            };
            (count as usize, Box::new(place))
        }
        _ => {
            let (Scatter { count, size }, mut random) =
                (Scatter::read(values), fastrand::Rng::with_seed(!seed));
            let place = move |_| Pose::at(size.0 * Vec3::from(std::array::from_fn(|_| random.f32() - 0.5)));
            (count as usize, Box::new(place))
        }
    }
}

impl World {
    /// Makes a repeater's copies agree with its attributes. Other nodes are left alone.
    pub(super) fn lay_out_copies(&mut self, id: ObjectId) -> Result<(), Problem> {
        let body = self.body(id)?;
        if !body.role.repeats() {
            return Ok(());
        }
        let (values, worn) = (self.own_values(id)?, body.worn.clone());
        let copies = Copies::read(&values);
        let (count, mut place) = places(body.role, &values[Copies::COUNT..], copies.seed as u64);
        let each = |body: &Body| 1 + body.worn.as_ref().map_or(0, |worn| worn.model.inner_nodes());
        let held: usize = body.inner().iter().filter_map(|copy| self.body(*copy).ok()).map(each).sum();
        self.make_room(count.saturating_mul(each(body)).saturating_sub(held))?;

        let mut inner = std::mem::take(&mut self.touch(id.slot).extras_mut().inner);
        inner.retain(|copy| self.contains(*copy));
        self.shed(id, inner.split_off(count.min(inner.len())))?;
        for number in inner.len() + 1..=count {
            let body = Body { is_inner: true, ..Body::default() };
            inner.push(self.insert(Some(id.slot), &number.to_string(), Pose::default(), body));
        }
        self.touch(id.slot).extras_mut().inner.clone_from(&inner);

        let mut random = fastrand::Rng::with_seed(copies.seed as u64);
        let mut signed = || Vec3::from(std::array::from_fn(|_| random.f32() * 2.0 - 1.0));
        for (index, copy) in inner.into_iter().enumerate() {
            let (base, share) = (place(index), index as f32 / (count - 1).max(1) as f32);
            let laid = Pose {
                rotation: base.rotation
                    + copies.copy_rotation
                    + copies.twist * share
                    + copies.vary_rotation.0 * signed(),
                spin: copies.copy_spin + copies.vary_spin.0 * signed(),
                scale: copies.copy_scale.0 * (1.0 + copies.vary_scale * signed().x),
                ..base
            };
            let body = &mut self.nodes.bodies[copy.slot as usize];
            let pose = &mut self.nodes.poses[copy.slot as usize];
            // What a command or a connection has set on one copy stays.
            let parts = [
                (Field::Position, &mut pose.position, laid.position),
                (Field::Rotation, &mut pose.rotation, laid.rotation),
                (Field::Spin, &mut pose.spin, laid.spin),
                (Field::Scale, &mut pose.scale, laid.scale),
            ];
            parts
                .into_iter()
                .filter(|(field, ..)| !body.holds(*field as usize))
                .for_each(|(_, part, new)| *part = new);
            if !body.holds(Field::Color as usize) {
                body.color = Color(copies.first_color.0.lerp(copies.last_color.0, share));
            }
            let model_of =
                |worn: &Option<super::body::Worn>| worn.as_ref().map(|worn| Arc::as_ptr(&worn.model));
            if model_of(&body.worn) != model_of(&worn) && !body.holds(Field::Model as usize) {
                self.wear(copy, worn.clone())?;
            }
        }
        Ok(())
    }
}
