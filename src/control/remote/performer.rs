//! Applies remote commands, on the frame thread.

use std::collections::VecDeque;
use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::desk::Line;
use super::inbox::{Letter, Order, Reply};
use super::pattern::Pattern;
use super::tally::Patience;
use super::{guard, lenient, verbs};
use crate::attribute::Literal;
use crate::engine::catalog::{Walk, Wanted};
use crate::engine::{Command, DeckAction, Engine};
use crate::problem::Problem;

/// After this much of a frame, levels wait for the next; and after twice as much, cues do too.
const BUDGET: Duration = Duration::from_millis(2);
/// However slow the frame is, so that a bundle is not torn apart by one slow cut.
const ALWAYS_APPLIED: usize = 128;
/// How many nodes and attributes a pattern may have looked at.
const MOST_SEARCHED: usize = 20_000;
const MOST_HELD: usize = 1000;

enum Refusal {
    /// Until the show has been rebuilt.
    NotYet,
    /// It names what is not there. Saying what would take time.
    Unknown,
    Because(Problem),
}

pub struct Performer {
    line: Arc<Line>,
    cues: VecDeque<Letter>,
    levels: VecDeque<Letter>,
    /// Those that wait for a rebuild. The engine would hold them too, but apply them past the guard.
    held: VecDeque<Letter>,
    /// The address of the edit that is loading, and who waits to hear of it.
    loading: Option<(String, Reply)>,
    answers: Vec<(Reply, Result<(), Problem>)>,
    spent: Vec<Letter>,
    patience: Patience,
}

/// The verbs and attributes that `pattern` matches, of those that can be read or else of those that can be sent.
pub fn expand(engine: &Engine, pattern: &Pattern, is_for_reading: bool) -> Result<Vec<String>, Problem> {
    let mut walk = Walk::default();
    if !engine.walk(&mut walk, pattern, MOST_SEARCHED) {
        return Err(Problem::new(format!(
            "this pattern leads past more than {MOST_SEARCHED} addresses; narrow it"
        )));
    }
    let verbs = verbs::all(engine, false).into_iter();
    let verbs = verbs.filter(|(at, verb)| {
        (if is_for_reading { verb.is_read } else { verb.is_sent }) && pattern.includes(at)
    });
    let attributes = walk.found.into_iter().filter(|listed| is_for_reading || !listed.spec.is_output);
    Ok(verbs.map(|(address, _)| address).chain(attributes.map(|listed| listed.address)).collect())
}

impl Order {
    fn subject(&self) -> &str {
        match self {
            Self::One(Command::Deck(_, DeckAction::Goto(name))) => name,
            Self::One(command) => guard::target(command).unwrap_or_default(),
            Self::Each { text, .. } => text,
            Self::Nonsense(problem) => &problem.message,
        }
    }

    fn why_unknown(&self, engine: &Engine) -> Problem {
        let subject = self.subject();
        let why = match self {
            Self::One(Command::Deck(..)) => {
                engine.running_order().names().require("scene", subject).err().map(Problem::new)
            }
            Self::One(_) => engine.read(subject).err(),
            _ => Some(Problem::new(format!("{subject}: this pattern matches nothing"))),
        };
        why.unwrap_or_else(|| Problem::new(format!("{subject}: it can only be read")))
    }
}

impl Performer {
    pub fn new(line: Arc<Line>) -> Self {
        let (cues, levels, held, loading, answers, spent, patience) = Default::default();
        Self { line, cues, levels, held, loading, answers, spent, patience }
    }

    fn apply(&self, engine: &mut Engine, frame: u64, command: &mut Command) -> Result<(), Refusal> {
        let is_edit = matches!(command, Command::Edit(_));
        let found = guard::target(command).map(|address| engine.locate(address));
        let is_unknown = match &*command {
            Command::Deck(_, DeckAction::Goto(name)) => engine.running_order().names().find(name).is_none(),
            _ => matches!(found, Some(None)),
        };
        if is_edit && !self.line.is_locked && engine.is_rebuilding() || is_unknown && engine.is_loading_edit()
        {
            return Err(Refusal::NotYet);
        }
        if is_unknown {
            return Err(Refusal::Unknown);
        }
        let found = found.flatten();
        if let (Command::Set(_, value) | Command::Fade { to: value, .. }, Some(found)) =
            (&mut *command, &found)
            && let Some(meant) = engine.kind_of(found).and_then(|kind| lenient::value_for(kind, value))
        {
            *value = meant;
        }
        let forbid = |why| {
            Refusal::Because(Problem::new(format!(
                "{}: {why}",
                guard::target(command).map_or_else(|| command.to_message().0, Into::into)
            )))
        };
        guard::check(engine, command, found.as_ref(), self.line.is_locked).map_err(forbid)?;
        if engine.is_loading_edit() && guard::carries_text(command) {
            // If it failed now, the engine would try it again on what the edit has made of its address.
            return Err(Refusal::NotYet);
        }
        if found.is_some_and(|found| engine.set_found(frame, command, found)) {
            return Ok(());
        }
        engine.try_apply(frame, command).map_err(Refusal::Because)
    }

