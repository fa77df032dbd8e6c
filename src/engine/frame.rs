//! The one frame function. Windows, headless runs and renders differ only in clock and target.

use std::collections::VecDeque;
use std::time::Duration;

use cpu_time::ThreadTime;

use super::bindings::Switchboard;
use super::checks::check_commands;
use super::outputs::Playing;
use super::stage::Stage;
use super::{Command, Show};
use crate::clock::Stopwatch;
use crate::gpu::{Counts, Gpu, Resources};
use crate::mapping::Target;
use crate::problem::{Error, Place, Problem};
use crate::scene::{Progress, SceneManager, Silent};
use crate::show::{Controls, Settings, StackDocument, TakeLine, Venue};

/// How a show starts.
#[non_exhaustive]
pub struct Options<'a> {
    /// Decides every random choice.
    pub seed: u64,
    /// Where the first deck starts, in place of its setlist's first scene.
    pub first_scene: Option<&'a str>,
    /// Where the canvas lands on the target. By default it is fitted.
    pub venue: Venue,
    /// Draws once with every pipeline before the show. Only an offline render can do without;
    /// it then also waits for whatever a command makes it load.
    pub rehearses: bool,
    /// Hears of each scene as it loads.
    pub progress: &'a dyn Progress,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { seed: 0, first_scene: None, venue: Venue::default(), rehearses: true, progress: &Silent }
    }
}

/// What a frame did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FrameReport {
    /// `None` if nothing was drawn, because there was no target or the last picture drawn still holds.
    pub submission: Option<wgpu::SubmissionIndex>,
    /// Render passes begun.
    pub passes: u32,
    /// The engine's draw calls; an element's own are not counted.
    pub draw_calls: u32,
    /// The engine's own work, from commands to submit, without waits.
    pub cpu: Duration,
}

pub(super) struct Scheduled {
    pub frame: u64,
    pub command: Command,
    pub place: Option<Place>,
}

/// A loaded show. A frame is a function of the show, the seed and the commands so far.
pub struct Engine {
    // First, so that elements end while their device is still there.
    pub(super) scenes: SceneManager,
    pub(super) top: StackDocument,
    pub(crate) stage: Stage,
    settings: Settings,
    /// The texts that editing on the wall has saved, oldest first.
    pub(super) own_saves: Vec<std::sync::Arc<str>>,
    pub(super) is_editing: bool,
    /// The venue whose values the top level has.
    pub(super) addressed_venue: std::sync::Arc<Venue>,
    /// What `set_venue` was given, until the windows have heard of it.
    pub(crate) new_venue: Option<Venue>,
    pub(super) last_frame: Option<u64>,
    /// The `cpu` of its report.
    pub(crate) last_cpu: Duration,
    pub(super) schedule: VecDeque<Scheduled>,
    /// What nodes sent in the last frame.
    pub(super) sent: Vec<(Command, Option<Place>)>,
    /// The show file, for saving.
    pub(super) text: Option<String>,
    left_out: Vec<Problem>,
    pub(super) problems: Vec<Problem>,
    /// While a take is recorded, the commands applied since it was last emptied.
    pub(crate) journal: Option<Vec<TakeLine>>,
    /// While something sends them, the messages for other programs since it was last emptied.
    pub(crate) outbox: Option<Vec<super::Outgoing>>,
    pub(super) switchboard: Switchboard,
    /// While timecode runs, where it stood in a frame.
    pub(super) timecode: Option<(u64, super::Playhead)>,
    /// How many commands and steps of fades there have been.
    pub(super) performed: u64,
    /// The last of the GPU's refusals that no scene was to blame for.
    refusal: Option<Problem>,
    pub(super) rhythm: super::beat::Rhythm,
    pub(super) fades: Vec<super::fade::Fade>,
    /// The last frame whose timers, beats and fades have been seen to.
    pub(super) settled: Option<u64>,
    pub(super) created_at_start: u64,
    pub(super) seed: u64,
    pub(super) backlog: super::reload::Backlog,
    /// Until the reloader takes it.
    pub(super) source: Option<super::playable::Source>,
    pub(super) reloader: Option<super::reload::Reloader>,
}

