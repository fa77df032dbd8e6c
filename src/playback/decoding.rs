//! A thread that keeps a playhead's next frames ready.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::course::Cue;
use super::lookout::Lookout;
use super::reel::Shelf;
use super::staging::{Staging, Stagings};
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
}

/// The frames that a layer has before it has a decoder.
#[derive(Clone, Copy)]
pub struct AtHand<'a> {
    pub opening: &'a [Frame],
    pub shown: &'a Frame,
}

struct State {
    cue: Cue,
    /// The frames at which the playhead starts, which are held anyway.
    opening: Vec<Frame>,
    frames: Vec<Frame>,
    /// The frame decoded last, which shows if the decoder has fallen behind.
    late: Option<Frame>,
    is_in_opening: bool,
    /// Whether the playhead has come to the opening since the decoder began its frame, which is then stale.
    has_restarted: bool,
    /// The cue at which the clip could not be read.
    failed: Option<Cue>,
    is_closed: bool,
}

impl State {
    fn new(cue: Cue, AtHand { opening, shown }: AtHand<'_>) -> Self {
        let state = Self {
            cue,
            opening: opening.into(),
            frames: vec![shown.clone()],
            late: None,
            is_in_opening: false,
            has_restarted: false,
            failed: None,
            is_closed: false,
        };
        Self { is_in_opening: state.opens_with(cue.shown_after(0.0)), ..state }
    }

    fn opens_with(&self, at: Flicks) -> bool {
        self.opening.iter().any(|frame| frame.span.contains(&at))
    }

    /// The frame to show at `at`.
    fn serve(&mut self, at: Flicks) -> Option<Frame> {
        let was_in_opening = self.is_in_opening;
        self.is_in_opening = self.opens_with(at);
        self.has_restarted |= self.is_in_opening && !was_in_opening;
        let late = self.late.take();
        self.find(at).cloned().or(late)
    }

    /// Gives the frame that it pushes out, to be dropped once the lock is free.
    fn add(&mut self, frame: Frame, may_show_late: bool) -> Option<Frame> {
        let passed = (may_show_late && !self.has_restarted).then(|| self.late.replace(frame.clone()));
        self.frames.push(frame);
        passed?
    }

    fn find(&self, at: Flicks) -> Option<&Frame> {
        self.opening.iter().chain(&self.frames).find(|frame| frame.span.contains(&at))
    }
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

/// The thread ends, and closes its file, when this is dropped.
pub struct Decoding {
    shared: Arc<Shared>,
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
        let shared =
            Arc::new(Shared { state: Mutex::new(State::new(cue, at_hand)), changed: Condvar::new() });
        let worker = Worker {
            shared: shared.clone(),
            shelf: shelf.clone(),
            staging: stagings.make(),
            pace,
            lookout: Lookout::of(&shelf.clip),
        };
        if let Err(error) = std::thread::Builder::new().name("decoder".into()).spawn(move || worker.run()) {
            shelf.note_fault(format!("cannot start its decoder: {error}"));
            locked(&shared.state).is_closed = true;
        }
        Self { shared, pace, _stagings: stagings.clone() }
    }

    /// About how much memory one holds while it waits at `cue`.
    pub fn bytes(clip: &Clip, cue: Cue) -> usize {
        Lookout::of(clip).waiting_bytes(cue).max(LEAST_BYTES)
    }

    pub fn cue(&self) -> Cue {
        locked(&self.shared.state).cue
    }

    /// Has it work towards `cue`.
    pub fn lead(&self, cue: Cue) {
        if std::mem::replace(&mut locked(&self.shared.state).cue, cue) != cue {
            self.shared.changed.notify_all();
        }
    }

    /// The frame for `cue`. While a show plays, one that is not ready gives an earlier one, or `None`.
    pub fn follow(&self, cue: Cue) -> Option<Frame> {
        self.lead(cue);
        let (mut state, at) = (locked(&self.shared.state), cue.shown_after(0.0));
        let must_wait = |state: &mut State| {
            !(self.pace.is_live || state.is_closed || state.failed == Some(cue) || state.find(at).is_some())
        };
        state = self.shared.changed.wait_while(state, must_wait).unwrap_or_else(PoisonError::into_inner);
        state.serve(at)
    }
}

