//! Gives one layer the frames and the sound at its playhead.

use std::sync::{Arc, Weak};

use super::course::Cue;
use super::decoding::{Decoding, Pace};
use super::opening::Opening;
use super::playhead::Playhead;
use super::soundboard::{Recording, Voice};
use super::tray::AtHand;
use super::{Reel, Soundboard};
use crate::clock::Time;
use crate::gpu::Resources;
use crate::media::MediaFile;
use crate::media::clip::{Frame, Picture};
use crate::problem::Problem;
use crate::show::{ClipAttributes, OnStart};

/// A layer that has gone out of sight is decoded this much longer, so that a strobe finds it ready.
const LINGER_SECONDS: f64 = 1.0;

pub struct Player {
    pub playhead: Playhead,
    reel: Arc<Reel>,
    board: Arc<Soundboard>,
    voice: u64,
    opening: Arc<Opening>,
    frame: Frame,
    /// With the cue that this player last gave it.
    decoding: Option<(Arc<Decoding>, Cue)>,
    /// The same for one that waits for its scene to start.
    waiting: Option<(Weak<Decoding>, Cue)>,
    seen_at: Option<f64>,
}

impl Player {
    pub fn load(
        file: &MediaFile,
        attributes: ClipAttributes,
        resources: &Resources,
    ) -> Result<Self, Problem> {
        let (reel, board) = (Reel::shared(file, resources, attributes.fps)?, Soundboard::shared(resources));
        let playhead = Playhead::new(attributes, reel.clip().facts.duration, reel.clip().period());
        let opening = reel.opening(playhead.cue.shown_after(0.0))?;
        Ok(Self {
            voice: board.enrol(reel.clip().facts.has_sound),
            frame: opening.frames[0].clone(),
            playhead,
            reel,
            board,
            opening,
            decoding: None,
            waiting: None,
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
        (self.decoding, self.seen_at) = (None, None);
        self.playhead.stop();
        if self.playhead.attributes.on_start == OnStart::Restart {
            self.frame = self.opening.frames[0].clone();
        }
    }

    /// A decoder for `cue`, which is its own if it has one.
    fn decoding_at(&mut self, cue: Cue, pace: Pace) -> Arc<Decoding> {
        let waiting = self.waiting.take().and_then(|(decoding, cue)| Some((decoding.upgrade()?, cue)));
        let own = self.decoding.take().or(waiting);
        self.reel.decoding(cue, own, AtHand { opening: &self.opening, shown: &self.frame }, pace)
    }

    /// Has a decoder wait where it would start with these attributes, for as long as the result is held.
    pub fn stand_by(&mut self, attributes: ClipAttributes, frame_seconds: f64) -> impl Send + use<> {
        let mut started = self.playhead.clone();
        started.wind(attributes, Time::default());
        let decoding = self.decoding_at(started.cue, Pace { frame_seconds, is_live: true, stands_by: true });
        decoding.lead(started.cue);
        self.waiting = Some((Arc::downgrade(&decoding), started.cue));
        decoding
    }

    /// About how much memory that takes.
    pub fn standby_bytes(&self) -> u64 {
        Decoding::bytes(self.reel.clip(), self.playhead.cue) as u64
    }

    /// Has sketches made that can stand in for its decoder, should it start without having stood by.
    pub fn order_bridge(&self) {
        self.reel.order_bridge(&self.opening);
    }

    /// Takes the frame at the playhead, if the layer can be seen.
    pub fn fetch(&mut self, is_seen: bool, now: f64, frame_seconds: f64, is_live: bool) {
        self.seen_at = if is_seen { Some(now) } else { self.seen_at };
        if self.seen_at.is_some_and(|then| (now - then).abs() <= LINGER_SECONDS) {
            let cue = self.playhead.cue;
            let decoding = self.decoding_at(cue, Pace { frame_seconds, is_live, stands_by: false });
            decoding.follow(cue).into_iter().for_each(|frame| self.frame = frame);
            self.decoding = Some((decoding, cue));
        } else {
            self.decoding = None;
        }
    }

    /// Has its sound heard in this frame. `presence` is how much of its layer shows.
    pub fn sound(&self, presence: f32) {
        let (gain, cue) = (self.playhead.attributes.volume * presence, self.playhead.cue);
        if self.reel.clip().facts.has_sound && gain > 0.0 && cue.speed != 0.0 {
            self.board.post(Voice {
                id: self.voice,
                recording: Recording::Clip(self.reel.shelf.clone()),
                cue,
                gain,
            });
        }
    }
}
