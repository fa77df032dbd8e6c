//! The figures of `--stats`, in memory that does not grow with the length of the show.

use std::time::{Duration, Instant};

use hdrhistogram::Histogram;
use serde_json::json;

use super::{Engine, FrameReport};
use crate::attribute::Literal;
use crate::gpu::Texture;
use crate::world::GpuModel;

fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

struct Spread(Histogram<u64>);

impl Spread {
    fn new() -> Self {
        let hour = Duration::from_secs(3600).as_micros() as u64;
        Self(Histogram::new_with_max(hour, 3).expect("these bounds are valid"))
    }

    fn record(&mut self, duration: Duration) {
        self.0.saturating_record(duration.as_micros() as u64);
    }

    fn to_literal(&self) -> Literal {
        let at = |quantile| milliseconds(Duration::from_micros(self.0.value_at_quantile(quantile)));
        json!({ "p50": at(0.5), "p99": at(0.99), "max": at(1.0) })
    }
}

pub struct Stats {
    pub frames: u64,
    pub late_frames: u64,
    pub last_drawn: Option<FrameReport>,
    startup: Duration,
    intervals: Spread,
    cpu: Spread,
    last_shown: Option<Instant>,
}

impl Stats {
    pub fn new(startup: Duration) -> Self {
        let (intervals, cpu) = (Spread::new(), Spread::new());
        Self { frames: 0, late_frames: 0, last_drawn: None, startup, intervals, cpu, last_shown: None }
    }

    pub fn record_work(&mut self, report: &FrameReport) {
        self.cpu.record(report.cpu);
        if report.submission.is_some() {
            self.last_drawn = Some(report.clone());
        }
    }

    /// A frame has just been presented or finished, or has stood as it was.
    pub fn record_shown(&mut self) {
        let now = Instant::now();
        self.frames += 1;
        if let Some(last) = self.last_shown.replace(now) {
            self.intervals.record(now - last);
        }
    }

    pub fn to_literal(&self, engine: &Engine) -> Literal {
        let resources = engine.resources();
        json!({
            "frames": self.frames,
            "late_frames": self.late_frames,
            "startup_ms": milliseconds(self.startup),
            "frame_ms": self.intervals.to_literal(),
            "cpu_ms": self.cpu.to_literal(),
            "passes": self.last_drawn.as_ref().map_or(0, |report| report.passes),
            "draw_calls": self.last_drawn.as_ref().map_or(0, |report| report.draw_calls),
            "created_after_start": engine.created_after_start(),
            "loaded": { "models": resources.count::<GpuModel>(), "images": resources.count::<Texture>() },
        })
    }
}
