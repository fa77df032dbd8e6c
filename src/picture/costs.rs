//! What in a stack may be costly, and leaving one such part out to learn what it costs.

use super::Stack;
use super::layer::{Layer, Source};
use super::wiring::{Input, Op, Wiring};
use crate::attribute::NodeId;

/// A layer, or an effect of a group or of the whole stack.
#[derive(Clone, Copy)]
pub struct Burden {
    pub node: NodeId,
    /// Whether `render_scale` is likely to make it cheaper.
    pub can_shrink: bool,
    pub has_effects: bool,
    /// Whether its picture is made elsewhere.
    pub is_relay: bool,
}

impl Wiring {
    /// Also for whatever reads it, so that hiding it saves all of its cost.
    pub(super) fn omit(&mut self, node: NodeId, layers: &[Layer]) {
        let picture = Input::Node(node);
        let effect = self.switches.iter().find(|switch| switch.picture == picture);
        let without = effect.map_or(Input::Nothing, |switch| switch.without.clone());
        self.ops.insert(picture, Op::Same(without));
        if let Some(index) = layers.iter().position(|layer| layer.node == node) {
            self.layers[index] = Input::Nothing;
        }
    }
}

impl Stack {
    /// From the top, with those that are computed for each pixel first.
    pub(crate) fn burdens(&self) -> Vec<Burden> {
        let mut burdens = Vec::new();
        for layer in self.layers.iter().rev() {
            let is_relay = matches!(layer.source, Source::Picture);
            let is_computed =
                is_relay || matches!(layer.source, Source::Shader { .. } | Source::World { .. });
            let has_effects = !layer.effects.is_empty();
            let can_shrink = is_computed || has_effects;
            match layer.source {
                // Its layers answer for themselves.
                Source::Group(_) => burdens.extend(layer.effects.iter().map(|&node| Burden {
                    node,
                    can_shrink: false,
                    has_effects: false,
                    is_relay,
                })),
                _ => burdens.push(Burden { node: layer.node, can_shrink, has_effects, is_relay }),
            }
        }
        burdens.sort_by_key(|burden| !burden.can_shrink);
        burdens
    }

    /// Draws without this one of its `burdens`, or whole again, from when it is no longer `is_compiling`.
    pub(crate) fn omit(&mut self, node: Option<NodeId>) {
        self.is_rewired |= std::mem::replace(&mut self.omitted, node) != node;
        self.layers.iter_mut().for_each(|layer| layer.is_omitted = node == Some(layer.node));
    }

    /// Whether only a command can change its picture.
    pub(crate) fn is_at_rest(&self) -> bool {
        self.pictures.iter().all(|picture| !(picture.is_moving || picture.is_driven))
            && self.layers.iter().all(|layer| !matches!(layer.source, Source::World { .. }))
    }

    pub(crate) fn is_compiling(&self) -> bool {
        self.is_rewired || self.next.is_some()
    }
}
