//! The points of an output that can be dragged, and what moving one does to the venue and its file.

use std::sync::Arc;

use glam::{DVec2, Vec2};
use toml_edit::Value;

use crate::attribute::Origin;
use crate::mapping::{Bend, Frame, carry};
use crate::media::WarpMesh;
use crate::show::venue::{Corners, Outline, Output, Shape, Trim, numbers, point_list};

/// A surface, by its place, or with `None` the output itself.
pub type Owner = Option<usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Corner(Owner, usize),
    /// All of a surface's corners together.
    Body(usize),
    Node {
        surface: usize,
        index: usize,
    },
    Outline {
        surface: usize,
        ring: usize,
        index: usize,
    },
    Mask {
        owner: Owner,
        mask: usize,
        index: usize,
    },
    Pair(usize),
}

pub fn trim(output: &Output, owner: Owner) -> &Trim {
    owner.map_or(&output.trim, |surface| &output.surfaces[surface].trim)
}

pub fn trim_mut(output: &mut Output, owner: Owner) -> &mut Trim {
    match owner {
        Some(surface) => &mut output.surfaces[surface].trim,
        None => &mut output.trim,
    }
}

/// The table of a surface, or of the output.
pub fn origin(output: usize, owner: Owner) -> Origin {
    [("output", output)].into_iter().chain(owner.map(|surface| ("surface", surface))).collect()
}

fn mask_points(outline: &Outline) -> &[Vec2] {
    match outline {
        Outline::Polygon(points) | Outline::Bezier(points) => points,
        Outline::Image(_) => &[],
    }
}

/// Whether its points are in the venue file, and not in one of their own.
pub fn is_inline(mesh: &WarpMesh) -> bool {
    mesh.levels.is_none()
}

/// In the order in which Tab goes through them. Only the `chosen` surface offers more than its corners.
pub fn handles(output: &Output, chosen: Owner) -> Vec<Handle> {
    let of_trim = |owner: Owner| {
        let own = trim(output, owner);
        let masks = own.masks.iter().enumerate().filter(move |_| owner.is_none() || owner == chosen);
        let points = masks.flat_map(move |(mask, own)| {
            (0..mask_points(&own.outline).len()).map(move |index| Handle::Mask { owner, mask, index })
        });
        (0..own.corners.0.len()).map(move |index| Handle::Corner(owner, index)).chain(points)
    };
    let mut all: Vec<_> = (0..output.pairs.len()).map(Handle::Pair).collect();
    for (surface, own) in output.surfaces.iter().enumerate() {
        all.extend(of_trim(Some(surface)));
        if let Some(mesh) = own.mesh.as_ref().filter(|mesh| chosen == Some(surface) && is_inline(mesh)) {
            all.extend((0..mesh.points.len()).map(|index| Handle::Node { surface, index }));
        }
        if let (Shape::Polygon(rings), true) = (&own.shape, chosen == Some(surface)) {
            for (ring, points) in rings.iter().enumerate() {
                all.extend((0..points.len()).map(|index| Handle::Outline { surface, ring, index }));
            }
        }
    }
    all.extend(of_trim(None));
    all
}

/// To a millionth, as the file will hold it.
pub fn tidy(point: DVec2) -> Vec2 {
    ((point * 1e6).round() / 1e6).as_vec2()
}

/// The point of a surface that lands on `pixel`, by Newton's method from `near`.
fn unbend(bend: &Bend<'_>, pixel: DVec2, near: DVec2) -> DVec2 {
    (0..12).fold(near, |local, _| {
        let here = bend.to_pixels(local);
        let [x, y] = DVec2::AXES.map(|axis| (bend.to_pixels(local + axis * 1e-5) - here) * 1e5);
        local + (glam::DMat2::from_cols(x, y).inverse() * (pixel - here)).clamp_length_max(0.5)
    })
}

impl Handle {
    pub fn owner(self) -> Owner {
        match self {
            Self::Corner(owner, _) | Self::Mask { owner, .. } => owner,
            Self::Body(surface) | Self::Node { surface, .. } | Self::Outline { surface, .. } => Some(surface),
            Self::Pair(_) => None,
        }
    }

    /// How many of the window's pixels there are for each that the pairs are counted in.
    fn pair_scale(output: &Output, frame: Frame) -> DVec2 {
        frame.size.as_dvec2() / output.size.unwrap_or(frame.size).as_dvec2()
    }

