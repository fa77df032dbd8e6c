//! The output window, on the main thread: placing it, its keys and its title.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use crossbeam_channel::Sender;
use glam::{DVec2, UVec2};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{Modifiers, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Window, WindowId};

use super::awake::Awake;
use super::player::{self, FrameThread, Job, Listener, Notice, Request, Status};
use super::surface::{SharedSize, WindowSink};
use super::x11::X11;
use super::{display, panel};
use crate::control::{HELP, KeyAction, KeyMap, translate_key};
use crate::engine::Command;
use crate::gpu::Gpu;
use crate::problem::{Error, Problem};
use crate::scene::{KeyEvent, MouseAction, MouseButton};
use crate::show::{DisplayChoice, Keys};

/// How much of its display's width and height a show takes when it leaves fullscreen.
const MOST_WINDOWED_SHARE: f64 = 0.8;

pub struct WindowOptions {
    pub display: Option<DisplayChoice>,
    pub is_fullscreen: bool,
    pub keys: Keys,
}

struct Output {
    window: Arc<Window>,
    monitor: Option<MonitorHandle>,
    x11: Option<X11>,
    windowed_size: UVec2,
    is_fullscreen: bool,
    size: SharedSize,
    requests: Sender<Request>,
    keys: KeyMap,
    modifiers: Modifiers,
    cursor: DVec2,
    status: Status,
    shows_help: bool,
    shows_statistics: bool,
    has_appeared: bool,
}

impl Output {
    fn send(&self, request: Request) {
        // This fails only once the show is over.
        self.requests.send(request).ok();
    }

    fn unmanaged(&self) -> Option<&X11> {
        self.x11.as_ref().filter(|x11| !x11.has_window_manager)
    }

    fn set_fullscreen(&mut self, is_fullscreen: bool) {
        self.is_fullscreen = is_fullscreen;
        self.window.set_cursor_visible(!is_fullscreen);
        let windowed = PhysicalSize::new(self.windowed_size.x, self.windowed_size.y);
        match (self.unmanaged(), &self.monitor) {
            (Some(_), Some(monitor)) => {
                self.window.set_outer_position(monitor.position());
                _ = self.window.request_inner_size(if is_fullscreen { monitor.size() } else { windowed });
            }
            _ => self
                .window
                .set_fullscreen(is_fullscreen.then(|| Fullscreen::Borderless(self.monitor.clone()))),
        }
    }

    fn refresh_panel(&self) {
        let Status { scene, frames_per_second, late_frames, last_drawn, .. } = &self.status;
        let (cpu, passes, draws) =
            last_drawn.as_ref().map(|last| (last.cpu, last.passes, last.draw_calls)).unwrap_or_default();
        let statistics = format!(
            "{scene}\n{frames_per_second:.1} frames a second, {late_frames} late\n{:.2} ms CPU, {passes} passes, {draws} draws",
            cpu.as_secs_f64() * 1000.0
        );
        let parts = [self.shows_statistics.then_some(statistics.as_str()), self.shows_help.then_some(HELP)];
        let text = parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
        self.send(Request::Panel((!text.is_empty()).then(|| panel::draw(&text))));
    }

    fn set_status(&mut self, status: Status) {
        let scene = status.scene.replace(char::is_control, " ");
        self.window.set_title(&format!("{scene} - {:.0} fps - Throwlight", status.frames_per_second));
        self.status = status;
        if self.shows_statistics {
            self.refresh_panel();
        }
    }

    fn act(&mut self, action: KeyAction) {
        let panel_before = (self.shows_help, self.shows_statistics);
        match action {
            KeyAction::Command(command) => self.send(Request::Command(command)),
            KeyAction::Quit => self.send(Request::Quit),
            KeyAction::Help => self.shows_help ^= true,
            KeyAction::Statistics => self.shows_statistics ^= true,
            KeyAction::Escape if panel_before != (false, false) => {
                (self.shows_help, self.shows_statistics) = (false, false)
            }
            KeyAction::Escape if self.status.shows_test_card => {
                self.send(Request::Command(Command::Set("/testcard".into(), false.into())));
            }
            KeyAction::Escape => self.set_fullscreen(false),
            KeyAction::Fullscreen => {
                // The window may have been dragged to another display, which takes a window manager.
                if !self.is_fullscreen && (self.unmanaged().is_none() || self.monitor.is_none()) {
                    self.monitor = self.window.current_monitor().or(self.monitor.take());
                }
                self.set_fullscreen(!self.is_fullscreen);
            }
        }
        if panel_before != (self.shows_help, self.shows_statistics) {
            self.refresh_panel();
        }
    }

    fn key(&mut self, event: &winit::event::KeyEvent) {
        let Some(key) = translate_key(&event.logical_key, event.physical_key) else { return };
        let (is_pressed, held) = (event.state.is_pressed(), self.modifiers.state());
        if self.keys.keys == Keys::All {
            self.send(Request::Command(Command::Key(KeyEvent { key, is_pressed })));
        }
        // Alt+Tab and its kin belong to the desktop.
        if is_pressed && !held.alt_key() {
            let action = self.keys.press(key, held.control_key() || held.super_key(), Instant::now());
            action.into_iter().for_each(|action| self.act(action));
        }
    }

