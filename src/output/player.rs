//! The frame thread: plays a show against the clock.

mod recovery;

use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use crossbeam_channel::Receiver;
use glam::DVec2;

use self::recovery::Vitals;
use crate::attribute::Literal;
use crate::clock::Pacer;
use crate::control::{Controller, Moment, interrupt, is_interrupted};
use crate::engine::{Command, Engine, FrameReport, Stats};
use crate::faults::contain;
use crate::faults::locked;
use crate::gpu::Gpu;
use crate::mapping::{Marks, Target};
use crate::problem::{Error, Problem};
use crate::scene::{MouseAction, MouseEvent};
use crate::show::{Bindings, TakeLine, Venue};

const STATUS_INTERVAL: Duration = Duration::from_secs(1);
/// How long elements get to end when the program is on its way out without them.
const ENDING_TIME: Duration = Duration::from_secs(30);

static IS_PLAYING: Mutex<bool> = Mutex::new(false);
static HAS_ENDED: Condvar = Condvar::new();

type Loader = Box<dyn FnOnce(&Gpu) -> Result<Engine, Error> + Send>;
type Attacher = Box<dyn FnMut(&Engine) -> Result<(), Problem> + Send>;
type Reporter = Box<dyn FnOnce(&Literal) -> Result<(), Problem> + Send>;

/// A show that is ready to load and play.
pub struct Job {
    pub load: Loader,
    /// Runs after loading, and again on each new GPU.
    pub attach: Attacher,
    /// Takes the statistics when the show is over.
    pub report: Reporter,
    /// When the program started.
    pub started: Instant,
    pub seconds: Option<f64>,
    pub controllers: Vec<Box<dyn Controller>>,
}

impl Job {
    /// One that plays until it is stopped, and keeps its statistics to itself.
    pub fn new(load: Loader, started: Instant, controllers: Vec<Box<dyn Controller>>) -> Self {
        Self {
            load,
            attach: Box::new(|_| Ok(())),
            report: Box::new(|_| Ok(())),
            started,
            seconds: None,
            controllers,
        }
    }
}

/// Does on the main thread what the frame thread must not: writing and logging.
pub trait Listener {
    fn loaded(&mut self);
    fn problem(&mut self, problem: &Problem);
    fn warning(&mut self, text: &str);
    fn applied(&mut self, line: &TakeLine);
    /// A sign of life: frames are being played, or else the show is being loaded again.
    fn is_playing(&mut self, _is_playing: bool) {}
    /// The commands that would bring a fresh engine to where this one is.
    fn stands_at(&mut self, _state: &[Command]) {}
}

/// From the main thread to the frame thread.
pub enum Request {
    Command(Command),
    /// At a pixel of an output.
    Mouse(usize, DVec2, MouseAction),
    /// Over an output.
    Panel(Option<(usize, Vec<u8>)>),
    /// An edit on the wall, and the editor's marks for each output.
    Edit(Box<Venue>, Vec<Marks>),
    Redraw,
    Quit,
}

/// From the frame thread to the main thread.
#[derive(Debug)]
pub enum Notice {
    Loaded,
    Status(Status),
    Problem(Problem),
    Applied(TakeLine),
    IsPlaying(bool),
    StandsAt(Vec<Command>),
    /// The windows need opening on a new GPU, which is the answer.
    DeviceLost(crossbeam_channel::Sender<Result<Gpu, Problem>>),
    /// This window needs opening again.
    SurfaceLost(winit::window::WindowId),
    /// The engine has been given another venue.
    Venue(Box<Venue>),
    /// A display has come, gone or moved.
    Displays,
    Finished,
}

