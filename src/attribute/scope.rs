//! The live values of a scene's or a show's attributes, and the connections between them.

use std::any::Any;
use std::collections::{BTreeMap, HashMap};
use std::marker::PhantomData;

use glam::Vec4;

use super::edit::Edits;
use super::graph::Graph;
use super::hold::Override;
use super::link::Unlinked;
use super::node_type::Evaluation;
use super::plan::Plan;
use super::run::Run;
use super::slot::Home;
use super::store::{Cell, Entry, Role};
use super::value_node::Running;
use super::{AttributeType, Branch, Kind, Node, NodeView, PARAMS, Spec, Value};
use crate::name::{self, Names};

/// A layer or node of a scene. The id of one that is removed is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub(super) u32);

impl NodeId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BranchId(pub(super) usize);

/// A handle on an attribute that an element declared. The default handle reads as `T::default()`.
#[derive(Debug)]
pub struct Attribute<T> {
    home: Option<Home>,
    kind: PhantomData<fn() -> T>,
}

impl<T> Default for Attribute<T> {
    fn default() -> Self {
        Self { home: None, kind: PhantomData }
    }
}

impl<T> Clone for Attribute<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Attribute<T> {}

pub(super) struct Mounted {
    pub branch: Box<dyn Branch>,
    /// Whether a leaf has been given a new value since the branch last advanced.
    pub was_set: bool,
}

/// Nodes by path. The node with the empty path holds the scene's or the show's own attributes.
#[derive(Default)]
pub struct Scope {
    /// By folded path.
    pub(super) paths: HashMap<smol_str::SmolStr, NodeId>,
    pub(super) entries: Vec<Entry>,
    /// For each cell: its value, that value as numbers, and its node.
    pub(super) values: Vec<Value>,
    pub(super) numbers: Vec<Vec4>,
    pub(super) owners: Vec<NodeId>,
    pub(super) branch_names: Names,
    pub(super) branches: Vec<Mounted>,
    /// By whether they are imports, and by what they stand for.
    pub(super) taps: HashMap<(bool, Home), Cell>,
    pub(super) overrides: BTreeMap<Cell, Override>,
    pub(super) graph: Graph,
    pub(super) unlinked: Unlinked,
    pub(super) edits: Edits,
    pub(super) plan: Plan,
    pub(super) run: Run,
    /// The triggers that are on in this frame.
    pub(super) pulses: Vec<Cell>,
    pub(super) any_changed: bool,
    pub(super) generation: u64,
}

impl Scope {
    /// Adds a node; the caller has made sure that its path is free. Its wires wait for `link`.
    pub fn add(&mut self, path: &str, mut node: Node) -> NodeId {
        self.add_wires(path, node.take_wires());
        let Node { schema, mut values, of_type, place, .. } = node;
        let role = match of_type.as_ref().map(|of_type| &of_type.evaluation) {
            None | Some(Evaluation::Passive) => Role::Passive,
            Some(Evaluation::Constant) => Role::Constant,
            Some(Evaluation::Arithmetic(operator)) => Role::Arithmetic(*operator),
            Some(Evaluation::Computed(fresh)) => Role::Computed(Running::new(fresh.as_ref(), path, place)),
        };
        for (spec, value) in schema.iter().zip(&mut values).filter(|(spec, _)| spec.is_output) {
            match spec.kind {
                Kind::Texture => *value = Value::Picture(NodeId(self.entries.len() as u32)),
                Kind::Material => *value = Value::Text(path.into()),
                _ => {}
            }
        }
        if matches!(role, Role::Constant) {
            values.truncate(1);
        }
        let id = self.push_entry(path, schema, values, role);
        let taken = self.paths.insert(name::fold(path).into(), id);
        assert!(taken.is_none(), "names are made unique when a show is read");
        self.entry_mut(id).of_type = of_type;
        self.find_parent(id);
        self.touch(id);
        self.generation += 1;
        self.plan.is_current = false;
        id
    }

    /// `wanted`, numbered if a node has that path already.
    pub fn free_path(&self, wanted: &str) -> String {
        let mut paths =
            [wanted.to_owned()].into_iter().chain((2..).map(|number| format!("{wanted}-{number}")));
        paths.find(|path| self.node_at(path).is_none()).unwrap_or_default()
    }

    pub fn node_at(&self, path: &str) -> Option<NodeId> {
        self.paths.get(name::fold(path).as_ref()).copied()
    }

