//! Calibrating on the wall: picking vertices of the object, and solving as their marks are moved.

use glam::{DVec2, DVec3, Quat, Vec3};
use toml_edit::Table;

use super::handles::{Handle, origin};
use super::{Editor, REACH};
use crate::mapping::{Calibration, Frame, Lens, Sight, calibrate, carry, flatten, pose_of};
use crate::show::venue::{MOST_PAIRS, PointPair, Projector, VenueText, numbers};

impl Editor {
    fn lens(&self, index: usize) -> Lens {
        Lens::new(&pose_of(&self.venue, &self.venue.outputs[index]), self.frame_of(index).aspect())
    }

    /// Where the projector of the output at `index` is taken to light a point.
    pub(super) fn lights(&self, index: usize) -> impl Fn(DVec3) -> Option<DVec2> {
        let (lens, frame) = (self.lens(index), self.frame_of(index));
        move |point| {
            Some(lens.project(point)).filter(|at| at.z > 0.0).map(|at| carry(frame.pinned, flatten(at)))
        }
    }

    /// The vertices of the object that the output's projector can light and `is_wanted` picks by their pixel.
    pub(super) fn vertices(&self, index: usize, is_wanted: impl Fn(DVec2) -> bool) -> Vec<PointPair> {
        let Some(object) =
            self.venue.object.as_ref().filter(|_| self.venue.is_spatial(&self.venue.outputs[index]))
        else {
            return Vec::new();
        };
        let (lights, size) = (self.lights(index), DVec2::new(self.frame_of(index).aspect(), 1.0) * 200.0);
        let sight = Sight::new(object, self.lens(index), size.min(DVec2::splat(2000.0)).ceil().as_uvec2());
        let pair =
            |vertex: &Vec3| Some(PointPair { world: vertex.as_dvec3(), pixel: lights(vertex.as_dvec3())? });
        object
            .positions
            .iter()
            .filter_map(pair)
            .filter(|pair| is_wanted(pair.pixel) && sight.reaches(pair.world))
            .collect()
    }

    /// Starts a pair on the vertex at the cursor.
    pub(super) fn add_pair(&mut self) -> Option<Handle> {
        let (place, size, away) =
            (self.output, self.frame().size, |pixel: DVec2| pixel.distance(self.cursor));
        let near = self.vertices(place, |pixel| away(pixel) < REACH);
        let PointPair { world, pixel } =
            near.into_iter().min_by(|a, b| away(a.pixel).total_cmp(&away(b.pixel)))?;
        let (world, output) = ((world * 1e6).round() / 1e6, &mut self.venue.outputs[place]);
        if let Some(index) =
            output.pairs.iter().position(|pair| pair.world.as_vec3().abs_diff_eq(world.as_vec3(), 2e-6))
        {
            return Some(Handle::Pair(index));
        }
        // Pixels mean nothing without the size that they were taken at.
        let counted_in = *output.size.get_or_insert(size);
        let pixel = (pixel * counted_in.as_dvec2() / size.as_dvec2() * 100.0).round() / 100.0;
        let index = Some(output.pairs.len()).filter(|count| *count < MOST_PAIRS)?;
        output.pairs.push(PointPair { world, pixel });
        self.commit(|text, _| {
            text.set(&origin(place, None), "size", Some(numbers(counted_in.to_array())))?;
            let table = Table::from_iter([
                ("world", numbers(world.to_array())),
                ("pixel", numbers(pixel.to_array())),
            ]);
            text.push(&origin(place, None), "point", table)
        });
        (index < self.current().pairs.len()).then_some(Handle::Pair(index))
    }

    /// Moves the projector to where the pairs put it, if they settle that.
    pub(super) fn solve(&mut self) {
        let output = self.current();
        match calibrate(&output.pairs, Frame::new(output, output.size.unwrap_or(self.frame().size))) {
            Ok(Calibration { projector, rms, strays, .. }) => {
                self.venue.outputs[self.output].projector = Some(projector);
                let strays: String =
                    strays.iter().map(|stray| format!("; point {} is misplaced", stray + 1)).collect();
                self.say(format!("solved to {rms:.2} px{strays}"));
            }
            Err(message) => self.say(message),
        }
    }

    /// As `commit`, with the projector too if that has moved.
    pub(super) fn commit_with_pose(&mut self, write: impl FnOnce(&mut VenueText) -> Result<(), String>) {
        let (place, pose) = (self.output, self.current().projector.clone());
        let moved = pose.filter(|pose| Some(pose) != self.saved.outputs[place].projector.as_ref());
        self.commit(|text, _| write(text).and(moved.map_or(Ok(()), |pose| text.set_projector(place, &pose))));
    }

    /// Swings the projector around the object, so that the faces which the real one lights can be picked.
    pub(super) fn turn_view(&mut self, travel: DVec2) {
        let old = pose_of(&self.venue, self.current());
        let centre = self.venue.object.as_ref().map_or(Vec3::ZERO, |object| object.bounds.centre().into());
        let angles = travel.as_vec2() * -3.0 / self.frame().size.y as f32;
        let swing =
            Quat::from_rotation_y(angles.x) * Quat::from_axis_angle(old.orientation() * Vec3::X, angles.y);
        let Projector { position, rotation, .. } =
            Projector::at(centre + swing * (old.position - centre), swing * old.orientation());
        self.venue.outputs[self.output].projector = Some(Projector { position, rotation, ..old });
        self.say("");
    }
}
