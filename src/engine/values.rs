//! The engine's side of connections: making them, stepping value nodes, and what those send.

use super::{Command, Engine};
use crate::attribute::Scope;
use crate::problem::{Error, Problem};
use crate::scene::SceneManager;
use crate::show::Settings;

/// Makes a scope that has loaded ready to play. A scene's is given the show's.
pub(super) fn start_scope(
    scope: &mut Scope,
    name: &str,
    show: Option<&Scope>,
    settings: &Settings,
    seed: u64,
) -> Vec<Problem> {
    let problems = scope.finish_linking(show);
    scope.begin(seed, name, settings.rate.seconds(1));
    crate::world::frame_wired_worlds(scope, show);
    problems
}

/// Makes the wires that had to wait for loading. Where a layer was left out, those that touch it are
/// left out too.
pub(super) fn finish_linking(
    scenes: &mut SceneManager,
    show: &mut Scope,
    settings: &Settings,
    seed: u64,
    left_out: &mut Vec<Problem>,
) -> Result<(), Error> {
    let mut problems = start_scope(show, "", None, settings, seed);
    for (name, scope) in scenes.scopes_mut() {
        problems.extend(start_scope(scope, name, Some(show), settings, seed));
    }
    if !left_out.is_empty() {
        left_out.append(&mut problems);
    }
    Error::unless_empty(problems)
}

impl Engine {
    /// Takes what `command` nodes have sent, for the next frame.
    pub(super) fn collect_sent(&mut self, frame: u64) {
        let mut messages = self.top.scope.take_messages();
        self.scenes.for_each_playing_scope(frame, |scope, _| messages.extend(scope.take_messages()));
        for message in messages {
            match Command::parse(&message.address, &message.args) {
                Ok(command) => self.sent.push((command, message.place)),
                Err(problem) => self.problems.push(message.place.iter().fold(problem, Problem::seen_from)),
            }
        }
    }

    /// Applies what nodes sent in the frame before, and then what is scheduled.
    pub(super) fn apply_due(&mut self, frame: u64) {
        if self.last_frame != Some(frame) {
            // A replay's nodes send them again, so a take leaves them out.
            let journal = self.journal.take();
            for (command, place) in std::mem::take(&mut self.sent) {
                self.apply(frame, &command, place.as_ref());
            }
            self.journal = journal;
        }
        while let Some(due) = self.schedule.pop_front_if(|scheduled| scheduled.frame <= frame) {
            self.apply(frame, &due.command, due.place.as_ref());
        }
    }

    /// Plays the values of the frames before `shown` that were skipped: each one while a node needs
    /// that, and otherwise only those in which a command or a timer falls.
    /// It ends early in a frame for which `stops` holds, once that frame's cuts are made. Gives where it ended.
    pub(crate) fn play_unseen(&mut self, shown: u64, stops: impl Fn(&mut Self) -> bool) -> u64 {
        let mut frame = self.last_frame.map_or(0, |last| last + 1);
        while frame < shown {
            self.apply_due(frame);
            self.scenes.run_timers_before(frame + 1);
            if stops(self) {
                break;
            }
            let time = self.show_time(frame);
            self.top.scope.advance(time);
            let mut needs_next = self.top.scope.needs_next_frame();
            needs_next |= self.scenes.pass_unseen(
                frame,
                &self.top.scope,
                &mut self.stage.painter,
                &self.stage.soundboard,
            );
            self.scenes.for_each_playing_scope(frame, |scope, time| {
                scope.advance_within(Some(&self.top.scope), time);
                needs_next |= scope.needs_next_frame();
            });
            needs_next |= self.scenes.skip(frame) | self.stage.top.skip(&mut self.top.scope, time);
            self.collect_sent(frame);
            let events =
                [self.schedule.front().map(|due| due.frame), self.scenes.next_timer().map(|(due, _)| due)];
            let next_event = events.into_iter().flatten().fold(shown, u64::min);
            // A transition may freeze the frame before its command, so that one is played in full.
            let lead = u64::from(self.scenes.has_transitions());
            if lead > 0 && next_event == frame + 1 {
                self.scenes.update(frame, &self.top.scope, &mut self.stage.painter, &self.stage.soundboard);
            }
            let next_event = next_event.saturating_sub(lead);
            frame = if needs_next || !self.sent.is_empty() { frame + 1 } else { next_event.max(frame + 1) };
            self.last_frame = Some(frame - 1);
        }
        frame
    }

    /// Whether the picture that plays now depends on those drawn before it.
    pub(crate) fn has_memory(&mut self) -> bool {
        let mut has_memory = self.stage.has_memory() || self.scenes.is_in_transition();
        self.scenes.for_each_playing(|element| has_memory |= element.has_memory());
        has_memory
    }
}
