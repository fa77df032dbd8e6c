//! Who is whose child, and what each is called. Nothing here recurses.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU32, Ordering};

use smol_str::SmolStr;

use super::name_index::NameIndex;
use crate::name;
use crate::problem::Problem;

const NONE: u32 = u32::MAX;
pub const ROOT: u32 = 0;

/// Names one node of one world for as long as that node lives, and never another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId {
    pub(super) slot: u32,
    generation: u32,
    tree: u32,
}

impl ObjectId {
    /// Equal for the same node of two worlds that were built alike.
    pub(super) fn to_bits(self) -> u64 {
        bytemuck::cast([self.slot, self.generation])
    }
}

#[derive(Clone, Copy)]
struct Links {
    /// Counts the nodes that have left this slot.
    generation: u32,
    parent: u32,
    first_child: u32,
    last_child: u32,
    previous: u32,
    next: u32,
    /// Whether `find` knows it. The many like-named nodes of models and repeaters stay out.
    is_listed: bool,
}

impl Links {
    const LOOSE: Self = Self {
        generation: 0,
        parent: NONE,
        first_child: NONE,
        last_child: NONE,
        previous: NONE,
        next: NONE,
        is_listed: false,
    };
}

fn some(slot: u32) -> Option<u32> {
    (slot != NONE).then_some(slot)
}

pub struct Tree {
    number: u32,
    links: Vec<Links>,
    names: Vec<SmolStr>,
    free: Vec<u32>,
    by_name: NameIndex,
    by_parent: NameIndex,
    hasher: RandomState,
}

impl Tree {
    pub fn new() -> Self {
        static TREES: AtomicU32 = AtomicU32::new(0);
        Self {
            number: TREES.fetch_add(1, Ordering::Relaxed),
            links: vec![Links::LOOSE],
            names: vec!["".into()],
            free: Vec::new(),
            by_name: NameIndex::default(),
            by_parent: NameIndex::default(),
            hasher: RandomState::new(),
        }
    }

    fn at(&self, slot: u32) -> &Links {
        &self.links[slot as usize]
    }

    fn at_mut(&mut self, slot: u32) -> &mut Links {
        &mut self.links[slot as usize]
    }

    /// How many nodes live, the root included.
    pub fn len(&self) -> usize {
        self.links.len() - self.free.len()
    }

    pub fn id(&self, slot: u32) -> ObjectId {
        ObjectId { slot, generation: self.at(slot).generation, tree: self.number }
    }

    pub fn id_from_bits(&self, bits: u64) -> ObjectId {
        let [slot, generation] = bytemuck::cast(bits);
        ObjectId { slot, generation, tree: self.number }
    }

    pub fn holds(&self, id: ObjectId) -> bool {
        id.tree == self.number
            && self.links.get(id.slot as usize).is_some_and(|links| links.generation == id.generation)
    }

    pub fn slot(&self, id: ObjectId) -> Result<u32, Problem> {
        let stale = || Problem::new("this node has been deleted, or belongs to another world");
        self.holds(id).then_some(id.slot).ok_or_else(stale)
    }

    pub fn name(&self, slot: u32) -> &str {
        &self.names[slot as usize]
    }

    pub fn parent(&self, slot: u32) -> Option<u32> {
        some(self.at(slot).parent)
    }

    /// `slot`, its parent, and so on up.
    pub fn lineage(&self, slot: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(slot), |slot| self.parent(*slot))
    }

    pub fn children(&self, slot: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(some(self.at(slot).first_child), |child| some(self.at(*child).next))
    }

    /// `top` and all below it: parents first, children in order.
    pub fn walk(&self, top: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(top), move |slot| {
            let below_top = || self.lineage(*slot).take_while(|above| *above != top);
            some(self.at(*slot).first_child)
                .or_else(|| below_top().find_map(|above| some(self.at(above).next)))
        })
    }

    fn hash(&self, parent: u32, name: &str) -> u32 {
        self.hasher.hash_one((parent, name::fold(name))) as u32
    }

    fn is_called(&self, slot: u32, name: &str) -> bool {
        name::fold(self.name(slot)) == name::fold(name)
    }

    /// The first listed node that was given this name.
    pub fn find(&self, name: &str) -> Option<u32> {
        self.by_name.find(self.hash(NONE, name), |slot| self.is_called(slot, name))
    }

    pub fn child(&self, parent: u32, name: &str) -> Option<u32> {
        let is_it = |slot| self.at(slot).parent == parent && self.is_called(slot, name);
        self.by_parent.find(self.hash(parent, name), is_it)
    }

    /// Makes a node with no parent.
    pub fn add(&mut self, name: &str, is_listed: bool) -> u32 {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.links.push(Links::LOOSE);
            self.names.push("".into());
            self.links.len() as u32 - 1
        });
        self.names[slot as usize] = name.into();
        self.at_mut(slot).is_listed = is_listed;
        if is_listed {
            let mut index = std::mem::take(&mut self.by_name);
            index.insert(self.hash(NONE, name), slot, |other| self.is_called(other, name));
            self.by_name = index;
        }
        slot
    }

    /// Makes `slot` the last child of `parent`.
    pub fn attach(&mut self, slot: u32, parent: u32) -> Result<(), Problem> {
        if slot == ROOT {
            return Err(Problem::new("the root has no parent"));
        }
        // An ancestor is no further up than its subtree is large, so the shorter walk is enough.
        if self.lineage(parent).zip(self.walk(slot)).any(|(above, _)| above == slot) {
            let [own, other] = [slot, parent].map(|slot| self.name(slot));
            return Err(Problem::new(format!("`{own}` cannot go under `{other}`: that would make a cycle")));
        }
        self.detach(slot);
        let previous = std::mem::replace(&mut self.at_mut(parent).last_child, slot);
        match some(previous) {
            Some(previous) => self.at_mut(previous).next = slot,
            None => self.at_mut(parent).first_child = slot,
        }
        *self.at_mut(slot) = Links { parent, previous, ..*self.at(slot) };
        let mut index = std::mem::take(&mut self.by_parent);
        let is_twin = |other| self.at(other).parent == parent && self.is_called(other, self.name(slot));
        index.insert(self.hash(parent, self.name(slot)), slot, is_twin);
        self.by_parent = index;
        Ok(())
    }

    pub fn detach(&mut self, slot: u32) {
        let Links { parent, previous, next, .. } = *self.at(slot);
        if parent == NONE {
            return;
        }
        self.by_parent.remove(self.hash(parent, self.name(slot)), slot);
        match some(previous) {
            Some(previous) => self.at_mut(previous).next = next,
            None => self.at_mut(parent).first_child = next,
        }
        match some(next) {
            Some(next) => self.at_mut(next).previous = previous,
            None => self.at_mut(parent).last_child = previous,
        }
        *self.at_mut(slot) = Links { parent: NONE, previous: NONE, next: NONE, ..*self.at(slot) };
    }

    /// Deletes `top`, which is not the root, and all below it. Gives their slots.
    pub fn delete(&mut self, top: u32) -> Vec<u32> {
        let slots: Vec<u32> = self.walk(top).collect();
        for &slot in slots.iter().rev() {
            self.detach(slot);
            if self.at(slot).is_listed {
                self.by_name.remove(self.hash(NONE, self.name(slot)), slot);
            }
            self.names[slot as usize] = "".into();
            let generation = self.at(slot).generation + 1;
            *self.at_mut(slot) = Links { generation, ..Links::LOOSE };
            // A slot whose count is used up is retired, so that no id can come round again.
            self.free.extend((generation < u32::MAX).then_some(slot));
        }
        slots
    }
}
