//! A command as an address with arguments, which is how the network and takes carry it.

use glam::Vec2;
use serde_json::json;

use super::{BeatAction, Command, DeckAction, Edit, Outgoing, Playhead, Sound};
use crate::attribute::{Literal, describe};
use crate::name;
use crate::problem::Problem;
use crate::scene::{KeyEvent, MouseAction, MouseEvent};

/// The one-word addresses that are not attributes.
pub(super) const VERBS: [&str; 28] = [
    "sync",
    "timecode",
    "midi",
    "dmx",
    "fade",
    "tap",
    "nudge",
    "beat",
    "sound",
    "osc",
    "next",
    "previous",
    "random",
    "goto",
    "cue",
    "setlist",
    "next-setlist",
    "seek",
    "reset",
    "toggle",
    "key",
    "mouse",
    "add",
    "remove",
    "connect",
    "disconnect",
    "expr",
    "place",
];

impl DeckAction {
    /// `None` if `verb` is not a deck's; otherwise the action, or the arguments that it takes.
    fn parse(verb: &str, args: &[Literal]) -> Option<Result<Self, &'static str>> {
        let number = args.first().and_then(Literal::as_f64).filter(|_| args.len() == 1);
        Some(match (verb, args) {
            ("next", _) => Ok(Self::Next),
            ("previous", _) => Ok(Self::Previous),
            ("random", _) => Ok(Self::Random),
            ("next-setlist", _) => Ok(Self::NextSetlist),
            ("goto", [Literal::String(name)]) => Ok(Self::Goto(name.clone())),
            ("goto", _) => {
                (number.filter(|n| *n >= 0.0 && n.fract() == 0.0).map(|n| Self::GotoPlace(n as usize)))
                    .ok_or("a scene's name or its place from 1")
            }
            ("cue", [Literal::String(cue)]) => Ok(Self::Cue(cue.clone())),
            ("cue", _) => number.map(|cue| Self::Cue(cue.to_string())).ok_or("a cue number"),
            ("setlist", [Literal::String(name)]) => Ok(Self::Setlist(name.clone())),
            ("setlist", _) => Err("a setlist's name"),
            ("seek", _) => number.map(Self::Seek).ok_or("a number of seconds"),
            _ => return None,
        })
    }

    fn to_message(&self) -> (&'static str, Option<Literal>) {
        match self {
            Self::Next => ("next", None),
            Self::Previous => ("previous", None),
            Self::Random => ("random", None),
            Self::NextSetlist => ("next-setlist", None),
            Self::Goto(name) => ("goto", Some(json!(name))),
            Self::GotoPlace(place) => ("goto", Some(json!(place))),
            Self::Cue(cue) => ("cue", Some(json!(cue))),
            Self::Setlist(name) => ("setlist", Some(json!(name))),
            Self::Seek(seconds) => ("seek", Some(json!(seconds))),
        }
    }
}

/// What one or several arguments give an attribute.
fn value_of(args: &[Literal]) -> Literal {
    if let [only] = args { only.clone() } else { args.into() }
}

fn args_of(value: &Literal) -> Vec<Literal> {
    value.as_array().filter(|items| items.len() != 1).cloned().unwrap_or_else(|| vec![value.clone()])
}

fn parse_sync(args: &[Literal]) -> Option<BeatAction> {
    match args.iter().map(Literal::as_f64).collect::<Option<Vec<_>>>()?[..] {
        [bpm, beat] => Some(BeatAction::Sync { bpm, beat, bar: 0.0 }),
        [bpm, beat, bar] => Some(BeatAction::Sync { bpm, beat, bar }),
        _ => None,
    }
}

fn parse_bytes(args: &[Literal]) -> Option<Vec<u8>> {
    let byte =
        |arg: &Literal| arg.as_f64().filter(|byte| *byte == f64::from(*byte as u8)).map(|byte| byte as u8);
    args.iter().map(byte).collect::<Option<_>>().filter(|_| (1..=512).contains(&args.len()))
}

fn parse_midi(args: &[Literal]) -> Option<Command> {
    let (device, bytes) = args.split_first()?;
    Some(Command::Midi { device: device.as_str()?.into(), bytes: parse_bytes(bytes)? })
}

fn parse_dmx(args: &[Literal]) -> Option<Command> {
    let ([device, channel], levels) = args.split_first_chunk()?;
    let channel = channel.as_f64().filter(|channel| (1.0..=512.0).contains(channel))? as u16;
    Some(Command::Dmx { device: device.as_str()?.into(), channel, levels: parse_bytes(levels)? })
}

fn parse_fade(args: &[Literal]) -> Option<Command> {
    let ([address, seconds], to) = args.split_first_chunk().filter(|(_, to)| !to.is_empty())?;
    let seconds = seconds.as_f64().filter(|seconds| (0.0..=1e9).contains(seconds))?;
    Some(Command::Fade { address: address.as_str()?.into(), seconds, to: value_of(to) })
}

