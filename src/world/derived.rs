//! The attributes that every node has by its place in the tree. They are worked out when they are read.

use std::sync::{Arc, LazyLock};

use glam::Vec3;

use super::{ObjectId, World};
use crate::attribute::{AttributeType, Spec, Value};
use crate::problem::Problem;

/// They are numbered from here, clear of all that a node declares.
pub const FIRST_DERIVED: usize = 1 << 30;

pub static DERIVED: LazyLock<[Spec; 5]> = LazyLock::new(|| {
    [
        Spec::new::<Arc<str>>("parent", Arc::default(), "The node that it hangs from; empty for the root."),
        Spec::output::<Vec3>("world_position", "Where its origin is in the world."),
        Spec::output::<Vec3>("size", "Of the box around it and all below it, in the world."),
        Spec::output::<Vec3>("bounds_min", "That box's least corner."),
        Spec::output::<Vec3>("bounds_max", "Its greatest."),
    ]
});

impl World {
    pub(super) fn derived(&self, id: ObjectId, index: usize) -> Result<Value, Problem> {
        let corners = || {
            self.bounds(id).map(|bounds| {
                if bounds.is_empty() { [Vec3::ZERO; 2] } else { [bounds.min.into(), bounds.max.into()] }
            })
        };
        Ok(match index {
            0 => Value::Text(self.parent(id)?.map_or(Ok(""), |parent| self.name(parent))?.into()),
            1 => Vec3::from(self.transform(id)?.translation).into_value(),
            2 => self.size(id)?.into_value(),
            corner => corners()?[corner - 3].into_value(),
        })
    }

    pub(super) fn set_derived(&mut self, id: ObjectId, index: usize, value: &Value) -> Result<(), Problem> {
        DERIVED[index].check_input().map_err(Problem::new)?;
        let parent = Arc::<str>::from_value(value);
        self.attach(id, if parent.trim().is_empty() { self.root() } else { self.find(&parent)? })
    }
}
