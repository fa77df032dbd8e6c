//! An output's layout on the GPU, with every pipeline and buffer that its live values could call for.

use super::canvas::{Filter, sampler};
use super::frame::Frame;
use super::layout::{Cut, Face, Layout, view_size};
use super::lens::pose_of;
use super::pipelines::{Finish, Pipeline, tables_layout};
use super::shade::Flat;
use super::shading::ShadeKit;
use super::stance::Record;
use super::stock::Stock;
use super::textures::{self, Readers, Shelf};
use super::view::View;
use super::{Lens, Marks, Sources, WarpVertex, tiles};
use crate::gpu::{Halver, Resources, TARGET_FORMAT};
use crate::media::Lut;
use crate::problem::Problem;
use crate::show::Venue;
use crate::show::venue::{Shows, Surface};

type Pipelines = Vec<((Cut, Finish), wgpu::RenderPipeline)>;

pub struct Kit {
    /// As the file has it.
    pub frame: Frame,
    /// Stands in for the surfaces of an output that has none.
    pub fitted: [Surface; 1],
    pub faces: Vec<Face>,
    /// For each face that has any.
    pub mattes: Vec<Option<Readers>>,
    /// For a draw that reads no matte: a flat's, and a surface's.
    pub blanks: [Readers; 2],
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    /// A `Record` for each face.
    pub records: wgpu::Buffer,
    /// The colour table and the records.
    pub tables: wgpu::BindGroup,
    pub pipelines: Pipelines,
    pub halver: Halver,
    /// Blending two mipmaps is nearly free on a real GPU, and doubles the cost on a software one.
    pub spares_fetches: bool,
    /// Room for the compositor's triangles, if it can draw the surfaces.
    pub tiles: Option<wgpu::Buffer>,
    pub shades: ShadeKit,
    pub view: Option<View>,
    pub name: Option<Flat>,
    pub grid: Option<Flat>,
    lut: [wgpu::TextureView; 2],
    stock: Stock,
}

fn surface_pipelines(resources: &Resources, faces: &[Face], has_lut: bool) -> Result<Pipelines, Problem> {
    let mut pipelines = Vec::new();
    for (place, Face { cut, .. }) in faces.iter().enumerate() {
        let finishes =
            [(Finish::Plain, !has_lut), (Finish::Toned, true), (Finish::Through, place + 1 < faces.len())];
        for (finish, _) in finishes.into_iter().filter(|(_, can_arise)| *can_arise) {
            if !pipelines.iter().any(|(known, _)| *known == (*cut, finish)) {
                pipelines
                    .push(((*cut, finish), Pipeline::Surface { cut: *cut, finish, has_lut }.get(resources)?));
            }
        }
    }
    Ok(pipelines)
}

impl Kit {
    /// It takes over what it can of `resized`, the same output at another size.
    pub fn new(
        resources: &Resources,
        venue: &Venue,
        index: usize,
        frame: Frame,
        sources: &Sources,
        resized: Option<&Self>,
    ) -> Result<Self, Problem> {
        let (gpu, output) = (resources.gpu(), &venue.outputs[index]);
        let fitted = [frame.fitted(if venue.is_spatial(output) { frame.upright } else { sources.canvas() })];
        let surfaces = if output.surfaces.is_empty() { &fitted } else { &output.surfaces[..] };
        let Layout { faces, mattes, vertices, indices, veils, suits_compositor, .. } =
            Layout::new(venue, index, surfaces, frame, sources)?;
        let (shelf, mut stock) =
            (Shelf::shared(resources)?, resized.map_or_default(|old| old.stock.successor()));
        let read = |[shape, masks]: [Option<_>; 2]| {
            let views = [(shape, true), (masks, false)]
                .map(|(matte, has_mipmaps)| Some(textures::matte(gpu, &matte?, has_mipmaps)));
            views.iter().any(Option::is_some).then(|| shelf.readers(&views))
        };
        let own_lut =
            || textures::lut(gpu, output.tone.lut.as_deref().unwrap_or(&Lut { curves: None, cube: None }));
        let (lut, records) =
            (resized.map_or_else(own_lut, |old| old.lut.clone()), stock.reserve::<Record>(gpu, faces.len()));
        use wgpu::BindingResource::{Sampler, TextureView};
        let smoothly = sampler(gpu, Filter::Smooth);
        let tables =
            [TextureView(&lut[0]), TextureView(&lut[1]), Sampler(&smoothly), records.as_entire_binding()];
        let (mut name, mut grid) = (Marks::new(frame), Marks::new(frame));
        name.name(&output.name);
        grid.grid();
        let view = || {
            let object = venue.object.as_deref().filter(|_| output.shows == Shows::Canvas);
            let lens = Lens::new(&pose_of(venue, output), frame.aspect());
            View::new(resources, lens, view_size(output, frame, sources), object)
        };
        Ok(Self {
            frame,
            mattes: mattes.into_iter().map(read).collect(),
            blanks: [shelf.readers(&[None]), shelf.readers(&[None, None])],
            vertices: stock.fill(gpu, &vertices),
            indices: stock.fill(gpu, &indices),
            tables: gpu.bind(&tables_layout(gpu), tables),
            pipelines: surface_pipelines(resources, &faces, output.tone.lut.is_some())?,
            halver: Halver::shared(resources, TARGET_FORMAT)?,
            spares_fetches: gpu.is_software(),
            tiles: suits_compositor
                .then(|| stock.reserve::<WarpVertex>(gpu, faces.len() * tiles::MOST_VERTICES)),
            shades: ShadeKit::new(resources, &mut stock, veils, suits_compositor)?,
            view: venue.is_spatial(output).then(view).transpose()?,
            name: Flat::of_marks(resources, &mut stock, &name)?,
            grid: Flat::of_marks(resources, &mut stock, &grid)?,
            fitted,
            faces,
            records,
            lut,
            stock,
        })
    }

    pub fn pipeline(&self, cut: Cut, finish: Finish) -> &wgpu::RenderPipeline {
        let found = self.pipelines.iter().find(|(known, _)| *known == (cut, finish));
        &found.expect("each that can arise is made").1
    }
}
