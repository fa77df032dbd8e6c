//! Carries out a stack's plan.

use glam::Vec4;

use super::kept::{Kept, Stamp, Subject};
use super::layer::{Decks, Source};
use super::lower::Work;
use super::pieces::Spot;
use super::placement::Sampling;
use super::plan::Step;
use super::programs::{Footing, Program};
use super::recipe::{Origin, Values};
use super::sheet::{Sheet, State};
use super::{Destination, Painter, Stack};
use crate::attribute::Scope;
use crate::clock::Time;
use crate::gpu::Texture;
use crate::mapping::Region;
use crate::show::Blend;

/// A stack at one moment.
pub(super) struct Moment<'a> {
    pub stack: &'a Stack,
    pub values: Values<'a>,
    pub picture_of: &'a dyn Fn(&Origin) -> &'a Texture,
}

impl Stack {
    pub fn draw(
        &self,
        painter: &mut Painter,
        destination: &Destination,
        kept: &mut Kept,
        time: Time,
        scope: &mut Scope,
        decks: &mut dyn Decks,
    ) {
        self.upload_pictures(painter);
        let direct =
            if let Some(Step::Direct(layer)) = self.plan.steps.first() { Some(*layer) } else { None };
        let mut wanted = direct.map_or_default(|layer| self.worn_by(layer, scope));
        for layer in self.live.iter().filter(|layer| direct != Some(**layer)) {
            let recipe = &self.compiled.layers[*layer].drawable.recipe;
            wanted.extend(recipe.ingredients(scope).chain(recipe.memories()));
        }
        // These go first: a deck's scene needs the scratch targets too.
        self.draw_pieces(wanted, painter, kept, time, scope, decks);
        direct.into_iter().for_each(|layer| {
            self.draw_source(
                layer,
                painter,
                Spot { to: destination, ground: self.ground, size: None },
                kept,
                scope,
                decks,
            )
        });

        let stamp = Stamp { revision: self.still_revision, seconds: None };
        let has_still = self.plan.still_layers > 0;
        let still_target = has_still.then(|| kept.renew(Subject::StillLayers, stamp, painter)).flatten();
        let picture_of = &|origin: &Origin| self.kept_picture(kept, origin).expect("pieces are drawn first");
        let moment = Moment { stack: self, values: Values { scope, layers: &self.layers, time }, picture_of };
        if let Some(target) = &still_target {
            moment.run(&self.plan.still, Sheet::new(State::Blank(self.ground), target), painter);
        }
        let base = match kept.get(&Subject::StillLayers).filter(|_| has_still) {
            Some(still) => State::Kept(still.clone()),
            None if direct.is_some() => State::Delivered,
            None => State::Blank(self.ground),
        };
        moment.run(&self.plan.steps, Sheet::new(base, destination), painter);
    }

    /// Draws once in every way that a plan could, since drivers finish compiling on first use.
    pub fn rehearse(&self, painter: &mut Painter, stage: &Destination, scope: &mut Scope) {
        self.compiled.as_each(|| self.rehearse_variant(painter, stage, scope));
    }