impl Shared {
    fn close(&self) {
        locked(&self.state).is_closed = true;
        self.changed.notify_all();
    }
}

impl Drop for Decoding {
    fn drop(&mut self) {
        self.shared.close();
    }
}

/// A decoder has frames in hand and the frame thread has none, so on a busy core that goes first.
/// The threads that FFmpeg starts from this one inherit it.
fn give_way() {
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code)]
    // SAFETY: both act on the calling thread alone, and the parameter outlives its call.
    unsafe {
        libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed());
        libc::nice(5);
    }
}

struct Worker {
    shared: Arc<Shared>,
    shelf: Arc<Shelf>,
    staging: Staging,
    pace: Pace,
    lookout: Lookout,
}

// So that not even a panic leaves a render waiting.
impl Drop for Worker {
    fn drop(&mut self) {
        self.shared.close();
    }
}

impl Audience for Worker {
    fn wants(&self, span: &Span) -> bool {
        let state = locked(&self.shared.state);
        self.lookout.wants(span).any(|at| state.find(at).is_none())
    }

    fn take(&mut self, frame: Frame) {
        self.keep(frame, false);
    }

    fn has_left(&self) -> bool {
        locked(&self.shared.state).is_closed
    }
}

impl Worker {
    fn keep(&mut self, frame: Frame, may_show_late: bool) {
        let frame = Frame { picture: self.staging.stage(&frame.picture).unwrap_or(frame.picture), ..frame };
        let _passed = locked(&self.shared.state).add(frame, may_show_late);
        self.shared.changed.notify_all();
    }

    /// Waits until a frame is missing. Gives its time, and the cue if it is due already.
    fn next_job(&mut self) -> Option<(Flicks, Option<Cue>)> {
        let shared = self.shared.clone();
        let mut state = locked(&shared.state);
        while !state.is_closed {
            let near = self.lookout.look(state.cue, self.pace.frame_seconds, |at| state.opens_with(at));
            let is_spent = |frame: &mut Frame| self.lookout.wants(&frame.span).next().is_none();
            let wanted = &self.lookout.wanted[..near];
            let spent: Vec<Frame> = state.frames.extract_if(.., is_spent).collect();
            if !spent.is_empty() {
                drop(state);
                drop(spent);
                state = locked(&shared.state);
            } else if let Some(index) = wanted.iter().position(|at| state.find(*at).is_none()) {
                state.has_restarted = false;
                return Some((wanted[index], (index == 0).then_some(state.cue)));
            } else {
                state = shared.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            }
        }
        None
    }

    fn fail(&self, why: String, cue: Option<Cue>) {
        let mut state = locked(&self.shared.state);
        if !state.is_closed {
            self.shelf.note_fault(why);
            state.failed = cue;
            self.shared.changed.notify_all();
            let tried = state.cue;
            let rests = |state: &mut State| !state.is_closed && (self.pace.is_live || state.cue == tried);
            drop(self.shared.changed.wait_timeout_while(state, RETRY, rests));
        }
    }

    fn run(mut self) {
        if self.pace.is_live {
            give_way();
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::clip::{Format, Layout, Picture};

    #[test]
    fn a_late_frame_shows_unless_the_loop_has_come_round_meanwhile() {
        let picture =
            Picture::new(&Arc::new(Format::plain([1, 1].into(), Layout::Rgba, false)), vec![vec![0; 4]]);
        let frame = |number: Flicks| Frame { span: number..number + 1, picture: picture.clone() };
        let mut state = State::new(Cue::ENDLESS, AtHand { opening: &[frame(0)], shown: &frame(100) });
        let shown = |state: &mut State, at| state.serve(at).map(|frame| frame.span.start);
        state.add(frame(102), true);
        assert_eq!([118, 119, 0].map(|at| shown(&mut state, at)), [Some(102), None, Some(0)]);
        state.add(frame(104), true);
        assert_eq!(shown(&mut state, 1), None);
    }
}
