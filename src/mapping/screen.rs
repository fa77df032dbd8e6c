//! An output's layout on the GPU, and the draws that show it.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, UVec2, UVec3, Vec3, Vec4};

use super::canvas::{Filter, sampler};
use super::frame::Frame;
use super::layout::{Batch, Layout, Source, view_size};
use super::lens::pose_of;
use super::matte::{Area, Matte};
use super::pipelines::{Pipeline, lut_layout, matte_layout};
use super::stock::Stock;
use super::view::View;
use super::{Canvas, Lens, Marks, Pin, Sources, Warp, shade};
use crate::gpu::{Gpu, Recorder, Resources};
use crate::media::Lut;
use crate::problem::Problem;
use crate::show::Venue;
use crate::show::venue::{Output, Shows};

fn upload(
    gpu: &Gpu,
    size: UVec3,
    dimension: wgpu::TextureDimension,
    format: wgpu::TextureFormat,
    bytes: &[u8],
) -> wgpu::TextureView {
    let extent = wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z };
    let texture = gpu.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: extent,
        mip_level_count: 1,
        sample_count: 1,
        dimension,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    let row = bytes.len() as u32 / (size.y * size.z);
    let layout =
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: Some(size.y) };
    gpu.queue.write_texture(texture.as_image_copy(), bytes, layout, extent);
    texture.create_view(&Default::default())
}

fn upload_matte(gpu: &Gpu, matte: &Matte) -> wgpu::BindGroup {
    let view = upload(
        gpu,
        matte.area.size().extend(1),
        wgpu::TextureDimension::D2,
        wgpu::TextureFormat::R8Unorm,
        &matte.levels,
    );
    gpu.bind(&matte_layout(gpu), [wgpu::BindingResource::TextureView(&view)])
}

/// As curves that lead each 8-bit level to its place in a cube. What `lut` lacks changes nothing.
fn upload_lut(gpu: &Gpu, lut: &Lut) -> wgpu::BindGroup {
    let table = |size, rows: &mut dyn Iterator<Item = Vec3>| {
        let halves =
            rows.flat_map(|row| row.clamp(Vec3::splat(-6e4), Vec3::splat(6e4)).extend(1.0).to_array());
        let bytes: Vec<_> = halves.flat_map(|value| half::f16::from_f32(value).to_ne_bytes()).collect();
        upload(gpu, size, wgpu::TextureDimension::D3, wgpu::TextureFormat::Rgba16Float, &bytes)
    };
    let lead = |level: u8| {
        let color = Vec3::splat(f32::from(level) / 255.0);
        let shaped = lut.curves.as_ref().map_or(color, |curves| curves.follow(color));
        lut.cube.as_ref().map_or(shaped, |cube| cube.locate(shaped))
    };
    let cube = match &lut.cube {
        Some(cube) => table(UVec3::splat(cube.side as u32), &mut cube.rows.iter().copied()),
        None => table(
            UVec3::splat(2),
            &mut (0..8).map(|index| (UVec3::new(index, index / 2, index / 4) % 2).as_vec3()),
        ),
    };
    let curves = table(UVec3::new(256, 1, 1), &mut (0..=u8::MAX).map(lead));
    use wgpu::BindingResource::{Sampler, TextureView};
    gpu.bind(
        &lut_layout(gpu),
        [TextureView(&curves), TextureView(&cube), Sampler(&sampler(gpu, Filter::Smooth))],
    )
}

/// What `mapping.wgsl` reads, less the master level and the output's corner.
fn uniforms(output: &Output) -> [Vec4; 4] {
    let widths = output
        .surfaces
        .iter()
        .map(|surface| &surface.trim)
        .chain([&output.trim])
        .map(|trim| trim.edge_blend.widths());
    let (widths, tone) = (widths.fold(Vec4::ZERO, Vec4::max), &output.tone);
    let each_way =
        [widths.x + widths.z, widths.y + widths.w].map(|width| if width > 0.0 { 2.0f32 } else { 1.0 });
    let dither = if tone.dither { 1.0 / 255.0 } else { 0.0 };
    [
        tone.gain.extend(0.0),
        Vec4::new(
            tone.gamma,
            tone.black_level.powf(tone.gamma),
            dither,
            (each_way[0] * each_way[1]).max(2.0),
        ),
        output.trim.edge_blend.widths(),
        Vec4::Z * output.trim.edge_blend.curve,
    ]
}

struct Draw {
    pipeline: wgpu::RenderPipeline,
    source: Source,
    filter: Filter,
    matte: wgpu::BindGroup,
    indices: Range<u32>,
}

/// Flat triangles, with the pipeline that draws them.
pub struct Flat {
    pipeline: wgpu::RenderPipeline,
    vertices: wgpu::Buffer,
    count: u32,
}

