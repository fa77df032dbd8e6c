//! Carries out a stack's plan.

use glam::Vec4;

use super::kept::{Kept, Stamp, Subject};
use super::layer::{Decks, Source};
use super::placement::Sampling;
use super::plan::Step;
use super::programs::Footing;
use super::sheet::{Sheet, State};
use super::{Destination, Painter, Stack};
use crate::attribute::Scope;
use crate::clock::Time;
use crate::gpu::Texture;
use crate::mapping::Region;
use crate::show::Blend;

/// A stack at one moment.
struct Moment<'a> {
    stack: &'a Stack,
    time: Time,
    /// Gives the picture of a drawn layer.
    drawn: &'a dyn Fn(usize) -> Option<&'a Texture>,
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
        // These go first: a deck's scene needs the scratch targets too.
        for &index in self.live.iter().filter(|index| self.plan.steps.first() != Some(&Step::Direct(**index)))
        {
            let layer = &self.layers[index];
            if layer.is_drawn()
                && let Some(target) = kept.renew(Subject::Layer(index), layer.stamp(time), painter)
            {
                self.draw_source(index, painter, &target, Vec4::ZERO, scope, decks);
            }
        }
        let stamp = Stamp { revision: self.still_revision, seconds: None };
        let has_still = self.plan.still_layers > 0;
        let still_target = has_still.then(|| kept.renew(Subject::StillLayers, stamp, painter)).flatten();
        let moment = Moment { stack: self, time, drawn: &|layer| kept.get(Subject::Layer(layer)) };
        if let Some(target) = &still_target {
            moment.run(
                &self.plan.still,
                Sheet::new(State::Blank(self.ground), target),
                painter,
                scope,
                decks,
            );
        }
        let still = kept.get(Subject::StillLayers).filter(|_| has_still);
        let base = still.cloned().map_or(State::Blank(self.ground), State::Kept);
        moment.run(&self.plan.steps, Sheet::new(base, destination), painter, scope, decks);
    }

    fn draw_source(
        &self,
        layer: usize,
        painter: &mut Painter,
        to: &Destination,
        ground: Vec4,
        scope: &mut Scope,
        decks: &mut dyn Decks,
    ) {
        match &self.layers[layer].source {
            Source::Deck { index, .. } => decks.draw(*index, painter, to),
            Source::World { source, .. } => painter.on_canvas(to, |recorder, view| {
                source.world_mut(scope).draw(recorder, view, ground, &|_| None)
            }),
            _ => {}
        }
    }

    /// Draws once in every way that a plan could, since drivers finish compiling on first use.
    pub fn rehearse(&self, painter: &mut Painter, stage: &Destination, scope: &mut Scope) {
        let target = painter.pool.take();
        let stand_in = &target;
        let moment = Moment { stack: self, time: Time::default(), drawn: &|_| Some(stand_in) };
        let samplings = |has_textures: bool| &Sampling::ALL[..if has_textures { 3 } else { 1 }];
        for (index, layer) in self.layers.iter().enumerate() {
            if let Source::World { source, .. } = &layer.source {
                source.world_mut(scope).rehearse(&mut painter.recorder, &stage.view, stand_in);
            }
            for &sampling in samplings(layer.kernel.textures() > 0) {
                painter.push_uniforms(&[Vec4::ZERO]);
                moment.push_layer(painter, index, true, sampling);
                painter.draw(&layer.alone, stage, None);
                if let Some(over) = &layer.over {
                    moment.push_layer(painter, index, true, sampling);
                    painter.draw(over, stage, None);
                }
            }
        }
        for (index, group) in self.groups.iter().enumerate() {
            let samples = group.members.iter().any(|(layer, _)| self.layers[*layer].kernel.textures() > 0);
            for &least in samplings(samples || group.footing == Footing::Backdrop) {
                match group.footing {
                    Footing::Ground => painter.push_uniforms(&[Vec4::ZERO]),
                    Footing::Backdrop => painter.push_picture(stand_in, least),
                    Footing::Target => {}
                }
                moment.push_members(painter, index, |_| true, least);
                painter.draw(&self.fused[index].program, stage, None);
            }
        }
        painter.pool.give(target);
    }
}

