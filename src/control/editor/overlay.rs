//! What the editor draws over each output.

use glam::{DVec2, Vec4};

use super::Editor;
use super::handles::{Handle, handles, is_inline};
use crate::mapping::{Bend, Frame, Marks, outline};
use crate::show::venue::{Output, Surface};

const SURFACE: Vec4 = Vec4::new(0.1, 0.9, 1.0, 1.0);
const MASK: Vec4 = Vec4::new(1.0, 0.3, 0.8, 1.0);
const PAIR: Vec4 = Vec4::new(0.3, 1.0, 0.3, 1.0);
const SELECTED: Vec4 = Vec4::new(1.0, 0.85, 0.0, 1.0);
/// An object with more vertices would be hidden by its dots; its vertices can still be picked.
const MOST_DOTS: usize = 3000;

fn draw_mesh(marks: &mut Marks, surface: &Surface, frame: Frame) {
    let (bend, Some(mesh)) =
        (Bend::new(surface, frame), surface.mesh.as_ref().filter(|mesh| is_inline(mesh)))
    else {
        return;
    };
    for (along, across) in [(0, 1), (1, 0)] {
        let steps = (mesh.size[along] - 1) * (48 / mesh.size[along]).max(1);
        for line in (0..mesh.size[across]).map(|line| f64::from(line) / f64::from(mesh.size[across] - 1)) {
            let at = |step| {
                bend.to_pixels(
                    DVec2::AXES[across] * line + DVec2::AXES[along] * f64::from(step) / f64::from(steps),
                )
            };
            (0..steps).for_each(|step| marks.line(at(step), at(step + 1), 1.0, SURFACE * 0.6));
        }
    }
}

fn describe(handle: Handle, output: &Output) -> String {
    let surface =
        |index: usize| output.surfaces[index].name.clone().unwrap_or(format!("surface {}", index + 1));
    let part = match handle {
        Handle::Corner(_, index) => format!(" corner {}", index + 1),
        Handle::Body(_) => String::new(),
        Handle::Node { index, .. } => format!(" mesh point {}", index + 1),
        Handle::Outline { index, .. } => format!(" outline point {}", index + 1),
        Handle::Mask { mask, index, .. } => format!(" mask {} point {}", mask + 1, index + 1),
        Handle::Pair(index) => format!(" point {}", index + 1),
    };
    handle.owner().map_or(output.name.clone(), surface) + &part
}

/// Broken at spaces into lines of at most `width` letters.
fn wrap(text: &str, width: usize) -> String {
    let mut used = 0;
    let place = |word: &str| {
        let breaks = used > 0 && used + word.chars().count() > width;
        used = word.chars().count() + if breaks { 0 } else { used };
        format!("{}{word}", if breaks { "\n" } else { "" })
    };
    text.split_inclusive(' ').map(place).collect()
}

impl Editor {
    pub(super) fn marks(&self, index: usize) -> Marks {
        let (output, frame) = (&self.venue.outputs[index], self.frame_of(index));
        let (selected, mut marks) = (self.selected.filter(|_| index == self.output), Marks::new(frame));
        let (chosen, zoom) = (selected.and_then(Handle::owner), f64::from(frame.upright.y / 1000).max(1.0));
        for (place, surface) in output.surfaces.iter().enumerate() {
            let color = if chosen == Some(place) { SELECTED } else { SURFACE };
            Bend::new(surface, frame).outlines().iter().for_each(|ring| marks.ring(ring, zoom, color));
        }
        chosen.into_iter().for_each(|surface| draw_mesh(&mut marks, &output.surfaces[surface], frame));
        let masks = output.surfaces.iter().flat_map(|surface| &surface.trim.masks).chain(&output.trim.masks);
        masks.for_each(|mask| marks.ring(&outline(mask, frame), zoom, MASK));
        if self.venue.object.as_ref().is_some_and(|object| object.positions.len() <= MOST_DOTS) {
            self.vertices(index, |_| true)
                .iter()
                .for_each(|vertex| marks.dot(vertex.pixel, 2.0 * zoom, SURFACE));
        }
        let lights = self.lights(index);
        for handle in handles(output, chosen) {
            let at = handle.pixel(output, frame);
            let (radius, color) = match handle {
                Handle::Corner(None, _) => (7.0, Vec4::ONE),
                Handle::Corner(..) => (4.0, SURFACE),
                Handle::Mask { .. } => (3.0, MASK),
                Handle::Pair(_) => (1.0, PAIR),
                _ => (2.5, SURFACE),
            };
            if let Handle::Pair(pair) = handle {
                let lit = lights(output.pairs[pair].world).unwrap_or(at);
                marks.line(at, lit, 1.0, PAIR * 0.6);
                DVec2::AXES
                    .iter()
                    .for_each(|axis| marks.line(at - axis * 9.0 * zoom, at + axis * 9.0 * zoom, zoom, PAIR));
                let label = format!("{}: {:.1}", pair + 1, at.distance(lit));
                marks.text(&label, at, DVec2::new(-0.2, -0.6), zoom, PAIR);
            }
            marks.dot(at, radius * zoom, if Some(handle) == selected { SELECTED } else { color });
        }
        let mut status = format!("{}: H for keys", output.name);
        if let Some(handle) = selected {
            // A corner that is off the object is found again by following these.
            let (at, size) = (handle.pixel(output, frame), frame.size.as_dvec2());
            for axis in DVec2::AXES.iter().filter(|_| !matches!(handle, Handle::Body(_))) {
                marks.line(at * (1.0 - axis), at * (1.0 - axis) + size * axis, 1.0, SELECTED * 0.5);
            }
            status = format!("{} at {:.1}, {:.1}", describe(handle, output), at.x, at.y);
        }
        if index == self.output && !self.message.is_empty() {
            status = format!(
                "{}\n{status}",
                wrap(&self.message, (f64::from(frame.upright.x) / zoom / 11.0) as usize)
            );
        }
        marks.text(&status, marks.spot(DVec2::new(0.5, 0.98)), DVec2::new(0.5, 1.0), zoom, Vec4::ONE);
        marks
    }
}
