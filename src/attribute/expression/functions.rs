//! The functions and operators of expressions.

use glam::DVec4;

use super::lanes;
use crate::attribute::noise;

pub struct Call<'a> {
    pub arguments: &'a [DVec4],
    pub width: usize,
    pub seed: u64,
}

impl Call<'_> {
    fn dot(&self, a: DVec4, b: DVec4) -> f64 {
        (0..self.width).map(|lane| a[lane] * b[lane]).sum()
    }

    fn length(&self, vector: DVec4) -> f64 {
        self.dot(vector, vector).sqrt()
    }

    /// The seed, mixed with the second argument if there is one.
    fn seed(&self, lane: usize) -> u64 {
        noise::mix(self.seed, self.arguments.get(1).map_or(0.0, |stream| stream[lane] + 0.0).to_bits())
    }
}

enum Body {
    One(fn(f64) -> f64),
    Two(fn(f64, f64) -> f64),
    Three(fn(f64, f64, f64) -> f64),
    Vector(fn(&Call<'_>) -> DVec4),
    /// Gives one number whatever the width.
    Scalar(fn(&Call<'_>) -> f64),
}

pub struct Function {
    pub name: &'static str,
    pub arity: usize,
    body: Body,
}

impl Function {
    pub fn find(name: &str, arity: usize) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.name == name && function.arity == arity)
    }

    pub fn gives_scalar(&self) -> bool {
        matches!(self.body, Body::Scalar(_))
    }

    pub fn apply(&self, call: &Call<'_>) -> DVec4 {
        let all = call.arguments;
        let one_lane = |lane: usize| match self.body {
            Body::One(body) => body(all[0][lane]),
            Body::Two(body) => body(all[0][lane], all[1][lane]),
            Body::Three(body) => body(all[0][lane], all[1][lane], all[2][lane]),
            Body::Vector(body) => body(call)[lane],
            Body::Scalar(body) => body(call),
        };
        match self.body {
            Body::Vector(body) => body(call),
            _ if call.width == 1 || self.gives_scalar() => DVec4::splat(one_lane(0)),
            _ => lanes(one_lane),
        }
    }
}

const fn one(name: &'static str, body: fn(f64) -> f64) -> Function {
    Function { name, arity: 1, body: Body::One(body) }
}

const fn two(name: &'static str, body: fn(f64, f64) -> f64) -> Function {
    Function { name, arity: 2, body: Body::Two(body) }
}

const fn three(name: &'static str, body: fn(f64, f64, f64) -> f64) -> Function {
    Function { name, arity: 3, body: Body::Three(body) }
}

const fn vector(name: &'static str, arity: usize, body: fn(&Call<'_>) -> DVec4) -> Function {
    Function { name, arity, body: Body::Vector(body) }
}

const fn scalar(name: &'static str, arity: usize, body: fn(&Call<'_>) -> f64) -> Function {
    Function { name, arity, body: Body::Scalar(body) }
}

fn modulo(a: f64, b: f64) -> f64 {
    a - b * (a / b).floor()
}

fn smoothstep(from: f64, to: f64, at: f64) -> f64 {
    let share = if from == to { f64::from(at >= to) } else { ((at - from) / (to - from)).clamp(0.0, 1.0) };
    share * share * (3.0 - 2.0 * share)
}

/// At the precision of attributes, so that one set to 0.1 equals the 0.1 in an expression.
fn compare(a: f64, b: f64) -> std::cmp::Ordering {
    let is_single = |number: f64| f64::from(number as f32) == number && number.fract() != 0.0;
    let is_same = a == b || (is_single(a) || is_single(b)) && a as f32 == b as f32;
    if is_same { std::cmp::Ordering::Equal } else { a.total_cmp(&b) }
}

fn is_equal(call: &Call<'_>) -> bool {
    (0..call.width).all(|lane| compare(call.arguments[0][lane], call.arguments[1][lane]).is_eq())
}

fn smooth_noise(call: &Call<'_>) -> DVec4 {
    lanes(|lane| noise::smooth(call.seed(lane), call.arguments[0][lane]))
}

fn random(call: &Call<'_>) -> DVec4 {
    lanes(|lane| noise::random(call.seed(lane), call.arguments[0][lane].floor() as i64))
}

pub static FUNCTIONS: &[Function] = &[
    two("+", |a, b| a + b),
    two("-", |a, b| a - b),
    two("*", |a, b| a * b),
    two("/", |a, b| a / b),
    two("%", modulo),
    two("^", f64::powf),
    two("<", |a, b| compare(a, b).is_lt().into()),
    two("<=", |a, b| compare(a, b).is_le().into()),
    two(">", |a, b| compare(a, b).is_gt().into()),
    two(">=", |a, b| compare(a, b).is_ge().into()),
    scalar("==", 2, |call| is_equal(call).into()),
    scalar("!=", 2, |call| (!is_equal(call)).into()),
    two("&&", |a, b| (a != 0.0 && b != 0.0).into()),
    two("||", |a, b| (a != 0.0 || b != 0.0).into()),
    one("-", |a| 0.0 - a),
    one("!", |a| (a == 0.0).into()),
    three("?", |condition, a, b| if condition != 0.0 { a } else { b }),
    one("sin", f64::sin),
    one("cos", f64::cos),
    one("tan", f64::tan),
    one("asin", f64::asin),
    one("acos", f64::acos),
    one("atan", f64::atan),
    two("atan", f64::atan2),
    two("atan2", f64::atan2),
    one("sinh", f64::sinh),
    one("cosh", f64::cosh),
    one("tanh", f64::tanh),
    one("radians", f64::to_radians),
    one("degrees", f64::to_degrees),
    two("pow", f64::powf),
    one("exp", f64::exp),
    one("exp2", f64::exp2),
    one("log", f64::ln),
    one("log2", f64::log2),
    one("log10", f64::log10),
    one("sqrt", f64::sqrt),
    one("inversesqrt", |a| a.sqrt().recip()),
    one("abs", f64::abs),
    one("sign", |a| if a == 0.0 { 0.0 } else { a.signum() }),
    one("floor", f64::floor),
    one("ceil", f64::ceil),
    one("round", f64::round),
    one("trunc", f64::trunc),
    one("fract", |a| a - a.floor()),
    one("saturate", |a| a.clamp(0.0, 1.0)),
    two("mod", modulo),
    two("min", f64::min),
    two("max", f64::max),
    two("step", |edge, at| compare(at, edge).is_ge().into()),
    three("clamp", |a, min, max| a.max(min).min(max)),
    three("mix", |a, b, share| a + (b - a) * share),
    three("smoothstep", smoothstep),
    scalar("length", 1, |call| call.length(call.arguments[0])),
    scalar("distance", 2, |call| call.length(call.arguments[0] - call.arguments[1])),
    scalar("dot", 2, |call| call.dot(call.arguments[0], call.arguments[1])),
    vector("normalize", 1, |call| call.arguments[0] / call.length(call.arguments[0])),
    vector("cross", 2, |call| call.arguments[0].truncate().cross(call.arguments[1].truncate()).extend(0.0)),
    vector("noise", 1, smooth_noise),
    vector("noise", 2, smooth_noise),
    vector("random", 1, random),
    vector("random", 2, random),
];
