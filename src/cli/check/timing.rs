//! Plays each scene for a moment, and times its frames from the commands until the GPU has finished.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;
use serde::Serialize;

use crate::control::{Controller, Moment};
use crate::engine::{Command, Engine};
use crate::picture::Burden;
use crate::show::RENDER_SCALE;

/// A trial ends after this many frames, or after the least once its time is up.
const FRAMES: std::ops::RangeInclusive<usize> = 4..=16;
const TRIAL_TIME: Duration = Duration::from_millis(600);
const MOST_SUSPECTS: usize = 16;
/// A smaller share of a frame is not worth naming, and may be noise.
const LEAST_BLAME: f64 = 0.15;
/// A layer that takes this share of the cost of one that shows it is blamed in its place.
const INNER_SHARE: f64 = 0.7;

#[derive(Serialize)]
pub struct Timed {
    pub name: String,
    pub frame_ms: f64,
    pub budget_ms: f64,
    /// Of the transition into it, if it has one.
    pub transition_ms: Option<f64>,
    pub holds: bool,
    /// The layer, or effect of the whole scene, that costs most in a scene that is slow.
    pub blame: Option<String>,
    pub advice: Option<String>,
}

enum Trial {
    Transition,
    Whole,
    Without(Burden),
}

/// What a frame saves without a layer or an effect.
#[derive(Clone, Copy)]
struct Saving {
    burden: Burden,
    ms: f64,
}

/// The one to blame. Savings that add up to more than the frame overlap: one layer shows the other.
fn worst(savings: &[Saving], frame_ms: f64) -> Option<Saving> {
    let by_size = |a: &&Saving, b: &&Saving| a.ms.total_cmp(&b.ms);
    let most = savings.iter().max_by(by_size).filter(|most| most.ms > LEAST_BLAME * frame_ms)?;
    let is_inner = |other: &&Saving| {
        other.burden.can_shrink
            && !other.burden.is_relay
            && other.ms >= INNER_SHARE * most.ms
            && other.ms + most.ms > frame_ms
    };
    Some(*savings.iter().filter(is_inner).min_by(by_size).unwrap_or(most))
}

pub struct Examiner {
    results: Sender<Timed>,
    scene: usize,
    trials: VecDeque<Trial>,
    /// What each frame of this trial cost, if it drew.
    costs: Vec<Option<f64>>,
    trial_began: Instant,
    frame_began: Instant,
    frame: u64,
    transition_ms: Option<f64>,
    frame_ms: f64,
    savings: Vec<Saving>,
    /// For the scene to be compiled as this trial needs it.
    is_waiting: bool,
    is_done: bool,
}

fn rounded(milliseconds: f64) -> f64 {
    (milliseconds * 100.0).round() / 100.0
}

impl Examiner {
    pub fn new(results: Sender<Timed>) -> Self {
        let (trials, costs, now) = (VecDeque::new(), Vec::new(), Instant::now());
        Self {
            results,
            scene: 0,
            trials,
            costs,
            trial_began: now,
            frame_began: now,
            frame: 0,
            transition_ms: None,
            frame_ms: 0.0,
            savings: Vec::new(),
            is_waiting: false,
            is_done: false,
        }
    }

    fn name_of(&self, engine: &mut Engine, burden: Burden) -> String {
        engine.scenes().scope(self.scene).node(burden.node).path.into()
    }

    /// The middle one of the frames that drew. The first has the change in it, and so counts only alone.
    fn cost(&self) -> f64 {
        let mut drawn: Vec<f64> = self.costs.iter().skip(1).flatten().copied().collect();
        drawn.sort_by(f64::total_cmp);
        drawn.get(drawn.len() / 2).copied().or(self.costs.first().copied().flatten()).unwrap_or(0.0)
    }

    fn advice(&self, engine: &mut Engine, worst: Option<Saving>, budget_ms: f64) -> String {
        let rate =
            format!("a smaller canvas would help, or fps = {}", (1000.0 / self.frame_ms).floor().max(1.0));
        let Some(Saving { burden, ms: saved }) = worst else {
            return match self.frame_ms > budget_ms {
                true => format!("no one layer takes much of it; {rate}"),
                false => "its transition draws two scenes at once; a cut would hold".into(),
            };
        };
        let (name, scene) =
            (self.name_of(engine, burden), engine.scenes().names().get(self.scene).to_owned());
        let has = |attribute| engine.read(&format!("/scene/{scene}/{name}/{attribute}")).ok();
        let Some(scale) = has(RENDER_SCALE).and_then(|scale| scale.as_f64()) else {
            return format!("the effect `{name}` takes {saved:.1} ms: at amount = 0 it takes none; {rate}");
        };
        // The share of its pixels that would fit, with a tenth to spare.
        let share = (0.9 * budget_ms - (self.frame_ms - saved)) / saved;
        let smaller =
            format!("give it render_scale = {}", (scale * share.sqrt() * 20.0).floor().max(1.0) / 20.0);
        let is_on = |switch| has(switch) == Some(true.into());
        let switches = [("shadows", is_on("lit")), ("antialias", true)].into_iter();
        let switches = switches.filter(|(switch, counts)| *counts && is_on(switch));
        let remedies: Vec<String> = (switches.map(|(switch, _)| format!("turn off its `{switch}`")))
            .chain(burden.has_effects.then(|| "lighten its effects".into()))
            .chain(has("play").map(|_| "make it HAP with `throwlight convert`".into()))
            .chain((burden.can_shrink && share > 0.02).then_some(smaller))
            .collect();
        let remedy = match remedies.is_empty() || share <= 0.02 {
            true => [remedies, vec![format!("lighten it; {rate}")]].concat().join(", or "),
            false => remedies.join(", or "),
        };
        format!("the layer `{name}` takes {saved:.1} ms: {remedy}")
    }

