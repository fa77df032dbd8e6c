//! One layer's playhead in a clip.

use std::sync::Arc;

use super::course::{Course, Cue};
use super::decoding::{Decoding, Pace};
use super::soundboard::Voice;
use super::{Reel, Soundboard};
use crate::gpu::Resources;
use crate::media::MediaFile;
use crate::media::clip::{Flicks, Frame, Picture, flicks, seconds};
use crate::problem::Problem;
use crate::show::{ClipAttributes, OnStart, Play};

/// A layer that has gone out of sight is decoded this much longer, so that a strobe finds it ready.
const LINGER_SECONDS: f64 = 1.0;

/// How far the playhead had travelled at a time of its scene. The rest follows from its speed.
#[derive(Clone, Copy)]
struct Anchor {
    seconds: f64,
    travelled: Flicks,
}

pub struct Player {
    reel: Arc<Reel>,
    board: Arc<Soundboard>,
    voice: u64,
    /// As they were in the last frame.
    attributes: ClipAttributes,
    /// `None` until its scene has first come on.
    anchor: Option<Anchor>,
    cue: Cue,
    /// How far it will have travelled when it has played through once.
    finish: Flicks,
    is_starting: bool,
    opening: Vec<Frame>,
    frame: Frame,
    /// With the cue that this player last gave it.
    decoding: Option<(Arc<Decoding>, Cue)>,
    seen_at: Option<f64>,
}

fn course(reel: &Reel, attributes: &ClipAttributes) -> Course {
    Course::new(attributes, reel.clip().facts.duration, reel.clip().period())
}

/// At its `playhead`. Backwards, the start is the end.
fn starting_cue(reel: &Reel, attributes: &ClipAttributes) -> Cue {
    let (course, is_backward) = (course(reel, attributes), attributes.speed < 0.0);
    let share = if is_backward && attributes.playhead == 0.0 { 1.0 } else { attributes.playhead.into() };
    let (along, period) = (flicks(seconds(course.length) * share), reel.clip().period());
    let on_frame = (along + period / 2) / period * period;
    let along = if (along - on_frame).abs() <= period / 50 { on_frame } else { along };
    // The very end is the last frame, not the first of the next round.
    let travelled = along.min(if is_backward { course.length } else { course.length - period });
    let speed = if attributes.paused { 0.0 } else { attributes.speed.into() };
    Cue { course, travelled, speed, is_backward, is_steady: true }
}

impl Player {
    pub fn load(
        file: &MediaFile,
        attributes: ClipAttributes,
        resources: &Resources,
    ) -> Result<Self, Problem> {
        let (reel, board) = (Reel::shared(file, resources, attributes.fps)?, Soundboard::shared(resources));
        let cue = starting_cue(&reel, &attributes);
        let opening = reel.opening(cue.shown_after(0.0))?;
        Ok(Self {
            voice: board.enrol(reel.clip().facts.has_sound),
            frame: opening[0].clone(),
            reel,
            board,
            attributes,
            anchor: None,
            cue,
            finish: 0,
            is_starting: true,
            opening,
            decoding: None,
            seen_at: None,
        })
    }

    pub fn reel(&self) -> &Reel {
        &self.reel
    }

    pub fn picture(&self) -> &Arc<Picture> {
        &self.frame.picture
    }

    /// Its scene goes off.
    pub fn stop(&mut self) {
        (self.decoding, self.seen_at, self.is_starting) = (None, None, true);
        if self.attributes.on_start == OnStart::Restart {
            self.frame = self.opening[0].clone();
        }
    }

    /// Goes on from `travelled` at the scene's time `seconds`.
    fn drop_anchor(&mut self, seconds: f64, travelled: Flicks, cue: Cue) -> Anchor {
        let Cue { course, is_backward, .. } = cue;
        self.finish = if is_backward { course.length - course.lap() } else { course.lap() };
        Anchor { seconds, travelled }
    }

    /// Moves the playhead to the scene's time `now`. It decodes nothing.
    pub fn wind(&mut self, attributes: ClipAttributes, now: f64) {
        let (old, was) = (std::mem::replace(&mut self.attributes, attributes.clone()), self.cue);
        let (start, is_starting) =
            (starting_cue(&self.reel, &attributes), std::mem::take(&mut self.is_starting));
        let jumps = attributes.restart.0 || attributes.playhead != old.playhead;
        let is_steady = is_starting || start.speed == was.speed;
        let carried = |travelled: Flicks| {
            let within = was.course.within_lap(travelled);
            if was.course == start.course {
                // Backwards, the start of a round is its end.
                let is_at_end = within == 0 && start.is_backward && start.course.play == Play::Loop;
                return if is_at_end { start.course.length } else { within };
            }
            let time = was.course.time(within).unwrap_or(was.course.start + within);
            let along = time - start.course.start;
            if (0..=start.course.length).contains(&along) { along } else { start.travelled }
        };
        let anchor = match self.anchor {
            Some(_) if is_starting && attributes.on_start == OnStart::Resume && !jumps => {
                self.drop_anchor(0.0, carried(was.travelled), start)
            }
            Some(_) if !is_starting && jumps => self.drop_anchor(now, start.travelled, start),
            Some(anchor) if !is_starting && is_steady && start.course == was.course => anchor,
            Some(anchor) if !is_starting => {
                let travelled = anchor.travelled + flicks(was.speed * (now - anchor.seconds));
                self.drop_anchor(now, carried(travelled), start)
            }
            _ => self.drop_anchor(0.0, start.travelled, start),
        };
        let travelled = anchor.travelled + flicks(start.speed * (now - anchor.seconds));
        (self.anchor, self.cue) = (Some(anchor), Cue { travelled, is_steady, ..start });
    }

    /// Seconds into the file.
    pub fn elapsed(&self) -> f64 {
        let Cue { course, travelled, is_backward, .. } = self.cue;
        seconds(course.time(travelled).unwrap_or(course.shown(travelled, is_backward)))
    }

    /// The scene's time at which it has played through, if the scene is to advance then.
    pub fn ends_at(&self) -> Option<f64> {
        let anchor = self.anchor.filter(|_| self.attributes.advance && self.cue.speed != 0.0)?;
        Some(anchor.seconds + seconds(self.finish - anchor.travelled) / self.cue.speed)
    }

    /// Takes the frame at the playhead, if the layer can be seen.
    pub fn fetch(&mut self, is_seen: bool, now: f64, frame_seconds: f64, is_live: bool) {
        self.seen_at = if is_seen { Some(now) } else { self.seen_at };
        let own = self.decoding.take();
        if self.seen_at.is_some_and(|then| (now - then).abs() <= LINGER_SECONDS) {
            let at_hand = || self.opening.iter().chain([&self.frame]).cloned().collect();
            let decoding = self.reel.decoding(self.cue, own, at_hand, Pace { frame_seconds, is_live });
            decoding.follow(self.cue).into_iter().for_each(|frame| self.frame = frame);
            self.decoding = Some((decoding, self.cue));
        }
    }

    /// Has its sound heard in this frame. `presence` is how much of its layer shows.
    pub fn sound(&self, presence: f32) {
        let gain = self.attributes.volume * presence;
        if self.reel.clip().facts.has_sound && gain > 0.0 && self.cue.speed != 0.0 {
            self.board.post(Voice { id: self.voice, shelf: self.reel.shelf.clone(), cue: self.cue, gain });
        }
    }
}
