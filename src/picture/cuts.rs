//! Chooses where to split a graph that is too large for one shader.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::wiring::{Function, Input, Op, Wiring};

/// Longer shaders compile slowly and gain nothing.
pub const MOST_FUSED_NODES: usize = 96;

/// A picture that is worked out, by a hash of it and of the warps that it is read through.
type Reading = u64;

fn reading(key: impl std::hash::Hash) -> Reading {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(key)
}

impl Op {
    /// The pictures that fuse into it, each with whether it is read at another point.
    fn fused_inputs(&self) -> Vec<(&Input, bool)> {
        match self {
            Self::Same(input) => vec![(input, false)],
            Self::Over { below, layer, .. } => vec![(below, false), (layer, false)],
            Self::Placed { input, .. } | Self::Reduced { input, .. } => vec![(input, true)],
            Self::Shader(call) => {
                let is_warp =
                    matches!(&call.function, Function::Compiled(shader) if shader.signature.is_warp);
                let fuses = |index: usize| match &call.function {
                    Function::Compiled(shader) => {
                        is_warp && index == 0 || shader.signature.colors.contains(&index)
                    }
                    Function::Code(_) => true,
                };
                let fused = call.inputs.iter().enumerate().filter(|(index, _)| fuses(*index));
                fused.map(|(index, input)| (input, is_warp && index == 0)).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Wiring {
    /// The pictures to draw apart. They are chosen from the sources on, so that no work is done twice.
    pub fn cuts(&self) -> HashSet<Input> {
        let inputs_of = |input: &Input| self.ops.get(input).map_or_default(Op::fused_inputs);
        let mut readings: HashMap<&Input, HashSet<Reading>> = HashMap::new();
        let (mut cuts, mut entered) = (HashSet::new(), HashSet::new());
        let mut waiting: Vec<(&Input, bool)> = self.layers.iter().map(|input| (input, false)).collect();
        let mut others: Vec<&Input> = self.ops.keys().collect();
        // In one order on every run, so that a render repeats exactly.
        others.sort_by_cached_key(|input| reading(input));
        waiting.splice(..0, others.into_iter().map(|input| (input, false)));
        while let Some((picture, are_inputs_done)) = waiting.pop() {
            let inputs = inputs_of(picture);
            if !are_inputs_done {
                if entered.insert(picture) {
                    waiting.push((picture, true));
                    waiting.extend(inputs.iter().map(|(input, _)| (*input, false)));
                }
                continue;
            }
            let mut own = HashSet::from([reading(picture)]);
            for (input, is_moved) in inputs.iter().filter(|(input, _)| !cuts.contains(*input)) {
                let below = readings.get(input).into_iter().flatten();
                own.extend(below.map(|one| if *is_moved { reading((picture, one)) } else { *one }));
            }
            if own.len() > MOST_FUSED_NODES * 2 / 3 {
                let is_compound = |input: &&Input| readings.get(input).is_some_and(|below| below.len() > 1);
                cuts.extend(inputs.into_iter().map(|(input, _)| input).filter(is_compound).cloned());
                own = HashSet::from([reading(picture)]);
            }
            readings.insert(picture, own);
        }
        cuts
    }
}