    /// It counts as done if any of the addresses takes it.
    fn apply_to_each(
        &self,
        engine: &mut Engine,
        frame: u64,
        pattern: &Pattern,
        args: &[Literal],
    ) -> Result<(), Refusal> {
        let mut outcome = Err(Refusal::Unknown);
        for address in expand(engine, pattern, false).map_err(Refusal::Because)? {
            let command = lenient::command(&address, args).map_err(Refusal::Because);
            let own = command
                .and_then(|command| command.map_or(Ok(()), |mut it| self.apply(engine, frame, &mut it)));
            outcome = outcome.or(own);
        }
        outcome
    }

    fn deliver(&mut self, engine: &mut Engine, frame: u64, mut letter: Letter) {
        let was_loading = engine.is_loading_edit();
        let outcome = match &mut letter.order {
            Order::One(command) => self.apply(engine, frame, command),
            Order::Each { pattern, args, .. } => self.apply_to_each(engine, frame, pattern, args),
            Order::Nonsense(problem) => Err(Refusal::Because(problem.clone())),
        };
        if matches!(outcome, Err(Refusal::NotYet)) && self.held.len() < MOST_HELD {
            return self.held.push_back(letter);
        }
        let explain = |refusal, engine: &Engine| match refusal {
            Refusal::NotYet => {
                Problem::new(format!("more than {MOST_HELD} commands wait for an edit to load"))
            }
            Refusal::Unknown => letter.order.why_unknown(engine),
            Refusal::Because(problem) => problem,
        };
        if outcome.is_err() {
            self.line.tally.refused.count();
        }
        match (letter.reply.take(), outcome) {
            (Some(reply), Ok(())) if !was_loading && engine.is_loading_edit() => {
                let address = match &letter.order {
                    Order::One(command) => {
                        command.to_message().1.first().and_then(|it| it.as_str().map(Into::into))
                    }
                    _ => None,
                };
                self.loading = Some((address.unwrap_or_default(), reply));
            }
            (Some(reply), outcome) => self.answers.push((reply, outcome.map_err(|why| explain(why, engine)))),
            (None, Err(refusal)) if self.patience.allows(letter.order.subject()) => {
                let why = explain(refusal, engine);
                engine.complain(Problem::new(format!("remote: {:.400}", why.message)));
            }
            (None, _) => {}
        }
        self.spent.push(letter);
    }

    /// Applies what has come, in its order. What a frame has no time for waits, and cues then go first.
    pub fn perform(&mut self, engine: &mut Engine, frame: u64) {
        let started = Instant::now();
        if let Some((address, reply)) = self.loading.take_if(|_| !engine.is_loading_edit()) {
            self.answers.push((reply, engine.take_refusal_of(&address).map_or(Ok(()), Err)));
        }
        while !engine.is_rebuilding()
            && started.elapsed() < BUDGET
            && let Some(letter) = self.held.pop_front()
        {
            self.deliver(engine, frame, letter);
        }
        let takes = [self.cues.is_empty(), self.levels.is_empty()];
        let delivery = self.line.inbox.take(started, takes, &mut self.spent, &self.line.tally);
        // Another core wrote them. Read in one go, their fetches overlap and do not each stall a command.
        delivery.levels.iter().for_each(|level| _ = black_box(level.order.subject().bytes().next()));
        self.cues.extend(delivery.cues);
        self.levels.extend(delivery.levels);
        for count in 0.. {
            let spent = started.elapsed();
            let has_time = |letter: &Letter, budget| {
                spent < budget || count < ALWAYS_APPLIED && matches!(letter.order, Order::One(_))
            };
            let is_next = |level: &mut Letter| {
                has_time(level, BUDGET) && self.cues.front().is_none_or(|cue| level.comes_before(cue))
            };
            let next = self
                .levels
                .pop_front_if(is_next)
                .or_else(|| self.cues.pop_front_if(|cue| has_time(cue, BUDGET * 2)));
            let Some(letter) = next else { return };
            self.deliver(engine, frame, letter);
        }
    }

    /// Replies once the frame has been played, so that the sender can read what it has done.
    pub fn answer(&mut self) {
        self.answers.drain(..).for_each(|(reply, outcome)| _ = reply.send(outcome));
    }
}
