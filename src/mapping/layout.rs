//! An output as plain data: triangles and mattes, ready for the GPU.

use std::ops::Range;

use glam::{DVec2, UVec2, Vec2, Vec4};
use rayon::prelude::*;

use super::bend::Bend;
use super::canvas::Filter;
use super::frame::{Frame, to_clip};
use super::lens::pose_of;
use super::mapper::Sources;
use super::matte::{Area, Matte};
use super::overlap::{self, Sight};
use super::shade::{self, ShadeVertex, quad};
use super::{Lens, Pin, WarpVertex, tiles};
use crate::problem::Problem;
use crate::show::Venue;
use crate::show::venue::{Corners, FillRule, Output, Shape, Shows, Surface};

/// Below this many output pixels for each of the picture, reading it without mipmaps would shimmer.
const LEAST_PLAIN_SCALE: f64 = 0.7;
const MOST_MATTE_PIXELS: usize = 1 << 30;
const MOST_VERTICES: usize = 3_000_000;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct SurfaceVertex {
    position: [f32; 3],
    local_and_uv: [[f32; 2]; 2],
    on_output_and_level: [f32; 4],
    uv_limits: [[f32; 2]; 2],
    blend_widths: [f32; 4],
    matte_corner_and_curve: [f32; 3],
}

impl SurfaceVertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x3, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x3
        ],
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

/// Surfaces that one call draws.
pub struct Batch {
    pub source: Source,
    pub filter: Filter,
    pub matte: Option<Matte>,
    pub indices: Range<u32>,
}

#[derive(Default)]
pub struct Layout {
    /// One for each surface on the main canvas.
    pub pins: Vec<Pin>,
    /// If the compositor can draw on the output itself, the triangles for that. There are then no batches.
    pub tiles: Option<Vec<WarpVertex>>,
    pub vertices: Vec<SurfaceVertex>,
    pub indices: Vec<u32>,
    /// The top one first.
    pub batches: Vec<Batch>,
    /// With `tiles`, the blends; otherwise the surfaces' shader works them out.
    pub ramps: Vec<ShadeVertex>,
    /// Over the whole output.
    pub matte: Option<Matte>,
    matte_pixels: usize,
}

fn is_cut(surface: &Surface) -> bool {
    surface.shape != Shape::Quad || !surface.trim.masks.is_empty()
}

fn cut(matte: &mut Matte, bend: &Bend<'_>) {
    if bend.surface.shape != Shape::Quad {
        matte.cut(&bend.outlines(), bend.surface.fill, 0.0, true);
    }
    bend.surface.trim.masks.iter().for_each(|mask| matte.mask(mask, bend.frame));
}

/// The size of the picture that a spatial output's surfaces show. Worlds are set up to draw at the canvas size.
pub fn view_size(output: &Output, frame: Frame, sources: &Sources) -> UVec2 {
    if output.shows == Shows::World { sources.canvas() } else { frame.upright }
}

impl Layout {
    pub fn new(venue: &Venue, index: usize, frame: Frame, sources: &Sources) -> Result<Self, Problem> {
        let (output, mut layout) = (&venue.outputs[index], Self::default());
        let is_spatial = venue.is_spatial(output);
        let whole = [frame.fitted(if is_spatial { frame.upright } else { sources.canvas() })];
        let surfaces = if output.surfaces.is_empty() { &whole } else { &output.surfaces[..] };
        let bends: Vec<_> = surfaces.iter().map(|surface| Bend::new(surface, frame)).collect();
        let on_canvas = bends.iter().filter(|bend| bend.surface.feed.is_none() && !is_spatial);
        layout.pins = on_canvas.map(|bend| bend.pin_for(sources.canvas())).collect();
        if venue.outputs.len() == 1 && layout.pins.len() == bends.len() && layout.suits_compositor(output) {
            layout.tiles = tiles::tile(&layout.pins);
        }
        if layout.tiles.is_some() {
            layout.ramps.extend(shade::ramps(&output.trim.edge_blend, frame.pinned, frame.size));
            layout.ramps.extend(shade::ramps(
                &surfaces[0].trim.edge_blend,
                frame.pinned * bends[0].pin,
                frame.size,
            ));
            if is_cut(&surfaces[0]) {
                cut(layout.whole_matte(frame), &bends[0]);
            }
        } else {
            for bend in bends.iter().rev() {
                let (source, size) = match sources.find(bend.surface)? {
                    (0, _) if is_spatial => (Source::View, view_size(output, frame, sources)),
                    (canvas, size) => (Source::Canvas(canvas), size),
                };
                layout
                    .add(bend, source, size)
                    .map_err(|excess| Problem::new(format!("output `{}` has {excess}", output.name)))?;
            }
        }
        output.trim.masks.iter().for_each(|mask| layout.whole_matte(frame).mask(mask, frame));
        let is_outside = |corner: &Vec2| *corner != corner.clamp(Vec2::ZERO, Vec2::ONE);
        if output.trim.corners != Corners::default()
            && surfaces.iter().flat_map(|own| &own.trim.corners.0).any(is_outside)
        {
            let rim = Corners::WHOLE.map(|corner| frame.to_pixels(corner)).into();
            layout.whole_matte(frame).cut(&[rim], FillRule::NonZero, 0.0, true);
        }
        layout.share_object(venue, index, frame, sources);
        Ok(layout)
    }

    fn whole_matte(&mut self, frame: Frame) -> &mut Matte {
        self.matte.get_or_insert_with(|| Matte::clear(Area::of_size(frame.size)))
    }

