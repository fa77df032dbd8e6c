//! Plays a scope's plan: each frame runs the steps whose inputs have changed, each once.

use std::ops::Range;

use glam::{DVec4, Vec4};

use super::convert::tidy;
use super::graph::{Feed, WireId};
use super::node_type::Memory;
use super::plan::{BLOCK, Onward, Plan, Step, wake};
use super::store::{Cell, Entry, Port, Role};
use super::value_node::{Message, NodeContext};
use super::{Kind, NodeId, Scope, Value, noise};
use crate::clock::Time;
use crate::faults::contain;
use crate::problem::Problem;

#[derive(Default)]
pub struct Run {
    /// The show's seed, and that mixed with the scope's name.
    pub seed: u64,
    pub own_seed: u64,
    pub frame_seconds: f64,
    pub time: Time,
    /// How many frames it has played since it started.
    pub frames: u64,
    /// Triggers that commands have fired, for the next frame.
    pub fired: Vec<Cell>,
    messages: Vec<Message>,
    faults: Vec<Problem>,
    /// Kept for their capacity.
    outputs: Vec<(usize, Value)>,
    stack: Vec<DVec4>,
}

impl Plan {
    /// Runs the due steps from `at` to the end of its block that need nothing but cells, and stops
    /// at the first that needs more.
    fn run_bare(
        &mut self,
        numbers: &mut [Vec4],
        values: &mut [Value],
        (entries, any_changed): (&mut [Entry], &mut bool),
        at: usize,
        end: usize,
    ) -> Option<usize> {
        let (due, due_blocks) = (self.due.as_mut_slice(), self.due_blocks.as_mut_slice());
        let mut is_woken = false;
        for (at, (step, onward)) in (at..end).zip(self.steps[at..end].iter().zip(&self.onward[at..end])) {
            if !(std::mem::take(&mut due[at]) | std::mem::take(&mut is_woken)) {
                continue;
            }
            let has_changed = match *step {
                Step::Copy { from, to } => {
                    let value = numbers[from.index()];
                    std::mem::replace(&mut numbers[to.index()], value) != value
                }
                Step::Arithmetic { from, operator, width, out } => {
                    let (first, cells) = (numbers[from.index()], &mut numbers[out.index() - 2..=out.index()]);
                    let result = tidy(operator.apply(first, cells[1]), width.into());
                    let differs = (cells[0] != first) | (cells[2] != result);
                    (cells[0], cells[2]) = (first, result);
                    differs
                }
                Step::Whole { from, to } => {
                    let (from, to) = (from.index(), to.index());
                    let whole = if let Value::Int(whole) = values[from] {
                        whole
                    } else {
                        numbers[from].x.floor() as i32
                    };
                    let is_on = numbers[from].x != 0.0;
                    match &mut values[to] {
                        Value::Int(old) if *old != whole => *old = whole,
                        Value::Bool(old) if *old != is_on => *old = is_on,
                        _ => continue,
                    }
                    numbers[to] = values[to].numbers();
                    true
                }
                Step::Channel(index, _) => {
                    let channel = &self.channels[index as usize];
                    if !channel.carry(numbers, values) {
                        continue;
                    }
                    channel.owner.into_iter().for_each(|owner| entries[owner.index()].has_changed = true);
                    *any_changed |= channel.is_drawn;
                    true
                }
                Step::Nothing => continue,
                _ => return Some(at),
            };
            match onward {
                Onward::Next if has_changed => is_woken = true,
                Onward::Listed if has_changed => wake(due, due_blocks, self.followers.get(at)),
                _ => {}
            }
        }
        None
    }
}

impl Scope {
    /// Says what its random nodes go by, and how long a frame lasts.
    pub fn begin(&mut self, seed: u64, name: &str, frame_seconds: f64) {
        (self.run.seed, self.run.own_seed) = (seed, noise::mix(seed, noise::hash_name(name)));
        self.run.frame_seconds = frame_seconds;
        self.prepare_plan();
    }

