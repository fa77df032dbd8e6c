//! Everything that the engine keeps on the GPU, and the last steps from picture to output.

use std::sync::Arc;

use glam::{UVec2, Vec4};

use crate::attribute::{Color, Scope};
use crate::clock::Time;
use crate::gpu::{Gpu, Resources, Texture};
use crate::mapping::{Pin, Warp};
use crate::picture::{Decks, Destination, Kept, NoDecks, Painter, Stack};
use crate::problem::Problem;
use crate::scene::{Preload, Progress, SceneManager};
use crate::show::{Controls, StackDocument, Venue};

/// The size of the picture that carries help and statistics.
pub const PANEL_SIZE: UVec2 = UVec2::new(600, 500);
/// Past this many output pixels for each of the canvas, drawing small and enlarging is the cheaper way.
const MOST_DIRECT_MAGNIFICATION: f32 = 1.15;
pub const BLACK: Vec4 = Color::BLACK.0;

struct Panel {
    texture: Texture,
    warp: Arc<Warp>,
    is_shown: bool,
}

pub struct Stage {
    pub resources: Resources,
    pub painter: Painter,
    pub top: Stack,
    test_card: (Stack, Scope),
    kept: Kept,
    warp: Arc<Warp>,
    panel: Panel,
    canvas: Texture,
    /// Draws through the canvas even where the output could take the picture directly.
    pub keeps_canvas: bool,
    is_canvas_current: bool,
    is_output_current: bool,
    controls: Option<Controls>,
}

fn panel_pin(output: UVec2) -> Pin {
    let zoom = (output.y / 1000).max(1);
    Pin::shifted(PANEL_SIZE, UVec2::splat(16 * zoom), zoom, output)
}

impl Stage {
    /// Preloads the whole show. The problems are those of the layers and scenes left out.
    pub fn load(
        gpu: &Gpu,
        size: UVec2,
        scenes: &mut SceneManager,
        top: &mut StackDocument,
        progress: &dyn Progress,
        rehearses: bool,
    ) -> Result<(Self, Vec<Problem>), Problem> {
        gpu.check_size("the canvas", size)?;
        let resources = Resources::new(gpu);
        let preload = Preload { resources: &resources, progress, rehearses };
        let mut painter = Painter::new(&resources, size)?;
        let (mut left_out, scene_targets) = scenes.init(&preload, &painter);
        let StackDocument { layers, scope, file, .. } = top;
        let (top, missing) = Stack::load(layers, file.as_ref(), BLACK, scope, &resources, size)?;
        left_out.extend(missing);
        let mut card =
            StackDocument::of_shader("test_card.wgsl", include_str!("../../shaders/test_card.wgsl"))?;
        let (test_card, _) = Stack::load(&card.layers, None, BLACK, &mut card.scope, &resources, size)?;
        let targets = 1 + Stack::SCRATCH_TARGETS + scene_targets + top.kept_targets();
        gpu.attempt(|| painter.pool.reserve(targets))?;
        let canvas = painter.pool.take();
        let panel = Panel {
            texture: Texture::target(gpu, PANEL_SIZE),
            warp: Arc::new(Warp::new(gpu, panel_pin(size))),
            is_shown: false,
        };
        if rehearses {
            let stage = painter.plainly(&canvas);
            painter.is_rehearsing = true;
            painter.rehearse(&stage);
            painter.overlay(&stage, &panel.texture);
            top.rehearse(&mut painter, &stage, scope);
            test_card.rehearse(&mut painter, &stage, &mut card.scope);
            scenes.rehearse(&preload, &mut painter, &stage);
            painter.is_rehearsing = false;
            gpu.wait_for(Some(painter.recorder.submit()));
            resources.go_live();
        }
        let stage = Self {
            warp: Arc::new(Warp::new(gpu, Pin::plain(size))),
            resources,
            painter,
            top,
            test_card: (test_card, card.scope),
            kept: Kept::default(),
            panel,
            canvas,
            keeps_canvas: false,
            is_canvas_current: false,
            is_output_current: false,
            controls: None,
        };
        Ok((stage, left_out))
    }

