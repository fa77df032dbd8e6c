//! The live values of a scene's or a show's attributes.

use std::any::Any;
use std::collections::HashMap;
use std::marker::PhantomData;

use super::{AttributeType, Branch, Declared, Kind, Leaf, Literal, PARAMS, Schema, Spec, Value};
use crate::clock::Time;
use crate::name::{self, Names};

/// The attributes of one layer or other thing.
#[derive(Clone, Debug)]
pub struct Node {
    schema: Schema,
    values: Vec<Value>,
    overrides: usize,
    changed: bool,
}

impl Node {
    pub fn new(schema: Schema, values: Vec<Value>) -> Self {
        Self { schema, values, overrides: 0, changed: false }
    }

    pub fn with_defaults(schema: Schema) -> Self {
        let values = schema.iter().map(|spec| spec.default.clone()).collect();
        Self::new(schema, values)
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }

    pub fn read<T: Declared>(&self) -> T {
        T::read(&self.values)
    }

    pub fn is_overridden(&self) -> bool {
        self.overrides > 0
    }
}

/// A layer or node of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BranchId(usize);

/// An attribute's address, resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Own(NodeId, usize),
    Leaf(BranchId, Leaf),
}

/// A handle on an attribute that an element declared. The default handle reads as `T::default()`.
#[derive(Debug)]
pub struct Attribute<T> {
    slot: Option<Slot>,
    kind: PhantomData<fn() -> T>,
}

impl<T> Default for Attribute<T> {
    fn default() -> Self {
        Self { slot: None, kind: PhantomData }
    }
}

impl<T> Clone for Attribute<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Attribute<T> {}

/// Nodes by path. The node with the empty path holds the scene's or the show's own attributes.
#[derive(Default)]
pub struct Scope {
    paths: Names,
    nodes: Vec<Node>,
    branch_names: Names,
    branches: Vec<Box<dyn Branch>>,
    /// What the file says, for each attribute that a command has overridden.
    beneath_overrides: HashMap<Slot, Value>,
    any_changed: bool,
}

const GONE: &str = "this node has been deleted";

impl Scope {
    /// Adds a node; the caller has made sure that its path is free.
    pub fn add(&mut self, path: &str, node: Node) -> NodeId {
        let index = self.paths.add(path).expect("names are made unique when a show is read");
        self.nodes.push(node);
        NodeId(index)
    }

    /// `wanted`, numbered if a node has that path already.
    pub fn free_path(&self, wanted: &str) -> String {
        self.paths.clone().add_derived(wanted)
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }

    /// Adds one of an element's own attributes. Declaring it again keeps its live value.
    pub fn declare<T: AttributeType>(&mut self, spec: Spec) -> Result<Attribute<T>, String> {
        name::check(&spec.name)?;
        let id = match self.paths.find(PARAMS) {
            Some(index) => NodeId(index),
            None => self.add(PARAMS, Node::with_defaults([].into())),
        };
        let node = &mut self.nodes[id.0];
        let index = match Spec::find(&node.schema, &spec.name) {
            Some(index) if node.schema[index].kind == spec.kind => index,
            Some(_) => return Err(format!("the attribute `{}` is declared with two types", spec.name)),
            None => {
                node.values.push(spec.clamp(spec.default.clone()));
                node.schema = node.schema.iter().cloned().chain([spec]).collect();
                node.values.len() - 1
            }
        };
        Ok(Attribute { slot: Some(Slot::Own(id, index)), kind: PhantomData })
    }

    pub fn get<T: AttributeType + Default>(&self, attribute: Attribute<T>) -> T {
        attribute.slot.and_then(|slot| self.value(slot)).as_ref().map(T::from_value).unwrap_or_default()
    }

    /// Puts a branch under `name`. One that was there hands its overrides on, so it must be built alike.
    pub fn mount(&mut self, name: &str, mut branch: Box<dyn Branch>) -> BranchId {
        let Some(index) = self.branch_names.find(name) else {
            self.branch_names.add(name);
            self.branches.push(branch);
            return BranchId(self.branches.len() - 1);
        };
        for slot in self.beneath_overrides.keys() {
            if let Slot::Leaf(id, leaf) = *slot
                && let Some(value) = self.value(*slot).filter(|_| id.0 == index)
                && branch.spec(leaf) == self.spec(*slot).ok()
            {
                branch.set(leaf, value, true).ok();
            }
        }
        self.branches[index] = branch;
        BranchId(index)
    }

