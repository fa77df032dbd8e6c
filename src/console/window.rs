//! The console's own window, drawn on the main thread with a device of its own.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Context, Event, RawInput, ViewportId};
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Window, WindowId};

use super::painter::Painter;
use super::{Console, Leaving, Start};
use crate::control::Editor;
use crate::gpu::{Gpu, TARGET_FORMAT, Texture};
use crate::output::{Act, Guest};
use crate::problem::{Error, Problem};
use crate::show::Venue;

/// How often the engine is asked for news. A software GPU would spend the show's time on the answers.
const POLL_INTERVALS: [Duration; 2] = [Duration::from_millis(33), Duration::from_millis(125)];
/// The least time between two pictures of the window.
const DRAW_INTERVALS: [Duration; 2] = [Duration::from_millis(12), Duration::from_millis(30)];
/// With no news, only the clocks and the frame-time graph move.
const IDLE_INTERVALS: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(1000)];

/// Splits input so that each click or key meets the window that those before it have led to, however
/// late it is drawn. A menu takes two passes to open.
fn one_by_one(mut input: RawInput) -> Vec<RawInput> {
    let is_deed = |event: &Event| matches!(event, Event::PointerButton { .. } | Event::Key { .. });
    let events = std::mem::take(&mut input.events);
    let quiet = RawInput { dropped_files: Vec::new(), ..input.clone() };
    let mut passes = vec![input];
    for event in events {
        // A drag's last move comes before its end, and its first after its start.
        let idle_passes = match passes.last().and_then(|pass| pass.events.last()) {
            Some(last) if is_deed(last) => 3,
            Some(_) if is_deed(&event) => 2,
            _ => 0,
        };
        passes.extend(vec![quiet.clone(); idle_passes]);
        passes.last_mut().into_iter().for_each(|pass| pass.events.push(event.clone()));
    }
    if passes.iter().any(|pass| pass.events.iter().any(is_deed)) {
        passes.extend(vec![quiet; 2]);
    }
    passes
}

struct Pane {
    surface: wgpu::Surface<'static>,
    window: Arc<Window>,
    gpu: Gpu,
    painter: Painter,
    input: egui_winit::State,
    configured: Option<[u32; 2]>,
    title: String,
    is_hidden: bool,
}

impl Pane {
    fn open(event_loop: &ActiveEventLoop, context: &Context) -> Result<Self, Problem> {
        let screen = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let room = screen.as_ref().map(|screen| screen.size().to_logical::<f64>(screen.scale_factor()));
        let size = room.map_or(LogicalSize::new(1366.0, 768.0), |room| {
            LogicalSize::new(room.width.min(1920.0), room.height.min(1080.0))
        });
        let mut attributes = Window::default_attributes()
            .with_inner_size(size)
            // With a title bar on top, its master and blackout would lie below the screen.
            .with_maximized(room.is_some_and(|room| room.height <= size.height))
            .with_min_inner_size(LogicalSize::new(960.0, 540.0));
        attributes.position = screen.map(|screen| screen.position().into());
        let window = Arc::new(event_loop.create_window(attributes).map_err(Problem::new)?);
        let instance = Gpu::instance();
        let surface = instance.create_surface(window.clone()).map_err(|_| Gpu::none_found())?;
        let gpu = Gpu::open_for(&instance, Some(&surface))?;
        let (scale, side) =
            (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d as usize);
        Ok(Self {
            painter: Painter::new(&gpu),
            input: egui_winit::State::new(
                context.clone(),
                ViewportId::ROOT,
                &window,
                Some(scale),
                None,
                Some(side),
            ),
            surface,
            window,
            gpu,
            configured: None,
            title: String::new(),
            is_hidden: false,
        })
    }

    fn acquire(&mut self) -> Option<wgpu::SurfaceTexture> {
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.clamp(1, most));
        if self.configured.replace(size) != Some(size) {
            let configuration = wgpu::SurfaceConfiguration {
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                format: TARGET_FORMAT,
                color_space: wgpu::SurfaceColorSpace::Auto,
                width: size[0],
                height: size[1],
                // The output windows' keys come through this thread, so it does not wait for the display.
                present_mode: wgpu::PresentMode::AutoNoVsync,
                desired_maximum_frame_latency: 2,
                alpha_mode: wgpu::CompositeAlphaMode::Auto,
                view_formats: Vec::new(),
            };
            self.surface.configure(&self.gpu.device, &configuration);
        }
        match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(image) | wgpu::CurrentSurfaceTexture::Suboptimal(image) => {
                Some(image)
            }
            _ => self.configured.take().and(None),
        }
    }

    fn paint(&mut self, context: &Context, mut output: egui::FullOutput) {
        self.input.handle_platform_output(&self.window, output.platform_output);
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.painter.set_texture(id, change));
        }
        if let Some((image, size)) = self.acquire().zip(self.configured) {
            let target = Texture::plain(image.texture.create_view(&Default::default()), size.into());
            let scale = output.pixels_per_point;
            self.painter.paint(&target, scale, &context.tessellate(output.shapes, scale));
            self.window.pre_present_notify();
            self.gpu.queue.present(image);
        }
        output.textures_delta.free.drain().for_each(|id| self.painter.free_texture(id));
    }
}

/// Makes another show ready. With `None`, that takes a new start of the program.
type Opener<'a> = &'a dyn Fn(&Start) -> Result<Option<(Console, Act)>, Error>;

pub struct ConsoleWindow<'a> {
    console: Console,
    opener: Opener<'a>,
    /// The shows to fall back on if the one that is loading fails, the best last.
    choices: Vec<Start>,
    /// Why others have failed.
    refusals: Vec<Problem>,
    context: Context,
    pane: Option<Pane>,
    next_poll: Instant,
    last_drawn: Instant,
    /// When it is to be drawn again.
    due: Instant,
    is_redraw_requested: bool,
    is_redraw_granted: bool,
}

