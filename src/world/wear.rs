//! Puts models on nodes. One that is not loaded yet is fetched while the node wears its old one.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::body::{Body, Skeleton, Worn};
use super::{GpuModel, ObjectId, Pose, World, fixture};
use crate::attribute::{AttributeType, Spec};
use crate::gpu::Pending;
use crate::problem::Problem;

struct Known {
    name: Arc<Arc<str>>,
    model: Weak<GpuModel>,
}

#[derive(Default)]
pub struct Wardrobe {
    /// What each name has led to, so that asking again touches no file.
    known: HashMap<Arc<str>, Known>,
    loading: HashMap<Arc<str>, Pending<Arc<GpuModel>>>,
    wanted: HashMap<ObjectId, Arc<str>>,
}

impl Wardrobe {
    pub fn learn(&mut self, name: &str, model: Arc<GpuModel>) -> Worn {
        let name = self.known.get(name).map_or_else(|| Arc::new(name.into()), |known| known.name.clone());
        self.known.insert(Arc::clone(&*name), Known { name: name.clone(), model: Arc::downgrade(&model) });
        Worn { name, model }
    }

    fn recall(&self, name: &str) -> Option<Worn> {
        let known = self.known.get(name)?;
        Some(Worn { name: known.name.clone(), model: known.model.upgrade()? })
    }
}

impl World {
    pub(super) fn model_name(&self, id: ObjectId) -> Arc<str> {
        let worn = self.body(id).ok().and_then(|body| body.worn.as_ref()).map(|worn| &*worn.name);
        self.wardrobe.wanted.get(&id).or(worn).cloned().unwrap_or_default()
    }

    /// Gives the node a model: a file, a shape such as `"cube"`, one set in the cache, or `""` for none.
    /// While a show plays, a new file loads in the background and the node keeps its old model until then.
    pub fn set_model(&mut self, id: ObjectId, name: &str) -> Result<(), Problem> {
        self.nodes.tree.slot(id)?;
        self.wardrobe.wanted.remove(&id);
        let name = name.trim();
        let ready = self.resources.peek(name).or_else(|| Some(self.wardrobe.recall(name)?.model));
        if name.is_empty() || ready.is_some() {
            let worn = ready.map(|model| self.wardrobe.learn(name, model));
            return self.wear(id, worn);
        }
        let name = Arc::<str>::from(name);
        let (base, style, asked) = (self.base.clone(), self.renderer.style(), name.clone());
        let start = || {
            self.resources.prepare(move |resources| {
                let model = GpuModel::named(&asked, base.as_ref(), resources)?;
                style.into_iter().for_each(|style| style.prepare_for(&model, resources));
                Ok(model)
            })
        };
        let pending = self.wardrobe.loading.remove(&name).unwrap_or_else(start);
        match pending.take() {
            Some(model) => {
                let worn = self.wardrobe.learn(&name, model?);
                self.wear(id, Some(worn))
            }
            None => {
                self.wardrobe.loading.insert(name.clone(), pending);
                self.wardrobe.wanted.insert(id, name);
                Ok(())
            }
        }
    }

    pub(super) fn take_loaded_models(&mut self) {
        let arrived = self.wardrobe.loading.extract_if(|_, pending| pending.is_done());
        for (name, pending) in arrived.collect::<Vec<_>>() {
            match pending.take() {
                Some(Ok(model)) => drop(self.wardrobe.learn(&name, model)),
                failed => failed
                    .and_then(Result::err)
                    .into_iter()
                    .for_each(|problem| self.resources.report(problem)),
            }
        }
        let settled = self.wardrobe.wanted.extract_if(|_, name| !self.wardrobe.loading.contains_key(name));
        for (id, name) in settled.collect::<Vec<_>>() {
            let worn = self.wardrobe.recall(&name).filter(|_| self.contains(id));
            if let Some(Err(problem)) = worn.map(|worn| self.wear(id, Some(worn))) {
                self.resources.report(problem);
            }
        }
    }

    /// Deletes `inner` nodes. What users have put under them moves up to `owner`.
    pub(super) fn shed(&mut self, owner: ObjectId, inner: Vec<ObjectId>) -> Result<(), Problem> {
        for id in inner {
            while let Some(guest) = self.first_guest(id) {
                self.attach(guest, owner).or_else(|_| self.attach(guest, self.root()))?;
            }
            self.delete(id).ok();
        }
        Ok(())
    }

    fn first_guest(&self, id: ObjectId) -> Option<ObjectId> {
        let tree = &self.nodes.tree;
        let slot = tree.walk(tree.slot(id).ok()?).find(|slot| !self.nodes.bodies[*slot as usize].is_inner)?;
        Some(tree.id(slot))
    }

    pub(super) fn wear(&mut self, id: ObjectId, worn: Option<Worn>) -> Result<(), Problem> {
        let body = self.body(id)?;
        if body.role.repeats() {
            let old = std::mem::replace(&mut self.touch(id.slot).worn, worn);
            return self.lay_out_copies(id).inspect_err(|_| self.touch(id.slot).worn = old);
        }
        let model = worn.as_ref().map(|worn| worn.model.clone());
        self.make_room(
            model.as_ref().map_or(0, |model| model.inner_nodes()).saturating_sub(body.inner().len()),
        )?;
        self.restructure();
        let body = &mut self.nodes.bodies[id.slot as usize];
        (body.mesh, body.worn) = (model.as_ref().and_then(|model| model.lone_mesh()), worn);
        let old = body.extras.as_mut().map_or_default(|extras| std::mem::take(&mut extras.inner));
        self.shed(id, old)?;
        if let Some(model) = model.filter(|model| model.inner_nodes() > 0) {
            self.nodes.bodies[id.slot as usize].extras_mut().inner = self.unfold(id, &model);
        }
        // A new model may lack the clip that the old one played; it then stands still.
        if self.choose_clips(id).is_err() {
            self.playing.remove(&id);
        }
        Ok(())
    }

    /// Makes a node for each of the model's.
    fn unfold(&mut self, owner: ObjectId, model: &Arc<GpuModel>) -> Vec<ObjectId> {
        let mut inner: Vec<ObjectId> = Vec::with_capacity(model.nodes.len());
        for (node, name) in model.nodes.iter().zip(model.names.iter()) {
            let mesh = node.mesh.map(|mesh| model.meshes[mesh].clone());
            let mut body = Body { is_inner: true, mesh, ..Body::default() };
            for (weight, number) in node.weights.iter().zip(1..) {
                let spec = Spec::new(&format!("morph-{number}"), *weight, "The weight of a morph target.");
                body.extras_mut().params.push((spec, weight.into_value()));
            }
            fixture::fit(&mut body, model, inner.len());
            let parent = node.parent.map_or(owner, |parent| inner[parent]);
            inner.push(self.insert(Some(parent.slot), name, Pose::of_node(node), body));
        }
        for (node, id) in model.nodes.iter().zip(&inner) {
            if let Some(skin) = node.skin {
                let joints = model.skins[skin].joints.iter().map(|joint| inner[*joint]).collect();
                let skeleton = Skeleton { model: model.clone(), skin, joints };
                self.nodes.bodies[id.slot as usize].extras_mut().skeleton = Some(skeleton);
            }
        }
        inner
    }
}
