//! A scene's or a show's layers: loaded, kept up to date and planned.

use glam::{UVec2, Vec4};
use rayon::prelude::*;

use super::graph::Kernel;
use super::layer::{Decks, Layer, Source};
use super::placement::Sampling;
use super::plan::{Facts, Group, Plan, Planner};
use super::programs::{Program, Programs};
use super::sheet::Sheet;
use super::world_source::{Built, WorldSource};
use crate::attribute::Scope;
use crate::gpu::Resources;
use crate::problem::Problem;
use crate::show::{Content, LayerDocument};

/// What was compiled for a group.
pub(super) struct Fused {
    pub program: Program,
    /// Each member's sampling as the file has it.
    pub written: Vec<Sampling>,
}

pub struct Stack {
    canvas: UVec2,
    pub(super) layers: Vec<Layer>,
    pub(super) groups: Vec<Group>,
    pub(super) fused: Vec<Fused>,
    /// The premultiplied colour under the bottom layer.
    pub(super) ground: Vec4,
    pub(super) live: Vec<usize>,
    pub(super) plan: Plan,
    /// Changes whenever the picture of the plan's still layers does.
    pub(super) still_revision: u64,
    facts: Vec<Facts>,
    has_decks: bool,
}

impl Stack {
    /// Targets that any one draw may need for a moment.
    pub const SCRATCH_TARGETS: usize = Sheet::MOST_SCRATCH;

    /// Loads what it can. The problems are those of the layers that it had to leave out.
    pub fn load(
        documents: &[LayerDocument],
        ground: Vec4,
        scope: &mut Scope,
        resources: &Resources,
        canvas: UVec2,
    ) -> Result<(Self, Vec<Problem>), Problem> {
        let seen_from =
            |document: &LayerDocument, problem| document.place.iter().fold(problem, Problem::seen_from);
        let worlds: Vec<_> =
            documents.par_iter().map(|document| WorldSource::build(document, scope, resources)).collect();
        let (mut layers, mut left_out, mut loadable, mut decks) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for (document, built) in documents.iter().zip(worlds) {
            let mount = |built: Built| {
                left_out.extend(built.left_out);
                let is_model = matches!(document.content, Content::Model(_));
                WorldSource { branch: scope.mount(&document.name, Box::new(built.world)), is_model }
            };
            match built.transpose().map(|built| built.map(mount)) {
                Ok(world) => loadable.push((document, decks, world)),
                Err(problem) => left_out.push(seen_from(document, problem)),
            }
            decks += usize::from(matches!(document.content, Content::Deck { .. }));
        }
        let load = |(document, deck, world)| {
            Layer::load(document, deck, world, scope, resources, canvas)
                .map_err(|problem| seen_from(document, problem))
        };
        for layer in loadable.into_par_iter().map(load).collect::<Vec<_>>() {
            match layer {
                Ok(layer) => layers.push(layer),
                Err(problem) => left_out.push(problem),
            }
        }
        let mut stack = Self {
            canvas,
            facts: layers.iter().map(|layer| layer.facts(canvas)).collect(),
            has_decks: layers.iter().any(|layer| matches!(layer.source, Source::Deck { .. })),
            layers,
            groups: Vec::new(),
            fused: Vec::new(),
            ground,
            live: Vec::new(),
            plan: Plan::default(),
            still_revision: 0,
        };
        stack.live = stack.find_live();
        let programs = Programs::shared(resources)?;
        stack.groups = stack.planner().groups(programs.most_textures());
        stack.fused =
            stack.groups.par_iter().map(|group| stack.compile(group, &programs)).collect::<Result<_, _>>()?;
        stack.plan = stack.planner().plan(&stack.groups);
        Ok((stack, left_out))
    }

    fn compile(&self, group: &Group, programs: &Programs) -> Result<Fused, Problem> {
        let strata = group
            .members
            .iter()
            .map(|(layer, blend)| (self.layers[*layer].kernel.clone(), Kernel::Blend(*blend)));
        Ok(Fused {
            program: programs.get(group.footing, strata)?,
            written: group
                .members
                .iter()
                .map(|(layer, _)| self.layers[*layer].placement.sampling())
                .collect(),
        })
    }

    fn planner(&self) -> Planner<'_> {
        Planner { facts: &self.facts, live: &self.live }
    }

    /// The layers that are neither hidden nor behind the largest solid layer above them.
    fn find_live(&self) -> Vec<usize> {
        let mut live = Vec::with_capacity(self.layers.len());
        let mut cover: Option<&Layer> = None;
        for (index, layer) in self.layers.iter().enumerate().rev().filter(|(_, layer)| layer.is_shown()) {
            if cover
                .is_some_and(|cover| cover.placement.covers_canvas || cover.placement.hides(&layer.placement))
            {
                continue;
            }
            live.push(index);
            let reach = |layer: &Layer| (layer.placement.covers_canvas, layer.placement.bounds.area());
            if layer.is_solid() && cover.is_none_or(|cover| reach(layer) > reach(cover)) {
                cover = Some(layer);
            }
        }
        live.reverse();
        live
    }

    /// Takes in what has changed since the last frame. Says whether the picture has.
    pub fn update(&mut self, scope: &mut Scope, ground: Vec4, decks: &dyn Decks) -> bool {
        if !(scope.take_any_change() || self.has_decks) {
            return false;
        }
        // The lowest layer that looks different, if any does.
        let mut lowest = (std::mem::replace(&mut self.ground, ground) != ground).then_some(0);
        let mut is_stale = lowest.is_some();
        for (index, layer) in self.layers.iter_mut().enumerate() {
            if layer.refresh(scope, decks, self.canvas) {
                self.facts[index] = layer.facts(self.canvas);
                is_stale = true;
                lowest = lowest.or(self.live.binary_search(&index).is_ok().then_some(index));
            }
        }
        if !is_stale {
            return false;
        }
        let live = self.find_live();
        let (was_live, was_still) = (std::mem::replace(&mut self.live, live), self.plan.still_layers);
        self.plan = self.planner().plan(&self.groups);
        let still = &self.live[..self.plan.still_layers];
        if *still != was_live[..was_still] || lowest.is_some_and(|lowest| still.last() >= Some(&lowest)) {
            self.still_revision += 1;
        }
        lowest.is_some() || self.live != was_live
    }

    /// Whether its picture changes with time.
    pub fn is_moving(&self) -> bool {
        self.live.iter().any(|layer| self.layers[*layer].is_moving)
    }

    pub fn is_opaque(&self) -> bool {
        let covers = |layer: &Layer| layer.is_solid() && layer.placement.covers_canvas;
        self.ground.w == 1.0 || self.live.first().is_some_and(|layer| covers(&self.layers[*layer]))
    }

    /// The most targets that it keeps while it plays.
    pub fn kept_targets(&self) -> usize {
        self.layers.iter().filter(|layer| layer.is_drawn()).count() + usize::from(self.layers.len() > 1)
    }
}
