//! Pinned quads that do not overlap, as triangles which the compositor can draw on directly.

use std::collections::HashMap;

use glam::{DVec2, I64Vec2};

use super::shade::quad;
use super::warp::signed_area;
use super::{Pin, WarpVertex};

type Quad = [DVec2; 4];

/// Rounding error, in pixels, that changes no picture.
const SLACK: f64 = 1e-2;

/// `outline` with each edge moved outwards by its distance, if that leaves a sound shape.
fn grown(outline: Quad, distances: [f64; 4]) -> Option<Quad> {
    let edge = |of: &Quad, index: usize| of[(index + 1) % 4] - of[index % 4];
    let moved = [0, 1, 2, 3].map(|index| {
        let (before, after) = (edge(&outline, index + 3).normalize(), edge(&outline, index).normalize());
        outline[index]
            + (before * distances[index] - after * distances[(index + 3) % 4]) / before.perp_dot(after).abs()
    });
    (0..4).all(|index| edge(&moved, index).dot(edge(&outline, index)) > 0.0).then_some(moved)
}

fn are_apart(one: &Quad, other: &Quad) -> bool {
    let has_dividing_edge = |one: &Quad, other: &Quad| {
        (0..4).any(|index| {
            let inwards = (one[(index + 1) % 4] - one[index]).normalize().perp() * signed_area(*one).signum();
            other.iter().all(|corner| (*corner - one[index]).dot(inwards) < SLACK)
        })
    };
    has_dividing_edge(one, other) || has_dividing_edge(other, one)
}

fn any_overlap(outlines: &[Quad]) -> bool {
    let bound = |quad: &Quad| {
        (quad.iter().copied().fold(quad[0], DVec2::min), quad.iter().copied().fold(quad[0], DVec2::max))
    };
    let mut boxes: Vec<_> = outlines.iter().map(|quad| (bound(quad), quad)).collect();
    boxes.sort_by(|a, b| a.0.0.x.total_cmp(&b.0.0.x));
    boxes.iter().enumerate().any(|(index, ((min, max), one))| {
        let across = boxes[index + 1..].iter().take_while(|((other, _), _)| other.x < max.x);
        across
            .filter(|((top, bottom), _)| top.y < max.y && bottom.y > min.y)
            .any(|(_, other)| !are_apart(one, other))
    })
}

/// Each quad has a pixel-wide ramp along its edges, which smooths them at no cost per pixel. An edge that lies
/// between pixels or against another quad needs none. `None` if any two would overlap.
pub fn tile(pins: &[Pin]) -> Option<Vec<WarpVertex>> {
    let outlines = pins.iter().map(|pin| pin.outline(pin.crop)).collect::<Option<Vec<_>>>()?;
    let key = |outline: &Quad, index: usize| {
        let [a, b]: [I64Vec2; 2] =
            [index, (index + 1) % 4].map(|end| (outline[end] * 16.0 + 0.37).floor().as_i64vec2());
        if a.to_array() < b.to_array() { (a, b) } else { (b, a) }
    };
    let mut uses = HashMap::new();
    for outline in &outlines {
        (0..4).for_each(|index| *uses.entry(key(outline, index)).or_insert(0) += 1);
    }
    let (mut vertices, mut reaches) = (Vec::new(), Vec::new());
    for (pin, outline) in pins.iter().zip(outlines) {
        let fades = [0, 1, 2, 3].map(|index| {
            let (from, to) = (outline[index], outline[(index + 1) % 4]);
            let is_crisp = (from - from.round()).abs().max((to - from.round()).abs()).min_element() < SLACK;
            if is_crisp || uses[&key(&outline, index)] > 1 { 0.0 } else { 0.5 }
        });
        let ring = |corners: Quad, weight| {
            let [a, b, c, d] = corners.map(|at| Some(WarpVertex::new(pin, pin.to_canvas(at)?, weight)));
            Some([a?, b?, c?, d?])
        };
        let reach = grown(outline, fades)?;
        let (inner, outer) = (ring(grown(outline, fades.map(|fade| -fade))?, 1.0)?, ring(reach, 0.0)?);
        let faded = (0..4).filter(|index| fades[*index] > 0.0);
        vertices.extend(quad(inner));
        vertices
            .extend(faded.flat_map(|i| quad([outer[i], outer[(i + 1) % 4], inner[(i + 1) % 4], inner[i]])));
        reaches.push(reach);
    }
    (!any_overlap(&reaches)).then_some(vertices)
}
