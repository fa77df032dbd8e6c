//! Changes a scope's graph while it plays, and remembers what saving it must write.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::Vec2;

use super::graph::WireId;
use super::store::{Cell, Port};
use super::{Drive, Literal, MOST_NODES, Node, NodeId, Origin, Scope, Slot};
use crate::name;

#[derive(Default)]
pub struct Edits {
    /// Where each thing stands in the show file, by folded path.
    pub origins: HashMap<String, Origin>,
    /// The keys that each was added with.
    pub added: BTreeMap<NodeId, Vec<(String, Literal)>>,
    pub removed: Vec<Origin>,
    pub moved: BTreeMap<NodeId, Vec2>,
    pub rewired: BTreeSet<Cell>,
    /// The `[[connection]]` tables that drive each cell.
    pub listed: Vec<(Cell, Origin)>,
    /// The inputs that the venue file drives.
    pub plugged: BTreeSet<Port>,
}

impl Scope {
    /// Drives an input, in place of whatever did. If that is refused, nothing changes.
    pub fn connect(&mut self, target: Slot, drive: &Drive, show: Option<&Self>) -> Result<(), String> {
        let target = self.input(&target)?;
        let wire = self.prepare(target, drive, show)?;
        let old: Vec<WireId> = self.graph.writers(target).collect();
        let old: Vec<_> = old.into_iter().filter_map(|id| self.remove_wire(id)).collect();
        let id = self.insert_wire(wire);
        // Ids may have moved even if it is refused.
        self.plan.is_current = false;
        if self.is_on_cycle(id) {
            let message = self.order().cycles.pop().map_or_default(|(_, message)| message);
            self.remove_wire(id);
            old.into_iter().for_each(|wire| _ = self.insert_wire(wire));
            return Err(message);
        }
        self.lift(target);
        old.iter().map(|wire| wire.target).chain([target]).for_each(|port| self.rewired(port));
        Ok(())
    }

    fn rewired(&mut self, port: Port) {
        self.make_default(port);
        self.touch(self.owners[port.cell.index()]);
        self.edits.rewired.insert(port.cell);
        self.edits.plugged.remove(&port);
        self.plan.is_current = false;
    }

    pub(super) fn cut(&mut self, wires: Vec<WireId>) {
        for id in wires {
            self.remove_wire(id).into_iter().for_each(|wire| self.rewired(wire.target));
        }
    }

    /// Takes away whatever drives an input, which goes back to its default.
    pub fn disconnect(&mut self, target: Slot) -> Result<(), String> {
        let target = self.input(&target)?;
        let wires: Vec<WireId> = self.graph.writers(target).collect();
        if wires.is_empty() {
            return Err(format!("`{}` is not connected", self.name_of(target, false)));
        }
        self.cut(wires);
        Ok(())
    }

    /// Adds a node to a show that plays. `keys` are what a file would say of it.
    pub fn add_live(&mut self, name: &str, node: Node, keys: Vec<(String, Literal)>) -> Result<(), String> {
        name::check(name)?;
        let is_show = name.eq_ignore_ascii_case("show");
        if is_show
            || self.node_at(name).is_some()
            || self.unlinked.borrowed.contains(name::fold(name).as_ref())
        {
            return Err(format!("the name `{name}` is in use"));
        }
        if self.paths.len() >= MOST_NODES {
            return Err(format!("more than the limit of {MOST_NODES} nodes"));
        }
        let id = self.add(name, node);
        self.edits.added.insert(id, keys);
        Ok(())
    }

    fn require_node(&self, path: &str) -> Result<NodeId, String> {
        let found = self.node_at(path).filter(|id| !path.is_empty() && self.entry(*id).parent.is_none());
        found.ok_or_else(|| name::unknown("name", path, self.names().filter(|name| !name.contains('/'))))
    }

    /// Removes a node. The inputs that it drove go back to their defaults.
    pub fn remove(&mut self, path: &str) -> Result<(), String> {
        let id = self.require_node(path)?;
        if self.entry(id).of_type.is_none() {
            return Err(format!("`{path}` is not in the show file, and cannot be removed"));
        }
        if self.edits.added.remove(&id).is_none() {
            self.edits.removed.extend(self.edits.origins.get(name::fold(path).as_ref()).cloned());
        }
        let mut doomed = vec![id];
        while let Some(id) = doomed.pop() {
            for port in self.entry(id).cells.clone().map(|cell| Cell(cell).whole()) {
                self.cut(self.graph.readers(port).chain(self.graph.writers(port)).collect());
                self.overrides.remove(&port.cell);
            }
            let entry = &mut self.entries[id.index()];
            doomed.append(&mut entry.children);
            entry.is_removed = true;
            let folded = name::fold(&entry.path);
            self.paths.remove(folded.as_ref());
            self.edits.origins.remove(folded.as_ref());
            self.touch(id);
        }
        self.generation += 1;
        self.plan.is_current = false;
        Ok(())
    }

    /// Cuts the wires that read top-level nodes which have been removed, or with `are_all_gone` any.
    pub fn forget_imports(&mut self, show: &Self, are_all_gone: bool) {
        let is_removed =
            |home| are_all_gone || matches!(home, super::slot::Home::Own(id, _) if show.entry(id).is_removed);
        let gone = self.taps.extract_if(|(is_import, home), _| *is_import && is_removed(*home));
        let wires = gone.flat_map(|(_, cell)| self.graph.readers(cell.whole())).collect();
        self.cut(wires);
    }

    /// Gives a layer or node its place in the node editor.
    pub fn place(&mut self, path: &str, position: Vec2) -> Result<(), String> {
        let id = self.require_node(path)?;
        self.edits.moved.insert(id, position);
        Ok(())
    }

    /// Whether any of its wires reads the show's scope.
    pub fn reads_show(&self) -> bool {
        self.taps.keys().any(|(is_import, _)| *is_import)
    }

    /// For a scope whose file is not the one that will be saved.
    pub fn forget_file(&mut self) {
        self.edits = Edits::default();
    }

    /// For a scene whose text is the same as `other`'s, but stood elsewhere in the show file.
    pub fn take_place_of(&mut self, other: &Self) {
        let Some(place) = other.origin("").filter(|place| Some(*place) != self.origin("")) else { return };
        let Edits { origins, removed, listed, .. } = &mut self.edits;
        for origin in origins.values_mut().chain(removed).chain(listed.iter_mut().map(|(_, origin)| origin)) {
            origin.iter_mut().zip(place).for_each(|(step, new)| *step = *new);
        }
    }

    /// Where the thing at `path` stands in the show file.
    pub fn origin(&self, path: &str) -> Option<&Origin> {
        self.edits.origins.get(name::fold(path).as_ref())
    }
}
