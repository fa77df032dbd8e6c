//! Turns keys, MIDI and DMX into the commands that the show binds them to.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Command, DeckAction, Engine};
use crate::attribute::{Dial, Literal};
use crate::name;
use crate::problem::Problem;
use crate::scene::KeyEvent;
use crate::show::{Binding, Bindings, Control, Encoding};
use crate::signal::dmx::SLOTS;
use crate::signal::midi::{Encoder, FineControls, MidiEvent, MidiParser};

/// A fader this near to the value, as a share of its travel, has caught it.
const CATCH: f64 = 0.02;
/// An encoder's step, as a share of the range.
const USUAL_STEP: f64 = 1.0 / 127.0;
const MOST_DEVICES: usize = 256;

#[derive(Clone, Copy)]
enum Gesture {
    Press,
    Release,
    /// From 0 to 1, and as a 7-bit CC had it.
    Level(f64, u8),
}

#[derive(Clone, Default)]
struct State {
    /// Where each of its controls stood last.
    levels: HashMap<usize, f64>,
    /// The value just after it last set it.
    left_at: Option<f64>,
    has_failed: bool,
}

#[derive(Default)]
struct Device {
    fine: FineControls,
    dmx: HashMap<u16, u8>,
}

#[derive(Default)]
pub(super) struct Switchboard {
    pub bindings: Arc<Bindings>,
    /// Each binding of a control, with the control's place in it.
    by_control: HashMap<Control, Vec<(usize, usize)>>,
    states: Vec<State>,
    devices: HashMap<String, Device>,
}

impl Switchboard {
    pub fn new(bindings: Arc<Bindings>) -> Self {
        let mut by_control = HashMap::<_, Vec<_>>::new();
        for (index, binding) in bindings.list.iter().enumerate() {
            for (place, control) in binding.controls.iter().enumerate() {
                by_control.entry(*control).or_default().push((index, place));
            }
        }
        Self { by_control, states: vec![State::default(); bindings.list.len()], bindings, ..Self::default() }
    }

    /// Keeps where each control stands, so that a reload loses neither a desk's next cue nor half of a pair.
    pub fn inherit(&mut self, old: Self) {
        for (state, binding) in self.states.iter_mut().zip(&self.bindings.list) {
            let sharing = binding.controls.first().and_then(|control| old.by_control.get(control));
            let same = sharing.into_iter().flatten().map(|(index, _)| *index).find(|index| {
                let Binding { controls, device, channel, .. } = &old.bindings.list[*index];
                (controls, device, channel) == (&binding.controls, &binding.device, &binding.channel)
            });
            state.levels = same.map_or_default(|index| old.states[index].levels.clone());
        }
        self.devices = old.devices;
    }

    fn device(&mut self, role: &str) -> Result<&mut Device, Problem> {
        if self.devices.len() == MOST_DEVICES && !self.devices.contains_key(role) {
            return Err(Problem::new(format!("more than the limit of {MOST_DEVICES} devices")));
        }
        Ok(self.devices.entry(role.into()).or_default())
    }
}

impl Binding {
    /// Its command, with `last` after the arguments that it has.
    pub(super) fn command(&self, last: Option<Literal>) -> Result<Command, Problem> {
        let args: Vec<Literal> = self.message.args.iter().cloned().chain(last).collect();
        Ok(match (Command::parse(&self.message.address, &args)?, self.fade) {
            (Command::Set(address, to), Some(seconds)) => Command::Fade { address, seconds, to },
            (command, _) => command,
        })
    }

    /// Whether the control supplies the value of an attribute.
    pub(super) fn gives_value(&self) -> bool {
        self.message.args.is_empty()
            && matches!(Command::parse(&self.message.address, &[]), Ok(Command::Set(..)))
    }

    /// What the control at `place` sends, in a binding of several.
    pub(super) fn number_at(&self, place: usize, page: i32) -> usize {
        place + 1 + if self.is_paged { (page as usize - 1) * self.controls.len() } else { 0 }
    }

    /// The values at the two ends of the control's travel.
    pub(super) fn ends(&self, dial: &Dial) -> [f64; 2] {
        self.range.map_or(dial.ends.unwrap_or([0.0, 1.0]), |range| range.as_dvec2().into())
    }

    fn steps(&self, value: u8) -> Option<f64> {
        let encoder = match self.encoder? {
            Encoding::TwosComplement => Encoder::TwosComplement,
            Encoding::Offset => Encoder::Offset,
            Encoding::SignBit => Encoder::SignBit,
        };
        Some(encoder.steps(value).into())
    }

    /// Refuses one that no gesture makes a command of.
    pub(super) fn check(&self) -> Result<Command, Problem> {
        let adds_number = self.controls.len() > 1 || self.range.is_some() || self.encoder.is_some();
        let command = self.command(adds_number.then(|| 1.into()));
        command.map_err(|why| self.message.place.iter().fold(why, Problem::seen_from))
    }
}

