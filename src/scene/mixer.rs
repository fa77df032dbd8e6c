//! The stacks that draw a show's transitions. Each is made at load, and shared by all that use it.

use std::collections::HashMap;

use glam::{UVec2, Vec4};
use rayon::prelude::*;

use super::SceneManager;
use crate::attribute::Scope;
use crate::clock::Time;
use crate::gpu::Resources;
use crate::picture::{Decks, Destination, Kept, Painter, Stack};
use crate::problem::Problem;
use crate::show::{Mix, StackDocument};

pub struct Mixer {
    stack: Stack,
    scope: Scope,
}

impl Mixer {
    fn load(mix: &Mix, resources: &Resources, canvas: UVec2) -> Result<(Self, Vec<Problem>), Problem> {
        let StackDocument { layers, mut scope, file, .. } = mix.to_stack();
        let (stack, left_out) =
            Stack::load(&layers, file.as_ref(), Vec4::ZERO, &mut scope, resources, canvas)?;
        Ok((Self { stack, scope }, left_out))
    }

    /// `sides` has the outgoing picture as deck 0 and the incoming one as deck 1.
    pub fn draw(
        &mut self,
        painter: &mut Painter,
        to: &Destination,
        kept: &mut Kept,
        (time, progress): (Time, f64),
        sides: &mut dyn Decks,
    ) {
        let slot = self.scope.find(Mix::PROGRESS);
        slot.and_then(|slot| self.scope.set(slot, &progress.into()))
            .expect("every transition has a progress");
        self.stack.play(&mut self.scope, Vec4::ZERO, sides, time);
        self.stack.draw(painter, to, kept, time, &mut self.scope, sides);
    }
}

impl SceneManager {
    fn mixes(&self) -> HashMap<&String, &Mix> {
        let entries =
            self.setlists.iter().flat_map(|setlist| &setlist.entries).map(|entry| &entry.transition);
        let all = entries.chain(self.scenes.iter().map(|scene| &scene.transition));
        all.filter_map(|transition| transition.as_ref()?.mix.as_deref()).map(|mix| (&mix.key, mix)).collect()
    }

    /// How many stacks may hold buffers together: those of the decks, and the top level.
    pub(super) fn stacks_at_once(&self) -> usize {
        self.decks.len() * if self.mixes().is_empty() { 1 } else { 3 } + 1
    }

    /// Gives what is left out, and how many more targets a deck holds during a transition, if there is any.
    pub(super) fn load_mixers(
        &mut self,
        resources: &Resources,
        canvas: UVec2,
    ) -> (Vec<Problem>, Option<usize>) {
        let load = |(key, mix): (&String, &Mix)| (key.clone(), Mixer::load(mix, resources, canvas));
        let (loaded, mut problems): (Vec<_>, _) =
            (self.mixes().into_par_iter().map(load).collect(), Vec::new());
        self.mixers.clear();
        for (key, outcome) in loaded {
            match outcome {
                Ok((mixer, left_out)) => {
                    problems.extend(left_out);
                    self.mixers.insert(key, mixer);
                }
                Err(problem) => problems.push(problem),
            }
        }
        // Besides its own: a frozen picture, and the next one that is made from that.
        (problems, self.mixers.values().map(|mixer| mixer.stack.kept_targets() + 2).max())
    }

    pub(super) fn rehearse_mixers(&mut self, painter: &mut Painter, stage: &Destination) {
        self.mixers.values_mut().for_each(|Mixer { stack, scope }| stack.rehearse(painter, stage, scope));
    }
}
