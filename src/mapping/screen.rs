//! An output as it stands in this frame, and the draws that show it.

use std::sync::Arc;

use glam::{DVec2, UVec2, Vec2, Vec4};

use super::batches::{Batch, batches, plain_area};
use super::canvas::Filter;
use super::frame::Frame;
use super::kit::Kit;
use super::layout::Source;
use super::matte::Area;
use super::pipelines::Finish;
use super::shade::Flat;
use super::shading::Hanging;
use super::stance::{LEAST_PLAIN_SCALE, Record, Stance, is_unchanged};
use super::tiles::Tiling;
use super::view::View;
use super::{Canvas, Pin, Sources, Warp};
use crate::gpu::{Gpu, Recorder, Resources};
use crate::problem::Problem;
use crate::show::Venue;
use crate::show::venue::{Corners, Output, Surface};

/// What `mapping.wgsl` reads, less the master level.
fn uniforms(output: &Output, frame: Frame) -> [Vec4; 7] {
    let widths = output
        .surfaces
        .iter()
        .map(|surface| &surface.trim)
        .chain([&output.trim])
        .map(|trim| trim.edge_blend.widths());
    let (widths, tone) = (widths.fold(Vec4::ZERO, Vec4::max), &output.tone);
    let each_way =
        [widths.x + widths.z, widths.y + widths.w].map(|width| if width > 0.0 { 2.0f32 } else { 1.0 });
    let (dither, [x, y, w]) = (if tone.dither { 1.0 / 255.0 } else { 0.0 }, frame.clip_columns());
    [
        tone.gain.extend(0.0),
        Vec4::new(
            tone.gamma,
            tone.black_level.powf(tone.gamma),
            dither,
            (each_way[0] * each_way[1]).max(2.0),
        ),
        output.trim.edge_blend.widths(),
        Vec4::X * output.trim.edge_blend.curve,
        x,
        y,
        w,
    ]
}

fn surfaces<'a>(kit: &'a Kit, output: &'a Output) -> &'a [Surface] {
    if output.surfaces.is_empty() { &kit.fitted } else { &output.surfaces }
}

/// The part of a target that an output takes, and how bright the show is.
#[derive(Clone, Copy)]
pub struct Port<'a> {
    pub view: &'a wgpu::TextureView,
    pub corner: UVec2,
    pub size: UVec2,
    pub level: f32,
}

