//! Which frames a decoder works ahead on.

use std::ops::RangeInclusive;

use super::course::Cue;
use crate::media::clip::{Clip, Flicks, Span, seconds};
use crate::show::Play;

/// How far ahead frames are decoded. It covers the key frames of several clips at once.
const LEAD_SECONDS: f64 = 0.3;
/// That is cut short for large frames, down to the least of `LEAD_FRAMES`.
const MOST_LEAD_BYTES: usize = 64 << 20;
const LEAD_FRAMES: RangeInclusive<usize> = 4..=12;
/// Before a loop, for a decoder that has found the start to be slow.
pub const MOST_RUN_UP: usize = 28;
/// Backwards, a run of frames is decoded from its key frame at a time. This bounds the run.
const MOST_BACKWARD_BYTES: usize = 192 << 20;
const MOST_BACKWARD_FRAMES: usize = 64;
/// About how many frames a codec with key frames holds to predict from.
const REFERENCE_FRAMES: usize = 8;

pub struct Lookout {
    frame_bytes: usize,
    frame_seconds: f64,
    is_intra: bool,
    /// The times that will show next, soonest first.
    pub wanted: Vec<Flicks>,
    /// How long each frame that is decoded lasts on screen.
    stay_seconds: f64,
    /// How far behind a decoder with no lead would be by now, and the furthest that it would have been.
    lag_seconds: f64,
    worst_lag_seconds: f64,
}

impl Lookout {
    pub fn of(clip: &Clip) -> Self {
        Self::new(clip.facts.format.bytes(), seconds(clip.period()), clip.facts.is_intra)
    }

    fn new(frame_bytes: usize, frame_seconds: f64, is_intra: bool) -> Self {
        let (stay_seconds, lag_seconds, worst_lag_seconds) = (frame_seconds, 0.0, 0.0);
        let wanted = Vec::new();
        Self { frame_bytes, frame_seconds, is_intra, wanted, stay_seconds, lag_seconds, worst_lag_seconds }
    }

    /// As many steps as fit in memory, up to `wanted`, if each frame shows for `repeats` of them.
    fn affordable(&self, wanted: f64, repeats: f64) -> usize {
        wanted.round().min((MOST_LEAD_BYTES / self.frame_bytes) as f64 * repeats.max(1.0)) as usize
    }

    fn lead(&self, step: f64, repeats: f64) -> usize {
        self.affordable(LEAD_SECONDS / step, repeats).clamp(*LEAD_FRAMES.start(), *LEAD_FRAMES.end())
    }

    /// How many frames are decoded at a time because they are wanted in falling order.
    fn backward_run(&self, cue: Cue) -> usize {
        let frames = (MOST_BACKWARD_BYTES / self.frame_bytes).min(MOST_BACKWARD_FRAMES);
        if cue.goes_back() && !self.is_intra { frames } else { 0 }
    }

    /// About how much memory a decoder holds while it waits at `cue`.
    pub fn waiting_bytes(&self, cue: Cue) -> usize {
        let ahead = self.lead(self.frame_seconds, 1.0).max(self.backward_run(cue));
        (ahead + if self.is_intra { 0 } else { REFERENCE_FRAMES }) * self.frame_bytes
    }

    /// Notes how long the last frame took to get to.
    pub fn note_work(&mut self, seconds: f64) {
        self.lag_seconds = (self.lag_seconds + seconds - self.stay_seconds).max(0.0);
        self.worst_lag_seconds = self.worst_lag_seconds.max(self.lag_seconds);
    }

