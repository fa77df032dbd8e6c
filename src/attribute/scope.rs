//! The live values of a scene's or a show's attributes.

use std::marker::PhantomData;

use super::{AttributeType, Declared, Kind, Literal, PARAMS, Schema, Spec, Value};
use crate::name::{self, Names};

/// The attributes of one layer or other thing.
#[derive(Clone, Debug)]
pub struct Node {
    schema: Schema,
    values: Vec<Value>,
    /// What the file says, for each attribute that a command has overridden.
    beneath_overrides: Vec<(usize, Value)>,
    changed: bool,
}

impl Node {
    pub fn new(schema: Schema, values: Vec<Value>) -> Self {
        Self { schema, values, beneath_overrides: Vec::new(), changed: false }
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
        !self.beneath_overrides.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(usize);

/// An attribute's address, resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    node: NodeId,
    index: usize,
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
#[derive(Clone, Debug, Default)]
pub struct Scope {
    paths: Names,
    nodes: Vec<Node>,
    any_changed: bool,
}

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
        Ok(Attribute { slot: Some(Slot { node: id, index }), kind: PhantomData })
    }

    pub fn get<T: AttributeType + Default>(&self, attribute: Attribute<T>) -> T {
        let value = attribute.slot.and_then(|slot| self.nodes.get(slot.node.0)?.values.get(slot.index));
        value.map(T::from_value).unwrap_or_default()
    }

    /// Resolves `layer/attribute`, `layer/params/name` or `attribute`.
    pub fn find(&self, path: &str) -> Result<Slot, String> {
        let (owner, attribute) = path.rsplit_once('/').unwrap_or(("", path));
        let slot = self.paths.find(owner).and_then(|node| {
            Some(Slot { node: NodeId(node), index: Spec::find(&self.nodes[node].schema, attribute)? })
        });
        slot.ok_or_else(|| match self.paths.find(owner) {
            Some(node) => {
                name::unknown("attribute", attribute, self.nodes[node].schema.iter().map(|s| &s.name))
            }
            None if owner.is_empty() => format!("unknown attribute `{attribute}`"),
            None => name::unknown("name", owner, self.paths.iter().filter(|path| !path.is_empty())),
        })
    }

    fn spec(&self, slot: Slot) -> &Spec {
        &self.node(slot.node).schema[slot.index]
    }

    pub fn literal(&self, slot: Slot) -> Literal {
        self.spec(slot).kind.write(&self.node(slot.node).values[slot.index])
    }

    fn replace(&mut self, slot: Slot, value: Value) -> Value {
        let node = &mut self.nodes[slot.node.0];
        if node.values[slot.index] != value {
            node.changed = true;
            self.any_changed = true;
        }
        std::mem::replace(&mut node.values[slot.index], value)
    }

    /// Overrides the file's value until `reset`.
    pub fn set(&mut self, slot: Slot, literal: &Literal) -> Result<(), String> {
        let value = self.spec(slot).parse_live(literal)?;
        let previous = self.replace(slot, value);
        let beneath = &mut self.nodes[slot.node.0].beneath_overrides;
        if beneath.iter().all(|(index, _)| *index != slot.index) {
            beneath.push((slot.index, previous));
        }
        Ok(())
    }

    pub fn toggle(&mut self, slot: Slot) -> Result<(), String> {
        if self.spec(slot).kind != Kind::Bool {
            return Err(format!("`{}` is not a switch", self.spec(slot).name));
        }
        let on = bool::from_value(&self.node(slot.node).values[slot.index]);
        self.set(slot, &Literal::Bool(!on))
    }

    pub fn reset(&mut self, slot: Slot) {
        let beneath = &mut self.nodes[slot.node.0].beneath_overrides;
        if let Some(position) = beneath.iter().position(|(index, _)| *index == slot.index) {
            let (_, written) = beneath.swap_remove(position);
            self.replace(slot, written);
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