    fn event(&mut self, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.send(Request::Quit),
            WindowEvent::Resized(size) => self.size.set(size),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers,
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                self.key(&event)
            }
            WindowEvent::RedrawRequested => {
                if !std::mem::replace(&mut self.has_appeared, true) {
                    self.size.set(self.window.inner_size());
                }
                self.unmanaged().into_iter().for_each(|x11| x11.focus(&self.window));
                self.send(Request::Redraw);
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor = DVec2::new(position.x, position.y);
                self.send(Request::Mouse(self.cursor, MouseAction::Move));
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
                self.send(Request::Mouse(self.cursor, action));
            }
            _ => {}
        }
    }
}

struct App<'a> {
    pending: Option<(Job, WindowOptions)>,
    proxy: EventLoopProxy<Notice>,
    listener: &'a mut dyn Listener,
    output: Option<Output>,
    thread: Result<FrameThread, Problem>,
}

impl App<'_> {
    fn start(
        &mut self,
        event_loop: &ActiveEventLoop,
        job: Job,
        options: WindowOptions,
    ) -> Result<FrameThread, Problem> {
        let (monitors, displays) = display::displays(event_loop);
        let chosen = display::choose(&displays, options.display.as_ref())?;
        // A window that is not for the projector opens wherever the desktop puts it.
        let monitor = chosen
            .filter(|_| options.is_fullscreen || options.display.is_some())
            .map(|index| monitors[index].clone());
        // Were it to reach over to another display on leaving fullscreen, F would bring it back there.
        let display = chosen.filter(|_| options.is_fullscreen).map(|index| displays[index].size);
        let room = display.map_or(DVec2::INFINITY, |size| size.as_dvec2() * MOST_WINDOWED_SHARE);
        let shrink = (room / job.output.as_dvec2()).min_element().min(1.0);
        let windowed_size = (job.output.as_dvec2() * shrink).round().as_uvec2().max(UVec2::ONE);
        // Hidden while the show loads, so that the progress bar can be seen.
        let mut attributes = Window::default_attributes().with_title("Throwlight").with_visible(false);
        attributes = attributes.with_inner_size(PhysicalSize::new(windowed_size.x, windowed_size.y));
        attributes.position = monitor.as_ref().map(|monitor| monitor.position().into());
        let window = Arc::new(event_loop.create_window(attributes).map_err(Problem::new)?);

        let instance = Gpu::instance();
        let surface = instance.create_surface(window.clone()).map_err(|_| Gpu::none_found())?;
        let gpu = Gpu::open_for(&instance, Some(&surface))?;
        let (size, (sender, requests)) = (SharedSize::default(), crossbeam_channel::unbounded());
        size.set(window.inner_size());
        let refresh_hertz =
            chosen.filter(|_| monitor.is_some()).and_then(|index| displays[index].refresh_hertz);
        let mut sink = WindowSink::new(&gpu, surface, size.clone(), refresh_hertz)?;
        self.output = Some(Output {
            window,
            monitor,
            x11: X11::connect(event_loop),
            windowed_size,
            is_fullscreen: options.is_fullscreen,
            size,
            requests: sender,
            keys: KeyMap::new(options.keys),
            modifiers: Modifiers::default(),
            cursor: DVec2::ZERO,
            status: Status::default(),
            shows_help: false,
            shows_statistics: false,
            has_appeared: false,
        });
        let proxy = self.proxy.clone();
        player::spawn(move || {
            player::play(job, &gpu, &mut sink, &requests, &|notice| _ = proxy.send_event(notice))
        })
    }
}

impl ApplicationHandler<Notice> for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some((job, options)) = self.pending.take() {
            self.thread = self.start(event_loop, job, options);
        }
        if self.thread.is_err() {
            event_loop.exit();
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(output) = &mut self.output {
            output.event(event);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, notice: Notice) {
        notice.tell(self.listener);
        match (notice, &mut self.output) {
            (Notice::Finished, _) => event_loop.exit(),
            (Notice::Status(status), Some(output)) => output.set_status(status),
            (Notice::Loaded, Some(output)) => {
                output.set_fullscreen(output.is_fullscreen);
                output.window.set_visible(true);
                output.window.focus_window();
            }
            _ => {}
        }
    }
}

pub fn run_in_window(job: Job, options: WindowOptions, listener: &mut dyn Listener) -> Result<(), Error> {
    let event_loop = display::event_loop()?;
    let _awake = Awake::hold();
    let thread = Err(Problem::new("the window never opened"));
    let mut app = App {
        pending: Some((job, options)),
        proxy: event_loop.create_proxy(),
        listener,
        output: None,
        thread,
    };
    // winit panics when some requests find the display gone.
    let ended = catch_unwind(AssertUnwindSafe(|| event_loop.run_app(&mut app)));
    player::wind_up();
    app.thread?.join()?;
    ended.ok().and_then(Result::ok).ok_or_else(|| Problem::new("lost the display").into())
}