    /// A node that has been removed keeps its last values.
    pub fn node(&self, id: NodeId) -> NodeView<'_> {
        let entry = self.entry(id);
        NodeView {
            path: &entry.path,
            schema: &entry.schema,
            of_type: entry.of_type.as_deref(),
            is_driven: entry.holds > 0,
            values: if entry.is_bare() { &[] } else { &self.values[entry.span()] },
        }
    }

    /// Every layer and node that is there now, in the order they were added.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, NodeView<'_>)> {
        let ids = (0..self.entries.len() as u32).map(NodeId);
        ids.filter(|id| !self.entry(*id).is_removed && self.entry(*id).tap().is_none())
            .map(|id| (id, self.node(id)))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.nodes().map(|(_, node)| node.path).filter(|path| !path.is_empty())
    }

    /// Changes whenever a node is added or removed.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Adds one of an element's own attributes. Declaring it again keeps its live value.
    pub fn declare<T: AttributeType>(&mut self, spec: Spec) -> Result<Attribute<T>, String> {
        name::check(&spec.name)?;
        let id = self.node_at(PARAMS).unwrap_or_else(|| self.add(PARAMS, Node::with_defaults([].into())));
        let entry = self.entry(id);
        let index = match Spec::find(&entry.schema, &spec.name) {
            Some(index) if entry.schema[index].kind == spec.kind => index,
            Some(_) => return Err(format!("the attribute `{}` is declared with two types", spec.name)),
            None if entry.span().end < self.values.len() => {
                return Err(format!("the attribute `{}` was not declared by the first `init`", spec.name));
            }
            None => {
                self.push_cell(id, spec.convert(spec.default.clone()));
                let entry = self.entry_mut(id);
                entry.cells.end += 1;
                entry.schema = entry.schema.iter().cloned().chain([spec]).collect();
                entry.schema.len() - 1
            }
        };
        Ok(Attribute { home: Some(Home::Own(id, index)), kind: PhantomData })
    }

    pub fn get<T: AttributeType + Default>(&self, attribute: Attribute<T>) -> T {
        attribute.home.and_then(|home| self.value_at(home)).as_ref().map_or_default(T::from_value)
    }

    /// Puts a branch under `name`. One that was there hands its overrides and wires on, so it must be
    /// built alike.
    pub fn mount(&mut self, name: &str, branch: Box<dyn Branch>) -> BranchId {
        self.unlinked.stop_waiting_for(name);
        let mounted = Mounted { branch, was_set: false };
        let Some(id) = self.branch_at(name) else {
            self.branch_names.add(name);
            self.branches.push(mounted);
            return BranchId(self.branches.len() - 1);
        };
        self.branches[id.0] = mounted;
        let is_handed_on = |(&(is_import, home), &cell): (&(bool, Home), &Cell)| {
            let is_here = !is_import && matches!(home, Home::Leaf(branch, _) if branch == id);
            (is_here && self.owner(cell).holds > 0 && self.spec_at(home) == Some(self.spec_of(cell)))
                .then_some(cell)
        };
        let mut held: Vec<Cell> = self.taps.iter().filter_map(is_handed_on).collect();
        held.sort_unstable();
        for cell in held {
            self.store(cell, self.value_of(cell)).ok();
        }
        id
    }

    pub fn branch<T: Branch>(&self, id: BranchId) -> Option<&T> {
        (self.branches.get(id.0)?.branch.as_ref() as &dyn Any).downcast_ref()
    }

    pub fn first_branch_mut<T: Branch>(&mut self) -> Option<&mut T> {
        self.branches.iter_mut().find_map(|one| (one.branch.as_mut() as &mut dyn Any).downcast_mut())
    }

    pub fn branch_mut<T: Branch>(&mut self, id: BranchId) -> Option<&mut T> {
        (self.branches.get_mut(id.0)?.branch.as_mut() as &mut dyn Any).downcast_mut()
    }

    /// Whether a connection drives this attribute of a node.
    pub fn drives(&self, id: NodeId, attribute: &str) -> bool {
        let entry = self.entry(id);
        Spec::find(&entry.schema, attribute)
            .is_some_and(|index| self.graph.wired_bits(entry.cell(index)) != 0)
    }

    /// Whether a connection drives any attribute of a branch.
    pub fn drives_branches(&self) -> bool {
        self.taps
            .iter()
            .any(|((is_import, _), cell)| !is_import && self.graph.writers(cell.whole()).next().is_some())
    }

    pub fn branches_mut<T: Branch>(&mut self) -> impl Iterator<Item = &mut T> {
        self.branches
            .iter_mut()
            .filter_map(|mounted| (mounted.branch.as_mut() as &mut dyn Any).downcast_mut())
    }

    /// Whether anything that is drawn has changed since the last call.
    pub fn take_any_change(&mut self) -> bool {
        std::mem::take(&mut self.any_changed)
    }

    /// Whether one of this node's values has changed since the last call.
    pub fn take_change(&mut self, id: NodeId) -> bool {
        std::mem::take(&mut self.entry_mut(id).has_changed)
    }
}
