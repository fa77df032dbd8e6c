//! What keys and the mouse do on the output windows, and the help, statistics and editor that they call up.

use std::time::Instant;

use crossbeam_channel::Sender;
use glam::{DVec2, UVec2};
use winit::event::Modifiers;

use super::panel;
use super::player::{Request, Status};
use crate::control::{Editor, HELP, Held, KeyAction, KeyMap, translate_key};
use crate::engine::Command;
use crate::problem::Problem;
use crate::scene::{KeyEvent, MouseAction};
use crate::show::{Control, Keys, Venue};

/// What a key leaves to its window.
pub enum Wish {
    ToggleFullscreen,
    LeaveFullscreen,
}

pub struct Desk {
    requests: Sender<Request>,
    keys: KeyMap,
    pub modifiers: Modifiers,
    pub editor: Editor,
    status: Status,
    shows_help: bool,
    shows_statistics: bool,
    /// The output on which the last key was pressed.
    focus: usize,
}

impl Desk {
    pub fn new(requests: Sender<Request>, keys: Keys, venue: Venue, canvas: UVec2) -> Self {
        Self {
            requests,
            keys: KeyMap::new(keys),
            modifiers: Modifiers::default(),
            editor: Editor::new(venue, canvas),
            status: Status::default(),
            shows_help: false,
            shows_statistics: false,
            focus: 0,
        }
    }

    pub fn send(&self, request: Request) {
        // This fails only once the show is over.
        self.requests.send(request).ok();
    }

    fn refresh_panel(&self) {
        let Status { scene, frames_per_second, late_frames, last_drawn, .. } = &self.status;
        let (cpu, passes, draws) =
            last_drawn.as_ref().map_or_default(|last| (last.cpu, last.passes, last.draw_calls));
        let statistics = format!(
            "{scene}\n{frames_per_second:.1} frames a second, {late_frames} late\n{:.2} ms CPU, {passes} passes, {draws} draws",
            cpu.as_secs_f64() * 1000.0
        );
        let help = if self.editor.is_open() { Editor::HELP } else { HELP };
        let parts = [self.shows_statistics.then_some(statistics.as_str()), self.shows_help.then_some(help)];
        let text = parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
        self.send(Request::Panel((!text.is_empty()).then(|| (self.focus, panel::draw(&text)))));
    }

    /// Gives the title for the windows.
    pub fn set_status(&mut self, status: Status) -> String {
        self.status = status;
        if self.shows_statistics {
            self.refresh_panel();
        }
        let scene = self.status.scene.replace(char::is_control, " ");
        format!("{scene} - {:.0} fps - Throwlight", self.status.frames_per_second)
    }

    /// Passes on what the editor has done since the last call. Gives what it could not do.
    pub fn show_edits(&mut self) -> Vec<Problem> {
        self.editor
            .take_change()
            .into_iter()
            .for_each(|(venue, marks)| self.send(Request::Edit(venue.into(), marks)));
        std::mem::take(&mut self.editor.problems)
    }

    fn act(&mut self, action: KeyAction) -> Option<Wish> {
        let before = (self.shows_help, self.shows_statistics, self.editor.is_open());
        let turn_off = |address: &str| Request::Command(Command::Set(address.into(), false.into()));
        match action {
            KeyAction::Command(command) => self.send(Request::Command(command)),
            KeyAction::Quit => self.send(Request::Quit),
            KeyAction::Help => self.shows_help ^= true,
            KeyAction::Statistics => self.shows_statistics ^= true,
            KeyAction::EditMapping => self.editor.toggle(self.focus),
            KeyAction::Escape if self.shows_help || self.shows_statistics => {
                (self.shows_help, self.shows_statistics) = (false, false)
            }
            KeyAction::Escape if self.editor.is_open() => self.editor.toggle(self.focus),
            KeyAction::Escape if self.status.shows_grid => self.send(turn_off("/grid")),
            KeyAction::Escape if self.status.shows_test_card => self.send(turn_off("/testcard")),
            KeyAction::Escape => return Some(Wish::LeaveFullscreen),
            KeyAction::Fullscreen => return Some(Wish::ToggleFullscreen),
        }
        if before != (self.shows_help, self.shows_statistics, self.editor.is_open()) {
            self.refresh_panel();
        }
        None
    }

    fn held(&self) -> Held {
        let held = self.modifiers.state();
        Held { shift: held.shift_key(), control: held.control_key() || held.super_key() }
    }

    /// A key on the window of `output`.
    pub fn key(&mut self, output: usize, event: &winit::event::KeyEvent) -> Option<Wish> {
        let key = translate_key(&event.logical_key, event.physical_key)?;
        // Alt+Tab and its kin belong to the desktop.
        let (is_pressed, is_ours) = (event.state.is_pressed(), !self.modifiers.state().alt_key());
        self.focus = output;
        if is_ours && self.editor.key(key, is_pressed, event.repeat, self.held()) || event.repeat {
            return None;
        }
        if self.keys.keys == Keys::All {
            self.send(Request::Command(Command::Key(KeyEvent { key, is_pressed })));
            // A key that the show binds loses its usual meaning.
            if !self.held().control && self.status.bindings.has(Control::Key(key)) {
                return None;
            }
        }
        let action =
            (is_pressed && is_ours).then(|| self.keys.press(key, self.held().control, Instant::now()));
        self.act(action.flatten()?)
    }

    /// The mouse at a pixel of an output.
    pub fn mouse(&mut self, (output, pixel): (usize, DVec2), action: MouseAction) {
        if self.editor.is_open() {
            self.editor.mouse(output, pixel, action, self.held());
        } else {
            self.send(Request::Mouse(output, pixel, action));
        }
    }
}
