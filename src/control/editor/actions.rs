//! Adding and deleting surfaces, masks, meshes and their points.

use std::sync::Arc;

use glam::{DVec2, UVec2, Vec2};
use toml_edit::{InlineTable, Table, Value};

use super::Editor;
use super::handles::{Handle, is_inline, origin, tidy, trim, trim_mut};
use crate::mapping::{Bend, carry};
use crate::media::WarpMesh;
use crate::show::venue::{
    Corners, MOST_MASKS, MOST_SURFACES, Mask, Outline, Shape, Surface, numbers, point_list,
};

const MOST_MESH_SIDE: i32 = 32;

impl Editor {
    /// `shape`, in 0..1, at `size` of the output and around the cursor.
    fn around_cursor(&self, shape: &[Vec2], size: f64) -> Vec<Vec2> {
        let middle = carry(self.frame().pinned.inverse(), self.cursor)
            .clamp(DVec2::splat(size / 2.0), DVec2::splat(1.0 - size / 2.0));
        shape.iter().map(|point| tidy(middle + (point.as_dvec2() - 0.5) * size)).collect()
    }

    pub(super) fn add_surface(&mut self, kind: &str) {
        let (place, count) = (self.output, self.current().surfaces.len());
        if count >= MOST_SURFACES {
            return self.say(format!("an output has at most {MOST_SURFACES} surfaces"));
        }
        let (outline, shape) = match kind {
            "triangle" => (&[Vec2::new(0.5, 0.0), Vec2::ONE, Vec2::Y][..], Shape::Triangle),
            "ellipse" => (&Corners::WHOLE[..], Shape::Ellipse),
            _ => (&Corners::WHOLE[..], Shape::Quad),
        };
        let is_free = |name: &String| {
            self.current()
                .surfaces
                .iter()
                .flat_map(|own| &own.name)
                .all(|own| !own.eq_ignore_ascii_case(name))
        };
        let name = (count + 1..).map(|number| format!("{kind}-{number}")).find(is_free).unwrap_or_default();
        let corners = self.around_cursor(outline, 0.3);
        let mut table =
            Table::from_iter([("name", Value::from(&name)), ("corners", point_list(&corners, 4))]);
        table.extend((shape == Shape::Ellipse).then_some(("shape", kind)));
        self.venue.outputs[place].surfaces.push(Surface {
            name: Some(name),
            shape,
            ..Surface::at(Corners(corners))
        });
        self.selected = Some(Handle::Body(count));
        self.commit(|text, _| text.push(&origin(place, None), "surface", table));
    }

    pub(super) fn add_mask(&mut self) {
        let (place, owner) = (self.output, self.selected.and_then(Handle::owner));
        let (points, mask) =
            (self.around_cursor(&Corners::WHOLE, 0.1), trim(self.current(), owner).masks.len());
        if mask >= MOST_MASKS {
            return self.say(format!("a surface or an output has at most {MOST_MASKS} masks"));
        }
        let table = Table::from_iter([("points", point_list(&points, 6))]);
        trim_mut(&mut self.venue.outputs[place], owner).masks.push(Mask::polygon(points));
        self.selected = Some(Handle::Mask { owner, mask, index: 0 });
        self.commit(|text, _| text.push(&origin(place, owner), "masks", table));
    }

    pub(super) fn delete(&mut self) {
        let (place, selected) = (self.output, self.selected.take());
        let output = &mut self.venue.outputs[place];
        let (owner, key, index) = match (selected, selected.and_then(Handle::owner)) {
            (Some(Handle::Mask { owner, mask, .. }), _) => {
                trim_mut(output, owner).masks.remove(mask);
                (owner, "masks", mask)
            }
            (Some(Handle::Pair(index)), _) => {
                output.pairs.remove(index);
                self.solve();
                (None, "point", index)
            }
            (_, Some(surface)) => {
                output.surfaces.remove(surface);
                (None, "surface", surface)
            }
            _ => return self.say("select a surface, a mask or a pair to delete"),
        };
        self.commit_with_pose(|text| text.remove(&[origin(place, owner), vec![(key, index)]].concat()));
    }