    pub fn frame_seconds(&self) -> f64 {
        self.run.frame_seconds
    }

    /// Makes every node forget what it has been through, as its scene comes on.
    pub fn restart(&mut self) {
        self.prepare_plan();
        self.end_pulses();
        self.run.fired.clear();
        self.run.frames = 0;
        for at in 0..self.plan.steps.len() {
            match self.plan.steps[at] {
                Step::Wire(id) => self.graph.wire_mut(id).was_on = None,
                Step::Node(id) => self.restart_node(id),
                _ => {}
            }
        }
        self.plan.wake_all();
    }

    fn restart_node(&mut self, id: NodeId) {
        let entry = &mut self.entries[id.index()];
        if let (Role::Computed(running), Some(of_type)) = (&mut entry.role, &entry.of_type) {
            running.restart(of_type);
        }
        let schema = entry.schema.clone();
        for (cell, spec) in entry.cells.clone().zip(schema.iter()).filter(|(_, spec)| spec.is_output) {
            self.note(Cell(cell), spec.default.clone());
        }
    }

    fn end_pulses(&mut self) {
        while let Some(cell) = self.pulses.pop() {
            self.store(cell, Value::Bool(false)).ok();
        }
    }

    /// Whether leaving out the next frame would change those after it.
    pub fn needs_next_frame(&mut self) -> bool {
        self.prepare_plan();
        let plan = &self.plan;
        let is_stirring = !(plan.next.is_empty() && plan.imports.is_empty() && plan.leaves.is_empty());
        plan.has_memory && is_stirring || !self.pulses.is_empty()
    }