impl Engine {
    /// Preloads every scene and starts the first. Media that fails to load is listed by `left_out`.
    pub fn new(gpu: &Gpu, show: Show, options: Options<'_>) -> Result<Self, Error> {
        let Show { settings, mut scenes, mut top, mut left_out, text, source } = show;
        if !(settings.time_period > 0.0 && settings.time_period.is_finite()) {
            return Err(Problem::new("`time_period` must be above 0").into());
        }
        scenes.add_decks(&top.layers);
        let first_scene =
            scenes.arrange(settings.timebase(), options.seed, options.first_scene).map_err(Problem::new)?;
        let (stage, failed) = Stage::load(
            gpu,
            settings.size,
            options.venue,
            &mut scenes,
            &mut top,
            options.progress,
            options.rehearses,
        )?;
        left_out.extend(failed);
        if !options.progress.is_cancelled() {
            super::values::finish_linking(
                &mut scenes,
                &mut top.scope,
                &settings,
                options.seed,
                &mut left_out,
            )?;
            scenes.start(first_scene);
        }
        if options.rehearses {
            crate::memory::release_freed();
        }
        let mut engine = Self {
            problems: Vec::new(),
            switchboard: Switchboard::new(top.bindings.clone()),
            timecode: None,
            addressed_venue: Default::default(),
            backlog: Default::default(),
            scenes,
            top,
            stage,
            settings,
            own_saves: Vec::new(),
            is_editing: false,
            new_venue: None,
            last_frame: None,
            last_cpu: Duration::ZERO,
            schedule: VecDeque::new(),
            sent: Vec::new(),
            text,
            left_out,
            journal: None,
            outbox: None,
            rhythm: Default::default(),
            fades: Vec::new(),
            settled: None,
            performed: 0,
            refusal: None,
            seed: options.seed,
            source,
            reloader: None,
            created_at_start: gpu.created(),
        };
        engine.adjust_outputs();
        engine.follow_bpm(0);
        check_commands(&engine.scenes, &engine.top)?;
        engine.warn_of_loose_ends();
        Ok(engine)
    }

    /// Loads everything again on another device. Scenes, clocks and live values carry on.
    pub fn move_to(&mut self, gpu: &Gpu) -> Result<(), Error> {
        let left_out = self.left_out.clone();
        (self.stage, self.left_out) = Stage::load(
            gpu,
            self.settings.size,
            Venue::clone(self.venue()),
            &mut self.scenes,
            &mut self.top,
            &Silent,
            true,
        )?;
        self.created_at_start = gpu.created();
        self.move_reloader();
        // The new mapper has only the file's values.
        self.addressed_venue = Default::default();
        self.problems.extend(self.left_out.iter().filter(|problem| !left_out.contains(problem)).cloned());
        Ok(())
    }

    /// The show's canvas, frame rate and so on.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The scenes and decks.
    pub fn scenes(&mut self) -> &mut SceneManager {
        &mut self.scenes
    }

    /// What the scenes share.
    pub fn resources(&self) -> &Resources {
        &self.stage.resources
    }

    /// Why each missing layer or scene could not be loaded.
    pub fn left_out(&self) -> &[Problem] {
        &self.left_out
    }

    /// Commands that were refused and errors of the GPU, since the last call.
    pub fn take_problems(&mut self) -> Vec<Problem> {
        self.problems
            .extend(self.stage.resources.gpu().take_errors().chain(self.stage.resources.take_failures()));
        std::mem::take(&mut self.problems)
    }

    /// How many buffers, textures and pipelines have been made since preloading.
    pub fn created_after_start(&self) -> u64 {
        self.resources().gpu().created() - self.created_at_start
    }

    /// Applies `command` at the start of `frame`, even if that frame is skipped.
    pub fn schedule(&mut self, frame: u64, command: Command) {
        self.schedule_from(frame, command, None);
    }

    pub(crate) fn schedule_from(&mut self, frame: u64, command: Command, place: Option<Place>) {
        let at = self.schedule.partition_point(|earlier| earlier.frame <= frame);
        self.schedule.insert(at, Scheduled { frame, command, place });
    }

    /// Makes the next frame draw even if nothing has changed, as it must for a new target.
    pub fn invalidate(&mut self) {
        self.stage.invalidate();
    }

    pub(crate) fn controls(&self) -> Controls {
        self.top.scope.node(self.top.own).read()
    }

    fn update(&mut self, frame: u64) {
        self.top.scope.advance(self.show_time(frame));
        self.scenes.update(frame, &self.top.scope, &mut self.stage.painter, &self.stage.soundboard);
        self.collect_sent(frame);
        let time = self.show_time(frame);
        self.stage.update(&mut self.top, &self.scenes.at(frame), time);
        self.adjust_outputs();
        self.stage.soundboard.close_frame(time.seconds);
    }

    pub(crate) fn show_time(&self, frame: u64) -> crate::clock::Time {
        Stopwatch::default().read(frame, self.scenes.timebase)
    }

    /// Adds a command to the take, if one is being recorded.
    pub(super) fn record(&mut self, frame: u64, command: &Command) {
        if let Some(journal) = &mut self.journal {
            let (address, args) = command.to_message();
            journal.push(TakeLine { frame, address, args });
        }
    }