    /// Changes the polygon that the selected point belongs to. `change` gives the point to select then.
    fn reshape(&mut self, change: impl FnOnce(&mut Vec<Vec2>, usize) -> Option<usize>) -> Option<()> {
        let (place, mut handle) = (self.output, self.selected?);
        let output = &mut self.venue.outputs[place];
        let (points, index) = match &mut handle {
            Handle::Mask { owner, mask, index } => match &mut trim_mut(output, *owner).masks[*mask].outline {
                Outline::Polygon(points) => (points, index),
                _ => return None,
            },
            Handle::Outline { surface, ring, index } => match &mut output.surfaces[*surface].shape {
                Shape::Polygon(rings) => (&mut rings[*ring], index),
                _ => return None,
            },
            _ => return None,
        };
        *index = change(points, *index)?;
        let (origin, key, value) = handle.entry(place, output)?;
        self.selected = Some(handle);
        self.commit(|text, _| text.set(&origin, key, Some(value)));
        Some(())
    }

    pub(super) fn add_point(&mut self) {
        // A quad becomes a polygon.
        if let Some(Handle::Corner(Some(surface), index)) = self.selected
            && let shape @ Shape::Quad = &mut self.venue.outputs[self.output].surfaces[surface].shape
        {
            *shape = Shape::Polygon(vec![Corners::WHOLE.into()]);
            self.selected = Some(Handle::Outline { surface, ring: 0, index });
        }
        let insert = |points: &mut Vec<Vec2>, index: usize| {
            points.insert(
                index + 1,
                tidy(points[index].midpoint(points[(index + 1) % points.len()]).as_dvec2()),
            );
            Some(index + 1)
        };
        self.reshape(insert)
            .unwrap_or_else(|| self.say("select a point of a quad, a polygon or a polygon mask first"));
    }

    pub(super) fn remove_point(&mut self) {
        let remove = |points: &mut Vec<Vec2>, index| {
            (points.len() > 3).then(|| (points.remove(index), index % points.len()).1)
        };
        self.reshape(remove)
            .unwrap_or_else(|| self.say("select a point of a polygon that has more than three"));
    }

    /// Replaces the selected surface's mesh with what `change` makes of it.
    fn remesh(&mut self, change: impl FnOnce(&Bend<'_>) -> Option<WarpMesh>) {
        let (place, Some(surface)) = (self.output, self.selected.and_then(Handle::owner)) else {
            return self.say("select a surface first; A adds one");
        };
        let own = &self.current().surfaces[surface];
        if own.mesh.as_ref().is_some_and(|mesh| {
            !is_inline(mesh) || mesh.uvs.is_some() || mesh.size.max_element() > MOST_MESH_SIDE as u32
        }) {
            return self.say("this mesh was made elsewhere, and keeps its form");
        }
        let mesh = change(&Bend::new(own, self.frame()));
        let value = mesh.as_ref().map(|mesh| {
            let points = point_list(&mesh.points, mesh.size.x as usize);
            InlineTable::from_iter([
                ("size", numbers(mesh.size.to_array())),
                ("smooth", mesh.is_smooth.into()),
                ("points", points),
            ])
            .into()
        });
        self.venue.outputs[place].surfaces[surface].mesh = mesh.map(Arc::new);
        self.selected = Some(Handle::Body(surface));
        self.commit(|text, _| text.set(&origin(place, Some(surface)), "mesh", value));
    }

    /// The new points lie on the old shape.
    pub(super) fn resize_mesh(&mut self, more: i32) {
        self.remesh(|bend| {
            let old = bend.surface.mesh.as_deref();
            let size = old.map_or(UVec2::splat(2), |old| old.size).as_ivec2() + more;
            let even = WarpMesh::even(
                size.clamp(glam::IVec2::splat(2), glam::IVec2::splat(MOST_MESH_SIDE)).as_uvec2(),
            );
            let bent = |point: &Vec2| {
                tidy(bend.warped(point.as_dvec2()).clamp(DVec2::splat(-16.0), DVec2::splat(16.0)))
            };
            let (points, is_smooth) =
                (even.points.iter().map(bent).collect(), old.is_none_or(|old| old.is_smooth));
            (size.max_element() > 2).then_some(WarpMesh { points, is_smooth, ..even })
        });
    }

    pub(super) fn smooth_mesh(&mut self) {
        self.remesh(|bend| {
            bend.surface.mesh.as_deref().map(|old| WarpMesh { is_smooth: !old.is_smooth, ..old.clone() })
        });
    }
}
