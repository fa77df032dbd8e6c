//! Lines, dots and words over an output: its grid and name, and the handles of the editor.

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_10X20;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};
use glam::{DMat3, DVec2, UVec2, Vec4};

use super::frame::{Frame, carry};
use super::shade::{ShadeVertex, quad, rectangle};

const BACKING: Vec4 = Vec4::new(0.0, 0.0, 0.0, 0.75);

/// The lit pixels of some text, as runs: where each starts, and its length.
struct Runs(Vec<(Point, i32)>);

impl OriginDimensions for Runs {
    fn size(&self) -> Size {
        Size::new_equal(1 << 14)
    }
}

impl DrawTarget for Runs {
    type Color = BinaryColor;
    type Error = !;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), !> {
        for Pixel(at, _) in pixels {
            match self.0.last_mut() {
                Some((start, length)) if *start + Point::new(*length, 0) == at => *length += 1,
                _ => self.0.push((at, 1)),
            }
        }
        Ok(())
    }
}

/// Triangles in premultiplied colours, placed in pixels.
#[derive(Clone)]
pub struct Marks {
    pub(super) vertices: Vec<ShadeVertex>,
    size: UVec2,
    /// To pixels from those of the output as the audience sees it.
    upright: DMat3,
}

impl Marks {
    pub fn new(frame: Frame) -> Self {
        let upright = frame.turned * DMat3::from_scale(frame.upright.as_dvec2().recip());
        Self { vertices: Vec::new(), size: frame.size, upright }
    }

    fn fill(&mut self, corners: [DVec2; 4], color: Vec4) {
        self.vertices.extend(quad(corners).map(|at| ShadeVertex::new(at.extend(1.0), self.size, color)));
    }

    pub fn line(&mut self, from: DVec2, to: DVec2, width: f64, color: Vec4) {
        let aside = (to - from).normalize_or_zero().perp() * width / 2.0;
        self.fill([from - aside, to - aside, to + aside, from + aside], color);
    }

    pub fn ring(&mut self, points: &[DVec2], width: f64, color: Vec4) {
        points
            .iter()
            .zip(points.iter().cycle().skip(1))
            .for_each(|(from, to)| self.line(*from, *to, width, color));
    }

    /// A square with a dark rim.
    pub fn dot(&mut self, at: DVec2, radius: f64, color: Vec4) {
        self.fill(rectangle(at - radius - 1.0, at + radius + 1.0), BACKING);
        self.fill(rectangle(at - radius, at + radius), color);
    }

    /// The pixel at a share of the way across and down the output, as the audience sees it.
    pub fn spot(&self, share: DVec2) -> DVec2 {
        let extent = self.upright.inverse().transform_vector2(self.size.as_dvec2()).abs();
        carry(self.upright, share * extent)
    }

    /// Words on a dark card, upright for the audience. `anchor` is the share of the card that lies before `at`.
    pub fn text(&mut self, text: &str, at: DVec2, anchor: DVec2, zoom: f64, color: Vec4) {
        let style = MonoTextStyle::new(&FONT_10X20, BinaryColor::On);
        let (text, mut runs) =
            (Text::with_baseline(text, Point::zero(), style, Baseline::Top), Runs(Vec::new()));
        let Ok(_) = text.draw(&mut runs);
        let card = DVec2::new(text.bounding_box().size.width.into(), text.bounding_box().size.height.into());
        let upright = self.upright;
        let place =
            |point: DVec2| at.round() + upright.transform_vector2((point - (card * anchor).round()) * zoom);
        self.fill(rectangle(DVec2::splat(-3.0), card + 3.0).map(place), BACKING);
        for (start, length) in runs.0 {
            let start = DVec2::new(start.x.into(), start.y.into());
            self.fill(rectangle(start, start + DVec2::new(length.into(), 1.0)).map(place), color);
        }
    }

    /// The output's name and size, in its middle.
    pub(super) fn name(&mut self, name: &str) {
        let zoom = f64::from(self.size.min_element() / 240).max(1.0);
        let name: String = name.chars().take(60).collect();
        let text = format!("{name} {}x{}", self.size.x, self.size.y);
        self.text(&text, self.spot(DVec2::new(0.5, 0.375)), DVec2::splat(0.5), zoom, Vec4::ONE);
    }

    /// Squares on the projector's own pixels, whatever the mapping, and a border on the outermost.
    pub(super) fn grid(&mut self) {
        let (size, cell) = (self.size.as_dvec2(), (self.size.min_element() / 9).max(4) as usize);
        for (axis, other) in [(0, 1), (1, 0)] {
            for at in (0..self.size[axis]).step_by(cell).chain([self.size[axis] - 1]) {
                let from = DVec2::AXES[axis] * (f64::from(at) + 0.5);
                self.line(from, from + DVec2::AXES[other] * size, 1.0, Vec4::ONE);
            }
        }
    }
}
