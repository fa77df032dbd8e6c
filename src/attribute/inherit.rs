//! Carries what is live from a scope to the one that replaces it when its file is read again.

use std::sync::Arc;

use super::store::{Cell, Port, Role};
use super::{Kind, Part, Scope};

impl Scope {
    /// The cell here that has the address and type of `cell` in `old`.
    fn counterpart(&mut self, old: &Self, cell: Cell) -> Option<Cell> {
        let slot = self.look_up(&old.name_of(cell.whole(), false).replace('.', "/"))?;
        let port = self.port(&slot, None).ok()?;
        (self.kind_of(port) == old.spec_of(cell).kind).then_some(port.cell)
    }

    /// Takes over `old`'s clock, its overrides where the file says what it did, and the state of
    /// nodes with the same name and type. Call it after `finish_linking`, `begin` and any `restart`.
    pub fn inherit(&mut self, old: &Self) {
        (self.run.time, self.run.frames) = (old.run.time, old.run.frames);
        for (&was, held) in &old.overrides {
            let Some(cell) = self.counterpart(old, was) else { continue };
            let (before, now) = (old.written(was), self.written(cell));
            let parts = (0..4).map(|index| Part(Some(index))).filter(|part| part.bits() & held.bits != 0);
            let parts: Vec<Part> =
                if self.spec_of(cell).kind.is_vector() { parts.collect() } else { vec![Part::WHOLE] };
            if parts.iter().all(|part| part.of(before.clone()) == part.of(now.clone())) {
                for part in parts {
                    self.lay_over(Port { cell, part }, part.of(old.value_of(was))).ok();
                }
            }
        }
        for wire in old.graph.ids().map(|id| old.graph.wire(id)).filter(|wire| wire.was_on.is_some()) {
            let cell = self.counterpart(old, wire.target.cell);
            if let Some(id) = cell.and_then(|cell| self.graph.writers(cell.whole()).next()) {
                self.graph.wire_mut(id).was_on = wire.was_on;
            }
        }
        for was in old.entries.iter().filter(|entry| !entry.is_removed) {
            let (Role::Computed(before), Some(id)) = (&was.role, self.node_at(&was.path)) else { continue };
            let entry = self.entry_mut(id);
            // Each type has a schema of its own for each kind of value that it serves.
            let (Role::Computed(running), true) = (&mut entry.role, Arc::ptr_eq(&entry.schema, &was.schema))
            else {
                continue;
            };
            running.node = before.node.duplicate();
            for (cell, (old_cell, spec)) in entry.cells.clone().zip(was.attributes()) {
                if spec.is_output && spec.kind != Kind::Trigger {
                    self.note(Cell(cell), old.value_of(old_cell));
                }
            }
        }
        self.plan.wake_all();
    }
}
