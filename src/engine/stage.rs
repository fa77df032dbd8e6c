//! Everything that the engine keeps on the GPU.

use glam::{UVec2, Vec4};

use super::outputs::Panel;
use crate::attribute::{Color, Scope};
use crate::clock::Time;
use crate::gpu::{Gpu, Resources};
use crate::mapping::{Canvas, Mapper, Sources};
use crate::media::SoundPicture;
use crate::picture::{Calendar, Decks, FeedSizes, Hearing, Kept, Outlines, Painter, Stack};
use crate::playback::{LiveInput, Soundboard};
use crate::problem::Problem;
use crate::scene::{Preload, Progress, SceneManager};
use crate::show::{Controls, StackDocument, Venue};

pub const BLACK: Vec4 = Color::BLACK.0;

pub struct Stage {
    pub resources: Resources,
    pub painter: Painter,
    pub mapper: Mapper,
    pub soundboard: std::sync::Arc<Soundboard>,
    hearing: std::sync::Arc<Hearing>,
    outlines: std::sync::Arc<Outlines>,
    /// A render has none.
    calendar: Option<Calendar>,
    pub top: Stack,
    pub(super) test_card: (Stack, Scope),
    pub(super) kept: Kept,
    pub(super) panel: Panel,
    /// The canvas, and then the feeds.
    pub(super) canvases: Vec<Canvas>,
    /// Stands in for all of them while the test card shows.
    pub(super) card: Canvas,
    pub(super) has_card: bool,
    /// Whether a projector shows a world that wears pictures, which only drawing the canvas brings up to date.
    pub(super) dresses_world: bool,
    /// Draws through the canvas even where the output could take the picture directly.
    pub keeps_canvas: bool,
    pub(super) is_canvas_current: bool,
    pub(super) is_output_current: bool,
    /// A bit for each output that was drawn last.
    pub(super) current_outputs: u64,
    pub(super) controls: Option<Controls>,
}

impl Stage {
    /// Preloads the whole show. The problems are those of the layers and scenes left out.
    pub fn load(
        gpu: &Gpu,
        size: UVec2,
        venue: Venue,
        scenes: &mut SceneManager,
        top: &mut StackDocument,
        progress: &dyn Progress,
        rehearses: bool,
    ) -> Result<(Self, Vec<Problem>), Problem> {
        gpu.check_size("the canvas", size)?;
        let resources = Resources::new(gpu);
        LiveInput::connect(&venue.media.inputs, &resources);
        let preload = Preload { resources: &resources, progress, rehearses };
        let mut painter = Painter::new(&resources, size)?;
        let StackDocument { layers, scope, file, feeds, .. } = top;
        let sources =
            Sources::new(size, feeds.iter().map(|feed| (feed.name.as_str(), feed.size.unwrap_or(size))));
        for feed in &sources.sizes()[1..] {
            gpu.check_size("a feed", *feed)?;
            // A deck's scene may need scratch targets while the top level holds two.
            gpu.attempt(|| painter.add_feed(*feed, Stack::SCRATCH_TARGETS + 2))?;
        }
        resources.set("", FeedSizes(sources.sizes()[1..].to_vec()));
        let outlines = resources.set("", Outlines::new(size, feeds.clone(), venue.clone()));
        let (mut left_out, scene_targets) = scenes.init(&preload, &painter);
        let (top, missing) = Stack::load(layers, file.as_ref(), BLACK, scope, &resources, size)?;
        left_out.extend(missing);
        let mut card =
            StackDocument::of_shader("test_card.wgsl", include_str!("../../shaders/test_card.wgsl"))?;
        let (test_card, _) = Stack::load(&card.layers, None, BLACK, &mut card.scope, &resources, size)?;
        let targets = Stack::SCRATCH_TARGETS + scene_targets + top.kept_targets();
        gpu.attempt(|| painter.pool.reserve(targets))?;
        painter.surfaces = venue.crops();
        let mapper = Mapper::new(&resources, venue, sources)?;
        let canvas = |size: &UVec2| gpu.attempt(|| Canvas::new(gpu, *size));
        let canvases = mapper.sources().sizes().iter().map(canvas).collect::<Result<Vec<_>, _>>()?;
        let (panel, card_canvas) = (Panel::new(gpu), canvas(&size)?);
        if rehearses {
            let stage = painter.plainly(&canvases[0].texture);
            painter.is_rehearsing = true;
            painter.rehearse(&stage);
            painter.overlay(&stage, &panel.texture);
            top.rehearse(&mut painter, &stage, scope);
            test_card.rehearse(&mut painter, &stage, &mut card.scope);
            scenes.rehearse(&preload, &mut painter, &stage);
            painter.is_rehearsing = false;
            gpu.wait_for(painter.recorder.submit());
            resources.go_live();
        }
        let mut stage = Self {
            mapper,
            soundboard: Soundboard::shared(&resources),
            hearing: Hearing::shared(&resources)?,
            outlines,
            calendar: rehearses.then(Calendar::local),
            resources,
            painter,
            top,
            test_card: (test_card, card.scope),
            kept: Kept::default(),
            panel,
            canvases,
            card: card_canvas,
            has_card: false,
            dresses_world: false,
            current_outputs: 0,
            keeps_canvas: false,
            is_canvas_current: false,
            is_output_current: false,
            controls: None,
        };
        if rehearses {
            stage.rehearse_outputs();
        }
        Ok((stage, left_out))
    }