    /// For a command that a replay gives rise to by itself.
    pub(super) fn apply_unrecorded(&mut self, frame: u64, command: &Command, place: Option<&Place>) {
        let journal = self.journal.take();
        self.apply_one(frame, command, place);
        self.journal = journal;
    }

    /// For what is no part of the performance: it is neither recorded nor reported.
    pub(crate) fn apply_quietly(&mut self, frame: u64, command: &Command) {
        self.perform(frame, command).ok();
    }

    /// Has the first deck play a scene in `frame`, whatever the show would do.
    pub(crate) fn audition(&mut self, frame: u64, scene: usize, with_transition: bool) {
        for (address, value) in
            [("/autopilot", "off".into()), ("/blackout", false.into()), ("/freeze", false.into())]
        {
            self.apply_quietly(frame, &Command::Set(address.into(), value));
        }
        self.sent.clear();
        self.scenes.set_now(frame);
        self.scenes.hold_on(scene, with_transition);
    }

    pub(super) fn apply(&mut self, frame: u64, command: &Command, place: Option<&Place>) {
        self.apply_one(frame, command, place);
        self.apply_cued(frame);
    }

    fn apply_one(&mut self, frame: u64, command: &Command, place: Option<&Place>) {
        self.scenes.run_timers_before(frame);
        self.scenes.set_now(frame);
        let was_frozen = self.controls().freeze;
        match self.perform_or_hold(frame, command, place) {
            Err(problem) => self.problems.push(place.into_iter().fold(problem, Problem::seen_from)),
            Ok(()) => self.record(frame, command),
        }
        if self.controls().freeze && !was_frozen {
            // At once, so that what stays is the picture on the wall, whatever commands follow.
            let shown = frame.saturating_sub(1);
            self.update(shown);
            self.stage.draw_canvas(self.show_time(shown), &mut self.top.scope, &mut self.scenes.at(shown));
        }
    }

    /// Plays frame `number`: applies the commands, updates the scenes and, given a target of
    /// `TARGET_FORMAT`, draws whatever has changed. Numbers may skip ahead, but do not go back.
    pub fn frame(
        &mut self,
        number: u64,
        commands: &[Command],
        target: Option<&wgpu::TextureView>,
    ) -> FrameReport {
        self.frame_on(number, commands, target.map(|view| Target::new(0, view)).as_slice())
    }

    /// The same for any of the venue's outputs, which all get one frame.
    pub fn frame_on(&mut self, number: u64, commands: &[Command], targets: &[Target]) -> FrameReport {
        let started = ThreadTime::now();
        let number = number.max(self.last_frame.unwrap_or(0));
        self.stage.painter.recorder.counts = Counts::default();
        self.play_unseen(number, |_| false);
        self.take_reloads(number);
        self.apply_due(number);
        commands.iter().for_each(|command| self.apply(number, command, None));
        self.settle(number);
        self.update(number);
        self.scenes.set_now(number + 1);
        self.last_frame = Some(number);
        let submission = self.draw_what_can_be(targets);
        let Counts { passes, draw_calls } = self.stage.painter.recorder.counts;
        self.last_cpu = started.elapsed();
        FrameReport { submission, passes, draw_calls, cpu: self.last_cpu }
    }

    /// One call that the GPU refuses spoils a whole frame, so that is drawn again without the scene at fault.
    fn draw_what_can_be(&mut self, targets: &[Target]) -> Option<wgpu::SubmissionIndex> {
        let (gpu, mut submission) = (self.resources().gpu().clone(), None);
        let Err(refusal) = gpu.attempt(|| submission = self.draw(targets)) else { return submission };
        if self.refusal.as_ref() == Some(&refusal) {
            return submission;
        }
        let frame = self.last_frame.unwrap_or(0);
        let taken_out = self.scenes.take_out_refused(frame, &mut self.stage.painter);
        if taken_out.is_empty() {
            self.problems.push(Problem::new(format!("the GPU refused a call: {}", refusal.message)));
            self.refusal = Some(refusal);
            return submission;
        }
        self.problems.extend(taken_out);
        self.update(frame);
        self.invalidate();
        self.draw(targets)
    }

    /// Draws the last frame's state, if it differs from what was drawn last.
    pub(crate) fn draw(&mut self, targets: &[Target]) -> Option<wgpu::SubmissionIndex> {
        let frame = self.last_frame.filter(|_| !targets.is_empty())?;
        let time = self.show_time(frame);
        let drew = self
            .stage
            .draw(targets, Playing { frame, time, scope: &mut self.top.scope, scenes: &mut self.scenes });
        drew.then(|| self.stage.painter.recorder.submit())?
    }
}
