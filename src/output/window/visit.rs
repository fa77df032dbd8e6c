//! The main thread's dealings with its guest.

use std::time::Instant;

use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::WindowId;

use super::{App, Played};
use crate::control::{is_interrupted, translate_key};
use crate::output::desk::Desk;
use crate::output::guest::Act;
use crate::output::player::Request;
use crate::problem::Error;
use crate::scene::Key;

impl App<'_, '_> {
    pub(super) fn open_guest(&mut self, event_loop: &ActiveEventLoop) {
        let Some(visit) = &mut self.visit else { return };
        match visit.guest.open(event_loop) {
            Ok(window) => self.guest_window = Some(window),
            Err(problem) => self.complain(&problem),
        }
    }

    /// Hands an event to the guest. Says whether that is all that is to be done with it.
    pub(super) fn offer(&mut self, id: WindowId, event: &WindowEvent) -> bool {
        let Some(visit) = &mut self.visit else { return false };
        visit.guest.take_event(id, event);
        if let Some(window) = self.guest_window.as_ref().filter(|window| window.id() == id) {
            // With no window manager, the keys follow the mouse.
            let unmanaged = self.x11.iter().filter(|x11| !x11.has_window_manager);
            let is_entered = matches!(event, WindowEvent::CursorMoved { .. }) && !window.has_focus();
            unmanaged.filter(|_| is_entered).for_each(|x11| x11.focus(window));
            return true;
        }
        let held = self.desk.modifiers.state();
        let quits = match event {
            WindowEvent::KeyboardInput { event, .. } if held.control_key() || held.super_key() => {
                translate_key(&event.logical_key, event.physical_key) == Some(Key::Character('q'))
            }
            other => *other == WindowEvent::CloseRequested,
        };
        if quits {
            visit.guest.ask_to_close();
        }
        quits
    }

    /// Gives when the guest is next due.
    pub(super) fn run_guest(&mut self) -> Option<Instant> {
        let due = self.visit.as_mut().filter(|_| !self.is_ending)?.guest.run(&mut self.desk.editor);
        if due.is_none() {
            self.is_ending = true;
            self.desk.send(Request::Quit);
        }
        due
    }

    /// Once a show is over, starts the guest's next in the same windows. Says whether there is one.
    pub(super) fn play_next(&mut self, event_loop: &ActiveEventLoop) -> Result<bool, Error> {
        let goes_on = (self.is_ending || self.is_changing) && !is_interrupted();
        let Some(visit) = self.visit.as_mut().filter(|_| goes_on) else { return Ok(false) };
        let Some(thread) = self.thread.take() else { return Ok(false) };
        let Played { sink, outcome } = thread.join()?;
        let failure = if self.is_changing { outcome.err() } else { outcome.map(|()| None)? };
        let Some(Act { job, options, listener }) = visit.guest.next_act(failure)? else { return Ok(false) };
        self.is_changing = true;
        let (sender, requests) = crossbeam_channel::unbounded();
        self.desk = Desk::new(sender, options.keys, options.venue, options.canvas);
        (self.seating.canvas, self.later_listener, self.is_ending) = (options.canvas, Some(listener), false);
        self.follow_displays(event_loop)?;
        // The sink waits for a first request, which a window that is up already does not cause.
        self.desk.send(Request::Redraw);
        self.spawn(job, sink, requests)?;
        Ok(true)
    }
}
