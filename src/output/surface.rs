//! A window's swap chain. Acquiring can block for a second, so a thread of its own does that.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use glam::{UVec2, Vec4};
use wgpu::CurrentSurfaceTexture as Acquired;

use super::player::{self, Request, Sink};
use crate::clock::Pacer;
use crate::engine::{Engine, FrameReport, Stats};
use crate::gpu::{Gpu, TARGET_FORMAT};
use crate::problem::Problem;

/// A window that yields no image for this long is hidden, and the show runs on without it.
const PATIENCE: Duration = Duration::from_millis(200);
/// How long a new window may take to appear before the clock starts regardless.
const OPENING_TIME: Duration = Duration::from_millis(500);

/// A window's latest size, shared without a lock.
#[derive(Clone, Default)]
pub struct SharedSize(Arc<AtomicU64>);

impl SharedSize {
    pub fn set(&self, size: winit::dpi::PhysicalSize<u32>) {
        self.0.store(bytemuck::cast([size.width, size.height]), Ordering::Relaxed);
    }

    fn get(&self) -> UVec2 {
        UVec2::from_array(bytemuck::cast(self.0.load(Ordering::Relaxed)))
    }
}

enum Image {
    None,
    Asked { is_overdue: bool },
    Held(wgpu::SurfaceTexture, wgpu::TextureView),
}

pub struct WindowSink {
    image: Image,
    gpu: Gpu,
    surface: Arc<wgpu::Surface<'static>>,
    ask: Sender<()>,
    acquired: Receiver<Acquired>,
    size: SharedSize,
    configured: Option<UVec2>,
    /// The size at which the surface last called itself suboptimal; some always do.
    suboptimal_at: Option<UVec2>,
    refresh_hertz: Option<f64>,
    presents_per_frame: u32,
}

impl WindowSink {
    pub fn new(
        gpu: &Gpu,
        surface: wgpu::Surface<'static>,
        size: SharedSize,
        refresh_hertz: Option<f64>,
    ) -> Result<Self, Problem> {
        if !surface.get_capabilities(&gpu.adapter).formats.contains(&TARGET_FORMAT) {
            return Err(Problem::new("this GPU cannot draw to the display with 8 bits a colour"));
        }
        let surface = Arc::new(surface);
        let ((ask, asked), (deliver, acquired)) =
            (crossbeam_channel::bounded(1), crossbeam_channel::bounded(1));
        let shared = surface.clone();
        let acquire = move || asked.iter().try_for_each(|()| deliver.send(shared.get_current_texture()).ok());
        std::thread::Builder::new().name("acquire".into()).spawn(acquire).map_err(Problem::new)?;
        let (image, gpu) = (Image::None, gpu.clone());
        Ok(Self {
            image,
            gpu,
            surface,
            ask,
            acquired,
            size,
            configured: None,
            suboptimal_at: None,
            refresh_hertz,
            presents_per_frame: 1,
        })
    }

    /// Asks for the next image, after fitting the swap chain to the window.
    fn request(&mut self, engine: &mut Engine) {
        let size = self.size.get().min(UVec2::splat(self.gpu.device.limits().max_texture_dimension_2d));
        if size.min_element() == 0 {
            return;
        }
        if self.configured.replace(size) != Some(size) {
            let configuration = wgpu::SurfaceConfiguration {
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                format: TARGET_FORMAT,
                color_space: wgpu::SurfaceColorSpace::Auto,
                width: size.x,
                height: size.y,
                present_mode: wgpu::PresentMode::Fifo,
                desired_maximum_frame_latency: 2,
                alpha_mode: wgpu::CompositeAlphaMode::Auto,
                view_formats: Vec::new(),
            };
            self.surface.configure(&self.gpu.device, &configuration);
            engine.invalidate();
        }
        self.ask.send(()).ok();
        self.image = Image::Asked { is_overdue: false };
    }

    fn receive(&mut self, is_overdue: bool) {
        let hold = |texture: wgpu::SurfaceTexture| {
            let view = texture.texture.create_view(&Default::default());
            Image::Held(texture, view)
        };
        self.image = match self.acquired.recv_timeout(if is_overdue { Duration::ZERO } else { PATIENCE }) {
            Ok(Acquired::Success(texture)) => hold(texture),
            Ok(Acquired::Suboptimal(texture)) if self.suboptimal_at == self.configured => hold(texture),
            Ok(Acquired::Suboptimal(_)) => {
                self.suboptimal_at = self.configured.take();
                Image::None
            }
            Ok(Acquired::Timeout | Acquired::Occluded) => {
                self.ask.send(()).ok();
                Image::Asked { is_overdue: true }
            }
            Ok(Acquired::Outdated | Acquired::Lost | Acquired::Validation) => {
                self.configured = None;
                Image::None
            }
            Err(_) => Image::Asked { is_overdue: true },
        };
    }

    fn target(&mut self, engine: &mut Engine) -> Option<wgpu::TextureView> {
        // A second try follows a resize.
        for _ in 0..2 {
            if matches!(self.image, Image::None) {
                self.request(engine);
            }
            if let Image::Asked { is_overdue } = self.image {
                self.receive(is_overdue);
            }
            match &self.image {
                Image::Held(_, view) if self.configured == Some(self.size.get()) => {
                    return Some(view.clone());
                }
                Image::Held(..) => (self.image, self.configured) = (Image::None, None),
                Image::Asked { .. } => break,
                Image::None => {}
            }
        }
        None
    }

    fn present(&mut self, engine: &mut Engine) {
        if let Image::Held(texture, _) = std::mem::replace(&mut self.image, Image::None) {
            self.gpu.queue.present(texture);
            self.request(engine);
        }
    }
}

impl Sink for WindowSink {
    fn open(&mut self, engine: &mut Engine, requests: &Receiver<Request>) {
        // The first request comes when the window appears.
        let mut arrival = crossbeam_channel::Select::new();
        arrival.recv(requests);
        arrival.ready_timeout(OPENING_TIME).ok();
        // A software GPU pays dearly for a repeat, and its displays have no vsync to keep step with.
        let refresh_hertz = self.refresh_hertz.filter(|_| !self.gpu.is_software());
        self.presents_per_frame =
            refresh_hertz.map_or(1, |hertz| Pacer::presents_per_frame(engine.settings().rate, hertz));
        engine.stage.keeps_canvas = self.presents_per_frame > 1;
        // Each image of the swap chain is slow the first time it is used.
        for _ in 0..3 {
            let Some(view) = self.target(engine) else { break };
            let recorder = &mut engine.stage.painter.recorder;
            recorder.pass_on(&view, Some(Vec4::W));
            recorder.submit();
            self.present(engine);
        }
    }

    fn wait(&mut self, deadline: Instant, engine: &mut Engine, _: &mut Stats) -> Option<wgpu::TextureView> {
        player::sleep_until(deadline);
        self.target(engine)
    }

    fn show(&mut self, report: &FrameReport, engine: &mut Engine, stats: &mut Stats) {
        if report.submission.is_some() {
            self.present(engine);
        }
        stats.record_shown();
        for _ in (1..self.presents_per_frame).filter(|_| report.submission.is_some()) {
            let Some(view) = self.target(engine) else { break };
            engine.invalidate();
            engine.draw(Some(&view));
            self.present(engine);
        }
    }

    fn close(&mut self, _: &mut Stats) {
        if let Image::Asked { .. } = self.image {
            self.acquired.recv_timeout(PATIENCE).ok();
        }
        self.image = Image::None;
        self.gpu.wait();
    }
}
