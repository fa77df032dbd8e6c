//! A thread that keeps a playhead's next frames ready.

use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use super::course::Cue;
use super::lookout::Lookout;
use super::priority::Priority;
use super::reel::Shelf;
use super::staging::{Staging, Stagings};
use super::tray::{AtHand, State, Tray};
use crate::faults::locked;
use crate::media::clip::{Audience, Clip, Flicks, Frame, Reader, SECOND, Span};

/// What a decoder counts as however small its clip, so that a budget bounds threads and open files too.
const LEAST_BYTES: usize = 16 << 20;
const RETRY: Duration = Duration::from_millis(500);

/// How a show takes its frames.
#[derive(Clone, Copy)]
pub struct Pace {
    pub frame_seconds: f64,
    /// If not, each frame is waited for.
    pub is_live: bool,
    /// Whether its scene has yet to start.
    pub stands_by: bool,
}

/// The thread ends, and closes its file, when this is dropped.
pub struct Decoding {
    tray: Arc<Tray>,
    pace: Pace,
    /// So that it waits for no thread that has yet to be told to end.
    _stagings: Arc<Stagings>,
}

impl Decoding {
    pub fn start(
        shelf: &Arc<Shelf>,
        stagings: &Arc<Stagings>,
        cue: Cue,
        at_hand: AtHand<'_>,
        pace: Pace,
    ) -> Self {
        let tray = Arc::new(Tray::new(cue, at_hand));
        let worker = Worker {
            tray: tray.clone(),
            shelf: shelf.clone(),
            staging: stagings.make(),
            pace,
            lookout: Lookout::of(&shelf.clip),
        };
        if let Err(error) = std::thread::Builder::new().name("decoder".into()).spawn(move || worker.run()) {
            shelf.note_fault(format!("cannot start its decoder: {error}"));
            locked(&tray.state).is_closed = true;
        }
        if pace.is_live && !pace.stands_by && !at_hand.opening.bridge().is_empty() {
            let (tray, mut staging) = (tray.clone(), stagings.make());
            let cross = move || tray.cross_bridge(|frame| staged(&mut staging, frame));
            std::thread::Builder::new().name("bridge".into()).spawn(cross).ok();
        }
        Self { tray, pace, _stagings: stagings.clone() }
    }

    /// About how much memory one holds while it waits at `cue`.
    pub fn bytes(clip: &Clip, cue: Cue) -> usize {
        Lookout::of(clip).waiting_bytes(cue).max(LEAST_BYTES)
    }

    pub fn cue(&self) -> Cue {
        locked(&self.tray.state).cue
    }

    /// Has it work towards `cue`.
    pub fn lead(&self, cue: Cue) {
        if std::mem::replace(&mut locked(&self.tray.state).cue, cue) != cue {
            self.tray.changed.notify_all();
        }
    }

    /// The frame for `cue`. While a show plays, one that is not ready gives an earlier one, or `None`.
    pub fn follow(&self, cue: Cue) -> Option<Frame> {
        self.lead(cue);
        let (mut state, at) = (locked(&self.tray.state), cue.shown_after(0.0));
        let must_wait = |state: &mut State| {
            !(self.pace.is_live || state.is_closed || state.failed == Some(cue) || state.find(at).is_some())
        };
        state = self.tray.changed.wait_while(state, must_wait).unwrap_or_else(PoisonError::into_inner);
        state.serve(at)
    }
}

impl Drop for Decoding {
    fn drop(&mut self) {
        self.tray.close();
    }
}

fn staged(staging: &mut Staging, frame: Frame) -> Frame {
    Frame { picture: staging.stage(&frame.picture).unwrap_or(frame.picture), ..frame }
}

struct Worker {
    tray: Arc<Tray>,
    shelf: Arc<Shelf>,
    staging: Staging,
    pace: Pace,
    lookout: Lookout,
}

// So that not even a panic leaves a render waiting.
impl Drop for Worker {
    fn drop(&mut self) {
        self.tray.close();
    }
}

impl Audience for Worker {
    fn wants(&self, span: &Span) -> bool {
        let state = locked(&self.tray.state);
        self.lookout.wants(span).any(|at| state.find(at).is_none())
    }

    fn take(&mut self, frame: Frame) {
        self.keep(frame, false);
    }

    fn has_left(&self) -> bool {
        locked(&self.tray.state).is_closed
    }
}

impl Worker {
    fn keep(&mut self, frame: Frame, may_show_late: bool) {
        let frame = staged(&mut self.staging, frame);
        let _passed = locked(&self.tray.state).add(frame, may_show_late);
        self.tray.changed.notify_all();
    }

    /// Waits until a frame is missing. Gives its time, and the cue if it is due already.
    fn next_job(&mut self) -> Option<(Flicks, Option<Cue>)> {
        let tray = self.tray.clone();
        let mut state = locked(&tray.state);
        while !state.is_closed {
            let near = self.lookout.look(state.cue, self.pace.frame_seconds, |at| state.opens_with(at));
            let is_spent = |frame: &mut Frame| self.lookout.wants(&frame.span).next().is_none();
            let wanted = &self.lookout.wanted[..near];
            let spent: Vec<Frame> = state.frames.extract_if(.., is_spent).collect();
            if !spent.is_empty() {
                drop(state);
                drop(spent);
                state = locked(&tray.state);
            } else if let Some(index) = wanted.iter().position(|at| state.find(*at).is_none()) {
                state.has_restarted = false;
                return Some((wanted[index], (index == 0).then_some(state.cue)));
            } else {
                state = tray.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            }
        }
        None
    }

    fn fail(&self, why: String, cue: Option<Cue>) {
        let mut state = locked(&self.tray.state);
        if !state.is_closed {
            self.shelf.note_fault(why);
            state.failed = cue;
            self.tray.changed.notify_all();
            let tried = state.cue;
            let rests = |state: &mut State| !state.is_closed && (self.pace.is_live || state.cue == tried);
            drop(self.tray.changed.wait_timeout_while(state, RETRY, rests));
        }
    }

    fn run(mut self) {
        if self.pace.is_live {
            Priority::Decoder.take();
        }
        let (shelf, mut open, mut reached) = (self.shelf.clone(), None::<Box<dyn Reader>>, None::<Flicks>);
        while let Some((mut at, due)) = self.next_job() {
            let (is_late, started) = (self.pace.is_live && due.is_some(), Instant::now());
            let reader = open.take().map_or_else(|| shelf.clip.reader(self.pace.is_live), Ok);
            let read = reader.and_then(|mut reader| {
                // Too slow to catch up, it still shows what it passes.
                let is_behind = |end: &Flicks| (*end..end + 2 * SECOND).contains(&at) && !reader.jumps_to(at);
                if let Some(end) = reached.filter(|end| is_late && is_behind(end)) {
                    at = at.min(end + 2 * shelf.clip.period());
                }
                let frame = reader.frame_at(at, &mut self)?;
                reader.take_fault().into_iter().for_each(|why| shelf.note_fault(why));
                open = Some(reader);
                Ok(frame)
            });
            if self.pace.is_live {
                self.lookout.note_work(started.elapsed().as_secs_f64());
            }
            reached = read.as_ref().ok().map(|frame| frame.span.end);
            match read {
                Ok(frame) => self.keep(frame, self.pace.is_live),
                Err(why) => self.fail(why, due),
            }
        }
    }
}
