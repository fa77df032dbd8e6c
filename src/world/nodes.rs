//! The world, and the ways to add, move, find and delete its nodes.

use std::collections::{HashMap, HashSet};

use glam::{Affine3A, Vec3};

use super::body::Body;
use super::coat::Coats;
use super::draw::{Framing, Renderer};
use super::pose::Poser;
use super::solver::Solver;
use super::tree::{ROOT, Tree};
use super::wear::Wardrobe;
use super::{ObjectId, Pose};
use crate::attribute::Declared;
use crate::clock::Time;
use crate::gpu::Resources;
use crate::media::{Bounds, MediaFile};
use crate::name;
use crate::problem::Problem;
use crate::show::{MOST_OBJECTS, WorldView};

/// The nodes, each a slot in all three.
pub(super) struct Nodes {
    pub tree: Tree,
    pub poses: Vec<Pose>,
    pub bodies: Vec<Body>,
}

/// A tree of 3D nodes: models, cameras, lights and groups.
pub struct World {
    pub(super) nodes: Nodes,
    pub(super) resources: Resources,
    /// The file that the names of models and textures are relative to.
    pub(super) base: Option<MediaFile>,
    pub(super) view: WorldView,
    pub(super) wardrobe: Wardrobe,
    pub(super) coats: Coats,
    pub(super) solver: Solver,
    pub(super) renderer: Renderer,
    pub(super) framing: Option<Framing>,
    pub(super) hooked: HashSet<ObjectId>,
    /// For each node whose model has clips, those that play.
    pub(super) playing: HashMap<ObjectId, Vec<usize>>,
    pub(super) time: Time,
    /// Changes whenever the picture may.
    pub(super) revision: u64,
    pub(super) reported_revision: u64,
}

impl World {
    /// A world with only its root.
    pub fn new(resources: &Resources) -> Self {
        Self {
            nodes: Nodes { tree: Tree::new(), poses: vec![Pose::default()], bodies: vec![Body::default()] },
            resources: resources.clone(),
            base: None,
            view: WorldView::defaults(),
            wardrobe: Wardrobe::default(),
            coats: Coats::new(resources),
            solver: Solver::default(),
            renderer: Renderer::default(),
            framing: None,
            hooked: HashSet::new(),
            playing: HashMap::new(),
            time: Time::default(),
            revision: 0,
            reported_revision: 0,
        }
    }

    /// The node that everything drawn descends from.
    pub fn root(&self) -> ObjectId {
        self.nodes.tree.id(ROOT)
    }

    /// How many nodes live: the root, detached ones and those within models too.
    pub fn count(&self) -> usize {
        self.nodes.tree.len()
    }

    /// Whether the node still lives.
    pub fn contains(&self, id: ObjectId) -> bool {
        self.nodes.tree.holds(id)
    }

    /// How the world is seen and lit as a whole.
    pub fn view(&self) -> &WorldView {
        &self.view
    }

    /// Changes how the world is seen and lit as a whole.
    pub fn view_mut(&mut self) -> &mut WorldView {
        self.revision += 1;
        &mut self.view
    }

    pub(super) fn body(&self, id: ObjectId) -> Result<&Body, Problem> {
        Ok(&self.nodes.bodies[self.nodes.tree.slot(id)? as usize])
    }

    /// A node's body, for a change that may show.
    pub(super) fn touch(&mut self, slot: u32) -> &mut Body {
        self.revision += 1;
        let body = &mut self.nodes.bodies[slot as usize];
        if !std::mem::replace(&mut body.is_touched, true) {
            self.solver.touched.push(slot);
        }
        body
    }

    pub(super) fn restructure(&mut self) {
        self.revision += 1;
        self.solver.is_restructured = true;
    }

    pub(super) fn make_room(&self, more: usize) -> Result<(), Problem> {
        let too_many = || Problem::new(format!("a world holds at most {MOST_OBJECTS} nodes"));
        (self.count().saturating_add(more) <= MOST_OBJECTS + 1).ok_or_else(too_many)
    }

    /// The caller has made room, and `parent` lives.
    pub(super) fn insert(&mut self, parent: Option<u32>, name: &str, pose: Pose, body: Body) -> ObjectId {
        self.restructure();
        let Nodes { tree, poses, bodies } = &mut self.nodes;
        let slot = tree.add(name, !body.is_inner);
        if let Some(reused) = bodies.get_mut(slot as usize) {
            (*reused, poses[slot as usize]) = (body, pose);
        } else {
            bodies.push(body);
            poses.push(pose);
        }
        if let Some(parent) = parent {
            tree.attach(slot, parent).expect("a new node is nobody's ancestor");
        }
        tree.id(slot)
    }

    /// Adds an empty node as the last child of `parent`. Names need not be unique.
    pub fn add(&mut self, parent: ObjectId, name: &str, pose: Pose) -> Result<ObjectId, Problem> {
        let parent = self.nodes.tree.slot(parent)?;
        name::check(name).map_err(Problem::new)?;
        self.make_room(1)?;
        Ok(self.insert(Some(parent), name, pose, Body::default()))
    }

    /// Deletes a node and all below it, and lets go of their models.
    pub fn delete(&mut self, id: ObjectId) -> Result<(), Problem> {
        if self.nodes.tree.slot(id)? == ROOT {
            return Err(Problem::new("the root cannot be deleted"));
        }
        self.restructure();
        let mut doomed = vec![id];
        while let Some(id) = doomed.pop() {
            for slot in if self.contains(id) { self.nodes.tree.delete(id.slot) } else { Vec::new() } {
                doomed.extend(std::mem::take(&mut self.nodes.bodies[slot as usize]).inner());
            }
        }
        Ok(())
    }