    /// Fills `wanted` for a show whose frames last `show_step`. Gives how many are worth decoding for.
    pub fn look(&mut self, cue: Cue, show_step: f64, is_held: impl Fn(Flicks) -> bool) -> usize {
        let frame_step = self.frame_seconds / cue.speed.abs();
        // At a changing speed, any frame may turn out to be the one.
        let step = if cue.is_steady { show_step } else { show_step.min(frame_step) };
        let (repeats, shown) = (frame_step / step, |index: usize| cue.shown_after(index as f64 * step));
        self.stay_seconds = step.max(frame_step);
        let lead = self.lead(step, repeats);
        // Frames that are held anyway cost nothing, so where a loop comes round the lead grows by them.
        let lead = lead + (0..lead).filter(|index| is_held(shown(*index))).count();
        let backward = (self.backward_run(cue) as f64 * repeats.clamp(1.0, 8.0)) as usize;

        // A loop repeats the work of its start: a seek, and often the file's heaviest frames.
        let loops = cue.course.play == Play::Loop && cue.speed > 0.0;
        let needed = (1.25 * self.worst_lag_seconds + 2.0 * self.stay_seconds) / step;
        let most = MOST_RUN_UP as f64 * repeats.clamp(1.0, 4.0);
        let run_up = if loops { self.affordable(needed.min(most), repeats) } else { 0 };
        // It takes about as long again to get that far ahead.
        let lap = |travelled: Flicks| travelled.div_euclid(cue.course.lap());
        let is_ending = lap(cue.travelled_after(2.0 * run_up as f64 * step)) > lap(cue.travelled);

        self.wanted.clear();
        self.wanted.extend((0..lead.max(backward).max(run_up)).map(shown));
        lead.max(backward / 2).max(if is_ending { run_up } else { 0 })
    }

    pub fn wants(&self, span: &Span) -> impl Iterator<Item = Flicks> {
        self.wanted.iter().copied().filter(|at| span.contains(at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::attribute::Declared;
    use crate::media::clip::SECOND;
    use crate::playback::course::Course;
    use crate::show::ClipAttributes;

    const FRAMES: i64 = 120;
    const PERIOD: Flicks = SECOND / 30;

    /// Plays three laps of 1080p on a made-up clock. Gives the frames of the show whose picture was not
    /// ready, and the most that were held in the middle of a lap.
    fn play(seconds_for: impl Fn(i64) -> f64) -> (Vec<i64>, usize) {
        let (mut lookout, step) = (Lookout::new(1920 * 1080 * 3 / 2, 1.0 / 30.0, false), 1.0 / 30.0);
        let course = Course::new(&ClipAttributes::defaults(), FRAMES * PERIOD, PERIOD);
        // It has stood by for a second.
        let (mut clock, mut ready_at, mut most_held) = (-1.0f64, Vec::new(), 0);
        for frame in 0..3 * FRAMES {
            let cue = Cue { course, travelled: frame * PERIOD, ..Cue::ENDLESS };
            while clock < (frame + 1) as f64 * step
                && ready_at.len() < frame as usize + lookout.look(cue, step, |_| false)
            {
                let work = seconds_for(ready_at.len() as i64 % FRAMES);
                lookout.note_work(work);
                clock += work;
                ready_at.push(clock);
            }
            clock = clock.max((frame + 1) as f64 * step);
            if frame % FRAMES == FRAMES / 2 {
                most_held = most_held.max(ready_at.len() - frame as usize);
            }
        }
        (
            (0..3 * FRAMES).filter(|frame| ready_at[*frame as usize] > *frame as f64 * step).collect(),
            most_held,
        )
    }

    #[test]
    fn a_slow_start_is_decoded_in_time_for_every_loop_and_costs_no_memory_between() {
        let heavy_frames = |frame| if frame < 4 { 0.14 } else { 0.015 };
        let far_from_a_key_frame = |frame| if frame == 0 { 0.5 } else { 0.01 };
        assert_eq!(play(heavy_frames), (Vec::new(), 9));
        assert_eq!(play(far_from_a_key_frame), (Vec::new(), 9));
        // The 21 frames that fit in memory last 0.7 seconds.
        assert!(play(|frame| if frame == 0 { 0.9 } else { 0.01 }).0.contains(&FRAMES));
    }
}
