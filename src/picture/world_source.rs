//! A layer that shows a 3D world. The world itself lives in the scene's scope, where addresses reach it.

use crate::attribute::{BranchId, Declared, NodeId, NodeView, Scope, Value};
use crate::gpu::Resources;
use crate::media::Material;
use crate::problem::Problem;
use crate::show::{
    Content, Drawing, LayerDocument, Look, MaterialAttributes, ModelView, Playback, WorldView,
};
use crate::world::World;

#[derive(Clone, Copy)]
pub struct WorldSource {
    pub branch: BranchId,
    /// Whether it is one model file, whose attributes are the layer's.
    pub is_model: bool,
}

/// Gives `world` the attributes of its layer.
fn take_attributes(world: &mut World, is_model: bool, values: &[Value]) -> Result<(), Problem> {
    let view = WorldView::read(&values[Look::COUNT..]);
    if *world.view() != view {
        *world.view_mut() = view;
    }
    if is_model {
        let (turn, playback) = values[Look::COUNT + WorldView::COUNT..].split_at(ModelView::COUNT);
        world.show_model(&ModelView::read(turn), &playback[..Playback::COUNT])?;
    }
    world.named_camera().map(drop)
}

fn material(node: NodeView<'_>) -> Option<(String, Material)> {
    let is_material = matches!(node.of_type?.drawing()?, Drawing::Material);
    is_material.then(|| (node.path.into(), node.read::<MaterialAttributes>().into()))
}

/// Gives `world` every material of its scene. The problems are those of the images left out.
fn take_materials(world: &mut World, scope: &Scope) -> Vec<Problem> {
    let materials = scope.nodes().filter_map(|(_, node)| material(node));
    materials.filter_map(|(name, material)| world.set_material(&name, material).err()).collect()
}

/// A world that is built, and why any of its models is left out.
pub struct Built {
    pub world: World,
    pub left_out: Vec<Problem>,
}

impl WorldSource {
    /// `None` for a layer of another type.
    pub fn build(
        document: &LayerDocument,
        scope: &Scope,
        resources: &Resources,
    ) -> Option<Result<Built, Problem>> {
        let node = scope.node(document.node).values();
        let of_model = |file| {
            let mut world = World::of_model(file, resources)?;
            let left_out = take_materials(&mut world, scope);
            take_attributes(&mut world, true, node)?;
            world.frame_model();
            Ok(Built { world, left_out })
        };
        let of_objects = |objects: &crate::show::WorldDocument| {
            let mut world = World::beside(&objects.file, resources);
            let mut left_out = take_materials(&mut world, scope);
            left_out.extend(world.populate(objects)?);
            take_attributes(&mut world, false, node)?;
            world.reframe();
            Ok(Built { world, left_out })
        };
        match &document.content {
            Content::Model(file) => Some(of_model(file)),
            Content::World(objects) => Some(of_objects(objects)),
            _ => None,
        }
    }

    pub fn world(self, scope: &Scope) -> &World {
        scope.branch(self.branch).expect("it was mounted when its layer loaded")
    }

    pub fn world_mut(self, scope: &mut Scope) -> &mut World {
        scope.branch_mut(self.branch).expect("it was mounted when its layer loaded")
    }

    /// Follows the `changed` nodes: its own layer, and materials.
    pub fn follow(self, scope: &mut Scope, layer: NodeId, changed: &[NodeId]) {
        for node in changed {
            let outcome = match material(scope.node(*node)) {
                Some((name, material)) => self.world_mut(scope).set_material(&name, material),
                None if *node == layer => {
                    let values = scope.node(layer).values().to_vec();
                    take_attributes(self.world_mut(scope), self.is_model, &values)
                }
                None => continue,
            };
            outcome.unwrap_or_else(|problem| self.world(scope).resources().report(problem));
        }
    }
}
