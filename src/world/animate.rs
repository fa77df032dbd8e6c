//! Plays the clips of models on their nodes.

use std::collections::HashSet;

use glam::{Quat, Vec3};

use super::address::Field;
use super::{GpuModel, ObjectId, Pose, World};
use crate::attribute::AttributeType;
use crate::media::{ModelNode, Property};
use crate::name;
use crate::problem::Problem;
use crate::show::{Playback, Role};

impl Pose {
    pub(super) fn of_node(node: &ModelNode) -> Self {
        Self { rotation: Self::rotation_of(node.rotation), scale: node.scale, ..Self::at(node.position) }
    }
}

impl GpuModel {
    /// The clips that `wanted` means. Left empty, that is the first and all others that do not fight it.
    fn clips(&self, wanted: &str) -> Result<Vec<usize>, String> {
        let (wanted, all) = (wanted.trim(), self.animations.iter().enumerate());
        let named = all.clone().find(|(_, clip)| name::fold(&clip.name) == name::fold(wanted));
        let numbered = wanted.parse::<usize>().ok().filter(|number| (1..=all.len()).contains(number));
        let mut driven = HashSet::new();
        Ok(match named.map(|(index, _)| index).or(numbered.map(|number| number - 1)) {
            _ if wanted.is_empty() => {
                let is_free = |index: &usize| {
                    let targets =
                        self.animations[*index].channels.iter().map(|one| (one.node, one.property as u8));
                    let is_free = !targets.clone().any(|target| driven.contains(&target));
                    driven.extend(targets.filter(|_| is_free));
                    is_free
                };
                (0..all.len()).filter(is_free).collect()
            }
            Some(index) => vec![index],
            None if wanted.eq_ignore_ascii_case("none") => Vec::new(),
            None => {
                let known = all.map(|(_, clip)| clip.name.as_str()).chain(["none"]);
                return Err(name::unknown("animation", wanted, known));
            }
        })
    }
}

impl World {
    /// Follows a change of a node's model or of its `animation`.
    pub(super) fn choose_clips(&mut self, id: ObjectId) -> Result<(), Problem> {
        let body = self.body(id)?;
        let Some(model) =
            body.worn.as_ref().filter(|_| body.role == Role::Model).map(|worn| worn.model.clone())
        else {
            self.playing.remove(&id);
            return Ok(());
        };
        let wanted = body.own_values().map_or_default(|_| body.own::<Playback>().animation);
        let clips = model.clips(&wanted).map_err(Problem::new)?;
        // What the old clips moved and the new ones do not goes back to rest.
        let old = self.playing.remove(&id).filter(|old| *old != clips).unwrap_or_default();
        for channel in
            old.iter().filter_map(|clip| model.animations.get(*clip)).flat_map(|clip| &clip.channels)
        {
            let node = &model.nodes[channel.node];
            let rest = match channel.property {
                Property::Position => node.position.to_array().to_vec(),
                Property::Rotation => node.rotation.to_array().to_vec(),
                Property::Scale => node.scale.to_array().to_vec(),
                Property::Weights => node.weights.clone(),
            };
            self.drive(id, channel.node, channel.property, &rest);
        }
        if !clips.is_empty() {
            self.playing.insert(id, clips);
        }
        Ok(())
    }

    fn drive(&mut self, owner: ObjectId, node: usize, property: Property, numbers: &[f32]) {
        let inner = self.nodes.bodies[owner.slot as usize].inner().get(node).copied();
        let Some(id) = inner.filter(|id| self.contains(*id)) else { return };
        let first_param = self.nodes.bodies[id.slot as usize].first_param();
        let mut set = |index: usize, value| {
            if !self.nodes.bodies[id.slot as usize].holds(index) {
                self.set_value(id, index, value).expect("the node lives, and numbers are never refused");
            }
        };
        match property {
            Property::Position => set(Field::Position as usize, Vec3::from_slice(numbers).into_value()),
            Property::Scale => set(Field::Scale as usize, Vec3::from_slice(numbers).into_value()),
            Property::Rotation => {
                set(Field::Rotation as usize, Pose::rotation_of(Quat::from_slice(numbers)).into_value());
            }
            Property::Weights => {
                (first_param..).zip(numbers).for_each(|(index, weight)| set(index, weight.into_value()));
            }
        }
    }

    pub(super) fn animate(&mut self, seconds: f64) {
        let (mut playing, mut numbers) = (std::mem::take(&mut self.playing), Vec::new());
        playing.retain(|id, _| self.contains(*id));
        for (id, clips) in &playing {
            let body = &self.nodes.bodies[id.slot as usize];
            let Some(model) = body.worn.as_ref().map(|worn| worn.model.clone()) else { continue };
            let Playback { animation_speed, animation_time, .. } = body.own();
            let seconds = f64::from(animation_time) + seconds * f64::from(animation_speed);
            for clip in clips.iter().map(|clip| &model.animations[*clip]) {
                let length = f64::from(clip.seconds());
                // The end itself is kept, so that `animation_time` can scrub right up to it.
                let within = if seconds == length { seconds } else { seconds.rem_euclid(length.max(1e-9)) };
                for channel in &clip.channels {
                    channel.sample(within as f32, &mut numbers);
                    self.drive(*id, channel.node, channel.property, &numbers);
                }
            }
        }
        self.playing = playing;
    }
}
