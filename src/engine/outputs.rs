//! The last steps of a frame: from the picture to each output.

use std::sync::Arc;

use glam::{UVec2, Vec4};

use super::stage::{BLACK, Stage};
use crate::attribute::Scope;
use crate::clock::Time;
use crate::gpu::{Gpu, Texture};
use crate::mapping::{Pin, Port, Screen, Target, Warp};
use crate::picture::{Destination, Kept, NoDecks};
use crate::scene::SceneManager;
use crate::show::Controls;
use crate::show::venue::Shows;
use crate::world::World;

/// The size of the picture that carries help and statistics.
pub const PANEL_SIZE: UVec2 = UVec2::new(600, 500);
/// Past this many output pixels for each of the canvas, drawing small and enlarging is the cheaper way.
const MOST_DIRECT_MAGNIFICATION: f32 = 1.15;

pub struct Panel {
    pub texture: Texture,
    warp: Arc<Warp>,
    /// The output whose view it lies on, while it is shown.
    output: Option<usize>,
}

fn panel_pin(output: UVec2) -> Pin {
    let zoom = (output.y / 1000).max(1);
    Pin::shifted(PANEL_SIZE, UVec2::splat(16 * zoom), zoom, output)
}

impl Panel {
    pub fn new(gpu: &Gpu) -> Self {
        let warp = Arc::new(Warp::new(gpu, panel_pin(PANEL_SIZE)));
        Self { texture: Texture::target(gpu, PANEL_SIZE), warp, output: None }
    }
}

/// The show at the frame that is drawn.
pub struct Playing<'a> {
    pub frame: u64,
    pub time: Time,
    pub scope: &'a mut Scope,
    pub scenes: &'a mut SceneManager,
}

impl Playing<'_> {
    /// The first of the first deck's scene, or else of the top level.
    fn world(&mut self) -> Option<&mut World> {
        let scene = self.scenes.playing(0).map(|scene| self.scenes.scope_mut(scene));
        scene.and_then(Scope::first_branch_mut).or(self.scope.first_branch_mut())
    }
}

impl Stage {
    /// Shows `PANEL_SIZE` premultiplied BGRA pixels over an output, or with `None` nothing.
    pub fn show_panel(&mut self, shown: Option<(usize, &[u8])>) {
        shown.iter().for_each(|(_, pixels)| {
            self.panel.texture.write(self.resources.gpu(), 0, UVec2::ZERO, PANEL_SIZE.x, pixels)
        });
        self.panel.output = shown.map(|(output, _)| output);
        self.invalidate();
    }

    /// Draws a pixel with every pipeline of every output, since drivers finish compiling on first use.
    pub(super) fn rehearse_outputs(&mut self) {
        let (scratch, recorder) = (self.painter.pool.take(), &mut self.painter.recorder);
        let port = Port {
            view: &scratch.view,
            corner: UVec2::ZERO,
            size: scratch.size.min(UVec2::splat(8)),
            level: 1.0,
        };
        for screen in (0..).map_while(|output| self.mapper.screen(output)) {
            screen.rehearse(recorder, port, &self.canvases);
        }
        self.resources.gpu().wait_for(recorder.submit());
        self.painter.pool.give(scratch);
    }

    /// Lays the outputs out for the sizes of their targets.
    pub fn fit(&mut self, targets: &[Target]) {
        for target in targets {
            if self.mapper.fit(target.output, target.size) {
                self.invalidate();
            }
        }
    }

    fn draw_card(&mut self, to: &Destination, time: Time) {
        let (card, scope) = &mut self.test_card;
        card.draw(&mut self.painter, to, &mut Kept::default(), time, scope, &mut NoDecks);
    }

    /// Has the compositor's last pass draw the surfaces.
    fn draw_direct(&mut self, output: &Destination, controls: &Controls, now: &mut Playing<'_>) {
        let decks = &mut now.scenes.at(now.frame);
        if controls.testcard {
            self.draw_card(output, now.time);
        } else if controls.freeze
            || self.keeps_canvas
            || output.warp.magnification > MOST_DIRECT_MAGNIFICATION
        {
            if !self.is_canvas_current {
                self.draw_canvas(now.time, now.scope, decks);
            }
            self.painter.copy(output, &self.canvases[0].texture);
        } else {
            self.top.draw(&mut self.painter, output, &mut self.kept, now.time, now.scope, decks);
        }
    }

