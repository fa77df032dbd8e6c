//! Plays against the clock with no window.

use std::collections::VecDeque;
use std::time::Instant;

use crossbeam_channel::Receiver;

use super::player::{self, Job, Listener, Request, Sink};
use crate::engine::{Engine, FrameReport, Stats};
use crate::gpu::{Gpu, Texture};
use crate::problem::Error;

const MOST_IN_FLIGHT: usize = 2;

struct Headless {
    gpu: Gpu,
    target: Texture,
    /// Frames that the GPU has yet to finish; `None` for one that drew nothing.
    in_flight: VecDeque<Option<wgpu::SubmissionIndex>>,
}

impl Headless {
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
        let recorder = &mut engine.stage.painter.recorder;
        recorder.pass_on(&self.target.view, Some(glam::Vec4::ZERO));
        self.gpu.wait_for(Some(recorder.submit()));
    }

    fn wait(&mut self, deadline: Instant, _: &mut Engine, stats: &mut Stats) -> Option<wgpu::TextureView> {
        self.finish_frames(Some(deadline), stats);
        player::sleep_until(deadline);
        Some(self.target.view.clone())
    }

    fn show(&mut self, report: &FrameReport, _: &mut Engine, _: &mut Stats) {
        self.in_flight.push_back(report.submission.clone());
    }

    fn close(&mut self, stats: &mut Stats) {
        self.finish_frames(None, stats);
    }
}

pub fn run_headless(job: Job, listener: &mut dyn Listener) -> Result<(), Error> {
    let gpu = Gpu::open()?;
    gpu.check_size("the output", job.output)?;
    let target = gpu.attempt(|| Texture::target(&gpu, job.output))?;
    let mut sink = Headless { gpu: gpu.clone(), target, in_flight: VecDeque::new() };
    let (sender, notices) = crossbeam_channel::unbounded();
    let notify = move |notice| _ = sender.send(notice);
    let thread =
        player::spawn(move || player::play(job, &gpu, &mut sink, &crossbeam_channel::never(), &notify))?;
    notices.iter().for_each(|notice| notice.tell(listener));
    thread.join()
}
