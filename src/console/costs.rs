//! What each layer of the playing scene costs, found by drawing a copy without one layer after another.
//!
//! The show shares the GPU, so the copy is small enough to take a part of a frame, and rests between draws.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::UVec2;

use super::document::{Edition, Script};
use super::link::shrunk;
use super::worker::Worker;
use crate::attribute::NodeId;
use crate::engine::{Engine, Options};
use crate::gpu::{Gpu, Offscreen};
use crate::problem::{Error, Problem};

/// Of the first copy, which shows how large one can be afforded.
const FIRST_SIDE: f32 = 480.0;
/// How much of a frame's time one draw may take.
const MOST_SHARE: f32 = 0.25;
/// It rests for this many times as long as it has drawn.
const THRIFT: u32 = 10;
/// The least of so many timings counts, since the show's own frames come between.
const ROUNDS: usize = 5;
const MOST_KEPT: usize = 1024;

/// At the canvas size.
pub struct Costs {
    pub whole: Duration,
    /// What leaving each out saves, by its path. The dearest comes first.
    pub layers: Vec<(String, Duration)>,
}

struct Subject {
    script: Script,
    scene: String,
    stamp: u64,
    canvas: UVec2,
}

/// The scene at some size.
struct Model {
    engine: Engine,
    target: Offscreen,
    side: f32,
    /// How many times as many pixels the canvas has.
    scale: f32,
    frame: u64,
}

impl Model {
    fn load(gpu: &Gpu, subject: &Subject, side: f32) -> Result<Self, Error> {
        let mut show = subject.script.alone(&subject.scene)?;
        let (canvas, size) = (subject.canvas, shrunk(subject.canvas, side));
        show.settings.size = size;
        Ok(Self {
            engine: Engine::new(gpu, show, Options { rehearses: false, ..Options::default() })?,
            target: Offscreen::new(gpu, size)?,
            side,
            scale: (canvas.as_vec2() / size.as_vec2()).element_product(),
            frame: 0,
        })
    }

    fn draw(&mut self) -> Duration {
        let started = Instant::now();
        self.frame += 1;
        self.engine.invalidate();
        self.engine.frame(self.frame, &[], Some(self.target.view()));
        self.engine.resources().gpu().wait();
        // The show's own engine reports them.
        self.engine.take_problems();
        started.elapsed()
    }

    fn layers(&mut self) -> Vec<(NodeId, String)> {
        let scenes = self.engine.scenes();
        let burdens = scenes.stack(0).map_or_default(|stack| stack.burdens());
        burdens.iter().map(|burden| (burden.node, scenes.scope(0).node(burden.node).path.into())).collect()
    }

    fn time_without(&mut self, layer: Option<NodeId>) -> Duration {
        self.engine.scenes().stack(0).into_iter().for_each(|stack| stack.omit(layer));
        // The first may have to compile, and to draw what is kept.
        self.draw().min(self.draw())
    }
}

struct Trial {
    subject: Arc<Subject>,
    model: Model,
    layers: Vec<(NodeId, String)>,
    /// Those of the whole scene, and then without each layer.
    times: Vec<Duration>,
}

struct Progress {
    /// As far as they are known.
    costs: Result<Costs, Error>,
    /// How long to wait for the next step, if there is one.
    rest: Option<Duration>,
}

type Report = (Arc<Subject>, Progress);

impl Trial {
    fn begin(gpu: &Gpu, subject: Arc<Subject>) -> Result<Self, Error> {
        let mut model = Model::load(gpu, &subject, FIRST_SIDE)?;
        let allowed = MOST_SHARE / model.engine.settings().rate.per_second() as f32;
        let growth = (allowed / model.time_without(None).as_secs_f32()).min(model.scale);
        if growth > 2.0 {
            let side = model.side * growth.sqrt();
            drop(model);
            model = Model::load(gpu, &subject, side)?;
        }
        Ok(Self { layers: model.layers(), subject, model, times: Vec::new() })
    }

    fn step(&mut self) -> Progress {
        let layer = (self.times.len() / ROUNDS).checked_sub(1).map(|place| self.layers[place].0);
        let time = self.model.time_without(layer);
        self.times.push(time);
        let mut least = self.times.as_chunks::<ROUNDS>().0.iter().flat_map(|times| times.iter().min());
        let (whole, scale) = (*least.next().unwrap_or(&time), self.model.scale);
        let saved = least.map(|without| whole.saturating_sub(*without).mul_f32(scale));
        let mut layers: Vec<_> = self.layers.iter().map(|(_, path)| path.clone()).zip(saved).collect();
        layers.sort_by_key(|(_, time)| std::cmp::Reverse(*time));
        Progress {
            costs: Ok(Costs { whole: whole.mul_f32(scale), layers }),
            // Each step draws twice.
            rest: (self.times.len() < ROUNDS * (self.layers.len() + 1)).then_some(time * 2 * THRIFT),
        }
    }
}

