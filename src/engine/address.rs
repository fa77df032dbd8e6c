//! The one address space: what an address names, and what a command does to it.

use super::spelling::VERBS;
use super::{Command, DeckAction, Engine};
use crate::attribute::{Declared, Literal, Scope, Slot};
use crate::name;
use crate::problem::Problem;
use crate::show::venue::VENUE;
use crate::show::{Controls, RENDER_SCALE};

/// Whose attributes an address leads to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Show,
    Scene(usize),
}

const READINGS: [&str; 7] = ["timecode", "current", "setlist", "time", "cue", "note", "beat"];
/// Whoever sends them takes them after each frame.
const MOST_OUTGOING: usize = 10_000;

/// Such an address comes and goes with the scenes.
pub(crate) fn is_of_active_scene(address: &str) -> bool {
    name::fold(address.trim().trim_start_matches('/')).starts_with("active/")
}

impl Engine {
    pub(super) fn scope(&self, owner: Owner) -> &Scope {
        match owner {
            Owner::Show => &self.top.scope,
            Owner::Scene(scene) => self.scenes.scope(scene),
        }
    }

    pub(super) fn scope_mut(&mut self, owner: Owner) -> &mut Scope {
        match owner {
            Owner::Show => &mut self.top.scope,
            Owner::Scene(scene) => self.scenes.scope_mut(scene),
        }
    }

