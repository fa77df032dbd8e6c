//! Builds the worlds that show files describe.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::body::{Body, Worn};
use super::tree::ROOT;
use super::{GpuModel, ObjectId, Pose, World, create};
use crate::attribute::{AttributeType, Value};
use crate::gpu::Resources;
use crate::media::MediaFile;
use crate::problem::Problem;
use crate::show::{ModelView, ObjectDocument, Parent, WorldDocument};

impl World {
    /// An empty world whose files lie beside `base`.
    pub(crate) fn beside(base: &MediaFile, resources: &Resources) -> Self {
        Self { base: Some(base.clone()), ..Self::new(resources) }
    }

    /// Adds the objects. The problems are those of the models that are left out; an error is the show's fault.
    pub(crate) fn populate(&mut self, document: &WorldDocument) -> Result<Vec<Problem>, Problem> {
        let place = |object: &ObjectDocument| document.file.place().at_line(object.line);
        let mut first_wearers = HashMap::new();
        for object in document.objects.iter().rev().filter(|object| !object.attributes.model.is_empty()) {
            first_wearers.insert(object.attributes.model.trim(), object);
        }
        let load = |(name, object): (_, _)| {
            let model = GpuModel::named(name, self.base.as_ref(), &self.resources);
            (name, model.map_err(|problem| problem.seen_from(&place(object))))
        };
        let (mut models, mut left_out) = (HashMap::new(), Vec::new());
        for (name, model) in first_wearers.into_par_iter().map(load).collect::<Vec<_>>() {
            match model {
                Ok(model) => drop(models.insert(name, self.wardrobe.learn(name, model))),
                Err(problem) => left_out.push(problem),
            }
        }
        self.nodes.poses.reserve_exact(document.objects.len());
        self.nodes.bodies.reserve_exact(document.objects.len());
        let add = |object: &ObjectDocument| {
            let worn = models.get(object.attributes.model.trim()).cloned();
            self.add_object(object, worn).map_err(|problem| problem.seen_from(&place(object)))
        };
        let ids = document.objects.iter().map(add).collect::<Result<Vec<_>, _>>()?;
        for (object, id) in document.objects.iter().zip(&ids) {
            let parent = match &object.parent {
                Parent::Root => Ok(self.root()),
                Parent::Object(index) => Ok(ids[*index]),
                // With its model left out, the object itself has to do.
                Parent::Within(index, _) if self.body(ids[*index])?.worn.is_none() => Ok(ids[*index]),
                Parent::Within(_, path) => self.find(path),
            };
            parent
                .and_then(|parent| self.attach(*id, parent))
                .map_err(|problem| problem.seen_from(&place(object)))?;
        }
        Ok(left_out)
    }

    fn add_object(&mut self, object: &ObjectDocument, worn: Option<Worn>) -> Result<ObjectId, Problem> {
        let attributes = &object.attributes;
        let mut body = Body {
            role: object.role,
            color: attributes.color,
            opacity: attributes.opacity,
            is_visible: attributes.visible,
            material: self.coats.hand_out(&attributes.material.0)?,
            ..Body::default()
        };
        if let Some(own) = &object.own {
            body.extras_mut().own = own.to_vec();
        }
        self.make_room(1)?;
        let id = self.insert(None, &object.name, Self::pose_of(attributes), body);
        self.wear(id, worn)?;
        if object.own.is_some() {
            self.choose_clips(id)?;
        }
        let Some(custom) = &object.rest else { return Ok(id) };
        custom.params.iter().try_for_each(|spec| self.declare_param(id, spec.clone()))?;
        if let Some((type_name, init)) = &custom.registered {
            self.build(id, type_name, &create::words(init))?;
        }
        Ok(id)
    }

    /// A world of one model, which turns about its middle and stays in view.
    pub(crate) fn of_model(file: &MediaFile, resources: &Resources) -> Result<Self, Problem> {
        let mut world = Self::beside(file, resources);
        let worn = Worn { name: Arc::default(), model: resources.get_file(file)? };
        world.wear(world.root(), Some(worn))?;
        Ok(world)
    }

    /// Frames the model of `of_model`, as its clips move it.
    pub(crate) fn frame_model(&mut self) {
        let turned = std::mem::take(&mut self.nodes.poses[ROOT as usize]);
        self.touch(ROOT);
        self.reframe();
        let pivot = self.framing.as_mut().map_or_default(|framing| framing.exhibit());
        self.nodes.poses[ROOT as usize] = Pose { pivot, ..turned };
        self.touch(ROOT);
    }

    /// Gives the model of `of_model` the attributes of its layer.
    pub(crate) fn show_model(&mut self, view: &ModelView, playback: &[Value]) -> Result<(), Problem> {
        use super::address::Field;
        let root = self.root();
        let values = [
            (Field::Rotation, view.orientation.into_value()),
            (Field::Spin, view.spin.into_value()),
            (Field::Color, view.color.into_value()),
            (Field::Material, view.material.clone().into_value()),
        ];
        values.into_iter().try_for_each(|(field, value)| self.set_value(root, field as usize, value))?;
        self.solver.sort_out(&mut self.nodes);
        if self.own_values(root)? == playback { Ok(()) } else { self.set_own_values(root, playback.to_vec()) }
    }
}
