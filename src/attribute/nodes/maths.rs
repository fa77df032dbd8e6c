//! Nodes whose outputs follow from their inputs alone.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use crate::attribute::node_type::Evaluation;
use crate::attribute::{AttributeType, Color, NodeContext, NodeType, OUT, ValueNode, attributes, choices};

#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    Min,
    Max,
}

impl Operator {
    #[inline]
    pub fn apply(self, a: Vec4, b: Vec4) -> Vec4 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Modulo => a - b * (a / b).floor(),
            Self::Power => Vec4::from_array(std::array::from_fn(|index| a[index].powf(b[index]))),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        }
    }
}

fn constant<T: AttributeType + Default>(name: &str, help: &str, default: T) -> NodeType {
    NodeType::evaluated(name, help, Evaluation::Constant, &[])
        .input("value", default, "What it holds.")
        .output::<T>(OUT, "The same.")
}

fn arithmetic(name: &str, help: &str, operator: Operator, b: f32) -> NodeType {
    NodeType::evaluated(name, help, Evaluation::Arithmetic(operator), &[])
        .input("a", Vec4::ZERO, "The first operand.")
        .input("b", Vec4::splat(b), "The second operand.")
        .output::<Vec4>(OUT, "The result; 0 where there is no finite one.")
        .for_any_operand()
}

#[derive(Clone)]
struct Pure(fn(&mut NodeContext<'_>));

impl ValueNode for Pure {
    fn evaluate(&mut self, context: &mut NodeContext<'_>) {
        self.0(context);
    }
}

/// A type whose nodes keep nothing from frame to frame.
pub fn pure(name: &str, help: &str, evaluate: fn(&mut NodeContext<'_>)) -> NodeType {
    NodeType::new(name, help, Pure(evaluate)).without_memory()
}

choices! {
    enum Relation {
        Greater = "greater",
        AtLeast = "at-least",
        Less = "less",
        AtMost = "at-most",
        Equal = "equal",
        Unequal = "unequal",
    }
}

attributes! {
    struct Compare {
        /// The number to test.
        a: f32 = 0.0;
        /// What it is held against.
        b: f32 = 0.0;
        /// What `a` must be to `b`.
        test: Relation = Relation::Greater;
    }
}

fn compare(context: &mut NodeContext<'_>) {
    let Compare { a, b, test } = context.inputs();
    let holds = match test {
        Relation::Greater => a > b,
        Relation::AtLeast => a >= b,
        Relation::Less => a < b,
        Relation::AtMost => a <= b,
        Relation::Equal => a == b,
        Relation::Unequal => a != b,
    };
    context.set(OUT, holds);
}

attributes! {
    struct Select {
        /// Which of the two passes.
        condition: bool = false;
        /// What passes while `condition` is false.
        off: Vec4 = Vec4::ZERO;
        /// What passes while it is true.
        on: Vec4 = Vec4::ONE;
    }
}

fn select(context: &mut NodeContext<'_>) {
    let Select { condition, off, on } = context.inputs();
    context.set(OUT, if condition { on } else { off });
}

const AXES: [&str; 4] = ["x", "y", "z", "w"];
const AXIS_HELP: [&str; 4] = ["The first number.", "The second.", "The third.", "The fourth."];

fn split(context: &mut NodeContext<'_>) {
    let input: Vec4 = context.get("input");
    AXES.into_iter().zip(input.to_array()).for_each(|(axis, number)| context.set(axis, number));
}

fn combine(context: &mut NodeContext<'_>) {
    context.set(OUT, Vec4::from_array(AXES.map(|axis| context.get(axis))));
}

attributes! {
    struct Remap {
        /// The number to move from one range to the other.
        input: f32 = 0.0;
        /// The input that gives `min`.
        input_min: f32 = 0.0;
        /// The input that gives `max`.
        input_max: f32 = 1.0;
        /// Where the output starts.
        min: f32 = 0.0;
        /// Where it ends.
        max: f32 = 1.0;
        /// Keeps the output between the two.
        clamp: bool = true;
    }
}

fn remap(context: &mut NodeContext<'_>) {
    let Remap { input, input_min, input_max, min, max, clamp } = context.inputs();
    let share = Some((input - input_min) / (input_max - input_min)).filter(|share| share.is_finite());
    let share = share.map_or(0.0, |share| if clamp { share.clamp(0.0, 1.0) } else { share });
    context.set(OUT, min + (max - min) * share);
}

pub fn types() -> Vec<NodeType> {
    let axes = || AXES.into_iter().zip(AXIS_HELP);
    let split = pure("split", "Takes a vector apart.", split).input("input", Vec4::ZERO, "Any vector.");
    let combine = pure("combine", "Makes a vector of numbers.", combine);
    vec![
        constant("float", "A number.", 0.0),
        constant("int", "A whole number.", 0),
        constant("bool", "A switch.", false),
        constant("vec2", "Two numbers.", Vec2::ZERO),
        constant("vec3", "Three numbers.", Vec3::ZERO),
        constant("vec4", "Four numbers.", Vec4::ZERO),
        constant("color", "A colour.", Color::WHITE),
        constant("text", "Some text.", Arc::<str>::default()),
        arithmetic("add", "a + b", Operator::Add, 0.0),
        arithmetic("subtract", "a - b", Operator::Subtract, 0.0),
        arithmetic("multiply", "a * b", Operator::Multiply, 1.0),
        arithmetic("divide", "a / b", Operator::Divide, 1.0),
        arithmetic(
            "modulo",
            "What is left of a after dividing by b, with the sign of b.",
            Operator::Modulo,
            1.0,
        ),
        arithmetic("power", "a to the power of b.", Operator::Power, 1.0),
        arithmetic("min", "The lesser of a and b.", Operator::Min, 0.0),
        arithmetic("max", "The greater of a and b.", Operator::Max, 0.0),
        pure("compare", "Holds one number against another.", compare)
            .inputs::<Compare>()
            .output::<bool>(OUT, "Whether the test holds."),
        pure("select", "Passes one of two values.", select)
            .inputs::<Select>()
            .output::<Vec4>(OUT, "The one that passes.")
            .for_any_operand(),
        axes().fold(split, |split, (axis, help)| split.output::<f32>(axis, help)),
        axes()
            .fold(combine, |combine, (axis, help)| combine.input(axis, 0.0, help))
            .output::<Vec4>(OUT, "The vector, which any shorter one can take."),
        pure("remap", "Moves a number from one range to another.", remap)
            .inputs::<Remap>()
            .output::<f32>(OUT, "The number in its new range."),
    ]
}
