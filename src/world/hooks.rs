//! Users' code that runs for a node in every frame.

use super::body::Hook;
use super::{ObjectId, World};
use crate::clock::Time;
use crate::problem::Problem;

impl World {
    fn hook_of(&mut self, id: ObjectId) -> Result<&mut Option<Hook>, Problem> {
        let slot = self.nodes.tree.slot(id)?;
        Ok(&mut self.nodes.bodies[slot as usize].extras_mut().hook)
    }

    /// Calls `hook` in every frame that starts with the node in the tree, before the scene's `update`.
    /// Hooks run parents first and in child order. They may edit the tree; new ones run from the next frame.
    pub fn set_hook(
        &mut self,
        id: ObjectId,
        hook: impl FnMut(&mut Self, ObjectId, Time) + Send + Sync + 'static,
    ) -> Result<(), Problem> {
        *self.hook_of(id)? = Some(Box::new(hook));
        self.hooked.insert(id);
        Ok(())
    }

    /// Ends the node's hook.
    pub fn clear_hook(&mut self, id: ObjectId) -> Result<(), Problem> {
        *self.hook_of(id)? = None;
        self.hooked.remove(&id);
        Ok(())
    }

    pub(super) fn run_hooks(&mut self) {
        if self.hooked.is_empty() {
            return;
        }
        self.solver.sort_out(&mut self.nodes);
        self.hooked.retain(|id| self.nodes.tree.holds(*id));
        let mut due: Vec<_> =
            self.hooked.iter().filter_map(|id| Some((self.solver.row(id.slot)?, *id))).collect();
        due.sort_unstable_by_key(|(row, _)| *row);
        for (_, id) in due {
            let Some(mut hook) = self.hook_of(id).ok().and_then(Option::take) else { continue };
            hook(self, id, self.time);
            // Unless it has cleared or replaced itself, or deleted its node.
            if self.hooked.contains(&id)
                && let Ok(place) = self.hook_of(id)
            {
                place.get_or_insert(hook);
            }
        }
    }
}
