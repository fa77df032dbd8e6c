//! What no live value changes of an output, as plain data: its surfaces' triangles, and its mattes.

use std::ops::Range;

use glam::{DMat2, DMat3, DVec2, UVec2};
use rayon::prelude::*;

use super::Lens;
use super::bend::Bend;
use super::frame::Frame;
use super::lens::pose_of;
use super::mapper::Sources;
use super::matte::{Area, Matte};
use super::overlap::{self, Sight};
use super::shade::{quad, rectangle};
use super::veil::Veil;
use crate::attribute::Rectangle;
use crate::problem::Problem;
use crate::show::Venue;
use crate::show::venue::{Corners, Output, Shape, Shows, Surface};

const MOST_MATTE_PIXELS: usize = 1 << 30;
const MOST_VERTICES: usize = 3_000_000;

/// A point of a surface, before its crop and its pin.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct SurfaceVertex {
    local_and_warped: [[f32; 2]; 2],
    shown_and_level: [f32; 3],
    surface: u32,
}

impl SurfaceVertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x3, 2 => Uint32],
    };
}

/// What a surface shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// 0 is the main canvas, and the feeds follow.
    Canvas(usize),
    /// What the output's projector sees.
    View,
}

/// How the shader finds a surface's edge. `surface.wgsl` counts them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rim {
    Quad,
    Triangle,
    Ellipse,
    Matte,
}

/// What is cut from a surface's rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cut {
    pub rim: Rim,
    pub has_masks: bool,
}

/// How a mesh stretches the picture at one point.
pub struct Probe {
    pub warped: DVec2,
    /// From a step in the pin to one in the crop.
    pub slopes: DMat2,
}

/// One surface.
pub struct Face {
    pub source: Source,
    /// Of that source.
    pub size: UVec2,
    pub cut: Cut,
    pub indices: Range<u32>,
    /// A convex shape around it, in 0..1 of its pin.
    pub hull: [DVec2; 4],
    pub probes: Vec<Probe>,
    /// From 0..1 of its pin, as the file has that.
    pub to_pixels: DMat3,
    /// From its pin to 0..1 of its shape's matte, and from the output's pin to 0..1 of its masks'.
    pub to_mattes: [DMat3; 2],
}

#[derive(Default)]
pub struct Layout {
    /// The bottom one first, as in the file. Their indices run the other way.
    pub faces: Vec<Face>,
    /// For each face, that of its shape and that of its masks.
    pub mattes: Vec<[Option<Matte>; 2]>,
    pub vertices: Vec<SurfaceVertex>,
    pub indices: Vec<u32>,
    pub veils: Vec<Veil>,
    /// Whether the compositor can draw the surfaces itself, if their live values allow it.
    pub suits_compositor: bool,
    matte_pixels: usize,
}

/// The size of the picture that a spatial output's surfaces show. Worlds are set up to draw at the canvas size.
pub fn view_size(output: &Output, frame: Frame, sources: &Sources) -> UVec2 {
    if output.shows == Shows::World { sources.canvas() } else { frame.upright }
}

fn probes(bend: &Bend<'_>, [columns, rows]: &[Vec<f64>; 2]) -> Vec<Probe> {
    let few = |cuts: &[f64]| {
        cuts.iter().step_by(cuts.len().div_ceil(16)).map(|cut| cut.clamp(0.0, 0.999)).collect::<Vec<_>>()
    };
    let probe = |local: DVec2| {
        let slopes = |at: &dyn Fn(DVec2) -> DVec2| {
            DMat2::from_cols(at(local + DVec2::X * 1e-4) - at(local), at(local + DVec2::Y * 1e-4) - at(local))
        };
        let slopes = slopes(&|at| bend.shown(at)) * slopes(&|at| bend.warped(at)).inverse();
        Probe { warped: bend.warped(local), slopes }
    };
    let columns = few(columns);
    few(rows).into_iter().flat_map(|y| columns.iter().map(move |x| DVec2::new(*x, y))).map(probe).collect()
}

fn hull(surface: &Surface, warped: impl Iterator<Item = DVec2>) -> [DVec2; 4] {
    if surface.mesh.is_none() && surface.shape == Shape::Triangle {
        return [DVec2::new(0.5, 0.0), DVec2::ONE, DVec2::Y, DVec2::new(0.25, 0.5)];
    }
    let (min, max) = super::matte::bounds(warped);
    rectangle(min, max)
}

/// A posed output's share of the object, if another lights it too.
fn object_share(venue: &Venue, index: usize, frame: Frame, sources: &Sources) -> Option<Matte> {
    let (posed, own) = (|output: &Output| output.projector.is_some(), &venue.outputs[index]);
    let object = venue.object.as_ref().filter(|_| posed(own))?;
    let others: Vec<_> =
        venue.outputs.iter().enumerate().filter(|(at, other)| *at != index && posed(other)).collect();
    let sight = |output, frame: Frame| {
        Sight::new(object, Lens::new(&pose_of(venue, output), frame.aspect()), frame.upright)
    };
    let of_other = |(_, other): (_, _)| sight(other, Frame::new(other, sources.size_of(other)));
    let others: Vec<_> = others.into_par_iter().map(of_other).collect();
    (!others.is_empty()).then(|| {
        let mut matte = Matte::over_output(frame);
        overlap::blend(&mut matte, &sight(own, frame), &others, frame, own.tone.gamma);
        matte
    })
}