pub(super) fn is_on(literal: &Literal) -> Option<bool> {
    literal.as_bool().or(literal.as_f64().map(|number| number != 0.0))
}

fn parse_key(args: &[Literal]) -> Option<KeyEvent> {
    let is_pressed = args.get(1).map_or(Some(true), is_on)?;
    Some(KeyEvent { key: serde_json::from_value(args.first()?.clone()).ok()?, is_pressed })
}

fn parse_mouse(args: &[Literal]) -> Option<MouseEvent> {
    let ([x, y], rest) = args.split_first_chunk()?;
    let action = match rest {
        [] => MouseAction::Move,
        [button, state] => {
            let button = serde_json::from_value(button.clone()).ok()?;
            if is_on(state)? { MouseAction::Press(button) } else { MouseAction::Release(button) }
        }
        _ => return None,
    };
    Some(MouseEvent { position: Vec2::new(x.as_f64()? as f32, y.as_f64()? as f32), action })
}

impl Command {
    /// Reads an address and its arguments. Names in them are looked up when the command is applied.
    pub fn parse(address: &str, args: &[Literal]) -> Result<Self, Problem> {
        let path = address.trim().trim_matches('/');
        let (deck, verb) = match path.splitn(4, '/').collect::<Vec<_>>()[..] {
            [osc, role, _, ..] if osc.eq_ignore_ascii_case("osc") => {
                let (role, address) = (role.into(), path[osc.len() + role.len() + 1..].into());
                return Ok(Self::Send(Outgoing { role, address, args: args.into() }));
            }
            [verb] => (None, name::fold(verb)),
            [show, deck, verb] if show.eq_ignore_ascii_case("show") => {
                (Some(deck.to_owned()), name::fold(verb))
            }
            _ => (None, "".into()),
        };
        // `/show/counter/reset` is an attribute.
        let own_verb = if deck.is_none() { verb.as_ref() } else { "" };
        let on_deck =
            DeckAction::parse(&verb, args).map(|action| action.map(|action| Self::Deck(deck, action)));
        let edit = || Edit::parse(own_verb, args).map(|edit| edit.map(Self::Edit));
        let beats = || value_of(args).as_f64().ok_or("a number of beats");
        let command = match (on_deck.or_else(edit), own_verb, args) {
            (Some(command), ..) => command,
            (_, "reset", [Literal::String(target)]) => Ok(Self::Reset(target.clone())),
            (_, "toggle", [Literal::String(target)]) => Ok(Self::Toggle(target.clone())),
            (_, "reset" | "toggle", _) => Err("an address"),
            (_, "key", _) => {
                parse_key(args).map(Self::Key).ok_or("a key, like \"a\" or \"space\", and 1 or 0")
            }
            (_, "mouse", _) => {
                parse_mouse(args).map(Self::Mouse).ok_or("x and y, then perhaps a button and 1 or 0")
            }
            (_, "fade", _) => parse_fade(args).ok_or("an address, a number of seconds and a value"),
            (_, "sync", _) => {
                parse_sync(args).map(Self::Beat).ok_or("a tempo, a count and perhaps the beats of a bar")
            }
            (_, "midi", _) => parse_midi(args).ok_or("a device's name and bytes"),
            (_, "dmx", _) => parse_dmx(args).ok_or("a device's name, a channel from 1 and levels up to 255"),
            (_, "timecode", []) => Ok(Self::Timecode(None)),
            (_, "timecode", _) => Playhead::parse(args)
                .map(Some)
                .map(Self::Timecode)
                .ok_or("seconds or \"01:00:00:00\", and perhaps a frame rate"),
            (_, "tap", _) => Ok(Self::Beat(BeatAction::Tap)),
            (_, "nudge", _) => beats().map(BeatAction::Nudge).map(Self::Beat),
            (_, "beat", _) => beats().map(BeatAction::Count).map(Self::Beat),
            (_, "sound", _) => Sound::parse(args).map(Self::Sound).ok_or("up to twelve levels, and 1 or 0"),
            _ => Ok(Self::Set(address.into(), value_of(args))),
        };
        command.map_err(|takes| {
            Problem::new(format!("`{address}` takes {takes}, found {}", describe(&args.into())))
        })
    }