/// Takes one step for `subject`, or with `None` unloads the last.
fn advance(gpu: &Gpu, trial: &mut Option<Trial>, subject: Option<Arc<Subject>>) -> Option<Report> {
    let (under_way, subject) = (trial.take(), subject?);
    let under_way = under_way.filter(|trial| Arc::ptr_eq(&trial.subject, &subject));
    let progress = match under_way.map_or_else(|| Trial::begin(gpu, subject.clone()), Ok) {
        Ok(begun) => trial.insert(begun).step(),
        Err(error) => Progress { costs: Err(error), rest: None },
    };
    Some((subject, progress))
}

struct Kept {
    /// Of the scene, once all of it has been measured.
    stamp: Option<u64>,
    costs: Result<Costs, Error>,
}

pub struct CostMeter {
    worker: Worker<Option<Arc<Subject>>, Option<Report>>,
    subject: Option<Arc<Subject>>,
    /// Whether a view has asked for it in this pass.
    is_wanted: bool,
    is_loaded: bool,
    next_step: Instant,
    kept: HashMap<String, Kept>,
}

impl CostMeter {
    pub fn new() -> Result<Self, Problem> {
        let mut trial = None;
        Ok(Self {
            worker: Worker::spawn("costs", move |gpu, subject| advance(gpu, &mut trial, subject))?,
            subject: None,
            is_wanted: false,
            is_loaded: false,
            next_step: Instant::now(),
            kept: HashMap::new(),
        })
    }

    /// Has a scene measured, unless it has been since it last changed.
    pub fn order(&mut self, edition: &Edition, scene: usize, canvas: UVec2) {
        let (name, stamp) = (edition.scene_names.get(scene), edition.stamp(scene));
        self.is_wanted = self.kept.get(name).is_none_or(|kept| kept.stamp != Some(stamp));
        if self.is_wanted && self.subject.as_ref().is_none_or(|it| (&*it.scene, it.stamp) != (name, stamp)) {
            self.subject =
                Some(Subject { script: edition.script.clone(), scene: name.into(), stamp, canvas }.into());
        }
    }

    /// As they were when the scene was last measured.
    pub fn of(&self, scene: &str) -> Option<&Result<Costs, Error>> {
        self.kept.get(scene).map(|kept| &kept.costs)
    }

    /// Ends a pass over the views. What none has ordered is given up.
    pub fn settle(&mut self) {
        if !std::mem::take(&mut self.is_wanted) {
            self.subject = None;
        }
    }

    /// Says whether there is news.
    pub fn poll(&mut self) -> bool {
        let answer = self.worker.answer().flatten();
        let has_news = answer.is_some();
        if let Some((subject, Progress { costs, rest })) = answer {
            if self.kept.len() == MOST_KEPT {
                self.kept.clear();
            }
            self.kept.insert(
                subject.scene.clone(),
                Kept { stamp: rest.is_none().then_some(subject.stamp), costs },
            );
            self.next_step = Instant::now() + rest.unwrap_or_default();
            self.subject.take_if(|wanted| rest.is_none() && Arc::ptr_eq(wanted, &subject));
        }
        if !self.worker.is_busy()
            && (self.is_loaded || self.subject.is_some())
            && Instant::now() >= self.next_step
        {
            self.is_loaded = self.subject.is_some();
            self.worker.ask(self.subject.clone());
        }
        has_news
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn costs_are_scaled_to_the_canvas_that_plays_and_not_to_the_files() {
        let text = "size = [3840, 2160]\n[[scene]]\nname = 'a'\nlayer = [{ type = 'solid' }]";
        let script = Script { path: std::path::Path::new("show.toml").into(), text: text.into() };
        let subject = Subject { script, scene: "a".into(), stamp: 0, canvas: UVec2::new(960, 540) };
        let model = Model::load(&Gpu::open().unwrap(), &subject, 480.0).unwrap();
        assert_eq!((model.engine.settings().size, model.scale), (UVec2::new(480, 270), 4.0));
    }
}