impl Notice {
    pub fn tell(&self, listener: &mut dyn Listener) {
        match self {
            Self::Loaded => listener.loaded(),
            Self::Problem(problem) => listener.problem(problem),
            Self::IsPlaying(is_playing) => listener.is_playing(*is_playing),
            Self::StandsAt(state) => listener.stands_at(state),
            Self::Applied(line) => listener.applied(line),
            _ => {}
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Status {
    pub scene: String,
    /// Over the last second.
    pub frames_per_second: f64,
    pub late_frames: u64,
    pub last_drawn: Option<FrameReport>,
    pub shows_test_card: bool,
    pub shows_grid: bool,
    /// Keys that the show binds lose their usual meaning.
    pub bindings: Arc<Bindings>,
}

pub trait Sink {
    /// Called once, when the show has loaded and before its clock starts.
    fn open(&mut self, engine: &mut Engine, requests: &Receiver<Request>);
    /// Waits until `deadline`, and then for targets. Outputs that are not ready are left out.
    fn wait(&mut self, deadline: Instant, engine: &mut Engine, stats: &mut Stats) -> Vec<Target>;
    /// Shows the frame that the engine has just played.
    fn show(&mut self, report: &FrameReport, engine: &mut Engine, stats: &mut Stats);
    fn close(&mut self, stats: &mut Stats);
    /// Lets go of a GPU that has been lost, and gives the one to go on with.
    fn renew(&mut self, notify: &dyn Fn(Notice)) -> Result<Gpu, Problem>;
    /// Lets go of the windows whose surfaces have been lost.
    fn take_lost(&mut self) -> Vec<winit::window::WindowId> {
        Vec::new()
    }
}

/// Tells the main thread that the frame thread is over, also when an element panics.
struct Farewell<'a>(&'a dyn Fn(Notice));

impl Drop for Farewell<'_> {
    fn drop(&mut self) {
        set_playing(false);
        self.0(Notice::Finished);
    }
}

fn set_playing(is_playing: bool) {
    *locked(&IS_PLAYING) = is_playing;
    HAS_ENDED.notify_all();
}

/// Stops any show that plays and waits for its elements to end, for a main thread that cannot go on.
pub fn wind_up() {
    interrupt();
    let is_playing = locked(&IS_PLAYING);
    drop(HAS_ENDED.wait_timeout_while(is_playing, ENDING_TIME, |is_playing| *is_playing));
}

/// Sends a status when the scene changes, and once a second.
struct StatusKeeper {
    status: Status,
    scene: Option<usize>,
    since: (Instant, u64),
}

impl StatusKeeper {
    fn next(&mut self, engine: &mut Engine, stats: &Stats) -> Option<Status> {
        let (scene, shows_test_card) = (engine.scenes().playing(0), engine.controls().testcard);
        let shows_grid = engine.controls().grid;
        let elapsed = self.since.0.elapsed();
        if elapsed >= STATUS_INTERVAL {
            self.status.frames_per_second =
                stats.frames.saturating_sub(self.since.1) as f64 / elapsed.as_secs_f64();
            self.since = (self.since.0 + elapsed, stats.frames);
        } else if scene == self.scene
            && Arc::ptr_eq(&self.status.bindings, engine.bindings())
            && (shows_test_card, shows_grid) == (self.status.shows_test_card, self.status.shows_grid)
        {
            return None;
        }
        self.scene = scene;
        self.status = Status {
            scene: scene.map_or_default(|scene| engine.scenes().title(scene).to_owned()),
            late_frames: stats.late_frames,
            last_drawn: stats.last_drawn.clone(),
            shows_test_card,
            shows_grid,
            bindings: engine.bindings().clone(),
            ..self.status
        };
        Some(self.status.clone())
    }
}

/// Turns waiting requests into commands. Says whether to play on.
fn take_requests(requests: &Receiver<Request>, engine: &mut Engine, commands: &mut Vec<Command>) -> bool {
    for request in requests.try_iter() {
        match request {
            Request::Command(command) => commands.push(command),
            Request::Mouse(output, pixel, action) => {
                let on_canvas = engine
                    .stage
                    .mapper
                    .screen(output)
                    .and_then(|screen| screen.to_canvas(pixel))
                    .map(|at| at / engine.settings().size.as_dvec2());
                commands.extend(
                    on_canvas.map(|at| Command::Mouse(MouseEvent { position: at.as_vec2(), action })),
                );
            }
            Request::Panel(shown) => {
                engine.stage.show_panel(shown.as_ref().map(|(output, pixels)| (*output, &pixels[..])))
            }
            Request::Edit(venue, marks) => engine.edit_venue(*venue, marks),
            Request::Redraw => engine.invalidate(),
            Request::Quit => return false,
        }
    }
    !is_interrupted()
}

/// Loads and plays the show.
pub fn play(
    mut job: Job,
    gpu: &Gpu,
    sink: &mut dyn Sink,
    requests: &Receiver<Request>,
    notify: &dyn Fn(Notice),
) -> Result<(), Error> {
    set_playing(true);
    let _farewell = Farewell(notify);
    let mut is_lost = recovery::watch(gpu);
    let mut engine = (job.load)(gpu)?;
    (job.attach)(&engine)?;
    if gpu.is_software() {
        crate::memory::keep_scratch();
    }
    if !is_interrupted() {
        notify(Notice::Loaded);
        sink.open(&mut engine, requests);
    }
    let rate = engine.settings().rate;
    let end = job.seconds.map_or(u64::MAX, |seconds| rate.first_frame_from(seconds));
    let mut stats = Stats::new(job.started.elapsed());
    let (start, mut pacer, mut commands) = (Instant::now(), Pacer::new(rate), Vec::new());
    let status = Status { frames_per_second: rate.per_second(), ..Status::default() };
    // The first frame opens the first interval, and so does not count within it.
    let mut status = StatusKeeper { status, scene: None, since: (start, 1) };
    let mut vitals = Vitals::default();
    while !is_interrupted() && !job.controllers.iter().any(|one| one.is_done()) {
        let played = contain(|| {
            let targets = sink.wait(start + pacer.next_deadline(), &mut engine, &mut stats);
            let tick = pacer.take(start.elapsed());
            stats.late_frames += tick.skipped.saturating_sub(tick.frame.saturating_sub(end));
            if !take_requests(requests, &mut engine, &mut commands) || tick.frame >= end {
                return false;
            }
            let (now, controlling) =
                (Moment { frame: tick.frame, due: start + rate.deadline(tick.frame) }, ThreadTime::now());
            job.controllers.iter_mut().for_each(|one| one.before_frame(&mut engine, now, &mut commands));
            let controlling = controlling.elapsed();
            let mut report = engine.frame_on(tick.frame, &commands, &targets);
            report.cpu += controlling;
            drop(targets);
            stats.record_work(&report);
            sink.show(&report, &mut engine, &mut stats);
            job.controllers.iter_mut().for_each(|one| one.after_frame(&mut engine));
            true
        });
        commands.clear();
        if let Some(why) = is_lost.get().filter(|_| played != Ok(false)).cloned() {
            // Whatever else has gone wrong in this frame follows from that.
            notify(Notice::Problem(Problem::new(format!("lost the GPU ({why}); loading the show again"))));
            is_lost = recovery::recover(&mut engine, sink, notify);
            (job.attach)(&engine).unwrap_or_else(|problem| notify(Notice::Problem(problem)));
            sink.open(&mut engine, requests);
        } else if !played.map_err(|why| Problem::new(format!("the engine stopped: {why}")))? {
            break;
        }
        sink.take_lost().into_iter().for_each(|window| notify(Notice::SurfaceLost(window)));
        vitals.report(&engine, notify);
        engine.outbox.iter_mut().for_each(Vec::clear);
        engine.take_problems().into_iter().for_each(|problem| notify(Notice::Problem(problem)));
        engine
            .journal
            .iter_mut()
            .flat_map(|journal| journal.drain(..))
            .for_each(|line| notify(Notice::Applied(line)));
        engine.new_venue.take().into_iter().for_each(|venue| notify(Notice::Venue(venue.into())));
        status.next(&mut engine, &stats).into_iter().for_each(|status| notify(Notice::Status(status)));
    }
    notify(Notice::StandsAt(engine.state()));
    notify(Notice::IsPlaying(false));
    sink.close(&mut stats);
    let mut figures = stats.to_literal(&engine);
    job.controllers.iter().for_each(|one| one.add_stats(&mut figures));
    Ok((job.report)(&figures)?)
}

pub fn sleep_until(deadline: Instant) {
    std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
}

/// Runs `work` on the frame thread.
pub fn spawn<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<FrameThread<T>, Problem> {
    std::thread::Builder::new()
        .name("frame".into())
        .stack_size(8 << 20)
        .spawn(work)
        .map(FrameThread)
        .map_err(Problem::new)
}

pub struct FrameThread<T>(std::thread::JoinHandle<Result<T, Error>>);

impl<T> FrameThread<T> {
    pub fn join(self) -> Result<T, Error> {
        self.0.join().map_err(|_| Problem::new("the show stopped because of a panic"))?
    }
}
