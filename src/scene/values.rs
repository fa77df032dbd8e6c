//! The scenes' connections and value nodes, which run in frames that nobody sees too.

use super::{SceneManager, UpdateContext};
use crate::attribute::Scope;

impl SceneManager {
    /// Every scene's name and scope.
    pub(crate) fn scopes(&self) -> impl Iterator<Item = (&str, &Scope)> {
        self.names.iter().zip(self.scenes.iter().map(|scene| &scene.scope))
    }

    pub(crate) fn scopes_mut(&mut self) -> impl Iterator<Item = (&str, &mut Scope)> {
        self.names.iter().zip(self.scenes.iter_mut().map(|scene| &mut scene.scope))
    }

    /// Takes in when a deck's scene wants to end, which is after `frame` at the earliest.
    pub(super) fn note_end(&mut self, deck: usize, frame: u64) {
        let scene = self.playing(deck).map(|scene| &self.scenes[scene]).filter(|scene| scene.is_loaded);
        let end = scene.and_then(|scene| scene.element.ends_at());
        self.decks[deck].ends_at = end.map(|end| end.max(self.time(deck, frame + 1).seconds));
    }

    /// Tells the elements that play of a frame that is not shown. Says whether any wants the next too.
    pub(crate) fn skip(&mut self, frame: u64) -> bool {
        let mut wants_next = false;
        for deck in 0..self.decks.len() {
            let (time, scene) =
                (self.time(deck, frame), self.playing(deck).filter(|_| self.twin(deck).is_none()));
            if let Some(scene) = scene.map(|scene| &mut self.scenes[scene]).filter(|scene| scene.is_loaded) {
                let mut context =
                    UpdateContext { time, step: 0.0, scope: &mut scene.scope, has_changed: false };
                wants_next |= scene.element.skip(&mut context);
            }
            self.note_end(deck, frame);
        }
        wants_next
    }

    /// Calls `action` once with the scope of each scene that plays, and its time in `frame`.
    pub(crate) fn for_each_playing_scope(
        &mut self,
        frame: u64,
        mut action: impl FnMut(&mut Scope, crate::Time),
    ) {
        for deck in 0..self.decks.len() {
            let (time, scene) =
                (self.time(deck, frame), self.playing(deck).filter(|_| self.twin(deck).is_none()));
            if let Some(scene) = scene.map(|scene| &mut self.scenes[scene]).filter(|scene| scene.is_loaded) {
                action(&mut scene.scope, time);
            }
        }
    }
}