/// How far `value` lies along the way between `ends`.
pub(super) fn share_of(value: f64, [from, to]: [f64; 2]) -> f64 {
    if from == to { 0.0 } else { ((value - from) / (to - from)).clamp(0.0, 1.0) }
}

/// A gesture, as seen from where its control stood.
struct Move {
    gesture: Gesture,
    before: Option<f64>,
    is_press: bool,
}

/// The value that a control gives an attribute.
fn value_for(binding: &Binding, dial: &Dial, left_at: Option<f64>, change: Move) -> Option<f64> {
    let ends @ [from, to] = binding.ends(dial);
    let (share, steps) = match change.gesture {
        Gesture::Level(level, raw) => (level, binding.steps(raw)),
        Gesture::Press => (1.0, None),
        Gesture::Release => (0.0, None),
    };
    let stands_at = share_of(dial.value, ends);
    if let Some(steps) = steps.or(binding.step.map(|_| change.is_press.into())) {
        let usual = if dial.is_stepped() { 1.0 } else { (to - from) * USUAL_STEP };
        let value = dial.value + steps * binding.step.map_or(usual, f64::from);
        let value = if binding.range.is_some() { value.clamp(from.min(to), from.max(to)) } else { value };
        return (steps != 0.0).then_some(value);
    }
    if binding.toggles || dial.is_trigger() {
        return change.is_press.then_some(if stands_at > 0.5 && binding.toggles { from } else { to });
    }
    let has_passed = change.before.is_some_and(|before| (before - stands_at) * (share - stands_at) <= 0.0);
    let holds = left_at == Some(dial.value) || has_passed || (share - stands_at).abs() <= CATCH;
    (holds || !binding.takes_over).then_some(from + (to - from) * share)
}

impl Engine {
    pub(super) fn dial(&self, address: &str) -> Result<Dial, String> {
        let (owner, slot) = self.resolve(address)?;
        self.scope(owner).dial(&slot)
    }

    fn command_for(&self, index: usize, place: usize, change: Move) -> Result<Option<Command>, Problem> {
        let binding = &self.switchboard.bindings.list[index];
        let last: Option<Literal> = match change.gesture {
            _ if binding.controls.len() > 1 => {
                let number = binding.number_at(place, self.controls().page);
                let command = change.is_press.then(|| binding.command(Some(number.into()))).transpose()?;
                return Ok(command.filter(|command| self.is_in_effect(command).is_some()));
            }
            _ if binding.gives_value() => {
                let address = &binding.message.address;
                let dial = match self.dial(address) {
                    Err(_) if super::address::is_of_active_scene(address) => return Ok(None),
                    dial => dial.map_err(|why| Problem::new(format!("{address}: {why}")))?,
                };
                value_for(binding, &dial, self.switchboard.states[index].left_at, change)
                    .map(|value| dial.literal(value))
            }
            Gesture::Level(_, raw) if binding.encoder.is_some() => {
                binding.steps(raw).map(|steps| (steps * binding.step.map_or(1.0, f64::from)).into())
            }
            Gesture::Level(level, _) if let Some(range) = binding.range => {
                let at = |level: f64| f64::from(range.x) + f64::from(range.y - range.x) * level;
                // A place or a cue is whole, and is gone to only once.
                let is_counted = matches!(
                    binding.command(Some(1.into())),
                    Ok(Command::Deck(_, DeckAction::GotoPlace(_) | DeckAction::Cue(_)))
                );
                if !is_counted {
                    Some(at(level).into())
                } else {
                    let whole = at(level).round();
                    (whole >= 1.0 && change.before.is_none_or(|before| at(before).round() != whole))
                        .then(|| whole.into())
                }
            }
            _ => return change.is_press.then(|| binding.command(None)).transpose(),
        };
        last.map(|last| binding.command(Some(last))).transpose()
    }

