//! What each key does on an output window.

use std::time::{Duration, Instant};

use winit::keyboard::{Key as Logical, KeyCode, NamedKey, PhysicalKey};

use crate::engine::{Command, DeckAction};
use crate::scene::Key;
use crate::show::Keys;

const DOUBLE_PRESS: Duration = Duration::from_millis(250);

pub const HELP: &str = "\
Space  Right  PageDown     next scene
Left  PageUp  Backspace    previous scene
Return  R                  random scene
1-9  0                     scenes one to ten
Tab                        next setlist
B                          blackout
F                          fullscreen
T                          test card
G                          grid and output names
M                          edit the mapping
I                          frame statistics
H                          this help
Esc                        leave a mode or fullscreen
Ctrl+Q                     quit";

#[derive(Clone, Debug, PartialEq)]
pub enum KeyAction {
    Command(Command),
    Fullscreen,
    EditMapping,
    Statistics,
    Help,
    Escape,
    Quit,
}

/// The digit or Latin letter that a key stands for where the layout has something else on it.
fn by_position(typed: Option<char>, physical: PhysicalKey) -> Option<char> {
    use KeyCode::*;
    let digits = [Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9];
    let letters = [
        KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM, KeyN, KeyO, KeyP, KeyQ,
        KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
    ];
    // Greek has its semicolon where Q is.
    let is_latin = typed.is_some_and(|typed| typed < '\u{370}' && (typed != ';' || physical != KeyQ));
    let letters = letters.into_iter().zip('a'..).filter(|_| !is_latin);
    digits.into_iter().zip('0'..).chain(letters).find(|(code, _)| physical == *code).map(|(_, name)| name)
}

pub fn translate_key(logical: &Logical, physical: PhysicalKey) -> Option<Key> {
    Some(match logical {
        Logical::Character(text) => {
            let typed = text.to_lowercase().chars().next();
            Key::Character(by_position(typed, physical).or(typed)?)
        }
        Logical::Named(NamedKey::Space) => Key::Space,
        Logical::Named(NamedKey::Enter) => Key::Return,
        Logical::Named(NamedKey::Tab) => Key::Tab,
        Logical::Named(NamedKey::Backspace) => Key::Backspace,
        Logical::Named(NamedKey::Escape) => Key::Escape,
        Logical::Named(NamedKey::ArrowLeft) => Key::Left,
        Logical::Named(NamedKey::ArrowRight) => Key::Right,
        Logical::Named(NamedKey::ArrowUp) => Key::Up,
        Logical::Named(NamedKey::ArrowDown) => Key::Down,
        Logical::Named(NamedKey::PageUp) => Key::PageUp,
        Logical::Named(NamedKey::PageDown) => Key::PageDown,
        Logical::Named(NamedKey::Home) => Key::Home,
        Logical::Named(NamedKey::End) => Key::End,
        Logical::Named(NamedKey::Delete) => Key::Delete,
        _ => return None,
    })
}

fn binding(key: Key) -> Option<KeyAction> {
    let deck = |action: DeckAction| KeyAction::Command(action.into());
    Some(match key {
        Key::Space | Key::Right | Key::PageDown => deck(DeckAction::Next),
        Key::Left | Key::PageUp | Key::Backspace => deck(DeckAction::Previous),
        Key::Return | Key::Character('r') => deck(DeckAction::Random),
        Key::Character('0') => deck(DeckAction::GotoPlace(10)),
        Key::Character(digit @ '1'..='9') => deck(DeckAction::GotoPlace(digit.to_digit(10)? as usize)),
        Key::Tab => deck(DeckAction::NextSetlist),
        Key::Character('b') => KeyAction::Command(Command::Toggle("/blackout".into())),
        Key::Character('t') => KeyAction::Command(Command::Toggle("/testcard".into())),
        Key::Character('g') => KeyAction::Command(Command::Toggle("/grid".into())),
        Key::Character('m') => KeyAction::EditMapping,
        Key::Character('f') => KeyAction::Fullscreen,
        Key::Character('i') => KeyAction::Statistics,
        Key::Character('h') => KeyAction::Help,
        Key::Escape => KeyAction::Escape,
        _ => return None,
    })
}

pub struct KeyMap {
    pub keys: Keys,
    last_cue: Option<(KeyAction, Instant)>,
}

impl KeyMap {
    pub fn new(keys: Keys) -> Self {
        Self { keys, last_cue: None }
    }

    /// What a press does. `with_control` is for Ctrl or Cmd.
    pub fn press(&mut self, key: Key, with_control: bool, now: Instant) -> Option<KeyAction> {
        if with_control {
            return (key == Key::Character('q')).then_some(KeyAction::Quit);
        }
        let action = binding(key)?;
        match (self.keys, &action) {
            (Keys::All, _) => Some(action),
            (Keys::Cues, KeyAction::Command(Command::Deck(_, DeckAction::Next | DeckAction::Previous))) => {
                let is_double = self
                    .last_cue
                    .as_ref()
                    .is_some_and(|(last, at)| *last == action && now - *at < DOUBLE_PRESS);
                (!is_double).then(|| self.last_cue.insert((action, now)).0.clone())
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cue_keys_ignore_a_double_press_and_every_other_key() {
        let (mut map, start) = (KeyMap::new(Keys::Cues), Instant::now());
        let mut press =
            |key, milliseconds| map.press(key, false, start + Duration::from_millis(milliseconds)).is_some();
        assert!(press(Key::Space, 0));
        assert!(!press(Key::PageDown, 100));
        assert!(press(Key::Space, 300));
        assert!(press(Key::Left, 310));
        for key in [Key::Return, Key::Escape, Key::Tab, Key::Character('b'), Key::Character('1')] {
            assert!(!press(key, 2000));
        }
    }

    #[test]
    fn letters_and_digits_work_on_any_layout() {
        for (layout, typed, code, meant) in [
            ("French", "Q", KeyCode::KeyA, 'q'),
            ("French", "é", KeyCode::Digit2, '2'),
            ("German", "ö", KeyCode::Semicolon, 'ö'),
            ("Russian", "и", KeyCode::KeyB, 'b'),
            ("Greek", ";", KeyCode::KeyQ, 'q'),
        ] {
            let key = translate_key(&Logical::Character(typed.into()), code.into());
            assert_eq!(key, Some(Key::Character(meant)), "{layout}");
        }
    }

    #[test]
    fn quit_always_works_and_nothing_else_quits() {
        for &keys in Keys::ALL {
            let press = |key, with_control| KeyMap::new(keys).press(key, with_control, Instant::now());
            assert_eq!(press(Key::Character('q'), true), Some(KeyAction::Quit));
            assert_eq!(press(Key::Character('q'), false), None);
            assert_ne!(press(Key::Escape, false), Some(KeyAction::Quit));
            assert_eq!(press(Key::Space, false).is_some(), keys != Keys::None);
        }
    }
}
