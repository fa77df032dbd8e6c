//! A node's attributes, by name and by address.

use std::sync::Arc;

use super::body::Body;
use super::derived::{DERIVED, FIRST_DERIVED};
use super::{ObjectId, Pose, World};
use crate::attribute::{
    AttributeType, Branch, Color, Declared, Leaf, Literal, MaterialName, PARAMS, Scale3, Spec, Value,
};
use crate::clock::Time;
use crate::name;
use crate::problem::Problem;
use crate::show::Object;

/// The attributes that `Object` declares, in its order. Those of the role follow, and then the parameters.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Position,
    Rotation,
    Spin,
    Scale,
    Pivot,
    Visible,
    Opacity,
    Color,
    Model,
    Material,
}

enum Target {
    Field(Field),
    Own(usize),
    Param(usize),
    Derived(usize),
}

impl Body {
    pub(super) fn first_param(&self) -> usize {
        self.role.schema().len()
    }

    fn target(&self, index: usize) -> Target {
        use Field::*;
        if let Some(derived) = index.checked_sub(FIRST_DERIVED) {
            return Target::Derived(derived);
        }
        let fields: [Field; Object::COUNT] =
            [Position, Rotation, Spin, Scale, Pivot, Visible, Opacity, Color, Model, Material];
        fields.get(index).map(|field| Target::Field(*field)).unwrap_or_else(|| {
            index.checked_sub(self.first_param()).map_or(Target::Own(index - Object::COUNT), Target::Param)
        })
    }

    fn spec(&self, index: usize) -> Option<&Spec> {
        let schema = self.role.schema();
        schema
            .get(index)
            .or_else(|| self.params().get(index - schema.len()).map(|(spec, _)| spec))
            .or_else(|| DERIVED.get(index.checked_sub(FIRST_DERIVED)?))
    }

    /// The index of `attribute`, or of `params/name`.
    fn index_of(&self, attribute: &str) -> Result<usize, String> {
        let (schema, params) = (self.role.schema(), self.params().iter().map(|(spec, _)| &spec.name));
        match attribute.split_once('/') {
            Some((group, param)) if group.eq_ignore_ascii_case(PARAMS) => {
                let index = params.clone().position(|known| name::fold(known) == name::fold(param));
                index
                    .map(|index| schema.len() + index)
                    .ok_or_else(|| name::unknown("parameter", param, params))
            }
            _ => Spec::find(schema, attribute)
                .or_else(|| Some(Spec::find(&*DERIVED, attribute)? + FIRST_DERIVED))
                .ok_or_else(|| {
                    name::unknown(
                        "attribute",
                        attribute,
                        schema.iter().chain(&*DERIVED).map(|spec| &spec.name),
                    )
                }),
        }
    }

    fn held_bit(index: usize) -> u32 {
        if index < FIRST_DERIVED { 1 << index.min(31) } else { 0 }
    }

    pub(super) fn holds(&self, index: usize) -> bool {
        self.held & Self::held_bit(index) != 0
    }
}

impl World {
    fn value(&self, id: ObjectId, index: usize) -> Option<Value> {
        let (body, pose) = (self.body(id).ok()?, self.pose(id).ok()?);
        Some(match body.target(index) {
            Target::Field(Field::Position) => pose.position.into_value(),
            Target::Field(Field::Rotation) => pose.rotation.into_value(),
            Target::Field(Field::Spin) => pose.spin.into_value(),
            Target::Field(Field::Scale) => Scale3(pose.scale).into_value(),
            Target::Field(Field::Pivot) => pose.pivot.into_value(),
            Target::Field(Field::Visible) => body.is_visible.into_value(),
            Target::Field(Field::Opacity) => body.opacity.into_value(),
            Target::Field(Field::Color) => body.color.into_value(),
            Target::Field(Field::Model) => self.model_name(id).into_value(),
            Target::Field(Field::Material) => MaterialName(self.coats.name(body.material)).into_value(),
            Target::Own(own) => body.own_values().map_or(&body.spec(index)?.default, |all| &all[own]).clone(),
            Target::Param(param) => body.params().get(param)?.1.clone(),
            Target::Derived(derived) => self.derived(id, derived).ok()?,
        })
    }

    pub(super) fn set_value(&mut self, id: ObjectId, index: usize, value: Value) -> Result<(), Problem> {
        if self.value(id, index).as_ref() == Some(&value) {
            return Ok(());
        }
        let (target, vector) = (self.body(id)?.target(index), glam::Vec3::from_value(&value));
        match target {
            Target::Field(Field::Position) => self.pose_mut(id)?.position = vector,
            Target::Field(Field::Rotation) => self.pose_mut(id)?.rotation = vector,
            Target::Field(Field::Spin) => self.pose_mut(id)?.spin = vector,
            Target::Field(Field::Scale) => self.pose_mut(id)?.scale = vector,
            Target::Field(Field::Pivot) => self.pose_mut(id)?.pivot = vector,
            Target::Field(Field::Visible) => self.touch(id.slot).is_visible = bool::from_value(&value),
            Target::Field(Field::Opacity) => self.touch(id.slot).opacity = vector.x,
            Target::Field(Field::Color) => self.touch(id.slot).color = Color::from_value(&value),
            Target::Field(Field::Model) => self.set_model(id, &Arc::<str>::from_value(&value))?,
            Target::Field(Field::Material) => {
                self.touch(id.slot).material = self.coats.hand_out(&MaterialName::from_value(&value).0)?;
            }
            Target::Own(own) => {
                let mut all = self.own_values(id)?;
                all[own] = value;
                self.set_own_values(id, all)?;
            }
            Target::Derived(derived) => self.set_derived(id, derived, &value)?,
            Target::Param(param) => {
                let body = &mut self.nodes.bodies[id.slot as usize];
                body.extras_mut()
                    .params
                    .get_mut(param)
                    .into_iter()
                    .for_each(|(_, held)| *held = value.clone());
                if body.mesh.as_ref().is_some_and(|mesh| param < mesh.morphs) {
                    self.touch(id.slot);
                }
            }
        }
        Ok(())
    }

