//! The types an attribute can have, and how each is written.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::NodeId;
use crate::name;

/// A value as a file or a message spells it, before it is given a type.
pub type Literal = serde_json::Value;

/// The type of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// `true` or `false`; a number is true unless it is zero.
    Bool,
    /// A whole number.
    Int,
    /// A number.
    Float,
    /// Two numbers.
    Vec2,
    /// Two numbers, or one for both.
    Scale,
    /// Three numbers.
    Vec3,
    /// Three numbers, or one for all.
    Scale3,
    /// Four numbers.
    Vec4,
    /// A CSS colour, or three or four numbers in 0..1.
    Color,
    /// x, y, width and height, within 0..1.
    Rectangle,
    /// Any text.
    Text,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// A picture: an image file, another node's, or none.
    Texture,
    /// The name of a material, or none.
    Material,
}

/// What an attribute holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A switch.
    Bool(bool),
    /// A whole number, or the index of a choice.
    Int(i32),
    /// One to four numbers, padded with zeros.
    Numbers(Vec4),
    /// Text.
    Text(Arc<str>),
    /// The picture of a node of the same scene.
    Picture(NodeId),
}

impl Value {
    /// The value as a shader receives it.
    pub(crate) fn numbers(&self) -> Vec4 {
        match *self {
            Self::Bool(on) => Vec4::X * f32::from(on),
            Self::Int(whole) => Vec4::X * whole as f32,
            Self::Numbers(numbers) => numbers,
            Self::Text(_) | Self::Picture(_) => Vec4::ZERO,
        }
    }
}

/// A literal, cut short enough to quote in a message.
pub(crate) fn describe(literal: &Literal) -> String {
    let text = literal.to_string();
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

fn number(literal: &Literal) -> Option<f32> {
    literal.as_f64().map(|wide| wide as f32).filter(|number| number.is_finite())
}

fn list(literal: &Literal, length: usize) -> Option<Vec4> {
    let items = literal.as_array().filter(|items| items.len() == length)?;
    let mut numbers = Vec4::ZERO;
    for (index, item) in items.iter().enumerate() {
        numbers[index] = number(item)?;
    }
    Some(numbers)
}

fn color(literal: &Literal) -> Option<Vec4> {
    match literal.as_str() {
        Some(text) => csscolorparser::parse(text).ok().map(|color| Vec4::from(color.to_array())),
        None => list(literal, 4).or_else(|| list(literal, 3).map(|rgb| rgb.with_w(1.0))),
    }
    .filter(|color| color.is_finite())
}

impl Kind {
    /// How many numbers a value of this kind has.
    pub(crate) fn components(self) -> usize {
        match self {
            Self::Bool | Self::Text | Self::Choice(_) | Self::Texture | Self::Material => 0,
            Self::Int | Self::Float => 1,
            Self::Vec2 | Self::Scale => 2,
            Self::Vec3 | Self::Scale3 => 3,
            Self::Vec4 | Self::Color | Self::Rectangle => 4,
        }
    }

    /// The type's name in the reference and in `inspect`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::Vec2 | Self::Scale => "vec2",
            Self::Vec3 | Self::Scale3 => "vec3",
            Self::Vec4 | Self::Rectangle => "vec4",
            Self::Color => "color",
            Self::Text => "text",
            Self::Choice(_) => "choice",
            Self::Texture => "texture",
            Self::Material => "material",
        }
    }

    fn expectation(self) -> &'static str {
        match self {
            Self::Bool => "true or false",
            Self::Int => "a whole number",
            Self::Float => "a number",
            Self::Vec2 => "two numbers, like [0.5, 0.5]",
            Self::Scale => "a number, or two like [1, 0.5]",
            Self::Vec3 => "three numbers, like [0, 1, 0]",
            Self::Vec4 => "four numbers, like [0, 0, 1, 1]",
            Self::Color => "a colour, like \"#ff8000\" or [1, 0.5, 0, 1]",
            Self::Rectangle => "[x, y, width, height]",
            Self::Scale3 => "a number, or three like [1, 2, 1]",
            Self::Text | Self::Choice(_) => "text in quotes",
            Self::Texture => "an image file in quotes, or a picture like { from = \"clouds.out\" }",
            Self::Material => "a material's name in quotes",
        }
    }

    pub(crate) fn parse(self, literal: &Literal) -> Result<Value, String> {
        let parsed = match (self, literal) {
            (Self::Bool, _) => literal.as_bool().or(number(literal).map(|n| n != 0.0)).map(Value::Bool),
            (Self::Int, _) => {
                literal.as_f64().filter(|n| f64::from(*n as i32) == *n).map(|n| Value::Int(n as i32))
            }
            (Self::Float, _) => number(literal).map(|n| Value::Numbers(Vec4::X * n)),
            (Self::Scale, Literal::Number(_)) => number(literal).map(|n| Scale(Vec2::splat(n)).into_value()),
            (Self::Scale3, Literal::Number(_)) => number(literal).map(|n| Vec3::splat(n).into_value()),
            (Self::Color, _) => color(literal).map(Value::Numbers),
            (Self::Text | Self::Texture | Self::Material, _) => {
                literal.as_str().map(|text| Value::Text(text.into()))
            }
            (Self::Choice(words), Literal::String(text)) => {
                let word = name::fold(text.trim()).replace([' ', '_'], "-");
                let index = words.iter().position(|known| *known == word);
                Some(Value::Int(index.ok_or_else(|| name::unknown("value", text, words))? as i32))
            }
            (Self::Choice(_), _) => None,
            _ => list(literal, self.components()).map(Value::Numbers),
        };
        parsed.ok_or_else(|| format!("expected {}, found {}", self.expectation(), describe(literal)))
    }

    pub(crate) fn write(self, value: &Value) -> Literal {
        // Through text, so that 0.3 is written as 0.3 and not as its nearest f32.
        let short = |number: &f32| number.to_string().parse::<f64>().map_or(Literal::Null, Literal::from);
        match (self, value) {
            (_, Value::Bool(on)) => (*on).into(),
            (Self::Choice(words), Value::Int(index)) => words[*index as usize].into(),
            (_, Value::Int(whole)) => (*whole).into(),
            (Self::Float, Value::Numbers(numbers)) => short(&numbers.x),
            (_, Value::Numbers(numbers)) => {
                numbers.to_array()[..self.components()].iter().map(short).collect()
            }
            (_, Value::Text(text)) => text.as_ref().into(),
            (_, Value::Picture(_)) => Literal::Null,
        }
    }
}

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
