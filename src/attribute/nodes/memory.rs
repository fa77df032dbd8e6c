//! Nodes that remember, and nodes that triggers drive.

use std::sync::Arc;

use glam::{DVec4, Vec4};

use crate::attribute::types::Arguments;
use crate::attribute::{NodeContext, NodeType, OUT, Trigger, ValueNode, attributes, noise};

attributes! {
    struct SmoothInputs {
        /// What it follows.
        input: Vec4 = Vec4::ZERO;
        /// How long it takes to go 63% of the way.
        seconds: f32 = 0.25, 0.0..=1e6;
    }
}

#[derive(Clone, Default)]
struct Smooth(Option<DVec4>);

impl ValueNode for Smooth {
    fn evaluate(&mut self, context: &mut NodeContext<'_>) {
        let SmoothInputs { input, seconds } = context.inputs();
        let (goal, kept) = (input.as_dvec4(), (-context.step / f64::from(seconds)).exp());
        let gap = self.0.filter(|_| seconds > 0.0).map_or(DVec4::ZERO, |last| (last - goal) * kept);
        // It arrives, so that a scene can come to rest.
        let has_arrived = gap.abs().cmple(goal.abs().max(DVec4::ONE) * 1e-6).all();
        let now = *self.0.insert(if has_arrived { goal } else { goal + gap });
        context.set(OUT, now.as_vec4());
        if !has_arrived {
            context.run_next_frame();
        }
    }
}

