//! Moves a stack's clips, live inputs, text and drawings on to a frame.

use std::collections::HashMap;

use glam::Vec4;

use super::layer::{Decks, Layer, Source};
use super::lower::Work;
use super::supplied::{Supplied, Supplier};
use super::{Painter, Stack};
use crate::attribute::{Declared, NodeId, Scope};
use crate::clock::Time;
use crate::gpu::Resources;
use crate::playback::{Player, Screens};
use crate::problem::Problem;
use crate::show::{ClipAttributes, LayerType, Look};

impl Layer {
    pub fn supplied(&self) -> Option<&Supplied> {
        if let Source::Supplied(supplied) = &self.source { Some(supplied) } else { None }
    }
}

/// Makes the textures that these layers will play from.
pub fn reserve_screens(layers: &[Layer], resources: &Resources) {
    let mut counts = HashMap::new();
    for supplied in layers.iter().filter_map(Layer::supplied).filter(|supplied| supplied.is_restless) {
        counts.entry(supplied.format.planes()).or_insert((&supplied.format, 0)).1 += 1;
    }
    counts.into_values().for_each(|(format, count)| drop(Screens::shared(resources).reserve(format, count)));
}

fn wind(player: &mut Player, node: NodeId, scope: &mut Scope, time: Time) {
    player.playhead.wind(LayerType::read_own(scope.node(node)), time);
    let duration = crate::media::clip::seconds(player.reel().clip().facts.duration);
    for (index, seconds) in [player.playhead.elapsed(), duration].into_iter().enumerate() {
        scope.publish(node, Look::COUNT + ClipAttributes::COUNT + index, seconds as f32);
    }
}

impl Stack {
    fn for_each_player(&self, mut action: impl FnMut(&mut Player, NodeId)) {
        for (layer, supplied) in self.layers.iter().filter_map(|layer| Some((layer, layer.supplied()?))) {
            if let Supplier::Clip(player) = &mut supplied.running().supplier {
                action(player, layer.node);
            }
        }
    }

    /// For each layer, whether its source has a part in the picture.
    fn seen(&self, scope: &Scope) -> Vec<bool> {
        let shown =
            self.live.iter().chain(&self.fed).map(|layer| &self.compiled.layers[*layer].drawable.recipe);
        let wanted = shown.clone().flat_map(|recipe| recipe.pieces().chain(recipe.memories())).collect();
        let apart = self.order(wanted, scope).into_iter().filter_map(|piece| {
            if let Work::Flat(flat) = &self.compiled.pieces[piece].work { Some(&flat.recipe) } else { None }
        });
        let mut is_seen = vec![false; self.layers.len()];
        shown.chain(apart).flat_map(|recipe| &recipe.plays).for_each(|layer| is_seen[*layer] = true);
        is_seen
    }

    /// Says whether the layer has a new picture.
    fn supply(&mut self, index: usize, is_seen: bool, scope: &mut Scope, time: Time) -> bool {
        let (layer, resources) = (&mut self.layers[index], &self.resources);
        let Source::Supplied(supplied) = &mut layer.source else { return false };
        let tell = |fault: Problem| {
            if resources.is_live() { resources.report(fault) } else { resources.warn(fault) }
        };
        let mut running = supplied.running();
        let picture = match &mut running.supplier {
            Supplier::Clip(player) => {
                wind(player, layer.node, scope, time);
                player.fetch(is_seen, time.seconds, scope.frame_seconds(), resources.is_live());
                // One that is covered is still heard, and a node is heard where it is shown.
                let is_on = is_seen || layer.look.visible && !layer.is_node;
                player.sound(if is_on { layer.look.opacity } else { 0.0 });
                player.reel().take_fault().into_iter().for_each(tell);
                player.picture().clone()
            }
            Supplier::Live(viewer, blank) if is_seen => {
                let input = viewer.input();
                let picture = input.watch(!resources.is_live());
                input.take_fault().into_iter().for_each(tell);
                picture.unwrap_or_else(|| blank.clone())
            }
            Supplier::Live(..) => return false,
            Supplier::Artwork(artwork) => {
                let new = artwork
                    .follow(scope.node(layer.node), resources, layer.feed_size.unwrap_or(self.canvas))
                    .then(|| artwork.texture.clone());
                drop(running);
                return new.map(|texture| supplied.show_texture(&texture)).is_some();
            }
        };
        if !is_seen {
            running.screen = None;
        }
        drop(running);
        is_seen && supplied.show_picture(&picture)
    }

