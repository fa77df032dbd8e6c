//! The stacks that draw a show's transitions. Each is made at load, and shared by all that use it.

use std::collections::HashMap;

use glam::{UVec2, Vec4};
use rayon::prelude::*;

use super::SceneManager;
use crate::attribute::Scope;
use crate::clock::Time;
use crate::gpu::Resources;
use crate::picture::{Decks, Destination, FeedSizes, Kept, Painter, Stack};
use crate::problem::Problem;
use crate::show::{Mix, StackDocument};

/// A frozen picture, and the next one that is made from that.
const HELD_TARGETS: usize = 2;

pub struct Mixer {
    /// One for each size of canvas, that of the main one first.
    stacks: Vec<(UVec2, Stack, Scope)>,
}

impl Mixer {
    fn load(
        mix: &Mix,
        resources: &Resources,
        canvas: UVec2,
        decks: usize,
    ) -> Result<(Self, Vec<Problem>), Problem> {
        let feeds = resources.peek::<FeedSizes>("").map_or_default(|sizes| sizes.0.clone());
        let (mut stacks, mut problems) = (Vec::<(UVec2, _, _)>::new(), None);
        for &size in [canvas].iter().chain(&feeds) {
            if stacks.iter().all(|(known, ..)| *known != size) {
                let StackDocument { layers, mut scope, file, .. } = mix.to_stack();
                let (stack, left_out) =
                    Stack::load(&layers, file.as_ref(), Vec4::ZERO, &mut scope, resources, size)?;
                stack.reserve_on_feeds(
                    decks * feeds.iter().filter(|feed| **feed == size).count(),
                    HELD_TARGETS,
                )?;
                stacks.push((size, stack, scope));
                problems.get_or_insert(left_out);
            }
        }
        Ok((Self { stacks }, problems.unwrap_or_default()))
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
        let fitting = self.stacks.iter_mut().find(|(size, ..)| *size == painter.canvas);
        let (_, stack, scope) = fitting.expect("every canvas has one");
        let slot = scope.find(Mix::PROGRESS);
        slot.and_then(|slot| scope.set(slot, &progress.into())).expect("every transition has a progress");
        stack.play(scope, Vec4::ZERO, sides, time);
        let kept = kept.on_canvas(painter);
        stack.draw(painter, to, kept, time, scope, sides);
    }
}

impl SceneManager {
    fn mixes(&self) -> HashMap<&String, &Mix> {
        let entries =
            self.setlists.iter().flat_map(|setlist| &setlist.entries).map(|entry| &entry.transition);
        let all = entries.chain(self.scenes.iter().map(|scene| &scene.transition));
        all.filter_map(|transition| transition.as_ref()?.mix.as_deref()).map(|mix| (&mix.key, mix)).collect()
    }

    /// How many stacks may hold buffers and screens together: those of the decks, and the top level.
    pub(super) fn stacks_at_once(&self) -> usize {
        self.decks.len() * if self.mixes().is_empty() { 1 } else { 3 } + 1
    }

    /// Gives what is left out, and how many more targets a deck holds during a transition, if there is any.
    pub(super) fn load_mixers(
        &mut self,
        resources: &Resources,
        canvas: UVec2,
    ) -> (Vec<Problem>, Option<usize>) {
        let decks = self.decks.len();
        let load = |(key, mix): (&String, &Mix)| (key.clone(), Mixer::load(mix, resources, canvas, decks));
        let (loaded, mut problems): (Vec<_>, _) =
            (self.mixes().into_par_iter().map(load).collect(), Vec::new());
        self.mixers.clear();
        for (key, outcome) in loaded {
            match outcome {
                // The change is then a cut.
                Ok((mixer, left_out)) if mixer.stacks[0].1.has_refusals() => problems.extend(left_out),
                Ok((mixer, left_out)) => {
                    problems.extend(left_out);
                    self.mixers.insert(key, mixer);
                }
                Err(problem) => problems.push(problem),
            }
        }
        (problems, self.mixers.values().map(|mixer| mixer.stacks[0].1.kept_targets() + HELD_TARGETS).max())
    }

    pub(super) fn rehearse_mixers(&mut self, painter: &mut Painter, stage: &Destination) {
        // Those for other sizes have the same pipelines.
        for (_, stack, scope) in self.mixers.values_mut().map(|mixer| &mut mixer.stacks[0]) {
            stack.rehearse(painter, stage, scope);
        }
    }
}