#[derive(Clone)]
pub struct Screen {
    kit: Arc<Kit>,
    /// With its live values.
    output: Output,
    /// `None` while those leave nothing to draw.
    frame: Option<Frame>,
    uniforms: [Vec4; 7],
    /// One for each face; `None` while it is hidden.
    stances: Vec<Option<Stance>>,
    /// Set while the compositor can draw the surfaces itself. There are then no batches.
    pub warp: Option<Arc<Warp>>,
    tiling: Option<Tiling>,
    batches: Vec<Batch>,
    plain_area: Area,
    /// With `warp`, the blends; otherwise the surfaces' shader works them out.
    ramps: Option<Flat>,
    hanging: Option<Hanging>,
    veils: Vec<Flat>,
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
        let (gpu, output) = (resources.gpu(), venue.outputs[index].clone());
        gpu.check_size("the output", size)?;
        let (frame, resized) = (Frame::new(&output, size), resized.map(|old| &*old.kit));
        let kit = gpu.attempt(|| Kit::new(resources, venue, index, frame, sources, resized))??;
        let mut screen = Self {
            stances: vec![None; kit.faces.len()],
            kit: Arc::new(kit),
            output: output.clone(),
            frame: None,
            uniforms: Default::default(),
            warp: None,
            tiling: None,
            batches: Vec::new(),
            plain_area: Area::of_size(size),
            ramps: None,
            hanging: None,
            veils: Vec::new(),
        };
        screen.adjust(gpu, output);
        Ok(screen)
    }

    pub fn size(&self) -> UVec2 {
        self.kit.frame.size
    }

    pub fn output(&self) -> &Output {
        &self.output
    }

    pub fn view(&self) -> Option<&View> {
        self.kit.view.as_ref()
    }

    pub fn name(&self) -> Option<&Flat> {
        self.kit.name.as_ref()
    }

    pub fn grid(&self) -> Option<&Flat> {
        self.kit.grid.as_ref()
    }

    /// Its blends and masks.
    pub fn shades(&self) -> impl Iterator<Item = &Flat> + Clone {
        self.ramps.iter().chain(&self.veils)
    }

    /// Takes on the live values of `output`, which is the file's in all else.
    pub(super) fn adjust(&mut self, gpu: &Gpu, output: Output) {
        if output.surfaces.len() != self.output.surfaces.len() {
            return;
        }
        let frame = output.trim.corners.are_sound().then(|| Frame::new(&output, self.size()));
        self.uniforms = uniforms(&output, frame.unwrap_or(self.kit.frame));
        let frame = frame.filter(|_| self.uniforms.iter().all(|values| values.is_finite()));
        let (old, old_frame) =
            (std::mem::replace(&mut self.output, output), std::mem::replace(&mut self.frame, frame));
        let Some(frame) = frame else {
            self.stances.fill(None);
            (self.warp, self.tiling, self.ramps, self.hanging, self.batches, self.veils) = Default::default();
            return;
        };
        let moved = self.place_surfaces(gpu, frame, (old_frame == Some(frame)).then_some(&old));
        if !moved.is_empty() || old.tone.is_neutral() != self.output.tone.is_neutral() {
            let earlier = self.tiling.take();
            self.tiling =
                self.suits_compositor().then(|| Tiling::new(&self.stances, earlier, &moved)).flatten();
            let tiles = self.tiling.as_ref().zip(self.kit.tiles.as_ref());
            self.warp = tiles.and_then(|(tiling, buffer)| tiling.warp(gpu, buffer)).map(Arc::new);
            self.batches =
                if self.warp.is_some() { Vec::new() } else { batches(&self.kit.faces, &self.stances) };
        }
        self.plain_area = plain_area(&self.output, frame, &self.stances);
        self.place_shades(gpu, frame);
    }

    /// Places those that differ from `old`'s, or else all. Gives their places.
    fn place_surfaces(&mut self, gpu: &Gpu, frame: Frame, old: Option<&Output>) -> Vec<usize> {
        let (kit, mut changed) = (&*self.kit, Vec::new());
        for (place, surface) in surfaces(kit, &self.output).iter().enumerate() {
            if !old.is_some_and(|old| is_unchanged(&surfaces(kit, old)[place], surface)) {
                self.stances[place] = Stance::of(&kit.faces[place], surface, frame, kit.spares_fetches);
                changed.push(place);
            }
        }
        let Some((&first, &last)) = changed.first().zip(changed.last()) else { return changed };
        let record = |stance: &Option<Stance>| stance.as_ref().map_or(Record::HIDDEN, |stance| stance.record);
        let records: Vec<_> = self.stances[first..=last].iter().map(record).collect();
        gpu.queue.write_buffer(
            &kit.records,
            (first * size_of::<Record>()) as u64,
            bytemuck::cast_slice(&records),
        );
        changed
    }

    /// Whether the compositor can draw the surfaces as they stand, unless they overlap.
    fn suits_compositor(&self) -> bool {
        // A canvas that is merely fitted to a small window is drawn at the window's size.
        let is_unmapped = self.output.surfaces.is_empty() && self.output.trim.corners == Corners::default();
        let suits = |stance: &Stance| {
            (is_unmapped || stance.shrink[1] * LEAST_PLAIN_SCALE <= 1.0)
                && (self.stances.len() == 1 || !stance.has_ramps())
        };
        self.kit.tiles.is_some() && self.output.tone.is_neutral() && self.stances.iter().flatten().all(suits)
    }

    fn place_shades(&mut self, gpu: &Gpu, frame: Frame) {
        let (output, shades) = (&self.output, &self.kit.shades);
        let shape = match (&self.stances[..], &self.warp) {
            ([Some(lone)], Some(_)) => Some(lone.to_pixels),
            _ => None,
        };
        let own = shape.map(|pin| (&surfaces(&self.kit, output)[0].trim.edge_blend, pin));
        let blends: Vec<_> = own.into_iter().chain([(&output.trim.edge_blend, frame.pinned)]).collect();
        self.ramps = self.warp.as_ref().and_then(|_| shades.lay_ramps(gpu, &blends, frame.size));
        let is_outside = |corner: &Vec2| *corner != corner.clamp(Vec2::ZERO, Vec2::ONE);
        let cuts_rim = output.trim.corners != Corners::default()
            && output.surfaces.iter().flat_map(|own| &own.trim.corners.0).any(is_outside);
        let hanging =
            Hanging { size: frame.size, pinned: frame.pinned, shape, gamma: output.tone.gamma, cuts_rim };
        if self.hanging.replace(hanging) != Some(hanging) {
            self.veils = shades.hang(gpu, hanging);
        }
    }

    /// The point of the canvas at a pixel: on the top surface there, or else beside the first.
    pub fn to_canvas(&self, pixel: DVec2) -> Option<DVec2> {
        let on_canvas =
            self.kit.faces.iter().zip(&self.stances).filter(|(face, _)| face.source == Source::Canvas(0));
        let mut pins = on_canvas.filter_map(|(_, stance)| Some(stance.as_ref()?.pin));
        let within = |pin: Pin| {
            pin.to_canvas(pixel).filter(|at| at.as_vec2() == at.as_vec2().clamp(pin.crop.min, pin.crop.max))
        };
        pins.clone().rev().find_map(within).or_else(|| pins.next()?.to_canvas(pixel))
    }

    /// Whether it can show the main canvas, for 0, or a feed.
    pub fn reads(&self, canvas: usize) -> bool {
        canvas == 0 && self.view().is_some_and(|view| !view.shows_world())
            || self.kit.faces.iter().any(|face| face.source == Source::Canvas(canvas))
    }

    /// With only one canvas, that stands in for all.
    fn picture<'a>(&'a self, source: Source, canvases: &'a [Canvas]) -> &'a Canvas {
        match source {
            Source::Canvas(index) => canvases.get(index).unwrap_or(&canvases[0]),
            Source::View => &self.view().expect("a spatial output has a view").picture,
        }
    }

    /// Draws what its surfaces read, other than the canvases and a world.
    pub fn prepare(&self, recorder: &mut Recorder, canvases: &[Canvas]) {
        self.view().iter().for_each(|view| view.draw_object(recorder, &canvases[0]));
        for Batch { manner, .. } in &self.batches {
            self.picture(manner.source, canvases).reduce(recorder, &self.kit.halver, manner.filter);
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
        let (mut values, corner, size) = (self.uniforms, port.corner.as_vec2(), port.size.as_vec2());
        values[0].w = port.level;
        let (offset, uniforms) = (recorder.stream(&values), recorder.uniforms.clone());
        recorder.counts.draw_calls += calls as u32;
        let (pass, whole) = (recorder.pass_on(port.view, None), port.view.texture());
        pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
        pass.set_scissor_rect(port.corner.x, port.corner.y, port.size.x, port.size.y);
        pass.set_bind_group(0, &uniforms, &[offset]);
        draw(pass);
        pass.set_viewport(0.0, 0.0, whole.width() as f32, whole.height() as f32, 0.0, 1.0);
    }

    fn bind_surfaces(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(3, &self.kit.tables, &[]);
        pass.set_vertex_buffer(0, self.kit.vertices.slice(..));
        pass.set_index_buffer(self.kit.indices.slice(..), wgpu::IndexFormat::Uint32);
    }

    /// Whether the mattes of the surface at `place` lie where they were baked.
    fn is_at_rest(&self, place: usize) -> bool {
        let to_pixels = self.stances[place].as_ref().map(|stance| stance.to_pixels);
        self.frame == Some(self.kit.frame) && to_pixels == Some(self.kit.faces[place].to_pixels)
    }

    /// Draws its surfaces on a target that has been cleared to nothing.
    pub fn draw_surfaces(&self, recorder: &mut Recorder, port: Port<'_>, canvases: &[Canvas]) {
        let (kit, plain) = (&self.kit, Some(self.plain_area).filter(|area| area.count() > 0));
        let whole = Area::of_size(self.size());
        let toned =
            whole.without(plain.unwrap_or(Area::of_size(UVec2::ZERO))).map(|area| (area, Finish::Toned));
        let parts: Vec<_> = plain.map(|area| (area, Finish::Plain)).into_iter().chain(toned).collect();
        self.within(recorder, port, self.batches.len() * parts.len(), |pass| {
            self.bind_surfaces(pass);
            for (area, finish) in parts {
                // Only a rehearsal's port is smaller than the output.
                let [min, max] =
                    [area.min, area.max].map(|at| port.corner + at.as_uvec2() * port.size / self.size());
                pass.set_scissor_rect(min.x, min.y, max.x - min.x, max.y - min.y);
                for Batch { manner, indices } in &self.batches {
                    let own = manner
                        .mattes
                        .and_then(|place| Some(kit.mattes[place].as_ref()?.get(self.is_at_rest(place))));
                    pass.set_pipeline(
                        kit.pipeline(
                            manner.cut,
                            if manner.is_seen_through { Finish::Through } else { finish },
                        ),
                    );
                    pass.set_bind_group(1, self.picture(manner.source, canvases).reader(manner.filter), &[]);
                    pass.set_bind_group(2, own.unwrap_or(kit.blanks[1].get(true)), &[]);
                    pass.draw_indexed(indices.clone(), 0, 0..1);
                }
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
            for flat in flats {
                pass.set_pipeline(&flat.pipeline);
                pass.set_bind_group(1, flat.matte.as_ref().unwrap_or(self.kit.blanks[0].get(true)), &[]);
                pass.set_vertex_buffer(0, flat.buffer.slice(..));
                pass.draw(flat.vertices.clone(), 0..1);
            }
        });
    }

    /// Draws as it stands, and with every pipeline that a live value could call for.
    pub fn rehearse(&self, recorder: &mut Recorder, port: Port<'_>, canvases: &[Canvas]) {
        let kit = &self.kit;
        self.prepare(recorder, canvases);
        canvases[0].reduce(recorder, &kit.halver, Filter::Level(1));
        self.draw_surfaces(recorder, port, canvases);
        self.within(recorder, port, kit.pipelines.len(), |pass| {
            self.bind_surfaces(pass);
            pass.set_bind_group(1, canvases[0].reader(Filter::Smooth), &[]);
            pass.set_bind_group(2, kit.blanks[1].get(true), &[]);
            for (_, pipeline) in &kit.pipelines {
                pass.set_pipeline(pipeline);
                pass.draw(0..3, 0..1);
            }
        });
        self.draw_flats(recorder, port, self.shades().chain(&kit.shades.samples()));
    }
}