    /// Gives back the old one.
    pub fn replace_top(&mut self, top: Stack) -> Stack {
        self.kept.release(&mut self.painter.pool);
        self.is_canvas_current &= self.controls.as_ref().is_some_and(|controls| controls.freeze);
        self.invalidate();
        std::mem::replace(&mut self.top, top)
    }

    /// Whether any shader that is loaded reads the sound.
    pub fn reads_sound(&self) -> bool {
        self.hearing.is_read()
    }

    /// Gives shaders the sound, from the next update on. It is uploaded when one of them is drawn.
    pub fn hear(&mut self, spectrum: &[u8; 512], waveform: &[u8; 512]) {
        self.hearing.hear(SoundPicture { spectrum: *spectrum, waveform: *waveform });
    }

    pub fn has_memory(&self) -> bool {
        self.top.has_memory()
    }

    pub fn invalidate(&mut self) {
        self.is_output_current = false;
    }

    pub(super) fn weight(controls: &Controls) -> f32 {
        if controls.blackout { 0.0 } else { controls.master }
    }

    /// Takes in a frame's changes.
    pub fn update(&mut self, top: &mut StackDocument, decks: &dyn Decks, time: Time) {
        let controls: Controls = top.scope.node(top.own).read();
        self.painter.date = self.calendar.as_ref().map(Calendar::today);
        let is_new = self.top.play(&mut top.scope, BLACK, decks, time)
            || self.top.is_moving()
            || self.canvases.len() > 1 && self.top.has_new_deck();
        if self.mapper.poll() {
            LiveInput::connect(&self.mapper.venue().media.inputs, &self.resources);
            self.painter.surfaces = self.mapper.venue().crops();
            self.outlines.follow(self.mapper.venue().clone(), &self.resources);
            // The new venue may show a canvas that the old one left undrawn.
            self.is_canvas_current &= controls.freeze;
            self.invalidate();
        }
        let was_frozen = self.controls.as_ref().is_some_and(|old| old.freeze);
        if !controls.freeze && (is_new || was_frozen) {
            self.is_canvas_current = false;
            self.is_output_current &= controls.testcard || Self::weight(&controls) == 0.0;
        }
        self.is_output_current &= self.controls.replace(controls.clone()) == Some(controls);
    }

    /// Draws the canvas and the feeds, those that any output shows. They stay while the show is frozen.
    pub fn draw_canvas(&mut self, time: Time, scope: &mut Scope, decks: &mut dyn Decks) {
        if self.mapper.reads(0) || self.dresses_world {
            let canvas = self.painter.plainly(self.canvases[0].renew());
            self.top.draw(&mut self.painter, &canvas, &mut self.kept, time, scope, decks);
        }
        for feed in (1..self.canvases.len()).filter(|feed| self.mapper.reads(*feed)) {
            self.painter.turn_to(feed);
            let to = self.painter.plainly(self.canvases[feed].renew());
            self.top.draw_feed(&mut self.painter, (&to, BLACK), &mut self.kept, time, scope, decks);
        }
        self.painter.turn_to(0);
        self.is_canvas_current = true;
    }
}

impl super::Engine {
    /// Whether any shader of the show reads the sound.
    pub(crate) fn reads_sound(&self) -> bool {
        self.stage.reads_sound()
    }
}
