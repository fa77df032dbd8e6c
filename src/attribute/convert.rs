//! Which types connect, and what becomes of a value on the way.

use glam::{BVec4A, Vec4};

use super::{Kind, Spec, Value};

/// `numbers` cut to `width` and padded with zeros, with 0 for whatever is not finite.
#[inline]
pub fn tidy(numbers: Vec4, width: usize) -> Vec4 {
    let used: BVec4A = Vec4::new(0.0, 1.0, 2.0, 3.0).cmplt(Vec4::splat(width as f32));
    Vec4::select(used & numbers.abs().cmplt(Vec4::INFINITY), numbers, Vec4::ZERO)
}

impl Kind {
    pub(super) fn is_scalar(self) -> bool {
        matches!(self, Self::Bool | Self::Int | Self::Float | Self::Trigger)
    }

    pub(crate) fn is_vector(self) -> bool {
        self.components() > 1
    }

    /// Whether it is held as `Value::Numbers`.
    pub(super) fn is_real(self) -> bool {
        self == Self::Float || self.is_vector()
    }

    /// Whether it stands for something that is drawn.
    pub(super) fn is_pictorial(self) -> bool {
        matches!(self, Self::Texture | Self::Material)
    }

    pub(super) fn connects_to(self, target: Self) -> bool {
        self == target || self.is_scalar() && target.is_scalar() || self.is_vector() && target.is_vector()
    }
}

impl Spec {
    /// `value` as this attribute holds it: converted, finite and within range.
    pub(super) fn convert(&self, value: Value) -> Value {
        self.clamp(match (self.kind, value) {
            (Kind::Bool | Kind::Trigger, value) => Value::Bool(tidy(value.numbers(), 1).x != 0.0),
            (Kind::Int, Value::Int(whole)) => Value::Int(whole),
            (Kind::Int, value) => Value::Int(tidy(value.numbers(), 1).x.floor() as i32),
            (kind, value) if kind.is_real() => Value::Numbers(tidy(value.numbers(), kind.components())),
            (Kind::Text, Value::Text(text)) => Value::Text(text),
            (Kind::Text, _) => self.default.clone(),
            (_, value) => value,
        })
    }
}