    /// The scope that an address leads to, and its path there.
    pub(super) fn owner_of<'a>(&self, address: &'a str) -> Result<(Owner, &'a str), String> {
        let path = address.trim().trim_matches('/');
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        Ok(match name::fold(first).as_ref() {
            "show" => (Owner::Show, rest),
            VENUE => (Owner::Show, path),
            "active" => (Owner::Scene(self.scenes.playing(0).ok_or("no scene is playing")?), rest),
            "scene" => {
                let (scene, within) = rest.split_once('/').unwrap_or((rest, ""));
                (Owner::Scene(self.scenes.names().require("scene", scene)?), within)
            }
            word if READINGS.contains(&word) => return Err("it can only be read".into()),
            _ if rest.is_empty() && self.top.scope.find(first).is_ok() => (Owner::Show, first),
            _ => {
                let controls = Controls::schema();
                let words = ["scene", "active", "show", VENUE].into_iter().chain(VERBS).chain(READINGS);
                let known = words.chain(controls.iter().map(|spec| spec.name.as_str()));
                return Err(name::unknown(
                    "address",
                    &format!("/{first}"),
                    known.map(|word| format!("/{word}")),
                ));
            }
        })
    }

    pub(super) fn resolve(&self, address: &str) -> Result<(Owner, Slot), String> {
        let (owner, within) = self.owner_of(address)?;
        Ok((owner, self.scope(owner).find(within)?))
    }

    pub(super) fn override_slot(
        &mut self,
        owner: Owner,
        slot: Slot,
        change: impl FnOnce(&mut Scope, Slot) -> Result<(), String>,
    ) -> Result<(), String> {
        change(self.scope_mut(owner), slot.clone()).map(|()| self.stop_fade(owner, &slot))
    }

    fn change(
        &mut self,
        address: &str,
        change: impl FnOnce(&mut Scope, Slot) -> Result<(), String>,
    ) -> Result<(), Problem> {
        let changed = self.resolve(address).and_then(|(owner, slot)| self.override_slot(owner, slot, change));
        changed.map_err(|message| Problem::new(format!("{address}: {message}")))
    }

    /// The address of each `render_scale` that may save time, at the top level and in the scenes that play.
    pub(crate) fn useful_scales(&mut self) -> Vec<String> {
        let playing: Vec<_> =
            (0..self.scenes.deck_names().count()).filter_map(|deck| self.scenes.playing(deck)).collect();
        let mut addresses = Vec::new();
        for owner in playing.into_iter().map(Owner::Scene).chain([Owner::Show]) {
            let (burdens, stem) = match owner {
                Owner::Show => (self.stage.top.burdens(), "/show".into()),
                Owner::Scene(scene) => (
                    self.scenes.stack(scene).map_or_default(|stack| stack.burdens()),
                    format!("/scene/{}", self.scenes.names().get(scene)),
                ),
            };
            let scope = self.scope(owner);
            let free = burdens.iter().filter(|one| one.can_shrink && !scope.drives(one.node, RENDER_SCALE));
            addresses.extend(free.map(|one| format!("{stem}/{}/{RENDER_SCALE}", scope.node(one.node).path)));
        }
        addresses
    }

    /// The value at an address, as of the last frame.
    pub fn read(&self, address: &str) -> Result<Literal, Problem> {
        let path = name::fold(address.trim().trim_matches('/'));
        let (deck, word) = match path.split('/').collect::<Vec<_>>()[..] {
            [word] => (None, word),
            ["show", deck, word] if self.resolve(address).is_err() => (Some(deck), word),
            _ => (None, ""),
        };
        let deck = self.scenes.find_deck(deck);
        Ok(match word {
            "current" => self.scenes.playing(deck?).map(|scene| self.scenes.names().get(scene)).into(),
            "setlist" => self.scenes.setlist_name(deck?).into(),
            "cue" => self.scenes.entry(deck?).and_then(|entry| entry.cue.clone()).into(),
            "note" => self.scenes.entry(deck?).and_then(|entry| entry.note.clone()).into(),
            "timecode" => self.timecode(self.last_frame.unwrap_or(0)).map(|at| at.seconds).into(),
            "beat" => self.show_time(self.last_frame.unwrap_or(0)).beats.into(),
            "time" => self.scenes.time(deck?, self.last_frame.unwrap_or(0)).seconds.into(),
            _ => {
                let (owner, slot) =
                    self.resolve(address).map_err(|message| Problem::new(format!("{address}: {message}")))?;
                self.scope(owner).literal(slot)
            }
        })
    }

    pub(super) fn drive_deck(&mut self, deck: Option<&str>, action: &DeckAction) -> Result<(), Problem> {
        let mut deck = self.scenes.deck(deck)?;
        match action {
            DeckAction::Next => _ = deck.next(),
            DeckAction::Previous => deck.previous(),
            DeckAction::Random => deck.random(),
            DeckAction::NextSetlist => deck.next_setlist(),
            DeckAction::Goto(name) => deck.change_scene(name)?,
            DeckAction::GotoPlace(place) => deck.change_place(*place)?,
            DeckAction::Cue(cue) => deck.change_cue(cue)?,
            DeckAction::Setlist(name) => deck.change_setlist(name)?,
            DeckAction::Seek(seconds) => deck.seek(*seconds)?,
        }
        Ok(())
    }

    pub(super) fn perform(&mut self, frame: u64, command: &Command) -> Result<(), Problem> {
        match command {
            Command::Set(address, value) => self.change(address, |scope, slot| scope.set(slot, value))?,
            Command::Toggle(address) => self.change(address, Scope::toggle)?,
            Command::Reset(address) => self.change(address, |scope, slot| {
                scope.reset(slot);
                Ok(())
            })?,
            Command::Edit(edit) => self.edit(edit)?,
            Command::Key(event) => self.take_key(frame, *event),
            Command::Midi { device, bytes } => self.take_midi(frame, device, bytes)?,
            Command::Dmx { device, channel, levels } => self.take_dmx(frame, device, *channel, levels)?,
            Command::Timecode(playhead) => {
                self.timecode = playhead.map(|playhead| (frame, playhead));
                self.chase(frame, true);
            }
            Command::Mouse(event) => self.take_mouse(*event),
            Command::Sound(sound) => self.take_sound(sound),
            Command::Beat(action) => self.set_beat(frame, *action)?,
            Command::Fade { address, seconds, to } => self
                .fade(frame, address, *seconds, to)
                .map_err(|message| Problem::new(format!("{address}: {message}")))?,
            Command::Send(message) => {
                let outbox = self.outbox.iter_mut().filter(|outbox| outbox.len() < MOST_OUTGOING);
                outbox.for_each(|outbox| outbox.push(message.clone()));
            }
            Command::Deck(deck, action) if self.defers(deck, action)? => {}
            Command::Deck(deck, action) => self.drive_deck(deck.as_deref(), action)?,
        }
        self.performed += u64::from(!matches!(command, Command::Sound(_) | Command::Mouse(_)));
        Ok(())
    }
}
