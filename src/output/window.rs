//! The main thread: keeps a window open on each output's display, and routes their events.

mod visit;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use glam::{DVec2, UVec2};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::window::{Window, WindowId};

use super::awake::Awake;
use super::desk::{Desk, Wish};
use super::display::{self, Display};
use super::guest::Visit;
use super::pane::Pane;
use super::player::{self, FrameThread, Job, Listener, Notice, Request};
use super::seating::{Seat, Seating};
use super::sink::{Change, Opened, WindowSink};
use super::surface::SwapChain;
use super::x11::X11;
use crate::gpu::Gpu;
use crate::problem::{Error, Problem};
use crate::scene::{MouseAction, MouseButton};
use crate::show::venue::DisplayChoice;
use crate::show::{Keys, Venue};

/// How often the displays are listed, as winit has no event for their coming and going.
const LOOK_INTERVAL: Duration = Duration::from_millis(250);

pub struct WindowOptions {
    /// In place of the first output's.
    pub display: Option<DisplayChoice>,
    pub venue: Venue,
    pub canvas: UVec2,
    pub is_fullscreen: bool,
    pub keys: Keys,
}

/// The windows outlast a show, however it ends.
struct Played {
    sink: WindowSink,
    outcome: Result<(), Error>,
}

struct App<'a, 'g> {
    visit: Option<Visit<'g>>,
    /// Whether the guest has ended the show.
    is_ending: bool,
    /// Whether the guest's next show has yet to load.
    is_changing: bool,
    has_outputs: bool,
    guest_window: Option<Arc<Window>>,
    pending: Option<(Job, Receiver<Request>, Receiver<Change>)>,
    proxy: EventLoopProxy<Notice>,
    first_listener: &'a mut dyn Listener,
    /// That of a show which the guest has gone on to.
    later_listener: Option<Box<dyn Listener>>,
    desk: Desk,
    seating: Seating,
    x11: Option<X11>,
    instance: wgpu::Instance,
    gpu: Option<Gpu>,
    changes: Sender<Change>,
    panes: Vec<Pane>,
    /// What has been said of the outputs that have no window.
    waiting: Vec<String>,
    is_loaded: bool,
    was_editing: bool,
    next_look: Instant,
    thread: Option<FrameThread<Played>>,
    failure: Option<Error>,
}

impl App<'_, '_> {
    fn listener(&mut self) -> &mut dyn Listener {
        match &mut self.later_listener {
            Some(listener) => listener.as_mut(),
            None => self.first_listener,
        }
    }

    fn is_managed(&self) -> bool {
        self.x11.as_ref().is_none_or(|x11| x11.has_window_manager)
    }

    fn displays(&self, event_loop: &ActiveEventLoop) -> Vec<Display> {
        self.x11.as_ref().and_then(X11::displays).unwrap_or_else(|| display::displays(event_loop).1)
    }

    fn open(&mut self, event_loop: &ActiveEventLoop, seat: Seat) -> Result<(), Problem> {
        let pane = Pane::new(event_loop, seat, self.seating.is_fullscreen)?;
        let surface = self.instance.create_surface(pane.window.clone()).map_err(|_| Gpu::none_found())?;
        let gpu = match &mut self.gpu {
            Some(gpu) => gpu,
            none => none.insert(Gpu::open_for(&self.instance, Some(&surface))?),
        };
        let opened = Opened {
            id: pane.window.id(),
            chain: SwapChain::new(gpu, surface, pane.size.clone())?,
            parts: pane.seat.parts.clone(),
            refresh_hertz: pane.seat.display.as_ref().and_then(|display| display.refresh_hertz),
        };
        self.changes.send(Change::Open(opened.into())).ok();
        self.panes.push(pane);
        if self.is_loaded {
            self.show(event_loop, self.panes.len() - 1);
        }
        Ok(())
    }

    fn show(&mut self, event_loop: &ActiveEventLoop, index: usize) {
        let pane = &mut self.panes[index];
        pane.set_fullscreen(event_loop, self.x11.as_ref(), pane.is_fullscreen);
        pane.window.set_visible(true);
    }

    /// A window manager does this by itself.
    fn focus_first(&self) {
        let unmanaged = self.x11.as_ref().filter(|x11| !x11.has_window_manager);
        unmanaged.zip(self.panes.first()).into_iter().for_each(|(x11, pane)| x11.focus(&pane.window));
    }