impl Flat {
    /// `None` if there are no vertices.
    pub(super) fn new(
        resources: &Resources,
        stock: &mut Stock,
        pipeline: Pipeline,
        vertices: &[shade::ShadeVertex],
    ) -> Result<Option<Self>, Problem> {
        let upload = |pipeline| {
            let buffer = stock.fill(resources.gpu(), vertices);
            Self { pipeline, vertices: buffer, count: vertices.len() as u32 }
        };
        (!vertices.is_empty()).then(|| pipeline.get(resources).map(upload)).transpose()
    }
}

/// The part of a target that an output takes, and how bright the show is.
#[derive(Clone, Copy)]
pub struct Port<'a> {
    pub view: &'a wgpu::TextureView,
    pub corner: UVec2,
    pub size: UVec2,
    pub level: f32,
}

pub struct Screen {
    pub size: UVec2,
    /// Set if the compositor can draw the surfaces itself.
    pub warp: Option<Arc<Warp>>,
    pub view: Option<View>,
    pins: Vec<Pin>,
    uniforms: [Vec4; 4],
    draws: Vec<Draw>,
    /// The vertices and indices of the draws.
    buffers: [wgpu::Buffer; 2],
    halve: Option<wgpu::RenderPipeline>,
    lut: wgpu::BindGroup,
    matte: wgpu::BindGroup,
    /// Its blends and masks.
    pub shades: Vec<Flat>,
    pub name: Option<Flat>,
    pub grid: Option<Flat>,
    stock: Stock,
}

impl Screen {
    /// It takes over what it can of `resized`, the same output at another size.
    pub fn new(
        resources: &Resources,
        venue: &Venue,
        index: usize,
        size: UVec2,
        sources: &Sources,
        resized: Option<&Self>,
    ) -> Result<Self, Problem> {
        let (gpu, output) = (resources.gpu(), &venue.outputs[index]);
        gpu.check_size("the output", size)?;
        let frame = Frame::new(output, size);
        let layout = Layout::new(venue, index, frame, sources)?;
        gpu.attempt(|| Self::upload(resources, venue, output, frame, layout, sources, resized))?
    }

    fn upload(
        resources: &Resources,
        venue: &Venue,
        output: &Output,
        frame: Frame,
        layout: Layout,
        sources: &Sources,
        resized: Option<&Self>,
    ) -> Result<Self, Problem> {
        let (gpu, uniforms) = (resources.gpu(), uniforms(output));
        let trims = || output.surfaces.iter().map(|surface| &surface.trim).chain([&output.trim]);
        let has_tone =
            !output.tone.is_neutral() || trims().any(|trim| trim.edge_blend.widths() != Vec4::ZERO);
        let mut stock = resized.map(|old| old.stock.successor()).unwrap_or_default();
        let blank = resources
            .get_or_make("blank matte", || Ok(upload_matte(gpu, &Matte::clear(Area::of_size(UVec2::ONE)))))?;
        let matte = layout.matte.as_ref().map_or_else(|| (*blank).clone(), |own| upload_matte(gpu, own));
        let lut = || upload_lut(gpu, output.tone.lut.as_deref().unwrap_or(&Lut { curves: None, cube: None }));
        let draw = |batch: &Batch| {
            let kind = Pipeline::Surface {
                has_matte: batch.matte.is_some(),
                has_tone,
                has_lut: output.tone.lut.is_some(),
            };
            let matte = batch.matte.as_ref().map_or_else(|| matte.clone(), |own| upload_matte(gpu, own));
            let Batch { source, filter, .. } = *batch;
            Ok(Draw { pipeline: kind.get(resources)?, source, filter, matte, indices: batch.indices.clone() })
        };
        let draws = layout.batches.iter().map(draw).collect::<Result<Vec<_>, Problem>>()?;
        let [black, varied] = layout.matte.as_ref().map(shade::cover).unwrap_or_default();
        let shades = [(Pipeline::Ramp, &layout.ramps), (Pipeline::Matte, &varied), (Pipeline::Mark, &black)]
            .map(|(pipeline, vertices)| Flat::new(resources, &mut stock, pipeline, vertices).transpose());
        let (mut name, mut grid) = (Marks::new(frame), Marks::new(frame));
        name.name(&output.name);
        grid.grid();
        let view = || {
            let object = venue.object.as_deref().filter(|_| output.shows == Shows::Canvas);
            View::new(
                resources,
                Lens::new(&pose_of(venue, output), frame.aspect()),
                view_size(output, frame, sources),
                object,
            )
        };
        Ok(Self {
            size: frame.size,
            warp: layout
                .tiles
                .map(|tiles| Arc::new(Warp::in_buffer(gpu, &layout.pins, &tiles, stock.fill(gpu, &tiles)))),
            view: venue.is_spatial(output).then(view).transpose()?,
            pins: layout.pins,
            uniforms,
            buffers: [stock.fill(gpu, &layout.vertices), stock.fill(gpu, &layout.indices)],
            halve: draws
                .iter()
                .any(|draw| draw.filter == Filter::Mipmapped)
                .then(|| Pipeline::Halve.get(resources))
                .transpose()?,
            draws: draws.into_iter().filter(|draw| !draw.indices.is_empty()).collect(),
            lut: resized.map_or_else(lut, |old| old.lut.clone()),
            matte,
            shades: shades.into_iter().flatten().collect::<Result<_, _>>()?,
            name: Flat::new(resources, &mut stock, Pipeline::Mark, &name.vertices)?,
            grid: Flat::new(resources, &mut stock, Pipeline::Mark, &grid.vertices)?,
            stock,
        })
    }

