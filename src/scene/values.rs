//! The scenes' connections and value nodes, which run in frames that nobody sees too.

use super::SceneManager;
use crate::attribute::Scope;

impl SceneManager {
    /// Every scene's name and scope.
    pub(crate) fn scopes(&self) -> impl Iterator<Item = (&str, &Scope)> {
        self.names.iter().zip(self.scenes.iter().map(|scene| &scene.scope))
    }

    pub(crate) fn scopes_mut(&mut self) -> impl Iterator<Item = (&str, &mut Scope)> {
        self.names.iter().zip(self.scenes.iter_mut().map(|scene| &mut scene.scope))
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
