//! Resolume's slices, polygons and masks.

use glam::{DMat3, DVec2, DVec3, UVec2, Vec2};
use toml_edit::{Array, InlineTable, Table};
use usvg::roxmltree::Node;

use super::put;
use super::resolume::{parameter, power};
use super::xml::{Element, Fault};
use crate::mapping::{Bend, Frame, carry, cubic, flatten, square_to};
use crate::media::WarpMesh;
use crate::show::venue::{Corners, Output, Surface, number, numbers, point_list};

/// Straight pieces for each curved one.
const STEPS: u32 = 12;
const MOST_POINTS: usize = 1 << 16;
/// A share of a slice that is too small to see.
const SLACK: f32 = 2e-5;

/// The `<v x y>` children of a node.
pub fn points(node: Option<Node<'_, '_>>) -> Result<Vec<DVec2>, Fault> {
    let point =
        |v: Node<'_, '_>| Ok(DVec2::new(v.number("x")?.unwrap_or(0.0), v.number("y")?.unwrap_or(0.0)));
    node.iter().flat_map(Node::children).filter(|v| v.is("v")).map(point).collect()
}

fn shares(points: impl IntoIterator<Item = DVec2>, of: DVec2) -> Result<Vec<Vec2>, Fault> {
    let share = |point: DVec2| Some((point / of).as_vec2()).filter(|share| Corners::is_near(*share));
    points.into_iter().map(share).collect::<Option<_>>().ok_or_else(|| "it lies too far outside".into())
}

fn corners(node: Option<Node<'_, '_>>, of: DVec2) -> Result<Corners, Fault> {
    let corners = Some(Corners(shares(points(node)?, of)?))
        .filter(|corners| corners.0.len() == 4 && corners.are_sound());
    corners.ok_or_else(|| "its corners are missing, crossed or collapsed".into())
}

/// A closed outline as straight pieces. Each `L` of its `segments` takes one point, and each `C` three.
fn contour(node: Option<Node<'_, '_>>) -> Result<Vec<DVec2>, Fault> {
    let all = points(node.and_then(|node| node.child("points")))?;
    let letters = node
        .and_then(|node| node.child("segments").and_then(|own| own.text()).or(node.attribute("segments")));
    let (mut letters, mut outline, mut at) =
        (letters.unwrap_or_default().chars().filter(char::is_ascii_alphabetic), Vec::new(), 0);
    while at < all.len() {
        let (is_curve, piece) =
            (letters.next() == Some('C'), std::array::from_fn(|index| all[(at + index) % all.len()]));
        outline.extend(
            (0..if is_curve { STEPS } else { 1 })
                .map(|step| cubic(piece, f64::from(step) / f64::from(STEPS))),
        );
        at += if is_curve { 3 } else { 1 };
    }
    if (3..=MOST_POINTS).contains(&outline.len()) {
        Ok(outline)
    } else {
        Err("its outline has too few or too many points".into())
    }
}

/// The points that the slice passes through, and how many there are each way.
fn lattice(warper: Node<'_, '_>) -> Result<Option<(UVec2, Vec<DVec2>)>, Fault> {
    let Some(lattice) = warper.child("BezierWarper") else { return Ok(None) };
    let side = |name| lattice.number(name).map(|side| side.unwrap_or(4.0).min(1e3) as u32);
    let (size, controls) =
        (UVec2::new(side("controlWidth")?, side("controlHeight")?), points(lattice.child("vertices"))?);
    if size.min_element() < 2 || size.max_element() > 256 || controls.len() != size.element_product() as usize
    {
        return Err("its warp has the wrong number of points".into());
    }
    if size.max_element() == 2 || parameter(warper, "Point Mode").is_none_or(|mode| mode == "PM_LINEAR") {
        return Ok(Some((size, controls)));
    } else if (size - 1) % 3 != UVec2::ZERO {
        return Err("its warp is not made of Bezier patches".into());
    }
    let patches = (size - 1) / 3;
    let fine = (patches * 32 + 1).min(UVec2::splat(129));
    let on_patch = |share: &Vec2| {
        let scaled = share.as_dvec2() * patches.as_dvec2();
        let patch = scaled.as_uvec2().min(patches - 1);
        let (t, first) = (scaled - patch.as_dvec2(), patch * 3);
        let row = |y: usize| {
            cubic(
                std::array::from_fn(|x| {
                    controls[(first.y as usize + y) * size.x as usize + first.x as usize + x]
                }),
                t.x,
            )
        };
        cubic(std::array::from_fn(row), t.y)
    };
    Ok(Some((fine, WarpMesh::even(fine).points.iter().map(on_patch).collect())))
}

