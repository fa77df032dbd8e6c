//! Plays against the clock with no window.

use std::collections::VecDeque;
use std::time::Instant;

use crossbeam_channel::Receiver;

use super::player::{self, Job, Listener, Notice, Request, Sink};
use crate::engine::{Engine, FrameReport, Stats};
use crate::gpu::{Gpu, Texture};
use crate::mapping::Target;
use crate::problem::{Error, Problem};

const MOST_IN_FLIGHT: usize = 2;

struct Headless {
    gpu: Gpu,
    targets: Vec<Target>,
    /// Frames that the GPU has yet to finish; `None` for one that drew nothing.
    in_flight: VecDeque<Option<wgpu::SubmissionIndex>>,
}

impl Headless {
    fn on(gpu: Gpu) -> Self {
        Self { gpu, targets: Vec::new(), in_flight: VecDeque::new() }
    }

    /// Keeps a target for each of the venue's outputs.
    fn follow(&mut self, engine: &Engine) {
        let outputs = &engine.venue().outputs;
        self.targets.truncate(outputs.len());
        for (index, output) in outputs.iter().enumerate() {
            let size = engine.stage.mapper.sources().size_of(output);
            if self.targets.get(index).is_none_or(|target| target.size != size) {
                let target = Target::new(index, &Texture::target(&self.gpu, size).view);
                self.targets.splice(index..self.targets.len().min(index + 1), [target]);
            }
        }
    }

    /// Counts frames as they finish, until none is left or `deadline` has passed with room for another.
    fn finish_frames(&mut self, deadline: Option<Instant>, stats: &mut Stats) {
        while let Some(oldest) = self.in_flight.front() {
            let deadline = deadline.filter(|_| self.in_flight.len() < MOST_IN_FLIGHT);
            let timeout = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            let wait =
                |index| self.gpu.device.poll(wgpu::PollType::Wait { submission_index: Some(index), timeout });
            if let Some(Err(wgpu::PollError::Timeout)) = oldest.clone().map(wait) {
                return;
            }
            self.in_flight.pop_front();
            stats.record_shown();
        }
    }
}

impl Sink for Headless {
    fn open(&mut self, engine: &mut Engine, _: &Receiver<Request>) {
        self.follow(engine);
        engine.settle_on(&self.targets);
        let recorder = &mut engine.stage.painter.recorder;
        self.targets.iter().for_each(|target| _ = recorder.pass_on(&target.view, Some(glam::Vec4::ZERO)));
        self.gpu.wait_for(recorder.submit());
    }

    fn wait(&mut self, deadline: Instant, engine: &mut Engine, stats: &mut Stats) -> Vec<Target> {
        self.finish_frames(Some(deadline), stats);
        player::sleep_until(deadline);
        self.follow(engine);
        self.targets.clone()
    }

    fn show(&mut self, report: &FrameReport, _: &mut Engine, _: &mut Stats) {
        self.in_flight.push_back(report.submission.clone());
    }

    fn renew(&mut self, _: &dyn Fn(Notice)) -> Result<Gpu, Problem> {
        *self = Self::on(Gpu::open()?);
        Ok(self.gpu.clone())
    }

    fn close(&mut self, stats: &mut Stats) {
        self.finish_frames(None, stats);
    }
}

pub fn run_headless(job: Job, listener: &mut dyn Listener) -> Result<(), Error> {
    let gpu = Gpu::open()?;
    let mut sink = Headless::on(gpu.clone());
    let (sender, notices) = crossbeam_channel::unbounded();
    let notify = move |notice| _ = sender.send(notice);
    let thread =
        player::spawn(move || player::play(job, &gpu, &mut sink, &crossbeam_channel::never(), &notify))?;
    notices.iter().for_each(|notice| notice.tell(listener));
    thread.join()
}