    fn rehearse_variant(&self, painter: &mut Painter, stage: &Destination, scope: &mut Scope) {
        let target = painter.pool.take();
        for layer in &self.layers {
            if let Source::World { source, .. } = &layer.source {
                source.world_mut(scope).rehearse(&mut painter.recorder, &stage.view, &target);
            }
        }
        let (stand_in, values) = (&target, Values { scope, layers: &self.layers, time: Time::default() });
        let moment = Moment { stack: self, values, picture_of: &|_| stand_in };
        for piece in &self.compiled.pieces {
            match &piece.work {
                Work::Flat(flat) => self.draw_flat(
                    flat,
                    painter,
                    flat.stage.as_deref().unwrap_or(stage),
                    values,
                    moment.picture_of,
                ),
                Work::Passes(passes) => passes.rehearse(painter, values, stand_in),
                _ => {}
            }
        }
        self.compiled
            .blur
            .iter()
            .for_each(|blur| blur.draw(painter, stand_in, glam::Vec2::splat(8.0), stage));
        // Each sampling, with whether the layers are whole.
        let ways = |program: &Program, has_textures: bool| {
            let samplings = Sampling::ALL.into_iter().take(if has_textures { 3 } else { 1 });
            let whole = program.whole.is_some().then_some((Sampling::Exact, true));
            samplings.map(|sampling| (sampling, false)).chain(whole)
        };
        let has_textures = |layer: usize| !self.compiled.layers[layer].drawable.recipe.taps.is_empty();
        for (index, shown) in self.compiled.layers.iter().enumerate() {
            for (sampling, is_whole) in ways(&shown.drawable.alone, has_textures(index)) {
                painter.push_uniforms(&[Vec4::ZERO]);
                for program in [&shown.drawable.alone].into_iter().chain(&shown.over) {
                    moment.push_layer(painter, index, true, sampling);
                    painter.is_whole = is_whole;
                    painter.draw(program, stage, None);
                }
            }
        }
        for (index, group) in self.compiled.groups.iter().enumerate() {
            let samples = group.members.iter().any(|(layer, _)| has_textures(*layer));
            let program = &self.compiled.fused[index].program;
            for (least, is_whole) in ways(program, samples || group.footing == Footing::Backdrop) {
                match group.footing {
                    Footing::Ground => painter.push_uniforms(&[Vec4::ZERO]),
                    Footing::Backdrop => painter.push_picture(stand_in, least),
                    Footing::Target => {}
                }
                moment.push_members(painter, index, |_| true, least);
                painter.is_whole = is_whole;
                painter.draw(program, stage, None);
            }
        }
        painter.pool.give(target);
    }
}