    /// Draws all that a screen's surfaces read, unless another's has had it drawn.
    fn draw_sources(&mut self, screen: &Screen, controls: &Controls, now: &mut Playing<'_>) {
        let world_view = screen.view().filter(|view| view.shows_world());
        if controls.testcard {
            let unmade = (!std::mem::replace(&mut self.has_card, true)).then(|| self.card.renew());
            let textures = unmade.into_iter().chain(world_view.map(|view| view.picture.renew()));
            for card in textures.map(|texture| self.painter.plainly(texture)).collect::<Vec<_>>() {
                self.draw_card(&card, now.time);
            }
            return screen.prepare(&mut self.painter.recorder, std::slice::from_ref(&self.card));
        }
        if !self.is_canvas_current {
            self.draw_canvas(now.time, now.scope, &mut now.scenes.at(now.frame));
        }
        if let Some(view) = world_view.filter(|_| !controls.freeze) {
            let (target, recorder) = (&view.picture.renew().view, &mut self.painter.recorder);
            match now.world() {
                Some(world) => world.draw_from(view.lens.matrices(), recorder, target, BLACK),
                None => _ = recorder.pass_on(target, Some(BLACK)),
            }
        }
        screen.prepare(&mut self.painter.recorder, &self.canvases);
    }

    /// Draws every target, unless all would look as they do. Those that share a view stand together.
    /// Says whether it drew.
    pub fn draw(&mut self, targets: &[Target], mut now: Playing<'_>) -> bool {
        self.fit(targets);
        let wanted = targets.iter().fold(0, |all, target| all | 1u64.unbounded_shl(target.output as u32));
        if std::mem::replace(&mut self.is_output_current, true) && wanted & !self.current_outputs == 0 {
            return false;
        }
        let Some(controls) = self.controls.clone().filter(|_| wanted != 0) else {
            self.is_output_current = false;
            return false;
        };
        self.current_outputs = wanted;
        let shows_world = self.mapper.venue().outputs.iter().any(|output| output.shows == Shows::World);
        self.dresses_world =
            shows_world && now.world().is_some_and(|world| world.pictures().next().is_some());
        let (level, is_named) =
            (Self::weight(&controls), controls.testcard && self.mapper.venue().outputs.len() > 1);
        for sharing in targets.chunk_by(|a, b| a.view == b.view) {
            let view = &sharing[0].view;
            let whole = Target::new(0, view).size;
            let with_screen = |target: &Target| {
                let screen =
                    self.mapper.screen(target.output).filter(|screen| screen.size() == target.size)?;
                Some((
                    target.output,
                    Port { view, corner: target.corner, size: target.size, level },
                    screen.clone(),
                ))
            };
            let screens: Vec<_> = sharing.iter().filter_map(with_screen).collect();
            let direct = screens
                .first()
                .and_then(|(_, port, screen)| screen.warp.clone().filter(|_| port.size == whole));
            if level == 0.0 {
                self.painter.recorder.pass_on(view, Some(BLACK));
            } else if let Some(warp) = direct {
                self.draw_direct(
                    &Destination { view: view.clone(), warp, weight: level },
                    &controls,
                    &mut now,
                );
            } else {
                screens.iter().for_each(|(.., screen)| self.draw_sources(screen, &controls, &mut now));
                self.painter.recorder.pass_on(view, Some(Vec4::ZERO));
                let canvases =
                    if controls.testcard { std::slice::from_ref(&self.card) } else { &self.canvases };
                screens.iter().for_each(|(_, port, screen)| {
                    screen.draw_surfaces(&mut self.painter.recorder, *port, canvases)
                });
            }
            for (output, port, screen) in screens.iter().filter(|_| level > 0.0) {
                let grid = screen.grid().filter(|_| controls.grid);
                let name = screen.name().filter(|_| controls.grid || is_named);
                let flats = screen.shades().chain(grid).chain(name).chain(self.mapper.marks(*output));
                screen.draw_flats(&mut self.painter.recorder, *port, flats);
            }
            if sharing.iter().any(|target| Some(target.output) == self.panel.output) {
                self.panel.warp = Arc::new(self.panel.warp.repinned(self.resources.gpu(), panel_pin(whole)));
                let panel = Destination { view: view.clone(), warp: self.panel.warp.clone(), weight: 1.0 };
                self.painter.overlay(&panel, &self.panel.texture);
            }
        }
        true
    }
}