    /// Gives back the old one.
    pub fn replace_top(&mut self, top: Stack) -> Stack {
        self.kept.release(&mut self.painter.pool);
        self.is_canvas_current &= self.controls.as_ref().is_some_and(|controls| controls.freeze);
        self.invalidate();
        std::mem::replace(&mut self.top, top)
    }

    pub fn has_memory(&self) -> bool {
        self.top.has_memory()
    }

    pub fn pin(&self) -> &Pin {
        &self.warp.pin
    }

    pub fn fit_output(&mut self, venue: &Venue, output: UVec2) {
        let gpu = self.resources.gpu();
        self.warp = Arc::new(self.warp.repinned(gpu, Pin::for_venue(venue, self.painter.canvas, output)));
        self.panel.warp = Arc::new(self.panel.warp.repinned(gpu, panel_pin(output)));
        self.invalidate();
    }

    pub fn invalidate(&mut self) {
        self.is_output_current = false;
    }

    /// Shows `PANEL_SIZE` premultiplied BGRA pixels over the output, or with `None` nothing.
    pub fn show_panel(&mut self, pixels: Option<&[u8]>) {
        pixels
            .into_iter()
            .for_each(|pixels| self.panel.texture.write(self.resources.gpu(), 0, 0, PANEL_SIZE.x, pixels));
        self.panel.is_shown = pixels.is_some();
        self.invalidate();
    }

    fn weight(controls: &Controls) -> f32 {
        if controls.blackout { 0.0 } else { controls.master }
    }

    /// Takes in a frame's changes.
    pub fn update(&mut self, top: &mut StackDocument, decks: &dyn Decks) {
        let controls: Controls = top.scope.node(top.own).read();
        let is_new = self.top.update(&mut top.scope, BLACK, decks) || self.top.is_moving();
        let was_frozen = self.controls.as_ref().is_some_and(|old| old.freeze);
        if !controls.freeze && (is_new || was_frozen) {
            self.is_canvas_current = false;
            self.is_output_current &= controls.testcard || Self::weight(&controls) == 0.0;
        }
        self.is_output_current &= self.controls.replace(controls.clone()) == Some(controls);
    }

    /// Draws the picture on the canvas, where it stays while the show is frozen.
    pub fn draw_canvas(&mut self, time: Time, scope: &mut Scope, decks: &mut dyn Decks) {
        let canvas = self.painter.plainly(&self.canvas);
        self.top.draw(&mut self.painter, &canvas, &mut self.kept, time, scope, decks);
        self.is_canvas_current = true;
    }

    /// Draws the output unless it would look as it does. Says whether it drew.
    pub fn draw(
        &mut self,
        view: &wgpu::TextureView,
        time: Time,
        scope: &mut Scope,
        decks: &mut dyn Decks,
    ) -> bool {
        let Some(controls) = self.controls.clone().filter(|_| !self.is_output_current) else { return false };
        self.is_output_current = true;
        let output =
            Destination { view: view.clone(), warp: self.warp.clone(), weight: Self::weight(&controls) };
        if output.weight == 0.0 {
            self.painter.fill(&output, BLACK);
        } else if controls.testcard {
            let (card, own_scope) = &mut self.test_card;
            card.draw(&mut self.painter, &output, &mut Kept::default(), time, own_scope, &mut NoDecks);
        } else if controls.freeze || self.keeps_canvas || self.warp.magnification > MOST_DIRECT_MAGNIFICATION
        {
            if !self.is_canvas_current {
                self.draw_canvas(time, scope, decks);
            }
            self.painter.copy(&output, &self.canvas);
        } else {
            self.top.draw(&mut self.painter, &output, &mut self.kept, time, scope, decks);
        }
        if self.panel.is_shown {
            self.painter.overlay(
                &Destination { warp: self.panel.warp.clone(), weight: 1.0, ..output },
                &self.panel.texture,
            );
        }
        true
    }
}