    fn suits_compositor(&self, output: &Output) -> bool {
        let is_bare = |own: &Surface| !is_cut(own) && own.trim.edge_blend.widths() == Vec4::ZERO;
        // A canvas that is merely fitted to a small window is drawn at the window's size.
        let is_unmapped = output.surfaces.is_empty() && output.trim.corners == Corners::default();
        output.tone.is_neutral()
            && output.region == crate::attribute::Rectangle::WHOLE
            && output
                .surfaces
                .iter()
                .all(|own| own.mesh.is_none() && (output.surfaces.len() == 1 || is_bare(own)))
            && (is_unmapped || self.pins.iter().all(|pin| f64::from(pin.least_scale()) >= LEAST_PLAIN_SCALE))
    }

    fn share_object(&mut self, venue: &Venue, index: usize, frame: Frame, sources: &Sources) {
        let posed = |output: &Output| output.projector.is_some();
        let Some(object) = venue.object.as_ref().filter(|_| posed(&venue.outputs[index])) else { return };
        let others: Vec<_> =
            venue.outputs.iter().enumerate().filter(|(at, other)| *at != index && posed(other)).collect();
        if others.is_empty() {
            return;
        }
        let sight = |output, frame: Frame| {
            Sight::new(object, Lens::new(&pose_of(venue, output), frame.aspect()), frame.upright)
        };
        let of_other = |(_, other): (_, _)| sight(other, Frame::new(other, sources.size_of(other)));
        let (own, others): (_, Vec<_>) =
            (&venue.outputs[index], others.into_par_iter().map(of_other).collect());
        overlap::blend(self.whole_matte(frame), &sight(own, frame), &others, frame, own.tone.gamma);
    }

    fn filter(bend: &Bend<'_>, [columns, rows]: &[Vec<f64>; 2], size: UVec2) -> Filter {
        let is_shrunk = |local: DVec2| {
            let slopes = |at: &dyn Fn(DVec2) -> DVec2| {
                glam::DMat2::from_cols(
                    at(local + DVec2::X * 1e-4) - at(local),
                    at(local + DVec2::Y * 1e-4) - at(local),
                )
            };
            let texels =
                slopes(&|at| bend.uv(at) * size.as_dvec2()) * slopes(&|at| bend.to_pixels(at)).inverse();
            texels.x_axis.length().max(texels.y_axis.length()) * LEAST_PLAIN_SCALE > 1.0
        };
        let few = |cuts: &[f64]| {
            cuts.iter().step_by(cuts.len().div_ceil(16)).map(|cut| cut.clamp(0.0, 0.999)).collect::<Vec<_>>()
        };
        if bend.surface.mesh.is_none() && bend.pin_for(size).is_aligned() {
            Filter::Exact
        } else if few(rows).into_iter().any(|y| few(columns).into_iter().any(|x| is_shrunk(DVec2::new(x, y))))
        {
            Filter::Mipmapped
        } else {
            Filter::Smooth
        }
    }

    /// Adds a surface below those so far. The error says what there is too much of.
    fn add(&mut self, bend: &Bend<'_>, source: Source, size: UVec2) -> Result<(), String> {
        let (Bend { surface, frame, .. }, cuts) = (bend, bend.cuts());
        let locals = || cuts[1].iter().flat_map(|y| cuts[0].iter().map(|x| DVec2::new(*x, *y)));
        let area = Area::of_size(frame.size).around(locals().map(|local| bend.to_pixels(local)), 1);
        self.matte_pixels += if is_cut(surface) { area.count() } else { 0 };
        if self.matte_pixels > MOST_MATTE_PIXELS {
            return Err(format!(
                "more than the limit of {MOST_MATTE_PIXELS} pixels of shaped or masked surfaces"
            ));
        } else if self.vertices.len() > MOST_VERTICES {
            return Err(format!("more than the limit of {MOST_VERTICES} vertices in its meshes"));
        } else if area.count() == 0 {
            return Ok(());
        }
        // Keeps the filter from reading what was cropped away.
        let (middle, inset) = (
            surface.crop.corner() + surface.crop.size() / 2.0,
            (surface.crop.size() - 1.0 / size.as_vec2()).max(Vec2::ZERO) / 2.0,
        );
        let (first, across, start) =
            (self.vertices.len() as u32, cuts[0].len() as u32, self.indices.len() as u32);
        self.vertices.extend(locals().map(|local| {
            let on_output = bend.on_output(local);
            SurfaceVertex {
                position: to_clip(frame.pinned * on_output, frame.size),
                local_and_uv: [local, bend.uv(local)].map(|at| at.as_vec2().into()),
                on_output_and_level: on_output.as_vec3().extend(bend.level(local)).into(),
                uv_limits: [(middle - inset).into(), (middle + inset).into()],
                blend_widths: surface.trim.edge_blend.widths().into(),
                matte_corner_and_curve: area.min.as_vec2().extend(surface.trim.edge_blend.curve).into(),
            }
        }));
        let cells = (0..cuts[1].len() as u32 - 1)
            .flat_map(|row| (0..across - 1).map(move |column| first + row * across + column));
        let is_lit = |corners: &[u32; 4]| {
            corners.iter().all(|corner| self.vertices[*corner as usize].on_output_and_level[3] >= 0.0)
        };
        self.indices
            .extend(cells.map(|at| [at, at + 1, at + across + 1, at + across]).filter(is_lit).flat_map(quad));
        let mut matte = is_cut(surface).then(|| Matte::clear(area));
        matte.iter_mut().for_each(|matte| cut(matte, bend));
        let (filter, end) = (Self::filter(bend, &cuts, size), self.indices.len() as u32);
        match self.batches.last_mut() {
            Some(last)
                if (last.source, last.filter) == (source, filter)
                    && last.matte.is_none()
                    && matte.is_none() =>
            {
                last.indices.end = end
            }
            _ => self.batches.push(Batch { source, filter, matte, indices: start..end }),
        }
        Ok(())
    }
}