pub struct Mask {
    outline: Vec<Vec2>,
    shows_inside: bool,
}

/// Masks as a venue has them. Resolume shows what is inside any of its inverted ones, so those become one
/// outline, joined by bridges of no width.
pub fn mask_list(masks: Vec<Mask>) -> Result<Array, Fault> {
    let (mut list, mut shown) = (Array::new(), Vec::new());
    for Mask { mut outline, shows_inside } in masks {
        if !shows_inside {
            list.push(InlineTable::from_iter([("points", point_list(&outline, 6))]));
            continue;
        }
        // Outlines that run opposite ways would cancel where they overlap.
        if outline.iter().zip(outline.iter().cycle().skip(1)).map(|(a, b)| a.perp_dot(*b)).sum::<f32>() < 0.0
        {
            outline.reverse();
        }
        let bridge = shown.first().map(|home| [outline[0], *home]);
        shown.extend(bridge.filter(|[_, home]| shown.last() != Some(home)).map(|[_, home]| home));
        shown.extend(outline.into_iter().chain(bridge.into_iter().flatten()));
    }
    if shown.len() > MOST_POINTS {
        return Err("they have too many points".into());
    } else if !shown.is_empty() {
        list.push(InlineTable::from_iter([("points", point_list(&shown, 6)), ("invert", true.into())]));
    }
    Ok(list)
}

/// The affine map that comes closest to taking each of `from` to its `to`, by least squares.
fn nearest_affine(from: &[Vec2], to: &[DVec2]) -> Option<DMat3> {
    let outer = |a: DVec3, b: DVec3| DMat3::from_cols(a * b.x, a * b.y, a * b.z);
    let pairs = from.iter().zip(to).map(|(from, to)| (from.as_dvec2().extend(1.0), to.extend(1.0)));
    let spread: DMat3 = pairs.clone().map(|(from, _)| outer(from, from)).sum();
    let pull: DMat3 = pairs.map(|(from, to)| outer(to, from)).sum();
    (from.len() == to.len() && spread.determinant() > 1e-9).then(|| pull * spread.inverse())
}

/// What a screen's layers are measured against.
pub struct Setting<'a> {
    pub composition: DVec2,
    pub screen: DVec2,
    /// Of soft edges.
    pub curve: f64,
    /// The input corners of every slice that has them.
    pub soft_inputs: &'a [Vec<DVec2>],
}

