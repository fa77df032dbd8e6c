//! The edges of the venue's surfaces, as a texture for each canvas on which a shader reads them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use glam::UVec2;
use half::f16;

use super::edge_field::{self, Figure};
use crate::faults::locked;
use crate::gpu::{Gpu, Resources, Texture};
use crate::name;
use crate::show::venue::{FillRule, Shape, Surface};
use crate::show::{Feed, Venue};

/// Distances enlarge well, so a larger canvas needs no more.
const MOST_PIXELS: f32 = 1920.0 * 1200.0;

struct State {
    venue: Venue,
    /// By canvas, each with what it shows.
    fields: HashMap<usize, (Arc<Texture>, Vec<Figure>)>,
}

/// A resource with no name.
pub struct Outlines {
    canvas: UVec2,
    feeds: Vec<Feed>,
    /// The frame thread never locks it.
    state: Mutex<State>,
    /// Counts the venues that it has been given.
    latest: AtomicU64,
}

fn write(gpu: &Gpu, texture: &Texture, figures: &[Figure]) {
    let numbers = edge_field::bake(figures, texture.size).into_flattened();
    let bytes: Vec<u8> = numbers.into_iter().flat_map(|number| f16::from_f32(number).to_le_bytes()).collect();
    texture.write(gpu, 0, UVec2::ZERO, texture.size.x, &bytes);
}

impl Outlines {
    pub fn new(canvas: UVec2, feeds: Vec<Feed>, venue: Venue) -> Self {
        Self {
            canvas,
            feeds,
            state: Mutex::new(State { venue, fields: HashMap::new() }),
            latest: AtomicU64::new(0),
        }
    }

    fn feed(&self, canvas: usize) -> Option<&Feed> {
        self.feeds.iter().find(|feed| feed.index == canvas)
    }

    /// With no surface on it, the canvas stands for one.
    fn figures(&self, venue: &Venue, canvas: usize) -> Vec<Figure> {
        let mut figures = Vec::new();
        let own = self.feed(canvas).map(|feed| name::fold(&feed.name));
        let is_here = |surface: &&Surface| surface.feed.as_ref().map(|feed| name::fold(feed.trim())) == own;
        for Surface { shape, crop, fill, .. } in
            venue.outputs.iter().flat_map(|output| &output.surfaces).filter(is_here)
        {
            let mut figure = Figure { rings: shape.rings(), fill: *fill };
            figure.rings.iter_mut().flatten().for_each(|point| *point = crop.corner() + *point * crop.size());
            figures.extend((!figures.contains(&figure)).then_some(figure));
        }
        figures.extend(
            figures.is_empty().then(|| Figure { rings: Shape::Quad.rings(), fill: FillRule::EvenOdd }),
        );
        figures
    }

    pub(super) fn texture(&self, gpu: &Gpu, canvas: usize) -> Arc<Texture> {
        let State { venue, fields } = &mut *locked(&self.state);
        let bake = || {
            let size = self.feed(canvas).and_then(|feed| feed.size).unwrap_or(self.canvas).as_vec2();
            let size =
                (size * (MOST_PIXELS / size.element_product()).sqrt().min(1.0)).as_uvec2().max(UVec2::ONE);
            let (texture, figures) =
                (Texture::target_of(gpu, size, wgpu::TextureFormat::Rg16Float), self.figures(venue, canvas));
            write(gpu, &texture, &figures);
            (texture.into(), figures)
        };
        fields.entry(canvas).or_insert_with(bake).0.clone()
    }

    /// Bakes again, in the background, whatever a new venue changes.
    pub fn follow(self: &Arc<Self>, venue: Arc<Venue>, resources: &Resources) {
        let (outlines, ticket) = (self.clone(), self.latest.fetch_add(1, Ordering::Relaxed) + 1);
        resources.prepare(move |resources| {
            let state = &mut *locked(&outlines.state);
            if outlines.latest.load(Ordering::Relaxed) == ticket {
                state.venue = Venue::clone(&venue);
                for (canvas, (texture, shown)) in &mut state.fields {
                    let figures = outlines.figures(&venue, *canvas);
                    if figures != *shown {
                        write(resources.gpu(), texture, &figures);
                        *shown = figures;
                    }
                }
            }
            Ok(())
        });
    }
}
