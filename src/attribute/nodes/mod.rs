//! The built-in value nodes.

mod maths;
mod memory;
mod signals;

pub(super) use maths::Operator;

use super::NodeType;

pub fn value_nodes() -> Vec<NodeType> {
    [maths::types(), signals::types(), memory::types()].into_iter().flatten().collect()
}
