//! A window that shares the main thread with the outputs' windows: the console.

use std::sync::Arc;
use std::time::Instant;

use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Window, WindowId};

use super::player::{Job, Listener};
use super::window::WindowOptions;
use crate::control::Editor;
use crate::problem::{Error, Problem};
use crate::show::Venue;

/// A show that is ready to play.
pub struct Act {
    pub job: Job,
    pub options: WindowOptions,
    pub listener: Box<dyn Listener>,
}

pub trait Guest {
    /// Called once, when the show has loaded.
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<Arc<Window>, Problem>;
    /// Gets the events of every window.
    fn take_event(&mut self, id: WindowId, event: &WindowEvent);
    fn tell(&mut self, problem: &Problem);
    /// Gives the editor a venue that the engine has read.
    fn follow_venue(&mut self, editor: &mut Editor, venue: Venue);
    fn set_displays(&mut self, names: Vec<String>);
    /// In place of quitting at once.
    fn ask_to_close(&mut self);
    /// Does what is due. Gives when to be called again, or `None` to end the show.
    fn run(&mut self, editor: &mut Editor) -> Option<Instant>;
    /// Called when the show that it has ended is over, and has let go of its devices. If the act
    /// that it gives fails to load, it is called again with the reason.
    fn next_act(&mut self, failure: Option<Error>) -> Result<Option<Act>, Error>;
}

pub struct Visit<'a> {
    pub guest: &'a mut dyn Guest,
    /// Whether the outputs get windows too.
    pub has_outputs: bool,
}
