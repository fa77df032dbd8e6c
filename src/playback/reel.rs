//! A clip as all the layers that show it share it: its first frames, and its decoders.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use super::Screens;
use super::course::Cue;
use super::decoding::{Decoding, Pace};
use super::opening::{Bridger, Opening};
use super::staging::Stagings;
use super::tray::AtHand;
use crate::faults::locked;
use crate::gpu::{Cache, Resource, Resources};
use crate::media::MediaFile;
use crate::media::clip::{self, Clip, Flicks};
use crate::problem::Problem;

/// What a clip's threads share with the show.
pub struct Shelf {
    pub clip: Clip,
    fault: OnceLock<String>,
}

impl Shelf {
    /// Only the first is kept.
    pub fn note_fault(&self, why: String) {
        self.fault.set(why).ok();
    }
}

pub struct Reel {
    pub shelf: Arc<Shelf>,
    stagings: Arc<Stagings>,
    /// The frames from each time at which a layer starts.
    openings: Cache<Flicks, Arc<Opening>>,
    bridger: Arc<Bridger>,
    decodings: Mutex<Vec<Weak<Decoding>>>,
    is_reported: AtomicBool,
}

impl Resource for Reel {
    fn load(file: &MediaFile, resources: &Resources) -> Result<Self, Problem> {
        Self::open(file, resources, 1.0)
    }
}

impl Reel {
    fn open(file: &MediaFile, resources: &Resources, sequence_rate: f64) -> Result<Self, Problem> {
        let (clip, mut reader) = Clip::open(file, Screens::abilities(resources.gpu()), sequence_rate)?;
        for plane in clip.facts.format.planes() {
            resources.gpu().check_size("this clip", plane.size).map_err(|it| it.seen_from(&file.place()))?;
        }
        let openings = Cache::default();
        openings.set(0, Opening::read(&clip, reader.as_mut(), 0).map_err(|why| file.place().problem(why))?);
        let fault = clip.facts.fault.clone().map_or_default(OnceLock::from);
        let shelf = Arc::new(Shelf { clip, fault });
        let reel = Self {
            shelf,
            stagings: Screens::shared(resources).stagings.clone(),
            openings,
            bridger: resources.get_or_make("", || Ok(Bridger::default()))?,
            decodings: Mutex::default(),
            is_reported: false.into(),
        };
        reel.take_fault().into_iter().for_each(|fault| resources.warn(fault));
        Ok(reel)
    }

    pub fn shared(file: &MediaFile, resources: &Resources, sequence_rate: f32) -> Result<Arc<Self>, Problem> {
        if file.path().exists() || !clip::is_sequence(file.path()) {
            return resources.get_file(file);
        }
        let name = format!("{} at {sequence_rate}", file.identity().display());
        resources.get_or_make(name, || Self::open(file, resources, sequence_rate.into()))
    }

    pub fn clip(&self) -> &Clip {
        &self.shelf.clip
    }

    /// What is wrong with it, once.
    pub fn take_fault(&self) -> Option<Problem> {
        let why = self.shelf.fault.get().filter(|_| !self.is_reported.swap(true, Ordering::Relaxed))?;
        Some(self.clip().file.place().problem(why))
    }

    /// The frame at `at`, and perhaps the next few. It waits for them.
    pub(super) fn opening(&self, at: Flicks) -> Result<Arc<Opening>, Problem> {
        let first = self.openings.peek(&0).and_then(Result::ok);
        first.filter(|first| first.frames[0].span.contains(&at)).map(Ok).unwrap_or_else(|| {
            self.openings.get(at, || {
                let read =
                    self.clip().reader(false).and_then(|mut it| Opening::read(self.clip(), it.as_mut(), at));
                read.map_err(|why| self.clip().file.place().problem(why))
            })
        })
    }

    pub(super) fn order_bridge(&self, opening: &Arc<Opening>) {
        self.bridger.order(&self.shelf, opening);
    }

    /// A decoder for a playhead that has moved on to `cue`: that of any other layer that is there, or
    /// else its `own` unless another has led that away, or else a new one.
    pub(super) fn decoding(
        &self,
        cue: Cue,
        own: Option<(Arc<Decoding>, Cue)>,
        at_hand: AtHand<'_>,
        pace: Pace,
    ) -> Arc<Decoding> {
        let mut all = locked(&self.decodings);
        all.retain(|decoding| decoding.strong_count() > 0);
        let there = all.iter().filter_map(Weak::upgrade).find(|decoding| decoding.cue() == cue);
        there.or(own.filter(|(own, was)| own.cue() == *was).map(|(own, _)| own)).unwrap_or_else(|| {
            let new = Arc::new(Decoding::start(&self.shelf, &self.stagings, cue, at_hand, pace));
            all.push(Arc::downgrade(&new));
            new
        })
    }
}