    /// The address and arguments from which `parse` makes this command.
    pub fn to_message(&self) -> (String, Vec<Literal>) {
        let with_bytes = |first: Vec<Literal>, bytes: &[u8]| {
            first.into_iter().chain(bytes.iter().map(|byte| json!(byte))).collect()
        };
        match self {
            Self::Deck(deck, action) => {
                let (verb, argument) = action.to_message();
                let owner = deck.as_ref().map_or_default(|deck| format!("/show/{deck}"));
                (format!("{owner}/{verb}"), argument.into_iter().collect())
            }
            Self::Set(address, value) => (address.clone(), args_of(value)),
            Self::Fade { address, seconds, to } => {
                ("/fade".into(), [vec![json!(address), json!(seconds)], args_of(to)].concat())
            }
            Self::Beat(BeatAction::Tap) => ("/tap".into(), vec![]),
            Self::Beat(BeatAction::Nudge(beats)) => ("/nudge".into(), vec![json!(beats)]),
            Self::Beat(BeatAction::Count(beats)) => ("/beat".into(), vec![json!(beats)]),
            Self::Beat(BeatAction::Sync { bpm, beat, bar }) => {
                ("/sync".into(), vec![json!(bpm), json!(beat), json!(bar)])
            }
            Self::Timecode(playhead) => ("/timecode".into(), playhead.map_or_default(Playhead::to_args)),
            Self::Midi { device, bytes } => ("/midi".into(), with_bytes(vec![json!(device)], bytes)),
            Self::Dmx { device, channel, levels } => {
                ("/dmx".into(), with_bytes(vec![json!(device), json!(channel)], levels))
            }
            Self::Sound(sound) => ("/sound".into(), sound.to_args()),
            Self::Send(Outgoing { role, address, args }) => (format!("/osc/{role}{address}"), args.clone()),
            Self::Edit(edit) => {
                let (address, args) = edit.to_message();
                (address.into(), args)
            }
            Self::Reset(target) => ("/reset".into(), vec![json!(target)]),
            Self::Toggle(target) => ("/toggle".into(), vec![json!(target)]),
            Self::Key(KeyEvent { key, is_pressed }) => ("/key".into(), vec![json!(key), json!(is_pressed)]),
            Self::Mouse(MouseEvent { position, action }) => {
                let click = match action {
                    MouseAction::Move => vec![],
                    MouseAction::Press(button) => vec![json!(button), json!(true)],
                    MouseAction::Release(button) => vec![json!(button), json!(false)],
                };
                ("/mouse".into(), [vec![json!(position.x), json!(position.y)], click].concat())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Key, MouseButton};
    use crate::signal::sound::Features;

    #[test]
    fn every_command_survives_being_written_and_read() {
        use DeckAction::*;
        let actions = [Next, Previous, Random, NextSetlist, GotoPlace(3), Seek(1.5)];
        let named = [Goto("7".into()), Cue("12.5".into()), Setlist("late".into())];
        let on_decks = |action: DeckAction| [action.clone().into(), Command::Deck(Some("b".into()), action)];
        let others = [
            Command::Set("/active/logo/position".into(), json!([0.25, 1])),
            Command::Set("/master".into(), json!(0.5)),
            Command::Set("/show/curve/keys".into(), json!([[0, 1]])),
            Command::Set("/show/count/reset".into(), json!([])),
            Edit::Add {
                address: "/show/a".into(),
                of_type: "vec2".into(),
                keys: vec![("value".into(), json!([1, 2]))],
            }
            .into(),
            Edit::Remove("/show/a".into()).into(),
            Edit::Connect { from: "/show/a/out".into(), to: "/master".into() }.into(),
            Edit::Expression { to: "/master".into(), text: "time".into() }.into(),
            Edit::Disconnect("/master".into()).into(),
            Edit::Place("/show/a".into(), Vec2::new(0.1, -80.0)).into(),
            Command::Fade { address: "/active/a/color".into(), seconds: 2.5, to: json!([1, 0, 0]) },
            Command::Beat(BeatAction::Tap),
            Command::Beat(BeatAction::Sync { bpm: 127.5, beat: 3.25, bar: 4.0 }),
            Command::Timecode(None),
            Command::Timecode(
                Playhead::parse(&[json!("01:00:00;02"), json!("29.97 DF")]).or_else(|| unreachable!()),
            ),
            Command::Midi { device: "pads".into(), bytes: vec![0x90, 60, 127] },
            Command::Dmx { device: "desk".into(), channel: 511, levels: vec![0, 255] },
            Command::Beat(BeatAction::Nudge(-0.1)),
            Command::Beat(BeatAction::Count(8.0)),
            Command::Sound(Sound::of(
                &Features { bass: 0.3337, onset: true, spectrum: [7; 512], ..Features::default() },
                true,
            )),
            Command::Send(Outgoing {
                role: "desk".into(),
                address: "/cue/1/go/now".into(),
                args: vec![json!(1)],
            }),
            Command::Reset("/master".into()),
            Command::Toggle("/blackout".into()),
            Command::Key(KeyEvent { key: Key::PageUp, is_pressed: false }),
            Command::Key(KeyEvent { key: Key::Character('é'), is_pressed: true }),
            Command::Mouse(MouseEvent { position: Vec2::new(0.3, 0.1), action: MouseAction::Move }),
            Command::Mouse(MouseEvent {
                position: Vec2::ONE,
                action: MouseAction::Release(MouseButton::Right),
            }),
        ];
        for command in actions.into_iter().chain(named).flat_map(on_decks).chain(others) {
            let (address, args) = command.to_message();
            assert_eq!(Command::parse(&address, &args), Ok(command));
        }
    }
}