    /// The point of the canvas at a pixel: on the top surface there, or else beside the first.
    pub fn to_canvas(&self, pixel: DVec2) -> Option<DVec2> {
        let within = |pin: &Pin| {
            pin.to_canvas(pixel).filter(|at| at.as_vec2() == at.as_vec2().clamp(pin.crop.min, pin.crop.max))
        };
        self.pins.iter().rev().find_map(within).or_else(|| self.pins.first()?.to_canvas(pixel))
    }

    /// Whether it shows the main canvas, for 0, or a feed.
    pub fn reads(&self, canvas: usize) -> bool {
        let has_main = self.warp.is_some() || self.view.as_ref().is_some_and(|view| !view.shows_world());
        canvas == 0 && has_main || self.draws.iter().any(|draw| draw.source == Source::Canvas(canvas))
    }

    /// With only one canvas, that stands in for all.
    fn picture<'a>(&'a self, source: Source, canvases: &'a [Canvas]) -> &'a Canvas {
        match (source, &self.view) {
            (Source::Canvas(index), _) => canvases.get(index).unwrap_or(&canvases[0]),
            (Source::View, view) => &view.as_ref().expect("a spatial output has a view").picture,
        }
    }

    /// Draws what its surfaces read, other than the canvases and a world.
    pub fn prepare(&self, recorder: &mut Recorder, canvases: &[Canvas]) {
        self.view.iter().for_each(|view| view.draw_object(recorder, &canvases[0]));
        for draw in self.draws.iter().filter(|draw| draw.filter == Filter::Mipmapped) {
            self.halve.iter().for_each(|halve| self.picture(draw.source, canvases).reduce(recorder, halve));
        }
    }

    /// Runs `draw` in the target's pass, confined to the output.
    fn within(
        &self,
        recorder: &mut Recorder,
        port: Port<'_>,
        calls: usize,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        if calls == 0 {
            return;
        }
        let ([gain, tone, widths, curve], corner, size) =
            (self.uniforms, port.corner.as_vec2(), port.size.as_vec2());
        let offset =
            recorder.stream(&[gain.with_w(port.level), tone, widths, curve + corner.extend(0.0).extend(0.0)]);
        let uniforms = recorder.uniforms.clone();
        recorder.counts.draw_calls += calls as u32;
        let pass = recorder.pass_on(port.view, None);
        pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
        pass.set_scissor_rect(port.corner.x, port.corner.y, port.size.x, port.size.y);
        pass.set_bind_group(0, &uniforms, &[offset]);
        draw(pass);
        pass.set_viewport(
            0.0,
            0.0,
            port.view.texture().width() as f32,
            port.view.texture().height() as f32,
            0.0,
            1.0,
        );
    }

    /// Draws its surfaces on a target that has been cleared to nothing.
    pub fn draw_surfaces(&self, recorder: &mut Recorder, port: Port<'_>, canvases: &[Canvas]) {
        self.within(recorder, port, self.draws.len(), |pass| {
            pass.set_bind_group(3, &self.lut, &[]);
            pass.set_vertex_buffer(0, self.buffers[0].slice(..));
            pass.set_index_buffer(self.buffers[1].slice(..), wgpu::IndexFormat::Uint32);
            for draw in &self.draws {
                pass.set_pipeline(&draw.pipeline);
                pass.set_bind_group(1, self.picture(draw.source, canvases).reader(draw.filter), &[]);
                pass.set_bind_group(2, &draw.matte, &[]);
                pass.draw_indexed(draw.indices.clone(), 0, 0..1);
            }
        });
    }

    pub fn draw_flats<'a>(
        &self,
        recorder: &mut Recorder,
        port: Port<'_>,
        flats: impl Iterator<Item = &'a Flat> + Clone,
    ) {
        self.within(recorder, port, flats.clone().count(), |pass| {
            pass.set_bind_group(1, &self.matte, &[]);
            for flat in flats {
                pass.set_pipeline(&flat.pipeline);
                pass.set_vertex_buffer(0, flat.vertices.slice(..));
                pass.draw(0..flat.count, 0..1);
            }
        });
    }
}