    pub fn pixel(self, output: &Output, frame: Frame) -> DVec2 {
        let bend = |surface: usize| Bend::new(&output.surfaces[surface], frame);
        match self {
            Self::Corner(None, index) => carry(frame.turned, output.trim.corners.0[index].as_dvec2()),
            Self::Corner(owner, index) => frame.to_pixels(trim(output, owner).corners.0[index]),
            Self::Body(surface) => Self::Corner(Some(surface), 0).pixel(output, frame),
            Self::Node { surface, index } => {
                let node =
                    output.surfaces[surface].mesh.as_ref().map_or(Vec2::ZERO, |mesh| mesh.points[index]);
                carry(frame.pinned * bend(surface).pin, node.as_dvec2())
            }
            Self::Outline { surface, ring, index } => match &output.surfaces[surface].shape {
                Shape::Polygon(rings) => bend(surface).to_pixels(rings[ring][index].as_dvec2()),
                _ => DVec2::ZERO,
            },
            Self::Mask { owner, mask, index } => {
                frame.to_pixels(mask_points(&trim(output, owner).masks[mask].outline)[index])
            }
            Self::Pair(index) => output.pairs[index].pixel * Self::pair_scale(output, frame),
        }
    }

    /// Moves it to `pixel`, unless that would leave something that a file may not hold.
    pub fn place(self, output: &mut Output, frame: Frame, pixel: DVec2) -> Option<()> {
        let back = |matrix: glam::DMat3| {
            Some(tidy(carry(matrix.inverse(), pixel))).filter(|point| Corners::is_near(*point))
        };
        match self {
            Self::Corner(owner, index) => {
                let mut corners = trim(output, owner).corners.clone();
                corners.0[index] = back(if owner.is_some() { frame.pinned } else { frame.turned })?;
                trim_mut(output, owner).corners = Some(corners).filter(Corners::are_sound)?;
            }
            Self::Body(surface) => {
                let corners = &mut output.surfaces[surface].trim.corners;
                let shift = back(frame.pinned)? - corners.0[0];
                let moved =
                    Corners(corners.0.iter().map(|corner| tidy((*corner + shift).as_dvec2())).collect());
                *corners = Some(moved).filter(Corners::are_sound)?;
            }
            Self::Node { surface, index } => {
                let point = back(frame.pinned * Bend::new(&output.surfaces[surface], frame).pin)?;
                Arc::make_mut(output.surfaces[surface].mesh.as_mut()?).points[index] = point;
            }
            Self::Outline { surface, ring, index } => {
                let own = &mut output.surfaces[surface];
                let Shape::Polygon(mut rings) = own.shape.clone() else { return None };
                let local = unbend(&Bend::new(own, frame), pixel, rings[ring][index].as_dvec2());
                rings[ring][index] = local.is_finite().then(|| tidy(local.clamp(DVec2::ZERO, DVec2::ONE)))?;
                own.shape = Shape::Polygon(rings);
            }
            Self::Mask { owner, mask, index } => match &mut trim_mut(output, owner).masks[mask].outline {
                Outline::Polygon(points) | Outline::Bezier(points) => points[index] = back(frame.pinned)?,
                Outline::Image(_) => {}
            },
            Self::Pair(index) => {
                let pixel = (pixel / Self::pair_scale(output, frame) * 100.0).round() / 100.0;
                output.pairs[index].pixel =
                    (pixel.is_finite() && pixel.abs().max_element() < 1e6).then_some(pixel)?;
            }
        }
        Some(())
    }

    /// The table, key and value that hold it in the file, for the output at `place`.
    pub fn entry(self, place: usize, output: &Output) -> Option<(Origin, &'static str, Value)> {
        let table = origin(place, self.owner());
        let within = |key, index| [&table[..], &[(key, index)]].concat();
        Some(match self {
            Self::Corner(..) | Self::Body(_) => {
                (table, "corners", point_list(&trim(output, self.owner()).corners.0, 4))
            }
            Self::Node { surface, .. } => {
                let mesh = output.surfaces[surface].mesh.as_ref()?;
                (within("mesh", 0), "points", point_list(&mesh.points, mesh.size.x as usize))
            }
            Self::Outline { surface, .. } => match &output.surfaces[surface].shape {
                Shape::Polygon(rings) if rings.len() == 1 => (table, "shape", point_list(&rings[0], 6)),
                Shape::Polygon(rings) => {
                    (table, "shape", rings.iter().map(|ring| point_list(ring, 6)).collect())
                }
                _ => return None,
            },
            Self::Mask { owner, mask, .. } => {
                let outline = &trim(output, owner).masks[mask].outline;
                let key = if matches!(outline, Outline::Bezier(_)) { "bezier" } else { "points" };
                (within("masks", mask), key, point_list(mask_points(outline), 6))
            }
            Self::Pair(index) => {
                (within("point", index), "pixel", numbers(output.pairs[index].pixel.to_array()))
            }
        })
    }
}