    fn act(&mut self, frame: u64, role: &str, channel: Option<u8>, control: Control, gesture: Gesture) {
        let (bindings, page) = (self.switchboard.bindings.clone(), self.controls().page);
        // Out of reach while it is in use, so that a binding that presses its own control ends there.
        let Some(bound) = self.switchboard.by_control.remove(&control) else { return };
        for &(index, place) in &bound {
            let binding = &bindings.list[index];
            let is_other = |wanted: &Arc<str>| **wanted != *role;
            if binding.device.as_ref().is_some_and(is_other)
                || binding.channel.zip(channel).is_some_and(|(a, b)| a != b)
            {
                continue;
            }
            let (before, is_press) = match gesture {
                Gesture::Level(level, raw) => {
                    let before = self.switchboard.states[index].levels.insert(place, level);
                    // A desk sends its levels as they stand, where a button sends only when it is touched.
                    let was_low = before.map_or(channel.is_some(), |before| before < 0.5);
                    // Many foot switches send 127 at each press, and nothing at its release.
                    let is_again = raw == 127 && before == Some(level);
                    (before, was_low && level >= 0.5 || is_again)
                }
                other => (None, matches!(other, Gesture::Press)),
            };
            if binding.page.is_some_and(|wanted| wanted != page) {
                continue;
            }
            match self.command_for(index, place, Move { gesture, before, is_press }) {
                Ok(Some(command)) => {
                    self.apply_unrecorded(frame, &command, binding.message.place.as_ref());
                    let value =
                        binding.takes_over.then(|| self.dial(&binding.message.address).ok()).flatten();
                    self.switchboard
                        .states
                        .get_mut(index)
                        .into_iter()
                        .for_each(|state| state.left_at = value.as_ref().map(|dial| dial.value));
                }
                Err(problem) if !std::mem::replace(&mut self.switchboard.states[index].has_failed, true) => {
                    self.problems.push(binding.message.place.iter().fold(problem, Problem::seen_from));
                }
                _ => {}
            }
            if !Arc::ptr_eq(&bindings, &self.switchboard.bindings) {
                return;
            }
        }
        self.switchboard.by_control.insert(control, bound);
    }

    pub(super) fn take_key(&mut self, frame: u64, event: KeyEvent) {
        self.scenes.for_each_playing(|element| element.key(event));
        self.act(
            frame,
            "",
            None,
            Control::Key(event.key),
            if event.is_pressed { Gesture::Press } else { Gesture::Release },
        );
    }

    pub(super) fn take_midi(&mut self, frame: u64, role: &str, bytes: &[u8]) -> Result<(), Problem> {
        let role = name::fold(role);
        for event in MidiParser::default().feed(bytes) {
            let (channel, control, gesture) = match event {
                MidiEvent::Note { channel, note, velocity: 0 } => {
                    (channel, Control::Note(note), Gesture::Release)
                }
                MidiEvent::Note { channel, note, .. } => (channel, Control::Note(note), Gesture::Press),
                MidiEvent::Program { channel, program } => {
                    (channel, Control::Program(program), Gesture::Press)
                }
                MidiEvent::PitchBend { channel, value } => {
                    (channel, Control::Bend, Gesture::Level(f64::from(value) / 16383.0, 0))
                }
                MidiEvent::Control { channel, controller, value } => {
                    if let Some(fine) = self.switchboard.device(&role)?.fine.hear(channel, controller, value)
                    {
                        let level = Gesture::Level(f64::from(fine.value) / 16383.0, 0);
                        self.act(frame, &role, Some(channel), Control::FineCc(fine.controller), level);
                    }
                    (channel, Control::Cc(controller), Gesture::Level(f64::from(value) / 127.0, value))
                }
                _ => continue,
            };
            self.act(frame, &role, Some(channel), control, gesture);
        }
        Ok(())
    }

    /// `levels` are those of the channels from `first` on.
    pub(super) fn take_dmx(
        &mut self,
        frame: u64,
        role: &str,
        first: u16,
        levels: &[u8],
    ) -> Result<(), Problem> {
        let (role, channels) = (name::fold(role), (first..=SLOTS as u16).zip(levels.iter().copied()));
        self.switchboard.device(&role)?.dmx.extend(channels.clone());
        for (channel, level) in channels {
            self.act(frame, &role, None, Control::Dmx(channel), Gesture::Level(f64::from(level) / 255.0, 0));
            for coarse in (channel == first).then(|| channel.saturating_sub(1)).into_iter().chain([channel]) {
                let held = &self.switchboard.device(&role)?.dmx;
                let pair = [coarse, coarse + 1].map(|channel| held.get(&channel).copied().unwrap_or(0));
                let level = Gesture::Level(f64::from(u16::from_be_bytes(pair)) / 65535.0, 0);
                self.act(frame, &role, None, Control::FineDmx(coarse), level);
            }
        }
        Ok(())
    }

    /// Whether any binding reads this channel of a universe.
    pub(crate) fn reads_dmx(&self, role: &str, channel: u16) -> bool {
        let controls = [Control::Dmx(channel), Control::FineDmx(channel), Control::FineDmx(channel - 1)];
        let mut bound =
            controls.iter().filter_map(|control| self.switchboard.by_control.get(control)).flatten();
        bound.any(|(index, _)| self.bindings().list[*index].device.as_deref().is_none_or(|own| own == role))
    }

    pub(crate) fn bindings(&self) -> &Arc<Bindings> {
        &self.switchboard.bindings
    }
}
