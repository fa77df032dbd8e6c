//! What is connected to what, copied out of a scope so that it can be compiled on another thread.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec4};

use super::layer::{Layer, Source};
use super::variants::Switch;
use crate::attribute::{AttributeType, Declared, Kind, NodeId, PARAMS, Picture, Scope, Value};
use crate::gpu::Texture;
use crate::media::Shader;
use crate::problem::Problem;
use crate::show::{AMOUNT, Blend, CODE, Drawing, INPUT, Look, RENDER_SCALE};

/// Where an attribute's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub node: NodeId,
    pub index: usize,
}

impl Field {
    pub fn named(scope: &Scope, node: NodeId, name: &str) -> Option<Self> {
        let index = scope.node(node).schema.iter().position(|spec| spec.name == name && !spec.is_output)?;
        Some(Self { node, index })
    }

    pub fn is_zero(self, scope: &Scope) -> bool {
        self.values(scope).first().is_none_or(|value| value.numbers().x == 0.0)
    }

    /// Its value and those after it.
    pub fn values(self, scope: &Scope) -> &[Value] {
        &scope.node(self.node).values()[self.index..]
    }
}

/// A picture.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Nothing,
    File(Arc<str>),
    /// The `out` of a node, an effect or a layer.
    Node(NodeId),
    /// A layer's source, before its effects and its placement.
    Bare(usize),
    /// A layer of a group, on all that is below it there.
    Stacked(usize),
    /// A step within a node or layer that takes several.
    Part(NodeId, u8),
    /// The buffers of the shader that makes this picture.
    Buffers(Box<Input>),
}

impl From<&Value> for Input {
    fn from(value: &Value) -> Self {
        match Picture::from_value(value) {
            Picture::None => Self::Nothing,
            Picture::File(path) => Self::File(path),
            Picture::Node(node) => Self::Node(node),
        }
    }
}

#[derive(Clone)]
pub enum Function {
    Compiled(Arc<Shader>),
    Code(Arc<str>),
}

#[derive(Clone)]
pub struct Call {
    pub function: Function,
    pub inputs: Vec<Input>,
    /// The first of its parameters.
    pub params: Field,
    /// Their values as it was wired, if it has buffers whose sizes may depend on them.
    pub written: Vec<Value>,
    pub amount: Option<Field>,
    /// Its picture's size in canvas pixels. That of an effect has the shape of its layer's source.
    pub size: Vec2,
    /// The canvas that it is a layer or an effect on.
    pub feed: usize,
}

#[derive(Clone)]
pub enum Op {
    Constant(Vec4),
    Solid(Field),
    Gradient(Field),
    Image(Arc<Texture>),
    /// A layer's world or deck. A world may take only the top left `size` of its target.
    Drawn {
        layer: usize,
        size: Option<Vec2>,
    },
    /// A layer's clip, live input, text or drawing.
    Supplied(usize),
    Same(Input),
    Placed {
        layer: usize,
        input: Input,
    },
    Shader(Call),
    Blur {
        node: NodeId,
        input: Input,
        size: Vec2,
        /// Whether the node's amount scales its radius.
        fades: bool,
    },
    /// Its input, drawn once however often it is read.
    Apart(Input),
    /// The `layer` of this index on the picture `below`.
    Over {
        below: Input,
        layer: Input,
        index: usize,
        blend: Blend,
    },
    /// Its input, drawn in the top left `size` of a target, and that read back at full size.
    Reduced {
        input: Input,
        size: Vec2,
    },
    Enlarged {
        input: Input,
        size: Vec2,
    },
    Feedback(Input),
}

#[derive(Clone, Default)]
pub struct Wiring {
    pub ops: HashMap<Input, Op>,
    /// For each layer, its picture with its effects.
    pub layers: Vec<Input>,
    /// The pictures that materials show.
    pub worn: Vec<NodeId>,
    /// The nodes that a connection or a command drives.
    pub driven: HashSet<NodeId>,
    pub switches: Vec<Switch>,
    /// Why shaders have been taken out.
    pub refusals: Vec<Problem>,
    /// Whether each node must be compiled by itself.
    pub is_unfused: bool,
}

