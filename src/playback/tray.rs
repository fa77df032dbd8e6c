//! The frames that lie ready for a playhead, between the threads that make them and the one that shows them.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::course::Cue;
use super::opening::Opening;
use crate::faults::locked;
use crate::media::clip::{Flicks, Frame};

/// How long before it is due a sketch is enlarged.
const SKETCH_LEAD_SECONDS: f64 = 0.04;

/// The frames that a layer has before it has a decoder.
#[derive(Clone, Copy)]
pub struct AtHand<'a> {
    pub opening: &'a Arc<Opening>,
    pub shown: &'a Frame,
}

pub struct State {
    pub cue: Cue,
    opening: Arc<Opening>,
    pub frames: Vec<Frame>,
    /// Enlarged sketches, for as long as the decoder has not got that far.
    rough: Vec<Frame>,
    /// When the sketch on screen begins. A decoder on its way there has only older frames.
    rough_from: Option<Flicks>,
    /// The frame decoded last, which shows if the decoder has fallen behind.
    late: Option<Frame>,
    is_in_opening: bool,
    /// Whether the playhead has come to the opening since the decoder began its frame, which is then stale.
    pub has_restarted: bool,
    /// The cue at which the clip could not be read.
    pub failed: Option<Cue>,
    pub is_closed: bool,
}

impl State {
    pub fn opens_with(&self, at: Flicks) -> bool {
        self.opening.frames.iter().any(|frame| frame.span.contains(&at))
    }

    /// The frame to show at `at`.
    pub fn serve(&mut self, at: Flicks) -> Option<Frame> {
        let was_in_opening = self.is_in_opening;
        self.is_in_opening = self.opens_with(at);
        self.has_restarted |= self.is_in_opening && !was_in_opening;
        self.rough.retain(|frame| frame.span.end > at);
        let is_passed =
            |late: &Frame| self.rough_from.is_some_and(|from| (late.span.start..=at).contains(&from));
        let late = self.late.take().filter(|late| !is_passed(late));
        let (exact, rough) = (self.find(at).cloned(), self.rough.iter().find(|it| it.span.contains(&at)));
        if exact.is_some() || rough.is_some() || late.is_some() {
            self.rough_from = rough.filter(|_| exact.is_none()).map(|frame| frame.span.start);
        }
        exact.or(rough.cloned()).or(late)
    }

    /// Gives the frame that it pushes out, to be dropped once the lock is free.
    pub fn add(&mut self, frame: Frame, may_show_late: bool) -> Option<Frame> {
        let passed = (may_show_late && !self.has_restarted).then(|| self.late.replace(frame.clone()));
        self.frames.push(frame);
        passed?
    }

    pub fn find(&self, at: Flicks) -> Option<&Frame> {
        self.opening.frames.iter().chain(&self.frames).find(|frame| frame.span.contains(&at))
    }
}

pub struct Tray {
    pub state: Mutex<State>,
    pub changed: Condvar,
}

impl Tray {
    pub fn new(cue: Cue, AtHand { opening, shown }: AtHand<'_>) -> Self {
        let mut state = State {
            cue,
            opening: opening.clone(),
            frames: vec![shown.clone()],
            rough: Vec::new(),
            rough_from: None,
            late: None,
            is_in_opening: false,
            has_restarted: false,
            failed: None,
            is_closed: false,
        };
        state.is_in_opening = state.opens_with(cue.shown_after(0.0));
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    pub fn close(&self) {
        locked(&self.state).is_closed = true;
        self.changed.notify_all();
    }

    /// Follows the playhead over the opening's bridge, and lays out each sketch whose frame is missing.
    pub fn cross_bridge(&self, mut stage: impl FnMut(Frame) -> Frame) {
        let opening = locked(&self.state).opening.clone();
        for sketch in opening.bridge() {
            let is_early = |state: &mut State| {
                !state.is_closed && state.cue.shown_after(SKETCH_LEAD_SECONDS) < sketch.span.start
            };
            let state = self
                .changed
                .wait_while(locked(&self.state), is_early)
                .unwrap_or_else(PoisonError::into_inner);
            let is_needed = !state.is_closed
                && state.cue.shown_after(0.0) < sketch.span.end
                && state.find(sketch.span.start).is_none();
            drop(state);
            if is_needed && let Some(frame) = sketch.enlarged().map(&mut stage) {
                locked(&self.state).rough.push(frame);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::clip::SECOND;
    use crate::playback::opening::tests::Blank;

    const PERIOD: Flicks = SECOND / 30;

    fn at(frame: Flicks) -> Cue {
        Cue { travelled: frame * PERIOD, ..Cue::ENDLESS }
    }

    /// The number of the frame that shows for `due`.
    fn shown(tray: &Tray, due: Flicks) -> Option<Flicks> {
        locked(&tray.state).serve(due * PERIOD).map(|frame| frame.span.start / PERIOD)
    }

    #[test]
    fn a_late_frame_shows_unless_the_loop_has_come_round_meanwhile() {
        let clip = Blank::new([1, 1], 30);
        let opening = &Arc::new(vec![clip.frame(0)].into());
        let tray = Tray::new(at(0), AtHand { opening, shown: &clip.frame(100) });
        locked(&tray.state).add(clip.frame(102), true);
        assert_eq!([118, 119, 0].map(|due| shown(&tray, due)), [Some(102), None, Some(0)]);
        locked(&tray.state).add(clip.frame(104), true);
        assert_eq!(shown(&tray, 1), None);
    }

    #[test]
    fn sketches_stand_in_for_missing_frames_and_no_older_frame_follows_them() {
        let mut clip = Blank::new([8, 8], 30);
        let opening = &Arc::new(Opening::from(vec![clip.frame(0)]));
        opening.make_bridge(&mut clip, PERIOD, 7 * PERIOD).unwrap();
        let (tray, mut enlarged) = (Tray::new(at(2), AtHand { opening, shown: &clip.frame(4) }), Vec::new());
        tray.cross_bridge(|frame| {
            let number = *enlarged.push_mut(frame.span.start / PERIOD);
            locked(&tray.state).cue = at(number + 1);
            frame
        });
        // The playhead was past the first, and one was at hand.
        assert_eq!(enlarged, [2, 3, 5, 6]);
        let decoded = |number| drop(locked(&tray.state).add(clip.frame(number), true));
        decoded(1);
        assert_eq!(shown(&tray, 2), Some(2));
        decoded(3);
        assert!(Arc::ptr_eq(&locked(&tray.state).serve(3 * PERIOD).unwrap().picture, &clip.frame(3).picture));
        assert_eq!(shown(&tray, 6), Some(6));
        decoded(5);
        assert_eq!(shown(&tray, 7), None);
        decoded(7);
        assert_eq!(shown(&tray, 8), Some(7));
    }
}
