//! Changing the venue while a show plays.

use std::sync::Arc;

use super::Engine;
use crate::mapping::{Marks, Target};
use crate::show::Venue;

/// Enough that a save has been read back long before it is forgotten.
const MOST_REMEMBERED_SAVES: usize = 64;

impl Engine {
    /// The venue that is being drawn.
    pub fn venue(&self) -> &Arc<Venue> {
        self.stage.mapper.venue()
    }

    /// Moves to another venue. Outputs that it changes are laid out in the background and swapped in together;
    /// the others stay as they are. If that fails, `take_problems` says why and the old venue stays.
    pub fn set_venue(&mut self, venue: Venue) {
        // A save from the wall that is read back late must not undo the edits since.
        let own = self.own_saves.iter().position(|text| *text == venue.text);
        self.own_saves.drain(..own.unwrap_or(self.own_saves.len()));
        if own.is_none() || self.own_saves.len() == 1 && !self.is_editing {
            self.new_venue = Some(venue.clone());
            self.stage.mapper.set(venue, Vec::new());
        }
    }

    /// The same for an edit on the wall, with the editor's marks while it is open.
    pub(crate) fn edit_venue(&mut self, venue: Venue, marks: Vec<Marks>) {
        if self.own_saves.last() != Some(&venue.text) {
            self.own_saves.drain(..self.own_saves.len().saturating_sub(MOST_REMEMBERED_SAVES));
            self.own_saves.push(venue.text.clone());
        }
        self.is_editing = !marks.is_empty();
        self.stage.mapper.set(venue, marks);
    }

    /// Lays the outputs out for their windows, as the last step of preloading.
    pub(crate) fn settle_on(&mut self, targets: &[Target]) {
        self.stage.fit(targets);
        self.created_at_start = self.resources().gpu().created();
    }
}