impl<'a> ConsoleWindow<'a> {
    pub fn new(console: Console, opener: Opener<'a>) -> Self {
        let now = Instant::now();
        Self {
            console,
            opener,
            choices: Vec::new(),
            refusals: Vec::new(),
            context: Context::default(),
            pane: None,
            next_poll: now,
            last_drawn: now,
            due: now,
            is_redraw_requested: false,
            is_redraw_granted: false,
        }
    }

    pub fn set_venue(&mut self, venue: &Venue) {
        self.console.set_venue(venue);
    }

    pub fn leaving(self) -> Leaving {
        self.console.leaving.unwrap_or(Leaving::Quit)
    }

    fn draw(&mut self, editor: &mut Editor, idle: Duration) {
        let Some(pane) = &mut self.pane else { return };
        let mut output = egui::FullOutput::default();
        for input in one_by_one(pane.input.take_egui_input(&pane.window)) {
            let pass = self.context.run_ui(input, |ui| self.console.ui(ui, editor));
            output.viewport_output.clear();
            output.append(pass);
        }
        let delay =
            output.viewport_output.get(&ViewportId::ROOT).map_or(idle, |root| root.repaint_delay.min(idle));
        pane.paint(&self.context, output);
        pane.gpu.take_errors().for_each(|problem| self.console.report(problem));
        let title = format!("{} - Throwlight console", self.console.title());
        if title != pane.title {
            pane.window.set_title(&title);
            pane.title = title;
        }
        self.last_drawn = Instant::now();
        self.due = self.last_drawn + delay;
    }
}

impl Guest for ConsoleWindow<'_> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<Arc<Window>, Problem> {
        Ok(self.pane.insert(Pane::open(event_loop, &self.context)?).window.clone())
    }

    fn take_event(&mut self, id: WindowId, event: &WindowEvent) {
        let Some(pane) = self.pane.as_mut().filter(|pane| pane.window.id() == id) else { return };
        match event {
            WindowEvent::RedrawRequested => return self.is_redraw_granted = true,
            WindowEvent::CloseRequested => return self.ask_to_close(),
            WindowEvent::Destroyed => self.console.leaving = Some(Leaving::Quit),
            WindowEvent::Occluded(is_hidden) => pane.is_hidden = *is_hidden,
            _ => {}
        }
        if pane.input.on_window_event(&pane.window, event).repaint {
            self.due = Instant::now();
        }
    }

    fn tell(&mut self, problem: &Problem) {
        self.console.report(problem.clone());
        self.due = Instant::now();
    }

    fn follow_venue(&mut self, editor: &mut Editor, venue: Venue) {
        editor.follow(venue);
        self.due = Instant::now();
    }

    fn set_displays(&mut self, names: Vec<String>) {
        self.console.displays = names;
    }

    fn ask_to_close(&mut self) {
        self.console.ask_to_leave(Leaving::Quit);
        self.due = Instant::now();
        if let Some(pane) = &self.pane {
            pane.window.set_minimized(false);
            pane.window.focus_window();
        }
    }

    fn next_act(&mut self, failure: Option<Error>) -> Result<Option<Act>, Error> {
        match &self.console.leaving {
            Some(Leaving::For(start)) => {
                self.choices = vec![Start::Empty, self.console.way_back(), start.clone()];
                self.choices.dedup();
                self.refusals.clear();
            }
            None if failure.is_some() => {}
            _ => return Ok(None),
        }
        self.refusals.extend(failure.into_iter().flat_map(|error| error.problems));
        // First, as the next show would take up a stand-in venue that is left there.
        self.console.litter.clear();
        while let Some(start) = self.choices.pop() {
            match (self.opener)(&start) {
                Ok(None) => return Ok(None),
                Ok(Some((console, act))) => {
                    (self.console, self.due) = (console, Instant::now());
                    self.console.set_venue(&act.options.venue);
                    self.refusals.iter().for_each(|problem| self.console.report(problem.clone()));
                    return Ok(Some(act));
                }
                Err(error) => self.refusals.extend(error.problems),
            }
        }
        Error::unless_empty(std::mem::take(&mut self.refusals)).map(|()| None)
    }

    fn run(&mut self, editor: &mut Editor) -> Option<Instant> {
        let (now, pane) = (Instant::now(), self.pane.as_ref()?);
        let (speed, window) = (usize::from(pane.gpu.is_software()), pane.window.clone());
        // A window that is not shown gets no redraws, and so asks nothing of the engine.
        let is_stalled = self.is_redraw_requested && !self.is_redraw_granted;
        let is_seen = !pane.is_hidden && !is_stalled;
        if now >= self.next_poll {
            self.next_poll = now + POLL_INTERVALS[speed];
            self.console.note_venue(editor);
            if is_seen && window.is_minimized() != Some(true) && self.console.poll(&self.context, editor) {
                self.due = now;
            }
        }
        if std::mem::take(&mut self.is_redraw_granted) {
            self.is_redraw_requested = false;
            self.draw(editor, IDLE_INTERVALS[speed]);
        }
        let due = self.due.max(self.last_drawn + DRAW_INTERVALS[speed]);
        if is_seen && due <= now && !std::mem::replace(&mut self.is_redraw_requested, true) {
            window.request_redraw();
        }
        let wake =
            if self.is_redraw_requested || !is_seen { self.next_poll } else { self.next_poll.min(due) };
        self.console.leaving.is_none().then_some(wake)
    }
}