impl Setting<'_> {
    /// `place` takes its points to pixels of the screen.
    pub fn mask(&self, node: Node<'_, '_>, place: &dyn Fn(DVec2) -> DVec2) -> Result<Mask, Fault> {
        let outline = shares(contour(node.find("Contour"))?.into_iter().map(place), self.screen)?;
        // A new mask in Resolume has Invert on, and shows what is inside it.
        Ok(Mask { outline, shows_inside: parameter(node, "Invert") != Some("0") })
    }

    /// How far other soft-edged slices reach into the sides of the one that shows `min` to `max`.
    fn edge_blend(&self, layer: Node<'_, '_>, min: DVec2, max: DVec2) -> InlineTable {
        let mut widths = [0.0f64; 4];
        for other in self.soft_inputs.iter().filter(|corners| corners.len() == 4) {
            let [from, to] =
                [other[0], other[2]].map(|corner| (corner / self.composition - min) / (max - min));
            for axis in (0..2).filter(|axis| from[1 - axis] < 0.5 && to[1 - axis] > 0.5) {
                let reaches = [(from[axis], to[axis]), (1.0 - to[axis], 1.0 - from[axis])];
                for (side, (_, end)) in [axis, axis + 2]
                    .into_iter()
                    .zip(reaches)
                    .filter(|(_, (start, end))| *start < -1e-4 && *end < 1.0)
                {
                    widths[side] = widths[side].max(end);
                }
            }
        }
        let sides =
            ["left", "top", "right", "bottom"].into_iter().zip(widths).filter(|(_, width)| *width > 1e-4);
        let curve = layer.child("SoftEdgeGroup").and_then(power).unwrap_or(self.curve);
        sides.chain([("curve", curve)]).map(|(key, value)| (key, number(value))).collect()
    }

    pub fn surface(
        &self,
        layer: Node<'_, '_>,
        mut table: Table,
        lost: &mut Vec<String>,
    ) -> Result<Table, Fault> {
        let (input, warper) =
            (corners(layer.child("InputRect"), self.composition)?.quad(), layer.child("Warper"));
        // The lattice bends the slice first, and the homography then moves the result.
        let side = |name| {
            warper.and_then(|warper| warper.child("Homography")?.child(name)).or(layer.child("OutputRect"))
        };
        let (from, to) = (corners(side("src"), self.screen)?, corners(side("dst"), self.screen)?);
        let unpin = |at: DVec2| carry(square_to(from.quad()).inverse(), at / self.screen);
        let mut mesh = WarpMesh::even(UVec2::splat(2));
        let is_even = |points: &[Vec2], size| {
            points.iter().zip(WarpMesh::even(size).points).all(|(a, b)| a.abs_diff_eq(b, SLACK))
        };
        if let Some((size, points)) = warper.map(lattice).transpose()?.flatten() {
            let points = shares(points.into_iter().map(unpin), DVec2::ONE)?;
            if !is_even(&points, size) {
                mesh = WarpMesh { points, ..WarpMesh::even(size) };
            }
        }
        let ([min, right, max, _], to_input) = (input, square_to(input));
        let from_input = |at: DVec2| carry(to_input.inverse(), at / self.composition);
        let (mut shape, mut stretch) = (None, None);
        if layer.is("Polygon") {
            let shown = shape
                .insert(shares(contour(layer.child("OutputContour"))?.into_iter().map(unpin), DVec2::ONE)?);
            let taken: Vec<_> = contour(layer.child("InputContour"))?.into_iter().map(from_input).collect();
            let fits = |map: DMat3| {
                shown
                    .iter()
                    .zip(&taken)
                    .all(|(shown, taken)| carry(map, shown.as_dvec2()).abs_diff_eq(*taken, 1e-3))
            };
            stretch = nearest_affine(shown, &taken).filter(|_| !fits(DMat3::IDENTITY));
            if !fits(stretch.unwrap_or_default()) {
                lost.push("how its picture is bent between its points; it is stretched evenly".into());
            }
        }
        let is_upright = min.cmplt(max).all() && right.abs_diff_eq(Vec2::new(max.x, min.y), SLACK);
        let is_inside =
            input.iter().all(|corner| corner.abs_diff_eq(corner.clamp(Vec2::ZERO, Vec2::ONE), SLACK));
        if is_upright && is_inside && stretch.is_none() {
            put(
                &mut table,
                "crop",
                numbers([min.x, min.y, max.x - min.x, max.y - min.y].map(|share| share.clamp(0.0, 1.0))),
            );
        } else {
            let shown = |at: Vec2| carry(to_input * stretch.unwrap_or_default(), at.as_dvec2());
            mesh.uvs = Some(shares(WarpMesh::even(mesh.size).points.into_iter().map(shown), DVec2::ONE)?);
        }
        put(&mut table, "corners", point_list(&to.0, 4));
        if let Some(shape) = shape {
            put(&mut table, "shape", point_list(&shape, 6));
        } else if !is_inside {
            // What lies outside the composition stays black.
            let whole = Corners::WHOLE.map(|corner| from_input(corner.as_dvec2() * self.composition));
            put(&mut table, "shape", point_list(&shares(whole, DVec2::ONE)?, 6));
        }
        if mesh.uvs.is_some() || !is_even(&mesh.points, mesh.size) {
            let list = |points: &[Vec2]| point_list(points, mesh.size.x as usize);
            let entries = [("size", numbers(mesh.size.to_array())), ("points", list(&mesh.points))];
            put(
                &mut table,
                "mesh",
                entries
                    .into_iter()
                    .chain(mesh.uvs.as_deref().map(|uvs| ("uvs", list(uvs))))
                    .collect::<InlineTable>(),
            );
        }
        match parameter(layer, "SoftEdgeEnable") {
            Some("1") if is_upright => {
                put(&mut table, "edge_blend", self.edge_blend(layer, min.as_dvec2(), max.as_dvec2()))
            }
            Some("1") => lost.push("the soft edges of its turned input".into()),
            _ => {}
        }
        let surface = Surface { mesh: Some(mesh.into()), ..Surface::at(to) };
        let bend = Bend::new(&surface, Frame::new(&Output::default(), UVec2::ONE));
        let place = |at| flatten(bend.on_output(from_input(at))) * self.screen;
        let masks = layer.children().filter(|mask| mask.is("SliceMask") && super::resolume::is_enabled(mask));
        let masks = masks.filter_map(|mask| {
            self.mask(mask, &place)
                .map_err(|reason| lost.push(format!("its mask, as {}", reason.message)))
                .ok()
        });
        let masks = mask_list(masks.collect())?;
        if !masks.is_empty() {
            put(&mut table, "masks", masks);
        }
        Ok(table)
    }
}