impl Moment<'_> {
    fn reads_backdrop(&self, step: Step) -> bool {
        match step {
            Step::Fused { group, .. } => self.stack.groups[group].footing == Footing::Backdrop,
            Step::Single(layer) => self.stack.layers[layer].look.blend != Blend::Normal,
            Step::Direct(_) => false,
        }
    }

    fn run(
        &self,
        steps: &[Step],
        mut sheet: Sheet<'_>,
        painter: &mut Painter,
        scope: &mut Scope,
        decks: &mut dyn Decks,
    ) {
        let last_leg = steps.iter().rposition(|step| self.reads_backdrop(*step)).unwrap_or(0);
        for (index, step) in steps.iter().enumerate() {
            sheet.is_last_leg = index >= last_leg;
            match *step {
                Step::Fused { group, first, last } => self.fused(group, first..=last, &mut sheet, painter),
                Step::Single(layer) => self.single(layer, &mut sheet, painter),
                Step::Direct(layer) => {
                    sheet.restart(painter, |painter, to| {
                        self.stack.draw_source(layer, painter, to, self.stack.ground, scope, decks)
                    });
                }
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
        let layer = &self.stack.layers[index];
        layer.push_uniforms(painter, opacity, self.time);
        let texture = match &layer.source {
            Source::Image(texture) => Some(texture.as_ref()),
            _ => layer.is_drawn().then(|| (self.drawn)(index).expect("live sources are drawn first")),
        };
        texture.into_iter().for_each(|texture| painter.push_texture(texture, sampling));
    }

    fn push_members(
        &self,
        painter: &mut Painter,
        group: usize,
        is_wanted: impl Fn(usize) -> bool,
        least: Sampling,
    ) {
        for ((layer, _), written) in
            self.stack.groups[group].members.iter().zip(&self.stack.fused[group].written)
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
        let (stack, group, fused) = (self.stack, &self.stack.groups[index], &self.stack.fused[index]);
        let is_wanted = |layer: usize| range.contains(&layer) && stack.live.binary_search(&layer).is_ok();
        let members = group.members.iter().zip(&fused.written).filter(|((layer, _), _)| is_wanted(*layer));
        let wanted = members.map(|((layer, _), written)| (&stack.layers[*layer], *written));
        let bounds =
            wanted.clone().fold(Region::EMPTY, |bounds, (layer, _)| bounds.union(layer.placement.bounds));
        // When one member needs better sampling all get it, so that only three mixes need rehearsing.
        let least_sampling = |to: &Destination| {
            let sampled = wanted.clone().filter(|(layer, _)| layer.kernel.textures() > 0);
            let needs = sampled.map(|(layer, written)| (layer.placement.sampling_through(&to.warp), written));
            needs
                .filter(|(need, written)| need > written)
                .map(|(need, _)| need)
                .max()
                .unwrap_or(Sampling::Exact)
        };
        let draw = |painter: &mut Painter, to: &Destination, least: Sampling, bounds: Option<Region>| {
            self.push_members(painter, index, is_wanted, least);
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

    fn single(&self, index: usize, sheet: &mut Sheet<'_>, painter: &mut Painter) {
        let layer = &self.stack.layers[index];
        let (placement, blend, opacity) = (&layer.placement, layer.look.blend, layer.look.opacity);
        let draw_alone = |painter: &mut Painter, to: &Destination, ground: Vec4, opacity: f32| {
            let bounds = Self::begin_on(painter, to, ground, placement.bounds);
            self.push_layer_at(painter, index, opacity, placement.sampling_through(&to.warp));
            painter.draw(&layer.alone, to, bounds);
        };
        match (blend, &sheet.state, &layer.over) {
            (Blend::Normal, &State::Blank(ground), _) => {
                sheet.restart(painter, |painter, to| draw_alone(painter, to, ground, opacity))
            }
            (Blend::Normal, _, Some(over)) => {
                let to = sheet.target(painter);
                self.push_layer(painter, index, true, placement.sampling_through(&to.warp));
                painter.draw(over, &to, Some(placement.bounds));
            }
            _ => {
                let (apart, programs) = (painter.pool.take(), painter.programs.clone());
                // Faded only afterwards, since some modes magnify the rounding of a faint picture.
                draw_alone(painter, &painter.plainly(&apart), Vec4::ZERO, 1.0);
                if blend == Blend::Normal {
                    let to = sheet.target(painter);
                    painter.push_faded_picture(&apart, opacity, painter.picture_sampling(&to));
                    painter.draw(&programs.overlay, &to, Some(placement.bounds));
                } else {
                    let backdrop = sheet.backdrop(painter);
                    sheet.restart(painter, |painter, to| {
                        painter.clear(to, Vec4::ZERO);
                        painter.push_picture(&backdrop, painter.picture_sampling(to));
                        painter.push_faded_picture(&apart, opacity, painter.picture_sampling(to));
                        painter.push_uniforms(&[Vec4::X * blend as u8 as f32]);
                        painter.draw(&programs.any_blend, to, None);
                    });
                }
                painter.pool.give(apart);
            }
        }
    }
}