    pub fn branch<T: Branch>(&self, id: BranchId) -> Option<&T> {
        (self.branches.get(id.0)?.as_ref() as &dyn Any).downcast_ref()
    }

    pub fn branch_mut<T: Branch>(&mut self, id: BranchId) -> Option<&mut T> {
        (self.branches.get_mut(id.0)?.as_mut() as &mut dyn Any).downcast_mut()
    }

    /// Brings everything up to `time`, after the frame's commands.
    pub fn advance(&mut self, time: Time) {
        for branch in &mut self.branches {
            self.any_changed |= branch.advance(time);
        }
    }

    /// Resolves `attribute`, `layer/attribute`, `layer/params/name` or what a branch holds.
    pub fn find(&self, path: &str) -> Result<Slot, String> {
        let (owner, attribute) = path.rsplit_once('/').unwrap_or(("", path));
        if let Some(node) = self.paths.find(owner) {
            let schema = &self.nodes[node].schema;
            let index = Spec::find(schema, attribute)
                .ok_or_else(|| name::unknown("attribute", attribute, schema.iter().map(|spec| &spec.name)))?;
            return Ok(Slot::Own(NodeId(node), index));
        }
        let (first, rest) = path.split_once('/').ok_or_else(|| format!("unknown attribute `{attribute}`"))?;
        match self.branch_names.find(first) {
            Some(index) => self.branches[index].find(rest).map(|leaf| Slot::Leaf(BranchId(index), leaf)),
            None => Err(name::unknown("name", owner, self.paths.iter().filter(|path| !path.is_empty()))),
        }
    }

    fn spec(&self, slot: Slot) -> Result<&Spec, String> {
        match slot {
            Slot::Own(node, index) => Ok(&self.node(node).schema[index]),
            Slot::Leaf(branch, leaf) => self.branches[branch.0].spec(leaf).ok_or_else(|| GONE.into()),
        }
    }

    fn value(&self, slot: Slot) -> Option<Value> {
        match slot {
            Slot::Own(node, index) => self.nodes.get(node.0)?.values.get(index).cloned(),
            Slot::Leaf(branch, leaf) => self.branches[branch.0].get(leaf),
        }
    }

    pub fn literal(&self, slot: Slot) -> Literal {
        self.spec(slot)
            .ok()
            .zip(self.value(slot))
            .map_or(Literal::Null, |(spec, value)| spec.kind.write(&value))
    }

    fn replace(&mut self, slot: Slot, value: Value, is_held: bool) -> Result<Value, String> {
        let previous = self.value(slot).ok_or(GONE)?;
        self.any_changed |= previous != value;
        match slot {
            Slot::Own(node, index) => {
                let node = &mut self.nodes[node.0];
                node.changed |= previous != value;
                node.overrides += usize::from(is_held && !self.beneath_overrides.contains_key(&slot));
                node.overrides -= usize::from(!is_held);
                node.values[index] = value;
            }
            Slot::Leaf(branch, leaf) => self.branches[branch.0].set(leaf, value, is_held)?,
        }
        Ok(previous)
    }

    /// Overrides the file's value until `reset`.
    pub fn set(&mut self, slot: Slot, literal: &Literal) -> Result<(), String> {
        let previous = self.replace(slot, self.spec(slot)?.parse_live(literal)?, true)?;
        self.beneath_overrides.entry(slot).or_insert(previous);
        Ok(())
    }

    pub fn toggle(&mut self, slot: Slot) -> Result<(), String> {
        let spec = self.spec(slot)?;
        if spec.kind != Kind::Bool {
            return Err(format!("`{}` is not a switch", spec.name));
        }
        self.set(slot, &Literal::Bool(self.value(slot) == Some(Value::Bool(false))))
    }

    pub fn reset(&mut self, slot: Slot) {
        if let Some(written) = self.beneath_overrides.remove(&slot) {
            self.replace(slot, written, false).ok();
        }
    }

    /// Whether any value has changed since the last call.
    pub fn take_any_change(&mut self) -> bool {
        std::mem::take(&mut self.any_changed)
    }

    /// Whether one of this node's values has changed since the last call.
    pub fn take_change(&mut self, id: NodeId) -> bool {
        std::mem::take(&mut self.nodes[id.0].changed)
    }
}