    /// Takes a node from its parent. It lives on with its children, undrawn, until it is attached.
    pub fn detach(&mut self, id: ObjectId) -> Result<(), Problem> {
        let slot = self.nodes.tree.slot(id)?;
        self.nodes.tree.detach(slot);
        self.restructure();
        Ok(())
    }

    /// Makes a node the last child of `parent`, with the pose that it has. A cycle is refused.
    pub fn attach(&mut self, id: ObjectId, parent: ObjectId) -> Result<(), Problem> {
        let tree = &mut self.nodes.tree;
        tree.attach(tree.slot(id)?, tree.slot(parent)?)?;
        self.restructure();
        Ok(())
    }

    /// What the node is called.
    pub fn name(&self, id: ObjectId) -> Result<&str, Problem> {
        self.nodes.tree.slot(id).map(|slot| self.nodes.tree.name(slot))
    }

    /// `None` for the root and for a detached node.
    pub fn parent(&self, id: ObjectId) -> Result<Option<ObjectId>, Problem> {
        let tree = &self.nodes.tree;
        Ok(tree.parent(tree.slot(id)?).map(|parent| tree.id(parent)))
    }

    /// In the order they were attached.
    pub fn children(&self, id: ObjectId) -> Result<impl Iterator<Item = ObjectId>, Problem> {
        let tree = &self.nodes.tree;
        Ok(tree.children(tree.slot(id)?).map(|child| tree.id(child)))
    }

    /// The first child called `name`, in constant time.
    pub fn child(&self, parent: ObjectId, name: &str) -> Result<Option<ObjectId>, Problem> {
        let tree = &self.nodes.tree;
        Ok(tree.child(tree.slot(parent)?, name).map(|child| tree.id(child)))
    }

    /// The node of a name, wherever it is, or of a path such as `body/arm` or `fox/head`.
    /// Each step after the first names a child, or a node at any depth of that node's model.
    pub fn find(&self, path: &str) -> Result<ObjectId, Problem> {
        let Nodes { tree, bodies, .. } = &self.nodes;
        let within = |slot: u32, name: &str| {
            let body = &bodies[slot as usize];
            let index = body.worn.as_ref().filter(|_| !body.role.repeats())?.model.names.find(name)?;
            body.inner().get(index).map_or(Some(slot), |inner| tree.slot(*inner).ok())
        };
        let mut found = None;
        for written in path.split('/').map(str::trim).filter(|step| !step.is_empty()) {
            let (step, above) = (&name::derive(written), found.unwrap_or(ROOT));
            let anywhere = || tree.find(step).or_else(|| tree.walk(ROOT).find_map(|slot| within(slot, step)));
            let next =
                tree.child(above, step).or_else(|| found.map_or_else(anywhere, |_| within(above, step)));
            let known = tree.walk(above).skip(1).map(|slot| tree.name(slot));
            found = Some(next.ok_or_else(|| Problem::new(name::unknown("object", written, known)))?);
        }
        found.map(|slot| tree.id(slot)).ok_or_else(|| Problem::new("expected an object's name"))
    }

    /// Where the node is within its parent.
    pub fn pose(&self, id: ObjectId) -> Result<&Pose, Problem> {
        Ok(&self.nodes.poses[self.nodes.tree.slot(id)? as usize])
    }

    /// Moves, turns or scales the node.
    pub fn pose_mut(&mut self, id: ObjectId) -> Result<&mut Pose, Problem> {
        let slot = self.nodes.tree.slot(id)?;
        self.touch(slot);
        Ok(&mut self.nodes.poses[slot as usize])
    }

    /// From the node's space to the world's, now.
    pub fn transform(&self, id: ObjectId) -> Result<Affine3A, Problem> {
        let lineage: Vec<u32> = self.nodes.tree.lineage(self.nodes.tree.slot(id)?).collect();
        let mut poser = Poser::at(self.time.seconds);
        let place = |above, slot: &u32| poser.place(&self.nodes.poses[*slot as usize], &above);
        Ok(lineage.iter().rev().fold(Affine3A::IDENTITY, place))
    }

    /// The box, in the world's space, around the meshes of the node and all below it, unbent.
    pub fn bounds(&self, id: ObjectId) -> Result<Bounds, Problem> {
        let Nodes { tree, poses, bodies } = &self.nodes;
        let (mut lineage, mut bounds) = (vec![(id.slot, self.transform(id)?)], Bounds::EMPTY);
        let mut poser = Poser::at(self.time.seconds);
        for slot in tree.walk(id.slot) {
            if slot != id.slot {
                while lineage.pop_if(|(above, _)| Some(*above) != tree.parent(slot)).is_some() {}
                lineage.push((slot, poser.place(&poses[slot as usize], &lineage[lineage.len() - 1].1)));
            }
            if let Some(mesh) = &bodies[slot as usize].mesh {
                bounds = bounds.union(mesh.bounds.moved(&lineage[lineage.len() - 1].1));
            }
        }
        Ok(bounds)
    }

    /// The width, height and depth of `bounds`.
    pub fn size(&self, id: ObjectId) -> Result<Vec3, Problem> {
        self.bounds(id).map(|bounds| bounds.size().into())
    }
}