    /// Takes in what has changed since the last frame, and the pictures that are due at `time`.
    /// Says whether its own picture has changed.
    pub fn play(&mut self, scope: &mut Scope, ground: Vec4, decks: &dyn Decks, time: Time) -> bool {
        let mut has_changed = self.update(scope, ground, decks);
        // What is seen depends on the values, and on the shapes of the new pictures.
        let mut is_settled = self.layers.iter().all(|layer| layer.supplied().is_none());
        let mut was_seen: Option<Vec<bool>> = None;
        while !std::mem::replace(&mut is_settled, true) {
            let (is_seen, mut any_is_new) = (self.seen(scope), false);
            for index in 0..self.layers.len() {
                let is_due = was_seen.as_ref().is_none_or(|was| is_seen[index] && !was[index]);
                if is_due && self.supply(index, is_seen[index], scope, time) {
                    let layer = &mut self.layers[index];
                    let size = layer.supplied().map_or(layer.size, |supplied| supplied.format.shown_size());
                    if std::mem::replace(&mut layer.size, size) != size {
                        (self.is_rewired, is_settled) = (true, was_seen.is_some());
                    }
                    scope.touch(layer.node);
                    any_is_new = true;
                }
            }
            has_changed |= any_is_new && self.update(scope, ground, decks);
            was_seen = Some(is_seen);
        }
        has_changed
    }

    /// Moves its playheads through a frame that nobody sees. Says whether it has any.
    pub fn skip(&self, scope: &mut Scope, time: Time) -> bool {
        let mut has_clips = false;
        self.for_each_player(|player, node| {
            wind(player, node, scope, time);
            has_clips = true;
        });
        has_clips
    }

    /// Has the clips that would be seen wait at their start, for as long as the result is held.
    pub fn stand_by(&self, scope: &Scope) -> Option<Box<dyn Send>> {
        if !self.resources.is_live() || self.layers.iter().all(|layer| layer.supplied().is_none()) {
            return None;
        }
        let seen = self.layers.iter().zip(self.seen(scope)).filter(|(_, is_seen)| *is_seen);
        let waiting = seen.filter_map(|(layer, _)| match &mut layer.supplied()?.running().supplier {
            Supplier::Clip(player) => {
                Some(player.stand_by(LayerType::read_own(scope.node(layer.node)), scope.frame_seconds()))
            }
            _ => None,
        });
        let waiting: Vec<_> = waiting.collect();
        (!waiting.is_empty()).then(|| Box::new(waiting) as _)
    }

    /// About how much memory that takes.
    pub fn standby_bytes(&self) -> u64 {
        let mut bytes = 0;
        self.for_each_player(|player, _| bytes += player.standby_bytes());
        bytes
    }

    /// Readies its clips for a cut that comes while it does not stand by.
    pub fn order_bridges(&self) {
        if self.resources.is_live() {
            self.for_each_player(|player, _| player.order_bridge());
        }
    }

    /// Its scene goes off, so its clips give up their decoders and textures.
    pub fn stop(&self) {
        self.for_each_player(|player, _| player.stop());
        self.layers.iter().filter_map(Layer::supplied).for_each(|supplied| supplied.running().screen = None);
    }

    /// The scene's time at which the first clip that advances it has played through.
    pub fn ends_at(&self) -> Option<f64> {
        let mut ends = Vec::new();
        self.for_each_player(|player, _| ends.extend(player.playhead.ends_at()));
        ends.into_iter().min_by(f64::total_cmp)
    }

    pub(super) fn upload_pictures(&self, painter: &mut Painter) {
        self.layers.iter().filter_map(Layer::supplied).for_each(|it| it.present(painter));
    }
}
