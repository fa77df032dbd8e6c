//! The nodes that place and move objects.

use std::collections::HashMap;

use glam::{Vec3, Vec3Swizzles};

use super::chunk::Chunk;
use super::track::Track;
use crate::media::model::hierarchy::parents_first;

const OBJECT_NODE: u16 = 0xB002;
const CAMERA_NODE: u16 = 0xB003;
const CAMERA_TARGET_NODE: u16 = 0xB004;
const LIGHT_NODE: u16 = 0xB005;
const SPOT_TARGET_NODE: u16 = 0xB006;
const SPOT_NODE: u16 = 0xB007;
const AMBIENT_NODE: u16 = 0xB001;

const HEADER: u16 = 0xB010;
const INSTANCE: u16 = 0xB011;
const PIVOT: u16 = 0xB013;
const POSITION: u16 = 0xB020;
const ROTATION: u16 = 0xB021;
const SCALE: u16 = 0xB022;
const FIELD_OF_VIEW: u16 = 0xB023;
const ROLL: u16 = 0xB024;
const ID: u16 = 0xB030;

const NO_PARENT: u16 = u16::MAX;
/// What stands for the object of a node that has none.
const DUMMY: &str = "$$$DUMMY";

/// What a node places.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Shape,
    Instrument,
    /// What an instrument looks at.
    Target,
}

#[derive(Clone, Default)]
pub struct Node {
    pub role: Role,
    pub object: String,
    pub instance: String,
    /// An earlier node.
    pub parent: Option<usize>,
    pub pivot: Vec3,
    pub position: Track,
    pub rotation: Track,
    pub scale: Track,
    /// Degrees, in X.
    pub field_of_view: Track,
    /// Degrees, in X.
    pub roll: Track,
}

impl Node {
    pub fn name(&self) -> String {
        match (self.object.as_str(), self.instance.as_str()) {
            (object, _) if self.role == Role::Target => format!("{object}.Target"),
            (name, "") | (DUMMY, name) => name.into(),
            (object, instance) => format!("{object}.{instance}"),
        }
    }
}

/// A node, its id if it has one, and its parent's.
fn node(mut chunk: Chunk, role: Role) -> Result<(Node, Option<u16>, u16), String> {
    let (mut node, mut id, mut parent) = (Node { role, ..Node::default() }, None, NO_PARENT);
    let number = |chunk: &mut Chunk| chunk.f32().map(|number| Vec3::X * number);
    // Angles are clockwise.
    let turn = |chunk: &mut Chunk| Ok(-chunk.f32()? * chunk.point()?.normalize_or_zero());
    while let Some(mut child) = chunk.child()? {
        match child.id {
            ID => id = Some(child.u16()?),
            HEADER => (node.object, _, parent) = (child.name()?, child.u32()?, child.u16()?),
            INSTANCE => node.instance = child.name()?,
            PIVOT => node.pivot = child.point()?,
            POSITION => node.position = Track::read(child, |chunk| chunk.point(), false)?,
            ROTATION => node.rotation = Track::read(child, turn, true)?,
            SCALE => node.scale = Track::read(child, |chunk| chunk.vec3().map(Vec3::xzy), false)?,
            FIELD_OF_VIEW => node.field_of_view = Track::read(child, number, false)?,
            ROLL => node.roll = Track::read(child, number, false)?,
            _ => {}
        }
    }
    Ok((node, id, parent))
}

/// The nodes, parents first.
pub fn read(mut chunk: Chunk) -> Result<Vec<Node>, String> {
    let (mut nodes, mut parent_ids, mut by_id) = (Vec::new(), Vec::new(), HashMap::new());
    // A node with no id goes by its place among them all.
    let mut place = 0;
    while let Some(child) = chunk.child()? {
        let role = match child.id {
            OBJECT_NODE => Some(Role::Shape),
            CAMERA_NODE | LIGHT_NODE | SPOT_NODE => Some(Role::Instrument),
            CAMERA_TARGET_NODE | SPOT_TARGET_NODE => Some(Role::Target),
            AMBIENT_NODE => None,
            _ => continue,
        };
        if let Some(role) = role {
            let (node, id, parent) = node(child, role)?;
            by_id.entry(id.map_or(place, usize::from)).or_insert(nodes.len());
            parent_ids.push((parent != NO_PARENT).then_some(usize::from(parent)));
            nodes.push(node);
        }
        place += 1;
    }
    let parents: Vec<_> = parent_ids.into_iter().map(|id| by_id.get(&id?).copied()).collect();
    let mut places = vec![0; nodes.len()];
    let placed = |(place, index): (usize, usize)| {
        places[index] = place;
        Node { parent: parents[index].map(|parent| places[parent]), ..std::mem::take(&mut nodes[index]) }
    };
    Ok(parents_first(&parents)?.into_iter().enumerate().map(placed).collect())
}