    /// What `command` nodes have sent since the last call.
    pub fn take_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.run.messages)
    }

    /// The panics of its nodes since the last call.
    pub fn take_faults(&mut self) -> Vec<Problem> {
        std::mem::take(&mut self.run.faults)
    }

    fn poll(&mut self, cell: Cell, show: Option<&Self>) {
        let Some(home) = self.owner(cell).tap().map(|tap| tap.home) else { return };
        let value = show.unwrap_or(self).value_at(home);
        if let Role::Tap(tap) = &mut self.entries[self.owners[cell.index()].index()].role
            && std::mem::replace(&mut tap.is_gone, value.is_none()) != tap.is_gone
        {
            self.plan.wake_readers(cell);
        }
        value.into_iter().for_each(|value| self.note(cell, value));
    }

    /// Brings everything up to `time`, after the frame's commands.
    pub fn advance(&mut self, time: Time) {
        self.advance_within(None, time);
    }

    /// Like `advance`, for a scene, which may read the show's scope. That has advanced already.
    pub fn advance_within(&mut self, show: Option<&Self>, time: Time) {
        self.prepare_plan();
        if self.run.frames == 0 || time != self.run.time {
            (self.run.time, self.run.frames) = (time, self.run.frames + 1);
            self.end_pulses();
            self.plan.wake_next();
            while let Some(cell) = self.run.fired.pop() {
                self.store(cell, Value::Bool(true)).ok();
            }
        }
        for at in (0..self.plan.imports.len()).take_while(|_| show.is_some()) {
            self.poll(self.plan.imports[at], show);
        }
        self.run_blocks(0..self.plan.first_late_block);
        for mounted in &mut self.branches {
            self.any_changed |= mounted.branch.advance(time);
            mounted.was_set = false;
        }
        for at in 0..self.plan.leaves.len() {
            self.poll(self.plan.leaves[at], None);
        }
        self.run_blocks(self.plan.first_late_block..self.plan.due_blocks.len());
        for mounted in self.branches.iter_mut().filter(|mounted| mounted.was_set) {
            self.any_changed |= mounted.branch.settle(time);
        }
    }

    fn run_blocks(&mut self, blocks: Range<usize>) {
        for block in blocks {
            if !self.plan.due_blocks[block] {
                continue;
            }
            let (mut next, end) = (block * BLOCK, (block + 1) * BLOCK);
            while let Some(at) = self.plan.run_bare(
                &mut self.numbers,
                &mut self.values,
                (&mut self.entries, &mut self.any_changed),
                next,
                end,
            ) {
                let is_due_again = match self.plan.steps[at] {
                    Step::Wire(id) => self.carry(id),
                    Step::Node(id) => self.evaluate(id, false),
                    Step::Latch(id) => self.evaluate(id, true),
                    _ => false,
                };
                self.plan.next.extend(is_due_again.then_some(at as u32));
                next = at + 1;
            }
            self.plan.due_blocks[block] = false;
        }
    }

    /// Gives a wire's input its value. Says whether that changes with time.
    pub(super) fn carry(&mut self, id: WireId) -> bool {
        let wire = self.graph.wire(id);
        let Port { cell, part } = wire.target;
        let kind = self.kind_of(wire.target);
        let is_gone = |source: &Port| self.owner(source.cell).tap().is_some_and(|tap| tap.is_gone);
        let (value, reads_time, is_pulse) = match &wire.feed {
            _ if !self.taps.is_empty() && wire.sources().iter().any(is_gone) => {
                (part.of(self.spec_of(cell).default.clone()), false, false)
            }
            Feed::From(source) => {
                let is_pulse = kind == Kind::Trigger && self.kind_of(*source) == Kind::Trigger;
                (source.part.of(self.value_of(source.cell)), false, is_pulse)
            }
            Feed::Expression(program) => {
                let read = |cell: Cell| match self.values[cell.index()] {
                    Value::Int(whole) => DVec4::X * f64::from(whole),
                    _ => self.numbers[cell.index()].as_dvec4(),
                };
                let result = program.run(read, self.run.time, self.run.seed, &mut self.run.stack);
                (program.value_for(result, kind), program.reads_time, false)
            }
        };
        let value = self.spec_of(cell).convert(part.replace(self.numbers[cell.index()], value));
        if kind == Kind::Trigger {
            let is_on = value == Value::Bool(true);
            let was_on = self.graph.wire_mut(id).was_on.replace(is_on);
            if !(is_on && (is_pulse || was_on == Some(false))) {
                return reads_time;
            }
        }
        // A branch that refuses a value keeps the one it had.
        self.store(cell, value).ok();
        reads_time
    }

    /// Runs a node, or its latch. Says whether the same step is due in the next frame.
    fn evaluate(&mut self, id: NodeId, is_latch: bool) -> bool {
        let entry = &mut self.entries[id.index()];
        let (span, first) = (entry.span(), entry.cells.start);
        let (Role::Computed(running), Some(of_type)) = (&mut entry.role, &entry.of_type) else {
            return false;
        };
        let run = &mut self.run;
        let is_repeat = !is_latch && std::mem::replace(&mut running.ran_in, run.frames) == run.frames;
        if running.is_out || is_repeat && of_type.memory == Memory::Always {
            return !running.is_out;
        }
        let mut context = NodeContext {
            time: run.time,
            step: if run.frames > 1 { run.frame_seconds } else { 0.0 },
            seed: noise::mix(run.own_seed, running.name_hash),
            schema: &entry.schema,
            values: &self.values[span],
            outputs: &mut run.outputs,
            messages: &mut run.messages,
            place: running.place.as_ref(),
            wants_next_frame: false,
        };
        let node = &mut running.node;
        if let Err(why) =
            contain(|| if is_latch { node.latch(&mut context) } else { node.evaluate(&mut context) })
        {
            let message = format!("the node `{}` has been taken out: {why}", entry.path);
            run.faults.push(Problem { place: running.place.clone(), message });
            run.outputs.clear();
            running.is_out = true;
            return false;
        }
        if is_latch {
            self.plan.next.push(running.position);
            return false;
        }
        let wants_next_frame = context.wants_next_frame;
        let mut outputs = std::mem::take(&mut run.outputs);
        outputs.drain(..).for_each(|(index, value)| self.note(Cell(first + index as u32), value));
        self.run.outputs = outputs;
        wants_next_frame
    }
}