/// The nodes whose changes a stack follows, each with those of its values that decide what is compiled.
#[derive(Default)]
pub struct Watched {
    pub nodes: Vec<(NodeId, Vec<Value>)>,
    generation: Option<u64>,
}

fn structure(scope: &Scope, node: NodeId) -> impl Iterator<Item = &Value> {
    let view = scope.node(node);
    let attributes = view.schema.iter().zip(view.values());
    attributes
        .filter(|(spec, _)| spec.kind == Kind::Texture || [CODE, RENDER_SCALE].contains(&spec.name.as_str()))
        .map(|(_, value)| value)
}

impl Watched {
    pub fn is_behind(&self, scope: &Scope) -> bool {
        self.generation != Some(scope.generation())
    }

    /// Follows nodes that have come or gone, and says whether any has.
    pub fn rescan(&mut self, scope: &Scope) -> bool {
        if self.generation.replace(scope.generation()) == Some(scope.generation()) {
            return false;
        }
        let drawn =
            scope.nodes().filter(|(_, node)| node.of_type.is_none_or(|of_type| of_type.drawing().is_some()));
        let nodes = drawn.map(|(id, _)| (id, structure(scope, id).cloned().collect())).collect();
        std::mem::replace(&mut self.nodes, nodes) != self.nodes
    }

    /// Lists the nodes that have new values, in order. Says whether any is wired differently.
    pub fn take_changes(&mut self, scope: &mut Scope, changed: &mut Vec<NodeId>) -> bool {
        let mut is_rewired = false;
        changed.clear();
        for (node, known) in &mut self.nodes {
            if scope.take_change(*node) {
                changed.push(*node);
                if !structure(scope, *node).eq(known.iter()) {
                    (*known, is_rewired) = (structure(scope, *node).cloned().collect(), true);
                }
            }
        }
        is_rewired
    }
}

fn input(scope: &Scope, field: Option<Field>) -> Input {
    field.map_or(Input::Nothing, |field| (&field.values(scope)[0]).into())
}

/// An effect's `own` node starts with `input` and `amount`. Its further inputs and then its parameters
/// follow there, or make up `params`.
fn call(scope: &Scope, function: Function, own: Option<NodeId>, params: NodeId, size: Vec2) -> Call {
    let amount = own.and_then(|own| Field::named(scope, own, AMOUNT));
    let main = own.filter(|_| amount.is_some()).map(|own| input(scope, Field::named(scope, own, INPUT)));
    let first = if own == Some(params) && main.is_some() { 2 } else { 0 };
    let view = scope.node(params);
    let count =
        view.schema[first..].iter().take_while(|spec| spec.kind == Kind::Texture && !spec.is_output).count();
    let inputs =
        main.into_iter().chain(view.values()[first..first + count].iter().map(Input::from)).collect();
    let params = Field { node: params, index: first + count };
    let has_buffers = matches!(&function, Function::Compiled(shader) if !shader.buffers.is_empty());
    let written = if has_buffers { params.values(scope).to_vec() } else { Vec::new() };
    Call { function, inputs, params, written, amount, size, feed: 0 }
}

