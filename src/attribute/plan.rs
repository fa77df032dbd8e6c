//! A scope's graph, laid out as a flat list of steps in which nothing comes before what it reads.

use super::channel::Channel;
use super::graph::{Feed, Vertex, WireId};
use super::node_type::Memory;
use super::nodes::Operator;
use super::store::{Cell, Port, Role};
use super::{Kind, NodeId, Part, Scope};

/// How many steps share one flag that says whether any of them is due.
pub const BLOCK: usize = 64;

#[derive(Clone, Copy)]
pub enum Step {
    /// A wire whose numbers need no converting, into a node that keeps bare numbers.
    Copy {
        from: Cell,
        to: Cell,
    },
    /// The same into an `int` or a `bool`.
    Whole {
        from: Cell,
        to: Cell,
    },
    /// Its two inputs are the cells before `out`. The first is copied `from` itself, or else from the source
    /// of its wire, which then needs no step of its own.
    Arithmetic {
        from: Cell,
        operator: Operator,
        width: u8,
        out: Cell,
    },
    /// Any other wire between floats and vectors of this scope, by its place in `Plan::channels`.
    Channel(u32, WireId),
    Wire(WireId),
    Node(NodeId),
    Latch(NodeId),
    Nothing,
}

/// Many lists of steps, end to end.
#[derive(Default)]
pub struct Lists {
    /// Where each begins, and where the last ends.
    starts: Vec<u32>,
    steps: Vec<u32>,
}

impl Lists {
    fn push(&mut self, list: impl IntoIterator<Item = u32>) {
        self.starts.extend(self.starts.is_empty().then_some(0));
        self.steps.extend(list);
        self.starts.push(self.steps.len() as u32);
    }

