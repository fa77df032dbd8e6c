//! A layer that shows a 3D world. The world itself lives in the scene's scope, where addresses reach it.

use crate::attribute::{BranchId, Declared, NodeId, Scope, Value};
use crate::gpu::Resources;
use crate::problem::Problem;
use crate::show::{Content, LayerDocument, Look, ModelView, Playback, WorldView};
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
            take_attributes(&mut world, true, node)?;
            world.frame_model();
            Ok(Built { world, left_out: Vec::new() })
        };
        let of_objects = |objects: &crate::show::WorldDocument| {
            let mut world = World::beside(&objects.file, resources);
            let left_out = world.populate(objects)?;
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

    /// Follows a change of the layer's attributes.
    pub fn follow(self, scope: &mut Scope, node: NodeId) {
        let node = scope.node(node).values().to_vec();
        let world = self.world_mut(scope);
        take_attributes(world, self.is_model, &node)
            .unwrap_or_else(|problem| world.resources().report(problem));
    }
}