impl Wiring {
    pub fn of(scope: &Scope, watched: &Watched, layers: &[Layer], canvas: UVec2) -> Self {
        let (mut wiring, size) = (Self::default(), canvas.as_vec2());
        for &(node, _) in &watched.nodes {
            let view = scope.node(node);
            wiring.driven.extend(view.is_driven.then_some(node));
            let (first, main) = (Field { node, index: 0 }, || input(scope, Field::named(scope, node, INPUT)));
            let op = match view.of_type.and_then(|of_type| of_type.drawing()) {
                None => continue,
                Some(Drawing::Solid) => Op::Solid(first),
                Some(Drawing::Gradient) => Op::Gradient(first),
                Some(Drawing::Blur) => Op::Blur { node, input: main(), size, fades: true },
                Some(Drawing::Feedback) => Op::Feedback(main()),
                Some(Drawing::Shader(shader) | Drawing::Bloom { shader, .. }) => {
                    let params = scope.node_at(&format!("{}/{PARAMS}", view.path)).unwrap_or(node);
                    let own = shader.signature.is_effect().then_some(node);
                    Op::Shader(call(scope, Function::Compiled(shader.clone()), own, params, size))
                }
                Some(Drawing::Code) => {
                    let code =
                        Field::named(scope, node, CODE).map(|code| Arc::from_value(&code.values(scope)[0]));
                    Op::Shader(call(scope, Function::Code(code.unwrap_or_default()), Some(node), node, size))
                }
                Some(Drawing::Material) => {
                    let shown = structure(scope, node).map(Input::from);
                    wiring.worn.extend(
                        shown.filter_map(
                            |input| if let Input::Node(node) = input { Some(node) } else { None },
                        ),
                    );
                    continue;
                }
            };
            wiring.ops.insert(Input::Node(node), op);
        }
        layers.iter().enumerate().for_each(|(index, layer)| wiring.add_layer(scope, index, layer, size));
        wiring.add_groups(scope, layers);
        let faders: HashSet<_> = layers.iter().flat_map(|layer| layer.effects.iter()).collect();
        watched.nodes.iter().for_each(|(node, _)| wiring.finish_effect(scope, *node, faders.contains(node)));
        wiring
    }

    fn add_layer(&mut self, scope: &Scope, index: usize, layer: &Layer, canvas: Vec2) {
        let canvas = layer.feed_size.map_or(canvas, |size| size.as_vec2());
        let own = Field { node: layer.node, index: Look::COUNT };
        let scale = scope.node(layer.node).read::<Look>().render_scale;
        let reduced = |size: Vec2| (scale < 1.0).then(|| (size * scale).round().max(Vec2::ONE));
        let bare = match &layer.source {
            Source::Solid => Op::Solid(own),
            Source::Gradient => Op::Gradient(own),
            Source::Image(texture) => Op::Image(texture.clone()),
            Source::Shader { shader, params } => {
                let call = call(scope, Function::Compiled(shader.clone()), None, *params, canvas);
                let call = Call { feed: layer.feed, ..call };
                match reduced(canvas) {
                    Some(size) => {
                        self.ops.insert(Input::Part(layer.node, 0), Op::Shader(Call { size, ..call }));
                        self.reduce(Input::Part(layer.node, 0), Input::Part(layer.node, 1), size)
                    }
                    None => Op::Shader(call),
                }
            }
            Source::World { .. } if let Some(size) = reduced(canvas) => {
                self.ops.insert(Input::Part(layer.node, 0), Op::Drawn { layer: index, size: Some(size) });
                Op::Enlarged { input: Input::Part(layer.node, 0), size }
            }
            Source::Supplied(_) => Op::Supplied(index),
            Source::Group(_) => Op::Same(Input::Nothing),
            Source::Picture => Op::Same(input(scope, Some(own))),
            Source::World { .. } | Source::Deck { .. } => Op::Drawn { layer: index, size: None },
        };
        self.ops.insert(Input::Bare(index), bare);
        let (mut below, fitted) =
            (Input::Bare(index), layer.size.as_vec2() * (canvas / layer.size.as_vec2()).min_element());
        for effect in layer.effects.iter().map(|effect| Input::Node(*effect)) {
            match self.ops.get_mut(&effect) {
                Some(Op::Shader(call)) => {
                    (call.inputs[0], call.size, call.feed) = (below, fitted, layer.feed)
                }
                Some(Op::Blur { input, size, .. }) => (*input, *size) = (below, fitted),
                Some(Op::Feedback(input)) => *input = below,
                _ => continue,
            }
            below = effect;
        }
        let is_done = below == Input::Bare(index) && matches!(self.ops[&below], Op::Enlarged { .. });
        if let Some(size) = reduced(fitted).filter(|_| !is_done) {
            let enlarged = self.reduce(below, Input::Part(layer.node, 2), size);
            below = Input::Part(layer.node, 3);
            self.ops.insert(below.clone(), enlarged);
        }
        self.ops.insert(Input::Node(layer.node), Op::Placed { layer: index, input: below.clone() });
        self.layers.push(below);
    }
}