    /// Closes the windows whose display has gone or moved, and opens those that are missing.
    fn follow_displays(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Problem> {
        self.next_look = Instant::now() + LOOK_INTERVAL;
        let displays = self.displays(event_loop);
        let (mut seats, mut waiting) = self.seating.arrange(&self.desk.editor.venue().outputs, &displays);
        if !self.has_outputs {
            (seats, waiting) = Default::default();
        }
        if let Some(visit) = &mut self.visit {
            visit.guest.set_displays(displays.iter().map(|display| display.name.clone()).collect());
        }
        let is_fullscreen = self.seating.is_fullscreen;
        let spot = |seat: &Seat| match seat.display.as_ref().filter(|_| is_fullscreen) {
            Some(display) => (Some((display.name.clone(), display.position)), display.size),
            None => (None, seat.size),
        };
        let open_before = self.panes.len();
        self.panes.retain(|pane| {
            let kept =
                seats.iter().position(|seat| seat.parts == pane.seat.parts && spot(seat) == spot(&pane.seat));
            if kept.is_none() {
                // It is destroyed only once the frame thread lets go of it.
                pane.window.set_visible(false);
                self.changes.send(Change::Close(pane.window.id())).ok();
            }
            kept.map(|index| seats.remove(index)).is_some()
        });
        if self.panes.len() < open_before {
            // The keys may have gone with it.
            self.focus_first();
        }
        for seat in seats {
            match self.open(event_loop, seat) {
                Err(problem) if self.is_loaded => waiting.push(format!("cannot open a window: {problem}")),
                opened => opened?,
            }
        }
        let known = std::mem::replace(&mut self.waiting, waiting.clone());
        waiting.iter().filter(|text| !known.contains(text)).for_each(|text| self.listener().warning(text));
        Ok(())
    }

    /// Closes the panes that `is_lost` picks, and opens them anew.
    fn reopen(&mut self, event_loop: &ActiveEventLoop, is_lost: impl Fn(WindowId) -> bool) {
        for pane in self.panes.extract_if(.., |pane| is_lost(pane.window.id())) {
            pane.window.set_visible(false);
            self.changes.send(Change::Close(pane.window.id())).ok();
        }
        self.follow_displays(event_loop).unwrap_or_else(|problem| self.complain(&problem));
    }

    fn complain(&mut self, problem: &Problem) {
        self.listener().problem(problem);
        self.visit.iter_mut().for_each(|visit| visit.guest.tell(problem));
    }

    fn spawn(&mut self, job: Job, mut sink: WindowSink, requests: Receiver<Request>) -> Result<(), Problem> {
        let proxy = self.proxy.clone();
        let play = move || {
            let gpu = sink.gpu.clone();
            let outcome =
                player::play(job, &gpu, &mut sink, &requests, &|notice| _ = proxy.send_event(notice));
            Ok(Played { sink, outcome })
        };
        player::spawn(play).map(|thread| self.thread = Some(thread))
    }

    fn start(
        &mut self,
        event_loop: &ActiveEventLoop,
        (job, requests, changes): (Job, Receiver<Request>, Receiver<Change>),
    ) -> Result<(), Problem> {
        // A venue's display may be switched on later, but one that was just typed is there or misspelt.
        display::choose(&self.displays(event_loop), self.seating.first_choice.as_ref())?;
        // On a lone display, a fullscreen output would cover the console.
        if self.visit.is_some() && self.seating.first_choice.is_none() && self.displays(event_loop).len() < 2
        {
            self.seating.is_fullscreen = false;
        }
        self.follow_displays(event_loop)?;
        let gpu = self.gpu.take().map_or_else(|| Gpu::open_for(&self.instance, None), Ok)?;
        let sink = WindowSink::new(self.gpu.insert(gpu), changes);
        if let Some(x11) = &self.x11 {
            let proxy = self.proxy.clone();
            x11.watch_displays(move || proxy.send_event(Notice::Displays).is_ok());
        }
        self.spawn(job, sink, requests)
    }
}

impl ApplicationHandler<Notice> for App<'_, '_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(Err(problem)) = self.pending.take().map(|pending| self.start(event_loop, pending)) {
            self.failure = Some(problem.into());
            event_loop.exit();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        if self.offer(id, &event) {
            return;
        }
        let (is_managed, desk) = (self.is_managed(), &mut self.desk);
        let Some(index) = self.panes.iter().position(|pane| pane.window.id() == id) else { return };
        let pane = &mut self.panes[index];
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => desk.send(Request::Quit),
            WindowEvent::Resized(size) => pane.size.set(size),
            // The desktop may have taken it off a display that has gone.
            WindowEvent::Moved(_) => self.next_look = Instant::now(),
            WindowEvent::ModifiersChanged(modifiers) => desk.modifiers = modifiers,
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                match desk.key(pane.pointed(None).0, &event) {
                    Some(Wish::ToggleFullscreen) => {
                        pane.set_fullscreen(event_loop, self.x11.as_ref(), !pane.is_fullscreen)
                    }
                    Some(Wish::LeaveFullscreen) => pane.set_fullscreen(event_loop, self.x11.as_ref(), false),
                    None => {}
                }
            }
            WindowEvent::RedrawRequested => {
                if !std::mem::replace(&mut pane.has_appeared, true) {
                    pane.size.set(pane.window.inner_size());
                }
                self.x11
                    .iter()
                    .filter(|_| !is_managed && self.visit.is_none())
                    .for_each(|x11| x11.focus(&pane.window));
                desk.send(Request::Redraw);
            }
            WindowEvent::CursorMoved { position, .. } => {
                pane.cursor = DVec2::new(position.x, position.y);
                desk.mouse(pane.pointed(desk.editor.dragged_output()), MouseAction::Move);
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let button = match button {
                    winit::event::MouseButton::Left => MouseButton::Left,
                    winit::event::MouseButton::Middle => MouseButton::Middle,
                    winit::event::MouseButton::Right => MouseButton::Right,
                    _ => return,
                };
                let action = if state.is_pressed() {
                    MouseAction::Press(button)
                } else {
                    MouseAction::Release(button)
                };
                desk.mouse(pane.pointed(desk.editor.dragged_output()), action);
            }
            _ => {}
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, notice: Notice) {
        notice.tell(self.listener());
        match notice {
            Notice::Finished => match self.play_next(event_loop) {
                Ok(true) => {}
                ended => {
                    self.failure = ended.err();
                    event_loop.exit();
                }
            },
            Notice::Status(status) => {
                let title = self.desk.set_status(status);
                self.panes.iter().for_each(|pane| pane.window.set_title(&title));
            }
            Notice::Loaded if !self.is_loaded => {
                self.is_loaded = true;
                (0..self.panes.len()).for_each(|index| self.show(event_loop, index));
                self.panes.first().into_iter().for_each(|pane| pane.window.focus_window());
                self.open_guest(event_loop);
            }
            Notice::Loaded => self.is_changing = false,
            Notice::Venue(venue) => {
                match &mut self.visit {
                    Some(visit) => visit.guest.follow_venue(&mut self.desk.editor, *venue),
                    None => self.desk.editor.replace(*venue),
                }
                self.next_look = Instant::now();
            }
            Notice::Problem(problem) => self.visit.iter_mut().for_each(|visit| visit.guest.tell(&problem)),
            Notice::DeviceLost(answer) => {
                self.gpu = None;
                self.reopen(event_loop, |_| true);
                let gpu = self.gpu.take().map_or_else(|| Gpu::open_for(&self.instance, None), Ok);
                self.gpu = gpu.as_ref().ok().cloned();
                answer.send(gpu).ok();
            }
            Notice::SurfaceLost(lost) => self.reopen(event_loop, |id| id == lost),
            Notice::Displays => self.next_look = Instant::now(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !self.is_loaded {
            return;
        }
        if Instant::now() >= self.next_look {
            self.follow_displays(event_loop).unwrap_or_else(|problem| self.complain(&problem));
        }
        let due = self.run_guest().map_or(self.next_look, |due| due.min(self.next_look));
        let was_open = std::mem::replace(&mut self.was_editing, self.desk.editor.is_open());
        for pane in &self.panes {
            let size = pane.size.get().max(UVec2::ONE);
            pane.seat
                .parts
                .iter()
                .for_each(|part| self.desk.editor.set_size(part.output, part.within(size).1));
            if was_open != self.desk.editor.is_open() {
                pane.window.set_cursor_visible(self.desk.editor.is_open() || !pane.is_fullscreen);
            }
        }
        self.desk.show_edits().iter().for_each(|problem| self.complain(problem));
        event_loop.set_control_flow(ControlFlow::WaitUntil(due));
    }
}

pub fn run_in_window(job: Job, options: WindowOptions, listener: &mut dyn Listener) -> Result<(), Error> {
    run_with_guest(job, options, listener, None)
}

pub fn run_with_guest(
    job: Job,
    options: WindowOptions,
    listener: &mut dyn Listener,
    visit: Option<Visit<'_>>,
) -> Result<(), Error> {
    let event_loop = display::event_loop()?;
    let _awake = Awake::hold();
    let ((sender, requests), (changes, changed)) =
        (crossbeam_channel::unbounded(), crossbeam_channel::unbounded());
    let mut app = App {
        has_outputs: visit.as_ref().is_none_or(|visit| visit.has_outputs),
        visit,
        guest_window: None,
        pending: Some((job, requests, changed)),
        proxy: event_loop.create_proxy(),
        is_ending: false,
        is_changing: false,
        first_listener: listener,
        later_listener: None,
        desk: Desk::new(sender, options.keys, options.venue, options.canvas),
        seating: Seating::new(options.display, options.is_fullscreen, options.canvas),
        x11: X11::connect(&event_loop),
        instance: Gpu::instance(),
        gpu: None,
        changes,
        panes: Vec::new(),
        waiting: Vec::new(),
        is_loaded: false,
        was_editing: false,
        next_look: Instant::now(),
        thread: None,
        failure: None,
    };
    // winit panics when some requests find the display gone.
    let ended = catch_unwind(AssertUnwindSafe(|| event_loop.run_app(&mut app)));
    player::wind_up();
    app.failure.map_or(Ok(()), Err)?;
    app.thread.map_or(Ok(()), |thread| thread.join()?.outcome)?;
    ended.ok().and_then(Result::ok).ok_or_else(|| Problem::new("lost the display").into())
}