attributes! {
    struct EnvelopeInputs {
        /// It rises when this goes on, and is released when it goes off.
        gate: bool = false;
        /// Runs the attack and the decay once, and then releases.
        trigger: Trigger = Trigger(false);
        /// Seconds from 0 to 1.
        attack: f32 = 0.01, 0.0..=1e6;
        /// Seconds from 1 to `sustain`.
        decay: f32 = 0.1, 0.0..=1e6;
        /// The level while the gate stays on.
        sustain: f32 = 1.0, 0.0..=1.0;
        /// Seconds from wherever it is to 0.
        release: f32 = 0.5, 0.0..=1e6;
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Rest,
    Attack,
    Decay,
    Sustain,
    /// From this level.
    Release(f64),
}

#[derive(Clone, Default)]
struct Envelope {
    phase: Phase,
    level: f64,
    was_open: bool,
}

impl Envelope {
    /// Moves along the phases for `seconds`. A phase that takes no time is passed even in none.
    fn travel(&mut self, mut seconds: f64, inputs: &EnvelopeInputs) {
        let sustain = f64::from(inputs.sustain);
        loop {
            let (goal, distance, duration, next) = match self.phase {
                Phase::Attack => (1.0, 1.0, inputs.attack, Phase::Decay),
                Phase::Decay => (sustain, 1.0 - sustain, inputs.decay, Phase::Sustain),
                Phase::Sustain if self.was_open => return self.level = sustain,
                Phase::Sustain => (self.level, 0.0, 0.0, Phase::Release(self.level)),
                Phase::Release(from) => (0.0, from, inputs.release, Phase::Rest),
                Phase::Rest => return,
            };
            let gap = goal - self.level;
            let needed = if distance > 0.0 { gap.abs() / distance * f64::from(duration) } else { 0.0 };
            if needed > seconds + 1e-7 {
                return self.level += gap * seconds / needed;
            }
            (self.level, self.phase, seconds) = (goal, next, (seconds - needed).max(0.0));
        }
    }
}

impl ValueNode for Envelope {
    fn evaluate(&mut self, context: &mut NodeContext<'_>) {
        let inputs: EnvelopeInputs = context.inputs();
        self.travel(context.step, &inputs);
        match (std::mem::replace(&mut self.was_open, inputs.gate), inputs.gate) {
            _ if inputs.trigger.0 => self.phase = Phase::Attack,
            (false, true) => self.phase = Phase::Attack,
            (true, false) => self.phase = Phase::Release(self.level),
            _ => {}
        }
        self.travel(0.0, &inputs);
        context.set(OUT, self.level as f32);
        if !matches!(self.phase, Phase::Rest | Phase::Sustain) {
            context.run_next_frame();
        }
    }
}

attributes! {
    struct CounterInputs {
        /// Counts one step.
        trigger: Trigger = Trigger(false);
        /// Goes back to `start`.
        reset: Trigger = Trigger(false);
        /// The first count.
        start: i32 = 0;
        /// What each trigger adds.
        step: i32 = 1;
        /// Wraps after this many values; 0 never does.
        length: i32 = 0, 0.0..=1e9;
    }
}

#[derive(Clone, Default)]
struct Counter(i64);

impl ValueNode for Counter {
    fn evaluate(&mut self, context: &mut NodeContext<'_>) {
        let CounterInputs { trigger, reset, start, step, length } = context.inputs();
        self.0 = if reset.0 { 0 } else { self.0.saturating_add(i64::from(step) * i64::from(trigger.0)) };
        self.0 = self.0.checked_rem_euclid(length.into()).unwrap_or(self.0);
        context.set(OUT, self.0.saturating_add(start.into()).clamp(i32::MIN.into(), i32::MAX.into()) as i32);
    }
}

attributes! {
    struct RandomInputs {
        /// Draws a new number.
        trigger: Trigger = Trigger(false);
        /// The lowest number.
        min: f32 = 0.0;
        /// What every number stays below.
        max: f32 = 1.0;
        /// Picks other numbers.
        seed: i32 = 0;
    }
}

#[derive(Clone, Default)]
struct Random(i64);

impl ValueNode for Random {
    fn evaluate(&mut self, context: &mut NodeContext<'_>) {
        let RandomInputs { trigger, min, max, seed } = context.inputs();
        self.0 += i64::from(trigger.0);
        let share = noise::random(noise::mix(context.seed, seed as u64), self.0) as f32;
        let number = min + (max - min) * share;
        context.set(OUT, if min < max { number.min(max.next_down()) } else { number });
    }
}

attributes! {
    struct HoldInputs {
        /// What it samples, first when it starts.
        input: Vec4 = Vec4::ZERO;
        /// Takes a sample.
        trigger: Trigger = Trigger(false);
    }
}

#[derive(Clone, Default)]
struct Hold(Option<Vec4>);

impl ValueNode for Hold {
    fn evaluate(&mut self, context: &mut NodeContext<'_>) {
        let HoldInputs { input, trigger } = context.inputs();
        context.set(OUT, *self.0.insert(self.0.filter(|_| !trigger.0).unwrap_or(input)));
    }
}

attributes! {
    struct DelayInputs {
        /// What it gives in the next frame.
        input: Vec4 = Vec4::ZERO;
    }
}

#[derive(Clone, Default)]
struct Delay(Vec4);

impl ValueNode for Delay {
    fn evaluate(&mut self, context: &mut NodeContext<'_>) {
        context.set(OUT, self.0);
    }

    fn latch(&mut self, context: &mut NodeContext<'_>) {
        self.0 = context.inputs::<DelayInputs>().input;
    }
}

attributes! {
    struct CommandInputs {
        /// Sends the command.
        trigger: Trigger = Trigger(false);
        /// Where to, like "/goto".
        address: Arc<str> = Arc::default();
        /// With what, like ["intro"].
        args: Arguments = Arguments::default();
    }
}

#[derive(Clone)]
struct Sender;

impl ValueNode for Sender {
    fn evaluate(&mut self, context: &mut NodeContext<'_>) {
        let CommandInputs { trigger, address, args } = context.inputs();
        if trigger.0 && !address.is_empty() {
            context.send(&address, &args.0);
        }
    }
}

pub fn types() -> Vec<NodeType> {
    vec![
        NodeType::new("smooth", "Follows a value without jumps.", Smooth::default())
            .inputs::<SmoothInputs>()
            .output::<Vec4>(OUT, "How far it has come.")
            .for_any_operand(),
        NodeType::new(
            "envelope",
            "Attack, decay, sustain and release, in straight lines.",
            Envelope::default(),
        )
        .inputs::<EnvelopeInputs>()
        .output::<f32>(OUT, "The level, from 0 to 1."),
        NodeType::new("counter", "Counts triggers.", Counter::default())
            .inputs::<CounterInputs>()
            .output::<i32>(OUT, "The count."),
        NodeType::new(
            "random",
            "A new number at each trigger, as the show's seed decides.",
            Random::default(),
        )
        .inputs::<RandomInputs>()
        .output::<f32>(OUT, "The number."),
        NodeType::new("sample-and-hold", "Keeps a value from one trigger to the next.", Hold::default())
            .inputs::<HoldInputs>()
            .output::<Vec4>(OUT, "The last sample.")
            .for_any_operand(),
        NodeType::new("delay", "The previous frame's value, which lets values loop.", Delay::default())
            .inputs::<DelayInputs>()
            .output::<Vec4>(OUT, "What `input` was; 0 in the first frame.")
            .breaking_cycles()
            .for_any_operand(),
        NodeType::new("command", "Sends a command, for the next frame, at each trigger.", Sender)
            .inputs::<CommandInputs>(),
    ]
}
