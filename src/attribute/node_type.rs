//! A type of node: its name, its attributes and how it is evaluated.

use std::fmt;
use std::ops::RangeInclusive;

use super::nodes::Operator;
use super::value_node::Duplicate;
use super::{AttributeType, Declared, Kind, OUT, Schema, Spec, ValueNode, choices};

choices! {
    /// What a node that serves numbers and vectors alike works on.
    #[derive(Default)]
    pub enum Operand {
        /// One number.
        #[default]
        Float = "float",
        /// Two.
        Vec2 = "vec2",
        /// Three.
        Vec3 = "vec3",
        /// Four.
        Vec4 = "vec4",
        /// Four, which may be written as a colour.
        Color = "color",
    }
}

impl Operand {
    pub(super) fn kind(self) -> Kind {
        [Kind::Float, Kind::Vec2, Kind::Vec3, Kind::Vec4, Kind::Color][self as usize]
    }
}

pub(super) enum Evaluation {
    Passive,
    Constant,
    Arithmetic(Operator),
    Computed(Box<dyn Duplicate>),
}

/// When a node's outputs depend on earlier frames, so that none of those can be left out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Memory {
    None,
    /// When the input of this index is connected.
    OfInput(usize),
    Always,
}

/// A type of node, for [`register_node_type`](crate::register_node_type).
pub struct NodeType {
    pub(crate) name: String,
    pub(crate) help: String,
    /// One, or one for each `Operand`.
    schemas: Vec<Schema>,
    pub(super) evaluation: Evaluation,
    pub(super) memory: Memory,
    pub(crate) breaks_cycles: bool,
    /// For a passive type, what its drawer needs to know.
    pub(crate) drawing: Option<std::sync::Arc<dyn std::any::Any + Send + Sync>>,
}

impl fmt::Debug for NodeType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.help)
    }
}

impl NodeType {
    pub(super) fn evaluated(name: &str, help: &str, evaluation: Evaluation, inputs: &[Spec]) -> Self {
        let (name, help, schemas) = (name.into(), help.into(), vec![inputs.into()]);
        Self { name, help, schemas, evaluation, memory: Memory::None, breaks_cycles: false, drawing: None }
    }

    /// A type with no attributes yet, each of whose nodes starts as a clone of `fresh`.
    pub fn new(name: &str, help: &str, fresh: impl ValueNode + Clone) -> Self {
        Self::evaluated(name, help, Evaluation::Computed(Box::new(fresh)), &[]).remembering(Memory::Always)
    }

    /// A type that is drawn, not evaluated. Its `out` stands for the node itself: `T` is `Picture` or
    /// `MaterialName`.
    pub(crate) fn passive<T: AttributeType + Default>(name: &str, help: &str, inputs: &[Spec]) -> Self {
        let out = format!("Its {}.", T::KIND.name());
        Self::evaluated(name, help, Evaluation::Passive, inputs).output::<T>(OUT, &out)
    }

    fn with(mut self, specs: impl IntoIterator<Item = Spec>) -> Self {
        self.schemas = vec![self.schemas[0].iter().cloned().chain(specs).collect()];
        self
    }

    pub(super) fn inputs<T: Declared>(self) -> Self {
        self.with(T::schema().to_vec())
    }

    /// Declares an input.
    pub fn input<T: AttributeType>(self, name: &str, default: T, help: &str) -> Self {
        self.with([Spec::new(name, default, help)])
    }

    /// Declares an input whose numbers are held within `range`.
    pub fn input_within<T: AttributeType>(
        self,
        name: &str,
        default: T,
        range: RangeInclusive<f32>,
        help: &str,
    ) -> Self {
        self.with([Spec::new(name, default, help).within(range)])
    }

    /// Declares an output.
    pub fn output<T: AttributeType + Default>(self, name: &str, help: &str) -> Self {
        self.with([Spec::output::<T>(name, help)])
    }

    pub(super) fn remembering(self, memory: Memory) -> Self {
        Self { memory, ..self }
    }

    /// Promises that the outputs follow from the inputs and the time alone, so that frames which
    /// nobody sees can be left out.
    pub fn without_memory(self) -> Self {
        self.remembering(Memory::None)
    }

    /// Says that the outputs follow from earlier frames' inputs only, so that they may feed those inputs.
    pub fn breaking_cycles(self) -> Self {
        Self { breaks_cycles: true, ..self }
    }

    /// Makes each vec4 attribute take the kind of the node's `Operand`.
    pub(super) fn for_any_operand(self) -> Self {
        let retype = |spec: &Spec, operand: Operand| match spec.kind {
            Kind::Vec4 => {
                let spec = Spec { kind: operand.kind(), ..spec.clone() };
                Spec { default: spec.convert(spec.default.clone()), ..spec }
            }
            Kind::Keyframes(_) => Spec { kind: Kind::Keyframes(operand), ..spec.clone() },
            _ => spec.clone(),
        };
        let schema = |operand: &Operand| self.schemas[0].iter().map(|spec| retype(spec, *operand)).collect();
        Self { schemas: Operand::ALL.iter().map(schema).collect(), ..self }
    }

    /// Whether its nodes take a `kind`.
    pub(crate) fn takes_operand(&self) -> bool {
        self.schemas.len() > 1
    }

    /// Its inputs, then its outputs.
    pub(crate) fn schema(&self, operand: Operand) -> Schema {
        self.schemas.get(operand as usize).unwrap_or(&self.schemas[0]).clone()
    }
}
