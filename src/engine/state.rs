//! Where a show stands, as the commands that would bring a fresh one there.

use super::{BeatAction, Command, DeckAction, Engine};
use crate::attribute::Scope;
use crate::show::RENDER_SCALE;

/// Changes whenever `Engine::state` does, but for the clocks.
#[derive(Default, PartialEq)]
pub struct StateRevision(u64, Vec<Option<(usize, usize)>>);

impl Engine {
    pub(crate) fn state_revision(&self) -> StateRevision {
        StateRevision(
            self.performed,
            (0..self.scenes.deck_names().count()).map(|deck| self.scenes.place(deck)).collect(),
        )
    }

    /// Each deck's scene and time, the beat, and every live value.
    pub(crate) fn state(&self) -> Vec<Command> {
        let (frame, mut commands) = (self.last_frame.unwrap_or(0), Vec::new());
        for (index, deck) in self.scenes.deck_names().enumerate() {
            let Some(((place, _), scene)) = self.scenes.place(index).zip(self.scenes.playing(index)) else {
                continue;
            };
            let list = self.scenes.setlist_name(index).unwrap_or_default().into();
            let (scene, seconds) =
                (self.scenes.names().get(scene).into(), self.scenes.time(index, frame).seconds);
            // By place for a scene that is listed twice, and by name for a list that has changed since.
            let actions = [
                DeckAction::Setlist(list),
                DeckAction::GotoPlace(place),
                DeckAction::Goto(scene),
                DeckAction::Seek(seconds),
            ];
            commands.extend(actions.map(|action| Command::Deck(Some(deck.into()), action)));
        }
        commands.push(Command::Beat(BeatAction::Count(self.show_time(frame).beats)));
        let is_governed = self.controls().adaptive;
        let mut add = |owner: &dyn Fn() -> String, scope: &Scope| {
            let live = scope.overridden().filter(|(path, _)| !(is_governed && path.ends_with(RENDER_SCALE)));
            commands.extend(live.map(|(path, value)| Command::Set(format!("{}/{path}", owner()), value)));
        };
        add(&|| "/show".into(), &self.top.scope);
        self.scenes.scopes().for_each(|(name, scope)| add(&|| format!("/scene/{name}"), scope));
        // A frozen picture is gone, and would leave the wall black.
        commands.retain(|command| !matches!(command, Command::Set(address, _) if address == "/show/freeze"));
        commands
    }

    /// Takes up a `state` before the first frame. What the show no longer has is left out.
    pub(crate) fn resume(&mut self, state: &[Command]) {
        let mut is_elsewhere = false;
        for command in state {
            let outcome = match command {
                Command::Deck(deck, action) => {
                    let is_there = |engine: &Self| engine.is_in_effect(command) == Some(true);
                    match action {
                        DeckAction::Goto(_) if is_there(self) => {
                            is_elsewhere = false;
                            continue;
                        }
                        DeckAction::Goto(_) => {
                            let gone = self.drive_deck(deck.as_deref(), action);
                            is_elsewhere = !is_there(self);
                            gone
                        }
                        DeckAction::Seek(_) if is_elsewhere => continue,
                        _ => self.drive_deck(deck.as_deref(), action),
                    }
                }
                Command::Set(..) | Command::Beat(_) => self.perform(0, command),
                _ => continue,
            };
            if outcome.is_ok() {
                self.record(0, command);
            }
        }
        self.scenes.forget_the_way_here();
    }
}
