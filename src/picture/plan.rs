//! Chooses the draws for a stack: which layers fuse, which go alone, and which are drawn once and kept.
//!
//! Groups are fixed at load, from the values in the file. Whatever commands then do, a plan is made of
//! those groups and of one-layer draws, so nothing is ever compiled while the show plays.
//! A plan depends on the current values alone, never on earlier frames.

use super::graph::{Graph, Kernel};
use super::programs::Footing;
use crate::gpu::Recorder;
use crate::show::Blend;

// Costs are in units of one texture read for each pixel of the canvas.
/// Writing a pixel that has been shaded.
const WRITE: f32 = 0.3;
/// A pass that carries the picture over from another target.
const CARRY: f32 = 1.0 + WRITE;
/// Longer shaders compile slowly and gain nothing.
const MOST_FUSED: usize = 32;

/// What the planner knows of a layer.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub blend: Blend,
    /// How much of the canvas it touches.
    pub share: f32,
    pub cost: f32,
    pub uniforms: usize,
    pub textures: usize,
    pub can_overlay: bool,
    pub has_pieces: bool,
    /// Whether it moves by itself or has been moved by a command.
    pub is_restless: bool,
    /// Set for a deck or a world that is shown just as it is, to whether that moves.
    pub direct: Option<bool>,
}

/// Layers that one shader draws, each with the blend mode compiled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub footing: Footing,
    pub members: Vec<(usize, Blend)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// A group draws those of its members that are wanted, from this layer to that.
    Fused {
        group: usize,
        first: usize,
        last: usize,
    },
    Single(usize),
    /// A deck or a world draws straight into the destination.
    Direct(usize),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// How many of the live layers are drawn once, by `still`, and kept.
    pub still_layers: usize,
    pub still: Vec<Step>,
    pub steps: Vec<Step>,
}

pub struct Planner<'a> {
    pub facts: &'a [Facts],
    /// The layers that can be seen, bottom first.
    pub live: &'a [usize],
}

