//! A world's share of a frame, before anything is drawn.

use super::World;
use crate::clock::Time;

impl World {
    /// Takes in what has loaded, plays the animations and runs the hooks.
    /// The engine does this for the worlds that scenes have added.
    pub fn update(&mut self, time: Time) {
        let has_moved_on = std::mem::replace(&mut self.time, time) != time;
        self.take_loaded_models();
        self.take_loaded_materials();
        self.animate(time.seconds);
        self.run_hooks();
        self.solver.sort_out(&mut self.nodes);
        self.revision += u64::from(has_moved_on && self.is_moving() || self.renderer.is_waiting());
    }

    /// Whether its picture changes with time alone.
    pub(crate) fn is_moving(&self) -> bool {
        self.solver.is_spinning() || !self.playing.is_empty() || self.view.orbit_spin != 0.0
    }

    /// The cache that its models and textures come from.
    pub fn resources(&self) -> &crate::gpu::Resources {
        &self.resources
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }
}