impl Moment<'_> {
    fn reads_backdrop(&self, step: Step) -> bool {
        match step {
            Step::Fused { group, .. } => self.stack.compiled.groups[group].footing == Footing::Backdrop,
            Step::Single(layer) => self.stack.layers[layer].look.blend != Blend::Normal,
            Step::Direct(_) => false,
        }
    }

    fn run(&self, steps: &[Step], mut sheet: Sheet<'_>, painter: &mut Painter) {
        let last_leg = steps.iter().rposition(|step| self.reads_backdrop(*step)).unwrap_or(0);
        for (index, step) in steps.iter().enumerate() {
            sheet.is_last_leg = index >= last_leg;
            match *step {
                Step::Fused { group, first, last } => self.fused(group, first..=last, &mut sheet, painter),
                Step::Single(layer) => self.single(layer, &mut sheet, painter),
                Step::Direct(_) => {}
            }
        }
        sheet.is_last_leg = true;
        sheet.target(painter);
    }

    fn push_layer(&self, painter: &mut Painter, index: usize, is_wanted: bool, sampling: Sampling) {
        let opacity = if is_wanted { self.stack.layers[index].look.opacity } else { 0.0 };
        self.push_layer_at(painter, index, opacity, sampling);
    }

    fn push_layer_at(&self, painter: &mut Painter, index: usize, opacity: f32, sampling: Sampling) {
        painter.push_uniforms(&self.stack.layers[index].placement_uniforms(opacity));
        self.stack.compiled.layers[index].drawable.recipe.push(
            painter,
            self.values,
            sampling,
            self.picture_of,
        );
    }

    fn push_members(
        &self,
        painter: &mut Painter,
        group: usize,
        is_wanted: impl Fn(usize) -> bool,
        least: Sampling,
    ) {
        for ((layer, _), written) in
            self.stack.compiled.groups[group].members.iter().zip(&self.stack.compiled.fused[group].written)
        {
            self.push_layer(painter, *layer, is_wanted(*layer), least.max(*written));
        }
    }

    /// Starts `to` with a draw that lies on a colour and takes it as its first uniform.
    fn begin_on(painter: &mut Painter, to: &Destination, ground: Vec4, bounds: Region) -> Option<Region> {
        painter.push_uniforms(&[ground]);
        painter.clear(to, ground).then_some(bounds)
    }

    fn fused(
        &self,
        index: usize,
        range: std::ops::RangeInclusive<usize>,
        sheet: &mut Sheet<'_>,
        painter: &mut Painter,
    ) {
        let (stack, group, fused) =
            (self.stack, &self.stack.compiled.groups[index], &self.stack.compiled.fused[index]);
        let is_wanted = |layer: usize| range.contains(&layer) && stack.live.binary_search(&layer).is_ok();
        let members = group.members.iter().zip(&fused.written).filter(|((layer, _), _)| is_wanted(*layer));
        let wanted = members.map(|((layer, _), written)| (*layer, &stack.layers[*layer].placement, *written));
        let bounds =
            wanted.clone().fold(Region::EMPTY, |bounds, (_, placement, _)| bounds.union(placement.bounds));
        // When one member needs better sampling all get it, so that only three mixes need rehearsing.
        let least_sampling = |to: &Destination| {
            let sampled = wanted
                .clone()
                .filter(|(layer, ..)| !stack.compiled.layers[*layer].drawable.recipe.taps.is_empty());
            let needs =
                sampled.map(|(_, placement, written)| (placement.sampling_through(&to.warp), written));
            needs
                .filter(|(need, written)| need > written)
                .map(|(need, _)| need)
                .max()
                .unwrap_or(Sampling::Exact)
        };
        let draw = |painter: &mut Painter, to: &Destination, least: Sampling, bounds: Option<Region>| {
            self.push_members(painter, index, is_wanted, least);
            painter.is_whole = wanted.clone().all(|(_, placement, _)| placement.is_whole);
            painter.draw(&fused.program, to, bounds);
        };
        match group.footing {
            Footing::Ground => sheet.restart(painter, |painter, to| {
                let bounds = Self::begin_on(painter, to, stack.ground, bounds);
                draw(painter, to, least_sampling(to), bounds);
            }),
            Footing::Backdrop => {
                let backdrop = sheet.backdrop(painter);
                sheet.restart(painter, |painter, to| {
                    let least = least_sampling(to).max(painter.picture_sampling(to).min(Sampling::Smooth));
                    painter.clear(to, Vec4::ZERO);
                    painter.push_picture(&backdrop, least);
                    draw(painter, to, least, None);
                });
            }
            Footing::Target => {
                let to = sheet.target(painter);
                draw(painter, &to, least_sampling(&to), Some(bounds));
            }
        }
    }

    pub(super) fn single(&self, index: usize, sheet: &mut Sheet<'_>, painter: &mut Painter) {
        let (layer, shown) = (&self.stack.layers[index], &self.stack.compiled.layers[index]);
        let (placement, blend, opacity) = (&layer.placement, layer.look.blend, layer.look.opacity);
        let draw_alone = |painter: &mut Painter, to: &Destination, ground: Vec4, opacity: f32| {
            let bounds = Self::begin_on(painter, to, ground, placement.bounds);
            self.push_layer_at(painter, index, opacity, placement.sampling_through(&to.warp));
            painter.is_whole = placement.is_whole;
            painter.draw(&shown.drawable.alone, to, bounds);
        };
        match (blend, &sheet.state, &shown.over) {
            (Blend::Normal, &State::Blank(ground), _) => {
                sheet.restart(painter, |painter, to| draw_alone(painter, to, ground, opacity))
            }
            (Blend::Normal, _, Some(over)) => {
                let to = sheet.target(painter);
                self.push_layer(painter, index, true, placement.sampling_through(&to.warp));
                painter.is_whole = placement.is_whole;
                painter.draw(over, &to, Some(placement.bounds));
            }
            _ => {
                let apart = painter.pool.take();
                // Faded only afterwards, since some modes magnify the rounding of a faint picture.
                draw_alone(painter, &painter.plainly(&apart), Vec4::ZERO, 1.0);
                sheet.lay(painter, apart, &layer.look, placement.bounds);
            }
        }
    }
}