    fn end_trial(&mut self, engine: &mut Engine) {
        let (cost, budget_ms) = (self.cost(), engine.settings().rate.seconds(1) * 1000.0);
        match self.trials.pop_front() {
            Some(Trial::Transition) => self.transition_ms = Some(cost),
            Some(Trial::Whole) => {
                self.frame_ms = cost;
                let stack = engine.scenes().stack(self.scene).filter(|_| cost > budget_ms);
                match &stack.map_or_default(|stack| stack.burdens())[..] {
                    &[burden] => self.savings.push(Saving { burden, ms: cost }),
                    burdens => {
                        self.trials.extend(burdens.iter().take(MOST_SUSPECTS).copied().map(Trial::Without))
                    }
                }
            }
            Some(Trial::Without(burden)) => self.savings.push(Saving { burden, ms: self.frame_ms - cost }),
            None => {}
        }
        self.costs.clear();
        let omitted =
            if let Some(Trial::Without(burden)) = self.trials.front() { Some(burden.node) } else { None };
        engine.scenes().stack(self.scene).into_iter().for_each(|stack| stack.omit(omitted));
        if self.trials.is_empty() {
            let holds = self.frame_ms.max(self.transition_ms.unwrap_or(0.0)) <= budget_ms;
            let worst = worst(&std::mem::take(&mut self.savings), self.frame_ms);
            let timed = Timed {
                name: engine.scenes().names().get(self.scene).into(),
                frame_ms: rounded(self.frame_ms),
                budget_ms: rounded(budget_ms),
                advice: (!holds).then(|| self.advice(engine, worst, budget_ms)),
                transition_ms: self.transition_ms.take().map(rounded),
                holds,
                blame: worst.map(|worst| self.name_of(engine, worst.burden)),
            };
            self.results.send(timed).ok();
            self.scene += 1;
        }
    }
}

impl Controller for Examiner {
    fn before_frame(&mut self, engine: &mut Engine, now: Moment, _: &mut Vec<Command>) {
        self.frame = now.frame;
        self.is_done = self.scene >= engine.scenes().counts().0;
        if self.is_done {
            return;
        }
        if self.trials.is_empty() {
            engine.audition(now.frame, self.scene, true);
            self.trials.extend(engine.scenes().is_in_transition().then_some(Trial::Transition));
            self.trials.push_back(Trial::Whole);
        } else if !matches!(self.trials[0], Trial::Transition) {
            // Something in the show may have cut away from it.
            engine.audition(now.frame, self.scene, false);
        }
        let omits = matches!(self.trials[0], Trial::Without(_));
        self.is_waiting =
            omits && engine.scenes().stack(self.scene).is_some_and(|stack| stack.is_compiling());
        if self.costs.is_empty() && !self.is_waiting {
            self.trial_began = Instant::now();
        }
        // Without its one moving layer a scene would stand still, and be judged by a single draw.
        if (self.costs.is_empty() || omits) && !self.is_waiting {
            engine.invalidate();
        }
        self.frame_began = Instant::now();
    }

    fn after_frame(&mut self, engine: &mut Engine) {
        let Some(trial) = self.trials.front() else { return };
        engine.resources().gpu().wait();
        if self.is_waiting {
            return self.costs.clear();
        }
        let is_over = matches!(trial, Trial::Transition) && !engine.scenes().is_in_transition();
        let has_drawn = engine.stage.painter.recorder.counts.passes > 0 && !is_over;
        self.costs.push(has_drawn.then(|| self.frame_began.elapsed().as_secs_f64() * 1000.0));
        let is_long = self.costs.len() >= *FRAMES.start() && self.trial_began.elapsed() > TRIAL_TIME;
        let is_at_rest = engine.scenes().stack(self.scene).is_some_and(|stack| stack.is_at_rest());
        let patience = if is_at_rest { 2 } else { *FRAMES.start() + 2 };
        let is_still = self.costs.len() >= patience && self.costs[1..].iter().all(Option::is_none);
        if is_over || is_long || is_still || self.costs.len() >= *FRAMES.end() {
            self.end_trial(engine);
        }
    }

    fn is_done(&self) -> bool {
        self.is_done
    }
}