impl Planner<'_> {
    /// How many layers at the bottom stay still under one that may not, if keeping them can pay.
    fn still_layers(&self) -> usize {
        let count = self.live.iter().position(|layer| self.facts[*layer].is_restless).unwrap_or(0);
        let cost: f32 =
            self.live[..count].iter().map(|layer| self.facts[*layer].cost * self.facts[*layer].share).sum();
        if cost > CARRY { count } else { 0 }
    }

    /// Whether the bottom layer is a deck or a world that is better drawn in place than kept.
    fn is_direct(&self) -> bool {
        let Some((bottom, above)) = self.live.split_first() else { return false };
        let mut above = above.iter().map(|layer| &self.facts[*layer]);
        self.facts[*bottom].direct.is_some_and(|is_moving| {
            above.all(|layer| layer.blend == Blend::Normal && (is_moving || !layer.is_restless))
        })
    }

    /// The groups to compile for the stack as it is now.
    pub fn groups(&self, most_textures: usize) -> Vec<Group> {
        let mut groups = Vec::new();
        let mut add = |layers, footing| self.add_groups(layers, footing, most_textures, &mut groups);
        match self.still_layers() {
            _ if self.is_direct() => add(&self.live[1..], Footing::Target),
            0 => add(self.live, Footing::Ground),
            count => {
                add(&self.live[..count], Footing::Ground);
                add(&self.live[count..], Footing::Backdrop);
            }
        }
        groups
    }

    fn add_groups(
        &self,
        layers: &[usize],
        mut footing: Footing,
        most_textures: usize,
        groups: &mut Vec<Group>,
    ) {
        // A fused layer costs as if it covered the canvas, so small ones are better drawn by themselves,
        // unless they are too few to be worth breaking the run around them.
        let is_small =
            |layer: &usize| self.facts[*layer].blend == Blend::Normal && self.facts[*layer].share < 0.5;
        let runs: Vec<&[usize]> = layers.chunk_by(|a, b| is_small(a) == is_small(b)).collect();
        let mut batches: Vec<Vec<usize>> = vec![Vec::new()];
        for (index, run) in runs.iter().enumerate() {
            if is_small(&run[0]) && (run.len() > 2 || index + 1 == runs.len()) {
                batches.extend(run.iter().map(|layer| vec![*layer]).chain([Vec::new()]));
            } else if let Some(batch) = batches.last_mut() {
                batch.extend(*run);
            }
        }
        for mut batch in batches.iter().map(Vec::as_slice) {
            while !batch.is_empty() {
                let members;
                (members, batch) = batch.split_at(self.fitting(batch, footing, most_textures));
                let members: Vec<_> =
                    members.iter().map(|layer| (*layer, self.facts[*layer].blend)).collect();
                if footing == Footing::Target && members.iter().any(|(_, blend)| *blend != Blend::Normal) {
                    footing = Footing::Backdrop;
                }
                let first = &self.facts[members[0].0];
                let is_single = members.len() == 1 && first.blend == Blend::Normal && first.can_overlay;
                if !is_single || footing == Footing::Backdrop && first.share >= 0.5 {
                    groups.push(Group { footing, members });
                }
                footing = Footing::Target;
            }
        }
    }

    /// How many of `layers` one shader has room for.
    fn fitting(&self, layers: &[usize], footing: Footing, most_textures: usize) -> usize {
        let mut uniforms = Graph::OWN_UNIFORMS + Kernel::PLACEMENT_UNIFORMS;
        let mut textures = usize::from(footing != Footing::Ground);
        let fits = |layer: &&usize| {
            uniforms += self.facts[**layer].uniforms;
            textures += self.facts[**layer].textures;
            uniforms <= Recorder::MOST_UNIFORMS && textures <= most_textures
        };
        layers.iter().take(MOST_FUSED).take_while(fits).count().max(1)
    }

    fn single_cost(&self, layer: usize) -> f32 {
        let facts = &self.facts[layer];
        let own = (facts.cost + WRITE) * facts.share;
        match facts.blend {
            Blend::Normal if facts.can_overlay => own,
            Blend::Normal => own + CARRY * facts.share,
            _ => own + 3.0 * CARRY,
        }
    }

    /// If `group` can draw the first of `layers`: how many it draws, and at what cost.
    fn offer(&self, group: &Group, layers: &[usize], is_blank: bool) -> Option<(usize, f32)> {
        let mut taken = 0;
        let mut cost = if group.footing == Footing::Backdrop { CARRY } else { WRITE };
        for (layer, blend) in &group.members {
            let facts = &self.facts[*layer];
            match layers.get(taken) {
                Some(next) if next == layer && facts.blend == *blend => taken += 1,
                // A layer that the group lacks comes first, or this one's mode has changed.
                Some(next) if next <= layer => return None,
                // A member that is not wanted here gets no opacity, but its pieces may have no pictures to bind.
                _ if facts.has_pieces => return None,
                _ => {}
            }
            cost += facts.cost;
        }
        let share = layers[..taken].iter().map(|layer| self.facts[*layer].share).sum::<f32>().min(1.0);
        let cost = if group.footing == Footing::Backdrop { cost } else { cost * share };
        (taken > 0 && (is_blank || group.footing != Footing::Ground)).then_some((taken, cost))
    }

    fn steps(&self, mut layers: &[usize], mut is_blank: bool, groups: &[Group]) -> (Vec<Step>, f32) {
        let (mut steps, mut total) = (Vec::new(), 0.0);
        while let Some(&first) = layers.first() {
            let index =
                groups.partition_point(|group| group.members.last().is_some_and(|(last, _)| *last < first));
            let alone =
                |count: usize| layers[..count].iter().map(|layer| self.single_cost(*layer)).sum::<f32>();
            let offer = groups.get(index).and_then(|group| self.offer(group, layers, is_blank));
            let (step, taken, cost) = match offer {
                Some((taken, cost))
                    if cost
                        <= alone(taken) + CARRY * f32::from(groups[index].footing == Footing::Backdrop) =>
                {
                    (Step::Fused { group: index, first, last: layers[taken - 1] }, taken, cost)
                }
                _ => (Step::Single(first), 1, alone(1)),
            };
            steps.push(step);
            (layers, total, is_blank) = (&layers[taken..], total + cost, false);
        }
        (steps, total)
    }

    pub fn plan(&self, groups: &[Group]) -> Plan {
        let reads_backdrop = |step: &Step| matches!(step, Step::Fused { group, .. } if groups[*group].footing == Footing::Backdrop);
        if self.is_direct() {
            let (mut steps, _) = self.steps(&self.live[1..], false, groups);
            if !steps.iter().any(reads_backdrop) {
                steps.insert(0, Step::Direct(self.live[0]));
                return Plan { steps, ..Plan::default() };
            }
        }
        let (steps, whole_cost) = self.steps(self.live, true, groups);
        let still_layers = self.still_layers();
        if still_layers > 0 {
            let (above, cost) = self.steps(&self.live[still_layers..], false, groups);
            if cost + CARRY * f32::from(!reads_backdrop(&above[0])) < whole_cost {
                return Plan {
                    still_layers,
                    still: self.steps(&self.live[..still_layers], true, groups).0,
                    steps: above,
                };
            }
        }
        Plan { steps, ..Plan::default() }
    }
}