    pub(super) fn own_values(&self, id: ObjectId) -> Result<Vec<Value>, Problem> {
        let body = self.body(id)?;
        let defaults =
            || body.role.schema()[Object::COUNT..].iter().map(|spec| spec.default.clone()).collect();
        Ok(body.own_values().map_or_else(defaults, <[Value]>::to_vec))
    }

    /// Sets all the attributes of the node's role. If they cannot take effect, the old ones stay.
    pub(super) fn set_own_values(&mut self, id: ObjectId, values: Vec<Value>) -> Result<(), Problem> {
        let old = std::mem::replace(&mut self.touch(id.slot).extras_mut().own, values);
        let outcome = self.lay_out_copies(id).and_then(|()| self.choose_clips(id));
        outcome.inspect_err(|_| self.touch(id.slot).extras_mut().own = old)
    }

    /// Sets any attribute as a command would: `world.set(id, "color", "#ff8000")`, or `"params/energy"`.
    pub fn set(&mut self, id: ObjectId, attribute: &str, value: impl Into<Literal>) -> Result<(), Problem> {
        let body = self.body(id)?;
        let index = body.index_of(attribute).map_err(Problem::new)?;
        let parsed = body.spec(index).expect("it was just found").parse_live(&value.into());
        self.set_value(
            id,
            index,
            parsed.map_err(|message| Problem::new(format!("`{attribute}`: {message}")))?,
        )
    }

    /// The value of any attribute, as a show file would write it.
    pub fn get(&self, id: ObjectId, attribute: &str) -> Result<Literal, Problem> {
        let body = self.body(id)?;
        let index = body.index_of(attribute).map_err(Problem::new)?;
        let (spec, value) = body.spec(index).zip(self.value(id, index)).expect("it was just found");
        Ok(spec.kind.write(&value))
    }

    /// Gives the node a value of your own, which is then its attribute `params/NAME`.
    pub fn add_param<T: AttributeType>(&mut self, id: ObjectId, name: &str, value: T) -> Result<(), Problem> {
        self.declare_param(id, Spec::new(name, value, ""))
    }

    pub(super) fn declare_param(&mut self, id: ObjectId, spec: Spec) -> Result<(), Problem> {
        name::check(&spec.name).map_err(Problem::new)?;
        if self.body(id)?.index_of(&format!("{PARAMS}/{}", spec.name)).is_ok() {
            return Err(Problem::new(format!("the parameter `{}` is there already", spec.name)));
        }
        let value = spec.default.clone();
        self.nodes.bodies[id.slot as usize].extras_mut().params.push((spec, value));
        Ok(())
    }

    pub(super) fn pose_of(object: &Object) -> Pose {
        let Object { position, rotation, spin, scale: Scale3(scale), pivot, .. } = *object;
        Pose { position, rotation, spin, scale, pivot }
    }

    fn id_of(&self, leaf: Leaf) -> ObjectId {
        self.nodes.tree.id_from_bits(leaf.node)
    }
}

impl Branch for World {
    fn find(&self, path: &str) -> Result<Leaf, String> {
        let (mut object, last) = path.rsplit_once('/').ok_or("expected an object and its attribute")?;
        let mut attribute = last;
        if let Some((above, _)) = object.rsplit_once('/').filter(|(_, end)| end.eq_ignore_ascii_case(PARAMS))
        {
            (object, attribute) = (above, &path[above.len() + 1..]);
        }
        let id = Self::find(self, object).map_err(|problem| problem.message)?;
        let index = self.nodes.bodies[id.slot as usize].index_of(attribute)?;
        Ok(Leaf { node: id.to_bits(), index: index as u32 })
    }

    fn spec(&self, leaf: Leaf) -> Option<&Spec> {
        self.body(self.id_of(leaf)).ok()?.spec(leaf.index as usize)
    }

    fn get(&self, leaf: Leaf) -> Option<Value> {
        self.value(self.id_of(leaf), leaf.index as usize)
    }

    fn set(&mut self, leaf: Leaf, value: Value, is_held: bool) -> Result<(), String> {
        let (id, bit) = (self.id_of(leaf), Body::held_bit(leaf.index as usize));
        self.set_value(id, leaf.index as usize, value).map_err(|problem| problem.to_string())?;
        let held = &mut self.nodes.bodies[id.slot as usize].held;
        *held = if is_held { *held | bit } else { *held & !bit };
        Ok(())
    }

    fn advance(&mut self, time: Time) -> bool {
        self.update(time);
        self.settle(time)
    }

    fn settle(&mut self, _: Time) -> bool {
        self.solver.sort_out(&mut self.nodes);
        std::mem::replace(&mut self.reported_revision, self.revision) != self.revision
    }
}
