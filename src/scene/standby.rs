//! Keeps the scenes that a deck may cut to ready to start, within a budget of memory.
//!
//! Those are the next one, the one that `random` would draw and the previous one; and in a show whose
//! clips all fit the budget, every scene that has any. In a larger show, the clips get bridges.

use super::SceneManager;
use crate::memory::{self, MEGABYTE};

/// How long a new scene has the machine to itself. Others then get ready one by one, this far apart, and
/// those that are ready are asked again as often.
const PAUSE_SECONDS: f64 = 0.2;
/// How many scenes order their bridges at a time. They take turns for good, which covers reloads.
const BRIDGING_AT_ONCE: usize = 16;
const MOST_BYTES: u64 = 512 * MEGABYTE;

/// The ways on that are known ahead.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Way {
    #[default]
    Next,
    Random,
    Previous,
}

#[derive(Default)]
pub struct Standby {
    /// The way that the deck last took, which is the likeliest to come again.
    pub habit: Way,
    /// The frame in which its scenes are asked again.
    due: u64,
}

/// What the scenes that stand by may hold. It reads files, so it is asked at load.
pub fn budget() -> u64 {
    memory::available().map_or(MOST_BYTES, |bytes| MOST_BYTES.min(bytes / 4))
}

impl SceneManager {
    fn scene_along(&self, deck: usize, way: Way) -> Option<usize> {
        self.playing(deck)?;
        let position = match way {
            Way::Next => self.order.next(self.decks[deck].position).0,
            Way::Previous => self.place_before(deck),
            Way::Random => return self.draw_lot(deck).map(|(scene, _)| scene),
        };
        Some(self.order.stop(position?).scene)
    }

    fn waits(&self, scene: usize) -> bool {
        self.scenes[scene].is_loaded && self.scenes[scene].decks == 0
    }

    /// Every waiting scene with a clip, if they all fit.
    fn all_if_they_fit(&self) -> Option<impl Iterator<Item = usize>> {
        let bytes_of = |scene: usize| self.scenes[scene].standby_bytes;
        let all = (0..self.scenes.len()).filter(move |scene| bytes_of(*scene) > 0 && self.waits(*scene));
        (all.clone().map(bytes_of).sum::<u64>() <= self.standby_bytes).then_some(all)
    }

    fn order_bridges(&mut self) {
        for _ in 0..BRIDGING_AT_ONCE {
            let scene = self.bridging % self.scenes.len();
            self.stack(scene).into_iter().for_each(|stack| stack.order_bridges());
            self.bridging = scene + 1;
        }
    }

    /// The scenes that should stand by, likeliest first, each with the deck that readies it.
    fn candidates(&self) -> Vec<(usize, usize)> {
        let bytes_of = |scene: usize| self.scenes[scene].standby_bytes;
        let (mut chosen, mut bytes) = (Vec::new(), 0);
        let is_new = |chosen: &[(usize, usize)], scene| chosen.iter().all(|(known, _)| *known != scene);
        for deck in 0..self.decks.len() {
            let (mut ways, habit) = ([Way::Next, Way::Random, Way::Previous], self.decks[deck].standby.habit);
            ways.sort_by_key(|way| *way != habit);
            for way in ways {
                let Some(scene) = self.scene_along(deck, way).filter(|scene| self.waits(*scene)) else {
                    continue;
                };
                let is_owed = way == Way::Next || way == habit;
                if is_new(&chosen, scene) && (is_owed || bytes + bytes_of(scene) <= self.standby_bytes) {
                    bytes += bytes_of(scene);
                    chosen.push((scene, deck));
                }
            }
        }
        let all = self.all_if_they_fit().into_iter().flatten();
        let rest: Vec<_> = all.filter(|scene| is_new(&chosen, *scene)).collect();
        chosen.extend(rest.into_iter().map(|scene| (scene, 0)));
        chosen
    }

    /// Comes after the scenes' update, so that one that has just started has taken what was held for it.
    pub(super) fn renew_standby(&mut self, frame: u64) {
        if self.decks.iter().all(|deck| frame < deck.standby.due) {
            return;
        }
        if self.all_if_they_fit().is_none() {
            self.order_bridges();
        }
        let candidates = self.candidates();
        for (index, scene) in self.scenes.iter_mut().enumerate() {
            scene.held.take_if(|_| candidates.iter().all(|(wanted, _)| *wanted != index));
        }
        let pause = self.timebase.rate.first_frame_from(PAUSE_SECONDS);
        for (index, deck) in self.decks.iter_mut().enumerate().filter(|(_, deck)| frame >= deck.standby.due) {
            let settled = deck.clock.origin + pause;
            if frame < settled {
                deck.standby.due = settled;
                continue;
            }
            deck.standby.due = frame + pause;
            let mut has_turn = true;
            for (scene, _) in candidates.iter().filter(|(_, deck)| *deck == index) {
                let scene = &mut self.scenes[*scene];
                if scene.held.is_some() {
                    scene.stand_by();
                } else if has_turn {
                    scene.stand_by();
                    has_turn = scene.held.is_none();
                }
            }
        }
    }
}
