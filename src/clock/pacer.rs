//! Decides which frame to draw, and when.

use std::time::Duration;

use super::FrameRate;

/// Hands out frame numbers on absolute deadlines. All times count from frame 0.
///
/// A display that makes the caller wait for vsync only delays `take`. The show keeps wall-clock
/// time, and the two clocks' difference costs one skipped or repeated frame each time it adds up to one.
#[derive(Debug)]
pub struct Pacer {
    rate: FrameRate,
    next: u64,
}

/// A frame to draw now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tick {
    pub frame: u64,
    /// Frames before it whose time passed without their being drawn.
    pub skipped: u64,
}

impl Pacer {
    pub fn new(rate: FrameRate) -> Self {
        Self { rate, next: 0 }
    }

    pub fn next_deadline(&self) -> Duration {
        self.rate.deadline(self.next)
    }

    /// The frame for `now`, which is at or past the next deadline.
    pub fn take(&mut self, now: Duration) -> Tick {
        let frame = self.rate.frame_due(now).max(self.next);
        let skipped = frame - self.next;
        self.next = frame + 1;
        Tick { frame, skipped }
    }

    /// How often to present each frame so that a faster display shows every one for equally long.
    pub fn presents_per_frame(rate: FrameRate, refresh_hertz: f64) -> u32 {
        let ratio = refresh_hertz / rate.per_second();
        let is_multiple = (2.0..=8.0).contains(&ratio.round()) && (ratio / ratio.round() - 1.0).abs() < 0.005;
        if is_multiple { ratio.round() as u32 } else { 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_frame_skips_ahead_and_keeps_the_deadlines() {
        let mut pacer = Pacer::new(FrameRate::new(50, 1).unwrap());
        assert_eq!(pacer.take(Duration::from_millis(3)), Tick { frame: 0, skipped: 0 });
        assert_eq!(pacer.next_deadline(), Duration::from_millis(20));
        assert_eq!(pacer.take(Duration::from_millis(95)), Tick { frame: 4, skipped: 3 });
        assert_eq!(pacer.next_deadline(), Duration::from_millis(100));
    }

    /// Plays 200 s into a first-in, first-out display with three images and a jittery renderer.
    /// Counts the refreshes that do not continue the cadence.
    fn hiccups(fps: u32, refresh_hertz: f64) -> usize {
        let rate = FrameRate::new(fps, 1).unwrap();
        let repeats = Pacer::presents_per_frame(rate, refresh_hertz);
        let mut random = fastrand::Rng::with_seed(7);
        let mut pacer = Pacer::new(rate);
        let mut shown: Vec<(u64, u64)> = Vec::new();
        let image_free_at =
            |shown: &[(u64, u64)]| shown.iter().nth_back(1).map_or(0.0, |s| s.1 as f64 / refresh_hertz);
        let mut now: f64 = 0.0;
        while now < 200.0 {
            now = now.max(image_free_at(&shown)).max(pacer.next_deadline().as_secs_f64())
                + random.f64() * 0.001;
            let frame = pacer.take(Duration::from_secs_f64(now)).frame;
            now += 0.002 + random.f64() * 0.004;
            for _ in 0..repeats {
                now = now.max(image_free_at(&shown));
                let refresh = ((now * refresh_hertz).ceil() as u64).max(shown.last().map_or(0, |s| s.1 + 1));
                shown.push((frame, refresh));
            }
        }
        shown.windows(2).filter(|pair| pair[1].0 > pair[0].0 + 1 || pair[1].1 != pair[0].1 + 1).count()
    }

    #[test]
    fn jitter_adds_no_hiccups_to_those_that_the_two_clocks_force() {
        assert!(hiccups(60, 60.0) <= 1);
        assert!(hiccups(30, 60.0) <= 1);
        // 0.05 Hz apart: ten frames in 200 s.
        assert!((8..=11).contains(&hiccups(60, 59.95)));
        assert!((8..=11).contains(&hiccups(60, 60.05)));
        assert!(hiccups(30, 60.05) <= 11);
    }
}
