//! What a node is, besides its pose and its place in the tree.

use std::sync::Arc;

use super::{GpuMesh, GpuModel, ObjectId, World};
use crate::attribute::{Color, Declared, Spec, Value};
use crate::clock::Time;
use crate::show::Role;

pub type Hook = Box<dyn FnMut(&mut World, ObjectId, Time) + Send + Sync>;

/// An index into a world's materials; 0 is for none.
pub type MaterialIndex = u32;

/// The joints that bend a node's mesh.
pub struct Skeleton {
    pub model: Arc<GpuModel>,
    pub skin: usize,
    pub joints: Vec<ObjectId>,
}

/// What few nodes have, kept apart so that the many stay small.
#[derive(Default)]
pub struct Extras {
    /// The attributes of its role, or none while they are at their defaults.
    pub own: Vec<Value>,
    /// A mesh's morph weights come first.
    pub params: Vec<(Spec, Value)>,
    /// The nodes of its model, or its copies. They go when it goes.
    pub inner: Vec<ObjectId>,
    pub skeleton: Option<Skeleton>,
    pub hook: Option<Hook>,
}

/// A model, and what its node calls it.
#[derive(Clone)]
pub struct Worn {
    /// Behind one more pointer, which is half the size of the name's own.
    pub name: Arc<Arc<str>>,
    pub model: Arc<GpuModel>,
}

pub struct Body {
    pub role: Role,
    pub color: Color,
    pub opacity: f32,
    pub is_visible: bool,
    /// Part of its parent's model, or a copy: it takes that parent's colour and material.
    pub is_inner: bool,
    /// Whether it waits in the list of edited nodes.
    pub is_touched: bool,
    /// A bit for each attribute that a command or a connection holds against animation.
    pub held: u32,
    pub material: MaterialIndex,
    pub worn: Option<Worn>,
    pub mesh: Option<Arc<GpuMesh>>,
    pub extras: Option<Box<Extras>>,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            role: Role::Model,
            color: Color::WHITE,
            opacity: 1.0,
            is_visible: true,
            is_inner: false,
            is_touched: false,
            held: 0,
            material: 0,
            worn: None,
            mesh: None,
            extras: None,
        }
    }
}

impl Body {
    pub fn extras_mut(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    pub fn own_values(&self) -> Option<&[Value]> {
        self.extras.as_ref().map(|extras| extras.own.as_slice()).filter(|own| !own.is_empty())
    }

    /// The attributes of its role, which are those that `T` declares.
    pub fn own<T: Declared>(&self) -> T {
        self.own_values().map_or_else(T::defaults, T::read)
    }

    pub fn params(&self) -> &[(Spec, Value)] {
        self.extras.as_ref().map_or(&[], |extras| &extras.params)
    }

    pub fn inner(&self) -> &[ObjectId] {
        self.extras.as_ref().map_or(&[], |extras| &extras.inner)
    }

    pub fn skeleton(&self) -> Option<&Skeleton> {
        self.extras.as_ref()?.skeleton.as_ref()
    }
}
