//! Makes nodes by the name of their type, built in or registered.

use super::{ObjectId, Pose, World};
use crate::media::SHAPES;
use crate::name;
use crate::problem::Problem;
use crate::registry::{self, Shelf};
use crate::show::{ObjectType, Role};

type Builder = Box<dyn Fn(&mut World, ObjectId, &[&str]) -> Result<(), Problem> + Send + Sync>;

/// Adds a type of 3D node, for `World::create` and for `type = "..."` in show files.
/// `build` is given a new, empty node and the words of its init string. It may set that node's
/// attributes, give it parameters, children and a hook.
pub fn register_object_type(
    name: &str,
    build: impl Fn(&mut World, ObjectId, &[&str]) -> Result<(), Problem> + Send + Sync + 'static,
) {
    registry::add(Shelf::Object, name, Box::new(build) as Builder);
}

fn position(words: &[&str]) -> Result<glam::Vec3, Problem> {
    let numbers: Option<Vec<f32>> =
        words.iter().map(|word| word.parse().ok().filter(|n: &f32| n.is_finite())).collect();
    match numbers.as_deref() {
        Some([]) => Ok(glam::Vec3::ZERO),
        Some(&[x, y, z]) => Ok([x, y, z].into()),
        _ => Err(Problem::new(format!("expected x,y,z, found `{}`", words.join(",")))),
    }
}

pub(super) fn words(init: &str) -> Vec<&str> {
    init.split(',').map(str::trim).filter(|word| !word.is_empty()).collect()
}

impl World {
    /// Adds a node from its type's name and what that type takes: `"model,goblin.3ds,10,5,0"`.
    /// Every built-in type takes an optional position last; `model` and the repeaters take a model first.
    pub fn create(&mut self, parent: ObjectId, name: &str, init: &str) -> Result<ObjectId, Problem> {
        let words = words(init);
        let (type_name, arguments) =
            words.split_first().ok_or_else(|| Problem::new("expected a type's name"))?;
        let id = self.add(parent, name, Pose::default())?;
        self.build(id, type_name, arguments).map(|()| id).inspect_err(|_| _ = self.delete(id))
    }

    pub(super) fn build(&mut self, id: ObjectId, type_name: &str, arguments: &[&str]) -> Result<(), Problem> {
        if let Some(builder) = registry::get::<Builder>(Shelf::Object, type_name) {
            return builder(self, id, arguments);
        }
        let folded = name::fold(type_name);
        if SHAPES.contains(&folded.as_ref()) {
            self.pose_mut(id)?.position = position(arguments)?;
            return self.set_model(id, &folded);
        }
        let of_type = ObjectType::named(type_name).map_err(Problem::new)?;
        let takes_model = of_type == ObjectType::Model || of_type.role().repeats();
        let (model, rest) = arguments.split_at(usize::from(takes_model).min(arguments.len()));
        self.pose_mut(id)?.position = position(rest)?;
        self.touch(id.slot).role = of_type.role();
        if of_type.role() != Role::Model {
            self.set_own_values(id, of_type.own_defaults())?;
        }
        model.iter().try_for_each(|model| self.set_model(id, model))
    }
}
