//! The Rust types that stand for attributes.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::{Kind, Literal, NodeId, Value};

/// A Rust type that an attribute can have.
pub trait AttributeType: Sized {
    /// The attribute type that it stands for.
    const KIND: Kind;
    /// Reads a value of that type.
    fn from_value(value: &Value) -> Self;
    /// Makes a value of that type.
    fn into_value(self) -> Value;
}

/// sRGB-encoded red, green and blue with straight alpha, each in 0..1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Color(pub Vec4);

impl Color {
    /// Nothing at all.
    pub const TRANSPARENT: Self = Self(Vec4::ZERO);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);

    /// An opaque colour.
    pub const fn rgb(red: f32, green: f32, blue: f32) -> Self {
        Self(Vec4::new(red, green, blue, 1.0))
    }

    /// The colour as targets hold it: multiplied by its alpha.
    pub fn premultiplied(self) -> Vec4 {
        (self.0 * self.0.w).with_w(self.0.w)
    }
}

/// Whether something happens in this frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trigger(pub bool);

/// A size factor for each axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale(pub Vec2);

/// A size factor for each axis in space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale3(pub Vec3);

/// Part of a picture: x, y, width and height, in 0..1 from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rectangle(pub Vec4);

impl Rectangle {
    pub const WHOLE: Self = Self(Vec4::new(0.0, 0.0, 1.0, 1.0));

    pub fn corner(self) -> Vec2 {
        Vec2::new(self.0.x, self.0.y)
    }

    /// Width and height, cut off where the picture ends.
    pub fn size(self) -> Vec2 {
        Vec2::new(self.0.z, self.0.w).min(1.0 - self.corner())
    }
}

macro_rules! numeric_types {
    ($($type:ty: $kind:ident, $from:expr, $into:expr;)*) => {$(
        impl AttributeType for $type {
            const KIND: Kind = Kind::$kind;
            fn from_value(value: &Value) -> Self {
                $from(value.numbers())
            }
            fn into_value(self) -> Value {
                $into(self)
            }
        }
    )*};
}

numeric_types! {
    Trigger: Trigger, |n: Vec4| Trigger(n.x != 0.0), |fires: Trigger| Value::Bool(fires.0);
    bool: Bool, |n: Vec4| n.x != 0.0, Value::Bool;
    f32: Float, |n: Vec4| n.x, |x| Value::Numbers(Vec4::new(x, 0.0, 0.0, 0.0));
    Vec2: Vec2, |n: Vec4| n.truncate().truncate(), |v: Vec2| Value::Numbers(v.extend(0.0).extend(0.0));
    Scale: Scale, |n: Vec4| Scale(n.truncate().truncate()), |scale: Scale| scale.0.into_value();
    Vec3: Vec3, Vec4::truncate, |v: Vec3| Value::Numbers(v.extend(0.0));
    Scale3: Scale3, |n: Vec4| Scale3(n.truncate()), |scale: Scale3| scale.0.into_value();
    Vec4: Vec4, Vec4::from, Value::Numbers;
    Color: Color, Color, |color: Color| Value::Numbers(color.0);
    Rectangle: Rectangle, Rectangle, |rectangle: Rectangle| Value::Numbers(rectangle.0);
}

impl AttributeType for i32 {
    const KIND: Kind = Kind::Int;
    fn from_value(value: &Value) -> Self {
        if let Value::Int(whole) = value { *whole } else { 0 }
    }
    fn into_value(self) -> Value {
        Value::Int(self)
    }
}

impl AttributeType for Arc<str> {
    const KIND: Kind = Kind::Text;
    fn from_value(value: &Value) -> Self {
        if let Value::Text(text) = value { text.clone() } else { Self::default() }
    }
    fn into_value(self) -> Value {
        Value::Text(self)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments(pub Arc<[Literal]>);

impl AttributeType for Arguments {
    const KIND: Kind = Kind::List;
    fn from_value(value: &Value) -> Self {
        if let Value::List(items) = value { Self(items.clone()) } else { Self::default() }
    }
    fn into_value(self) -> Value {
        Value::List(self.0)
    }
}

/// What a texture slot holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Picture {
    #[default]
    None,
    File(Arc<str>),
    Node(NodeId),
}

impl AttributeType for Picture {
    const KIND: Kind = Kind::Texture;
    fn from_value(value: &Value) -> Self {
        match value {
            Value::Picture(node) => Self::Node(*node),
            Value::Text(path) if !path.is_empty() => Self::File(path.clone()),
            _ => Self::None,
        }
    }
    fn into_value(self) -> Value {
        match self {
            Self::None => Value::Text(Arc::default()),
            Self::File(path) => Value::Text(path),
            Self::Node(node) => Value::Picture(node),
        }
    }
}

/// What a material slot holds; empty for none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MaterialName(pub Arc<str>);

impl AttributeType for MaterialName {
    const KIND: Kind = Kind::Material;
    fn from_value(value: &Value) -> Self {
        Self(Arc::from_value(value))
    }
    fn into_value(self) -> Value {
        Value::Text(self.0)
    }
}
