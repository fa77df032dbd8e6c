//! All the pipelines of a stack, for one wiring. It is made whole, on any thread, and then swapped in.

use std::collections::HashMap;
use std::sync::Arc;

use glam::UVec2;
use rayon::prelude::*;

use super::Destination;
use super::blur::BlurPrograms;
use super::buffers::{BufferPool, Format};
use super::bypass::Bypass;
use super::graph::Kernel;
use super::layer::{Layer, Source, find_live};
use super::lower::{Keeping, Lowering, Piece, Work};
use super::placement::Sampling;
use super::plan::{Facts, Group, Planner};
use super::programs::{Footing, Program, Programs};
use super::recipe::Recipe;
use super::wiring::{Input, Op, Wiring};
use crate::attribute::NodeId;
use crate::gpu::Resources;
use crate::mapping::{Pin, Warp};
use crate::media::{MediaFile, Precision};
use crate::problem::Problem;

/// A recipe that can be drawn.
pub struct Drawable {
    pub recipe: Recipe,
    /// Draws it on a colour.
    pub alone: Arc<Program>,
    /// Where to rehearse it, if its target is one of floats.
    pub stage: Option<Arc<Destination>>,
}

pub struct Shown {
    pub drawable: Drawable,
    /// Draws it over what a target holds. Those with shaders in them have none, to halve their compile time.
    pub over: Option<Arc<Program>>,
    /// Whether it is opaque when its source is.
    pub keeps_opacity: bool,
    pub has_effects: bool,
}

/// What was compiled for a group.
pub struct Fused {
    pub program: Arc<Program>,
    /// Each member's sampling as it was then.
    pub written: Vec<Sampling>,
}

pub struct Compiled {
    /// One for each layer.
    pub layers: Vec<Shown>,
    pub pieces: Vec<Piece<Drawable>>,
    /// One for each piece.
    pub bypasses: Vec<Option<Bypass>>,
    /// The piece of each picture that a material shows.
    pub worn: HashMap<NodeId, usize>,
    pub groups: Vec<Group>,
    pub fused: Vec<Fused>,
    pub blur: Option<Arc<BlurPrograms>>,
    /// Whether any shader in it reads the sound.
    pub hears: bool,
    pub has_refusals: bool,
    /// Why anything is left out.
    pub problems: Vec<Problem>,
}

impl Work<Drawable> {
    /// What is drawn to make it.
    pub fn recipes(&self) -> &[Recipe] {
        match self {
            Self::Flat(flat) => std::slice::from_ref(&flat.recipe),
            Self::Passes(passes) => &passes.recipes,
            Self::Blur { .. } | Self::Drawn { .. } => &[],
        }
    }
}

fn drawable(recipe: Recipe, keeping: Keeping, resources: &Resources) -> Result<Drawable, Problem> {
    let precision = if keeping == Keeping::Exact { Precision::Single } else { Precision::Byte };
    let pixel = || {
        let view = BufferPool::stand_in(resources, precision)?.levels[1].texture.view.clone();
        Ok(Destination { view, warp: Warp::new(resources.gpu(), Pin::plain(UVec2::ONE)).into(), weight: 1.0 })
    };
    Ok(Drawable {
        alone: Programs::shared(resources)?.alone(Kernel::Picture(recipe.graph.clone()), precision)?,
        stage: (keeping == Keeping::Exact).then(|| resources.get_or_make("floats", pixel)).transpose()?,
        recipe,
    })
}