impl Layout {
    /// `surfaces` are the output's, or the one that stands in for none.
    pub fn new(
        venue: &Venue,
        index: usize,
        surfaces: &[Surface],
        frame: Frame,
        sources: &Sources,
    ) -> Result<Self, Problem> {
        let (output, mut layout) = (&venue.outputs[index], Self::default());
        let lone = if let [lone] = surfaces { Some(lone) } else { None };
        for (place, surface) in surfaces.iter().enumerate().rev() {
            let (source, size) = match sources.find(surface)? {
                (0, _) if venue.is_spatial(output) => (Source::View, view_size(output, frame, sources)),
                (canvas, size) => (Source::Canvas(canvas), size),
            };
            layout
                .add(&Bend::new(surface, frame), place, (source, size), lone.is_some())
                .map_err(|excess| Problem::new(format!("output `{}` has {excess}", output.name)))?;
        }
        layout.faces.reverse();
        layout.mattes.reverse();
        let is_uncut = |face: &Face| face.cut == Cut { rim: Rim::Quad, has_masks: false };
        layout.suits_compositor = venue.outputs.len() == 1
            && output.tone.lut.is_none()
            && output.region == Rectangle::WHOLE
            && surfaces.iter().all(|surface| surface.mesh.is_none())
            && layout.faces.iter().all(|face| face.source == Source::Canvas(0))
            && (lone.is_some() || layout.faces.iter().all(is_uncut));
        // With nothing below a surface, its masks are as good as the output's.
        let masks = output.trim.masks.iter().chain(lone.iter().flat_map(|lone| &lone.trim.masks));
        layout.veils = Veil::of_masks(masks, frame);
        if let Some(lone) = lone.filter(|lone| layout.suits_compositor && lone.shape != Shape::Quad) {
            let veil = Veil::of_shape(&Bend::new(lone, frame), layout.mattes[0][0].as_ref());
            layout.suits_compositor = veil.is_some();
            layout.veils.extend(veil);
        }
        let share = object_share(venue, index, frame, sources);
        layout.veils.extend(share.map(|matte| Veil::of_share(matte, output.tone.gamma)));
        Ok(layout)
    }

    /// Counts a matte against the limit, and gives it clear.
    fn matte(&mut self, area: Area, to_pixels: DMat3) -> Result<Matte, String> {
        self.matte_pixels += area.count();
        (self.matte_pixels <= MOST_MATTE_PIXELS).then(|| Matte::clear(area, to_pixels)).ok_or_else(|| {
            format!("more than the limit of {MOST_MATTE_PIXELS} pixels of polygons and surfaces' masks")
        })
    }

    /// Adds a surface below those so far. The error says what there is too much of.
    fn add(
        &mut self,
        bend: &Bend<'_>,
        place: usize,
        (source, size): (Source, UVec2),
        is_lone: bool,
    ) -> Result<(), String> {
        if self.vertices.len() > MOST_VERTICES {
            return Err(format!("more than the limit of {MOST_VERTICES} vertices in its meshes"));
        }
        let (Bend { surface, frame, .. }, cuts) = (bend, bend.cuts());
        let (first, across, start) = (self.vertices.len(), cuts[0].len() as u32, self.indices.len() as u32);
        let locals = cuts[1].iter().flat_map(|y| cuts[0].iter().map(|x| DVec2::new(*x, *y)));
        self.vertices.extend(locals.map(|local| SurfaceVertex {
            local_and_warped: [local, bend.warped(local)].map(|at| at.as_vec2().into()),
            shown_and_level: bend.shown(local).as_vec2().extend(bend.level(local)).into(),
            surface: place as u32,
        }));
        let cells = (0..cuts[1].len() as u32 - 1)
            .flat_map(|row| (0..across - 1).map(move |column| first as u32 + row * across + column));
        let is_lit = |corners: &[u32; 4]| {
            corners.iter().all(|corner| self.vertices[*corner as usize].shown_and_level[2] >= 0.0)
        };
        self.indices
            .extend(cells.map(|at| [at, at + 1, at + across + 1, at + across]).filter(is_lit).flat_map(quad));
        let warped = self.vertices[first..].iter().map(|own| own.local_and_warped[1].map(f64::from).into());
        let (hull, to_pixels) = (hull(surface, warped), frame.pinned * bend.pin);

        let mut mattes = [None, None];
        let rim = match surface.shape {
            Shape::Quad => Rim::Quad,
            Shape::Triangle => Rim::Triangle,
            Shape::Ellipse => Rim::Ellipse,
            Shape::Polygon(_) => {
                let area = Area::to_bake(frame.size, hull.map(|at| super::carry(to_pixels, at)), 2);
                let matte = mattes[0].insert(self.matte(area, to_pixels)?);
                matte.cut(&bend.outlines(), surface.fill, 0.0, true);
                Rim::Matte
            }
        };
        if !is_lone && !surface.trim.masks.is_empty() {
            let area = Area::of_masks(&surface.trim.masks, *frame);
            let matte = mattes[1].insert(self.matte(area, frame.pinned)?);
            surface.trim.masks.iter().for_each(|mask| matte.mask(mask, *frame));
        }
        self.faces.push(Face {
            source,
            size,
            cut: Cut { rim, has_masks: mattes[1].is_some() },
            indices: start..self.indices.len() as u32,
            hull,
            to_pixels,
            probes: match surface.mesh {
                Some(_) => probes(bend, &cuts),
                None => {
                    Corners::WHOLE.map(|at| Probe { warped: at.as_dvec2(), slopes: DMat2::IDENTITY }).into()
                }
            },
            to_mattes: mattes.each_ref().map(|matte| matte.as_ref().map_or_default(Matte::to_uv)),
        });
        self.mattes.push(mattes);
        Ok(())
    }
}
