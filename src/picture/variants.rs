//! A stack compiled whole, and again without the effects that are at zero, so that those cost nothing.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::UVec2;

use super::buffers::BufferPool;
use super::compiled::Compiled;
use super::layer::{Layer, Source};
use super::lower::Work;
use super::wiring::{Field, Input, Op, Wiring};
use crate::attribute::Scope;
use crate::gpu::Resources;
use crate::media::MediaFile;
use crate::problem::Problem;
use crate::show::Backdrop;

/// A number that, at zero, makes one picture the same as another.
#[derive(Clone)]
pub struct Switch {
    pub field: Field,
    pub picture: Input,
    pub without: Input,
    pub is_off: bool,
    /// Whether it is the amount of a layer's effect, which a performer is likely to pull down.
    pub is_fader: bool,
}

struct Variant {
    compiled: Compiled,
    /// What must be zero for it to serve.
    left_out: Vec<Field>,
    /// Whether the effects of the whole stack are among that.
    is_ungrouped: bool,
}

/// Stands for the one that is in use.
pub struct Variants {
    /// The whole first, and the leanest last.
    list: Vec<Variant>,
    current: AtomicUsize,
}

impl std::ops::Deref for Variants {
    type Target = Compiled;

    fn deref(&self) -> &Compiled {
        &self.variant().compiled
    }
}

/// The group that holds all layers, so that the stack as a whole can have effects.
fn whole_group(layers: &[Layer]) -> Option<usize> {
    layers
        .iter()
        .rposition(|layer| matches!(layer.source, Source::Group(backdrop) if backdrop != Backdrop::Clear))
}

fn regroup(layers: &mut [Layer], is_ungrouped: bool) {
    let Some(whole) = whole_group(layers) else { return };
    let node = Some(layers[whole].node);
    layers.iter_mut().filter(|layer| layer.parent == node).for_each(|layer| layer.is_node = !is_ungrouped);
    layers[whole].is_node = is_ungrouped;
}

impl Wiring {
    fn without(&self, switches: &[&Switch]) -> Self {
        let mut lean = self.clone();
        lean.ops
            .extend(switches.iter().map(|switch| (switch.picture.clone(), Op::Same(switch.without.clone()))));
        for picture in &mut lean.layers {
            while let (Input::Node(_), Some(Op::Same(below))) = (&*picture, lean.ops.get(picture)) {
                *picture = below.clone();
            }
        }
        lean
    }
}

impl Variants {
    pub fn of(
        wiring: &Wiring,
        layers: &[Layer],
        base: Option<&MediaFile>,
        resources: &Resources,
        canvas: UVec2,
    ) -> Result<Self, Problem> {
        let choices: [fn(&&Switch) -> bool; 4] = [
            |_| false,
            |switch| switch.is_off && !switch.is_fader,
            |switch| switch.is_off,
            |switch| switch.is_off || switch.is_fader,
        ];
        let mut sets: Vec<Vec<&Switch>> =
            choices.iter().map(|choice| wiring.switches.iter().filter(choice).collect()).collect();
        sets.dedup_by_key(|set| set.len());
        let compile = |set: Vec<&Switch>| {
            let (lean, mut layers) = (wiring.without(&set), layers.to_vec());
            let is_ungrouped =
                whole_group(&layers).is_some_and(|whole| lean.layers[whole] == Input::Bare(whole));
            regroup(&mut layers, is_ungrouped);
            let compiled = Compiled::of(&lean, &layers, base, resources, canvas)?;
            Ok(Variant { compiled, left_out: set.iter().map(|switch| switch.field).collect(), is_ungrouped })
        };
        let list = sets.into_iter().map(compile).collect::<Result<Vec<_>, Problem>>()?;
        let formats = list[0].compiled.pieces.iter().flat_map(|piece| match &piece.work {
            Work::Passes(passes) => passes.formats.as_slice(),
            _ => &[],
        });
        BufferPool::shared(resources)?.reserve(formats.copied())?;
        Ok(Self { list, current: AtomicUsize::new(0) })
    }

    fn variant(&self) -> &Variant {
        &self.list[self.current.load(Ordering::Relaxed)]
    }

    pub fn all(&self) -> impl Iterator<Item = &Compiled> {
        self.list.iter().map(|variant| &variant.compiled)
    }

    pub fn whole(&self) -> &Compiled {
        &self.list[0].compiled
    }

    /// Turns to the leanest that the values allow. Says whether that is another.
    pub fn choose(&mut self, scope: &Scope, layers: &mut [Layer]) -> bool {
        let is_zero =
            |field: &Field| field.values(scope).first().is_none_or(|value| value.numbers().x == 0.0);
        let chosen = self.list.iter().rposition(|variant| variant.left_out.iter().all(is_zero)).unwrap_or(0);
        regroup(layers, self.list[chosen].is_ungrouped);
        std::mem::replace(self.current.get_mut(), chosen) != chosen
    }

    /// Whether a group draws the scene's background, in place of the stack.
    pub fn draws_ground(&self, layers: &[Layer]) -> bool {
        let is_scene = |layer: &Layer| matches!(layer.source, Source::Group(Backdrop::Scene(_)));
        !self.variant().is_ungrouped && layers.last().is_some_and(is_scene)
    }

    /// Stands for each in turn while `action` runs.
    pub fn as_each(&self, mut action: impl FnMut()) {
        let current = self.current.load(Ordering::Relaxed);
        for index in 0..self.list.len() {
            self.current.store(index, Ordering::Relaxed);
            action();
        }
        self.current.store(current, Ordering::Relaxed);
    }
}