impl Compiled {
    pub fn of(
        wiring: &Wiring,
        layers: &[Layer],
        base: Option<&MediaFile>,
        resources: &Resources,
        canvas: UVec2,
    ) -> Result<Self, Problem> {
        let programs = Programs::shared(resources)?;
        let fed_back = |op: &Op| if let Op::Feedback(input) = op { Some(input.clone()) } else { None };
        let mut lowering = Lowering {
            wiring,
            layers,
            base,
            resources,
            canvas,
            programs: &programs,
            problems: wiring.refusals.clone(),
            wanted: Default::default(),
            cuts: wiring.cuts(),
            remembered: wiring.ops.values().filter_map(fed_back).collect(),
        };
        // A source that is a node is never composited, and so needs no pipeline of its own.
        let recipe = |(input, layer): (&Input, &Layer)| {
            lowering.recipe(if layer.is_node { &Input::Nothing } else { input }, layer.size, None)
        };
        let recipes: Vec<Recipe> = wiring.layers.iter().zip(layers).map(recipe).collect();
        let worn = wiring.worn.iter().map(|node| (*node, lowering.piece(&Input::Node(*node)))).collect();
        let shown = |(index, recipe): (usize, Recipe)| {
            let over = (!recipe.graph.calls_shaders())
                .then(|| programs.single(Footing::Target, Kernel::Picture(recipe.graph.clone())));
            let (keeps_opacity, has_effects) =
                (wiring.keeps_opacity(index), wiring.layers[index] != Input::Bare(index));
            Ok(Shown {
                over: over.transpose()?,
                drawable: drawable(recipe, Keeping::Plain, resources)?,
                keeps_opacity,
                has_effects,
            })
        };
        let piece = |Piece { of, keeping, work }| {
            let work = match work {
                Work::Flat(recipe) => Work::Flat(drawable(recipe, keeping, resources)?),
                Work::Blur { node, input, size, fades } => Work::Blur { node, input, size, fades },
                Work::Passes(passes) => Work::Passes(passes.compiled(resources)?),
                Work::Drawn { layer, size } => Work::Drawn { layer, size },
            };
            Ok(Piece { of, keeping, work })
        };
        let pieces: Vec<_> = lowering.pieces()?.into_par_iter().map(piece).collect::<Result<_, Problem>>()?;
        let blurs = pieces.iter().any(|piece| matches!(piece.work, Work::Blur { .. }));
        let apart = pieces.iter().flat_map(|piece| piece.work.recipes());
        let hears = apart.chain(&recipes).any(|recipe| !recipe.ears.is_empty());
        let mut compiled = Self {
            hears,
            has_refusals: !wiring.refusals.is_empty(),
            layers: recipes.into_par_iter().enumerate().map(shown).collect::<Result<_, Problem>>()?,
            blur: blurs.then(|| BlurPrograms::shared(resources)).transpose()?,
            bypasses: wiring.bypasses(&pieces),
            pieces,
            worn,
            groups: Vec::new(),
            fused: Vec::new(),
            problems: lowering.problems,
        };
        if !wiring.is_unfused {
            compiled.fuse(wiring, layers, &programs, canvas)?;
        }
        Ok(compiled)
    }

    /// What it leases from the `BufferPool` while it plays on the main canvas.
    pub fn formats(&self, canvas: UVec2) -> impl Iterator<Item = Format> {
        self.pieces.iter().flat_map(move |piece| match &piece.work {
            Work::Passes(passes) => passes.formats.clone(),
            _ => Vec::from_iter(
                (piece.keeping == Keeping::Exact).then(|| Format::plain(canvas, Precision::Single)),
            ),
        })
    }

    /// Compiles the groups for the layers as they are now.
    fn fuse(
        &mut self,
        wiring: &Wiring,
        layers: &[Layer],
        programs: &Programs,
        canvas: UVec2,
    ) -> Result<(), Problem> {
        let facts = |(layer, shown): (&Layer, &Shown)| {
            let recipe = &shown.drawable.recipe;
            // Pieces are taken to move: a group that holds a still one costs little more than it must.
            let has_pieces = recipe.pieces().chain(recipe.memories()).next().is_some();
            let is_moving = !recipe.clocks.is_empty()
                || has_pieces && !matches!(layer.source, Source::World { .. })
                || layer.is_moving;
            let is_driven = !recipe.plays.is_empty()
                || !recipe.ears.is_empty()
                || recipe.reads.iter().chain([&layer.node]).any(|node| wiring.driven.contains(node));
            layer.facts(shown, is_moving, is_driven, canvas)
        };
        let facts: Vec<Facts> = layers.iter().zip(&self.layers).map(facts).collect();
        self.groups = Planner { facts: &facts, live: &find_live(layers, &self.layers) }
            .groups(programs.most_textures());
        let fuse = |group: &Group| {
            let picture = |layer: usize| Kernel::Picture(self.layers[layer].drawable.recipe.graph.clone());
            let strata = group.members.iter().map(|(layer, blend)| (picture(*layer), Kernel::Blend(*blend)));
            let written =
                group.members.iter().map(|(layer, _)| layers[*layer].placement.sampling()).collect();
            Ok(Fused { program: programs.get(group.footing, strata)?, written })
        };
        self.fused = self.groups.par_iter().map(fuse).collect::<Result<_, Problem>>()?;
        Ok(())
    }
}