    /// Empty past the last.
    #[inline]
    pub fn get(&self, index: usize) -> &[u32] {
        match self.starts.get(index..index + 2) {
            Some(&[start, end]) => &self.steps[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// Who follows a step. The common answers spare a look at the list.
#[derive(Clone, Copy)]
pub enum Onward {
    Nobody,
    /// Only the step after it, in the same block.
    Next,
    Listed,
}

#[derive(Default)]
pub struct Plan {
    pub is_current: bool,
    /// In whole blocks.
    pub steps: Vec<Step>,
    pub channels: Vec<Channel>,
    /// The first block of those that hang on a branch's leaves, and so run after branches advance.
    pub first_late_block: usize,
    /// The steps that read each cell.
    readers: Lists,
    /// The same for the cell that each bare step writes, so that a frame reads them in order.
    pub followers: Lists,
    pub onward: Vec<Onward>,
    /// A byte each, as setting bits of one word would make every step wait for the last.
    pub due: Vec<bool>,
    pub due_blocks: Vec<bool>,
    /// The steps that are due in the next frame.
    pub next: Vec<u32>,
    /// The taps that something reads.
    pub imports: Vec<Cell>,
    pub leaves: Vec<Cell>,
    /// Whether a frame depends on those before it.
    pub has_memory: bool,
}

#[inline]
pub fn wake(due: &mut [bool], due_blocks: &mut [bool], steps: &[u32]) {
    for step in steps {
        due[*step as usize] = true;
        due_blocks[*step as usize / BLOCK] = true;
    }
}

impl Plan {
    pub fn wake_next(&mut self) {
        wake(&mut self.due, &mut self.due_blocks, &self.next);
        self.next.clear();
    }

    pub fn wake_readers(&mut self, cell: Cell) {
        wake(&mut self.due, &mut self.due_blocks, self.readers.get(cell.index()));
    }

    pub fn wake_all(&mut self) {
        self.due.fill(true);
        self.due_blocks.fill(true);
        self.next.clear();
    }

    fn push_blocks(&mut self, steps: Vec<Step>) {
        self.steps.extend(steps);
        self.steps.resize(self.steps.len().next_multiple_of(BLOCK), Step::Nothing);
    }
}

impl Scope {
    fn step_for(&self, vertex: Vertex) -> Option<Step> {
        Some(match vertex {
            Vertex::Wire(id) => {
                let wire = self.graph.wire(id);
                let (to, wanted) = (wire.target.cell, self.spec_of(wire.target.cell));
                let Feed::From(source @ Port { cell: from, .. }) = wire.feed else {
                    return Some(Step::Wire(id));
                };
                let is_bare = [source.part, wire.target.part] == [Part::WHOLE; 2]
                    && self.owner(to).is_bare()
                    && self.owner(from).tap().is_none()
                    && wanted.range.is_none();
                match wanted.kind {
                    Kind::Int | Kind::Bool if is_bare => Step::Whole { from, to },
                    kind if is_bare
                        && kind.is_real()
                        && self.kind_of(source).components() <= kind.components() =>
                    {
                        Step::Copy { from, to }
                    }
                    _ => Step::Wire(id),
                }
            }
            Vertex::Node(id) => match (&self.entry(id).role, self.entry(id)) {
                (&Role::Arithmetic(operator), entry) => Step::Arithmetic {
                    from: entry.cell(0),
                    operator,
                    width: entry.schema[0].kind.components() as u8,
                    out: entry.cell(2),
                },
                (Role::Computed(_), _) => Step::Node(id),
                _ => return None,
            },
            Vertex::Latch(id) => Step::Latch(id),
        })
    }

    fn visit_reads(&self, step: Step, mut visit: impl FnMut(Cell)) {
        match step {
            Step::Copy { from, .. } | Step::Whole { from, .. } => visit(from),
            Step::Arithmetic { from, out, .. } => [from, Cell(out.0 - 1)].into_iter().for_each(visit),
            Step::Wire(id) | Step::Channel(_, id) => {
                self.graph.wire(id).sources().iter().for_each(|source| visit(source.cell))
            }
            Step::Node(id) if self.entry(id).breaks_cycles() => {}
            Step::Node(id) | Step::Latch(id) => {
                self.entry(id)
                    .attributes()
                    .filter(|(_, spec)| !spec.is_output)
                    .for_each(|(cell, _)| visit(cell));
            }
            Step::Nothing => {}
        }
    }

    fn step_has_memory(&self, step: Step) -> bool {
        match step {
            Step::Wire(id) => self.kind_of(self.graph.wire(id).target) == Kind::Trigger,
            Step::Node(id) => match self.entry(id).of_type.as_ref().map(|of_type| of_type.memory) {
                Some(Memory::Always) => true,
                Some(Memory::OfInput(index)) => self.graph.wired_bits(self.entry(id).cell(index)) != 0,
                Some(Memory::None) | None => false,
            },
            _ => false,
        }
    }

    /// Whether a branch may change this cell as it advances.
    fn is_animated(&self, cell: Cell) -> bool {
        self.owner(cell).tap().is_some_and(|tap| !tap.is_import) && self.graph.wired_bits(cell) != 0b1111
    }

    /// The steps that can run before branches advance, and those that cannot.
    fn steps(&self) -> [Vec<Step>; 2] {
        let (mut steps, mut before) = ([Vec::new(), Vec::new()], Vec::new());
        let mut is_late = vec![false; self.vertex_count()];
        for vertex in self.order().vertices {
            let mut step = self.step_for(vertex);
            if !self.branches.is_empty() {
                self.before(vertex, &mut before);
                let mut late = before.drain(..).any(|earlier| is_late[self.vertex_index(earlier)]);
                step.into_iter()
                    .for_each(|step| self.visit_reads(step, |cell| late |= self.is_animated(cell)));
                is_late[self.vertex_index(vertex)] = late;
            }
            let list: &mut Vec<Step> = &mut steps[usize::from(is_late[self.vertex_index(vertex)])];
            if let Some(Step::Arithmetic { from: first, .. }) = &mut step
                && let Some(Step::Copy { from, .. }) =
                    list.pop_if(|last| matches!(last, Step::Copy { to, .. } if to == first))
            {
                *first = from;
            }
            list.extend(step);
        }
        steps
    }

    /// Lays the graph out again if it has been edited. Every step is then due.
    pub fn prepare_plan(&mut self) {
        if self.plan.is_current {
            return;
        }
        let (mut plan, [early, late]) = (Plan { is_current: true, ..Plan::default() }, self.steps());
        plan.push_blocks(early);
        plan.first_late_block = plan.steps.len() / BLOCK;
        plan.push_blocks(late);
        let mut reads = Vec::new();
        for (position, &step) in (0..).zip(&plan.steps) {
            self.visit_reads(step, |cell| reads.push((cell, position)));
            plan.has_memory |= self.step_has_memory(step);
            if let Step::Node(id) = step
                && let Role::Computed(running) = &mut self.entries[id.index()].role
            {
                running.position = position;
            }
        }
        reads.sort_unstable();
        let mut reads = reads.into_iter().peekable();
        for cell in (0..self.values.len() as u32).map(Cell) {
            plan.readers.push(std::iter::from_fn(|| Some(reads.next_if(|(read, _)| *read == cell)?.1)));
            match self.owner(cell).tap().filter(|_| !plan.readers.get(cell.index()).is_empty()) {
                Some(tap) if tap.is_import => plan.imports.push(cell),
                Some(_) => plan.leaves.push(cell),
                None => {}
            }
        }
        for step in &mut plan.steps {
            if let Step::Wire(id) = *step
                && let Some(channel) = self.channel(self.graph.wire(id))
            {
                *step = Step::Channel(plan.channels.len() as u32, id);
                plan.channels.push(channel);
            }
            let written = match *step {
                Step::Copy { to, .. } | Step::Whole { to, .. } => [Some(to), None],
                Step::Arithmetic { from, out, .. } => {
                    [Some(out), Some(Cell(out.0 - 2)).filter(|first| *first != from)]
                }
                Step::Channel(_, id) => [Some(self.graph.wire(id).target.cell), None],
                _ => [None; 2],
            };
            plan.followers
                .push(written.iter().flatten().flat_map(|cell| plan.readers.get(cell.index())).copied());
            let at = plan.onward.len();
            plan.onward.push(match *plan.followers.get(at) {
                [] => Onward::Nobody,
                [only] if only as usize == at + 1 && !(at + 1).is_multiple_of(BLOCK) => Onward::Next,
                _ => Onward::Listed,
            });
        }
        (plan.due, plan.due_blocks) = (vec![true; plan.steps.len()], vec![true; plan.steps.len() / BLOCK]);
        self.plan = plan;
    }
}
