//! Lowers wiring to recipes. Per-pixel nodes fuse; whatever must be drawn apart first becomes a piece.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec4};

use super::cuts::MOST_FUSED_NODES;
use super::graph::{Graph, Kernel, NodeIndex, UserKernel};
use super::layer::Layer;
use super::passes::Passes;
use super::placement::Sampling;
use super::programs::Programs;
use super::recipe::{Feed, Origin, Recipe, Tap};
use super::wiring::{Call, Function, Input, Op, Wiring};
use crate::attribute::NodeId;
use crate::gpu::{Recorder, Resources};
use crate::media::{MediaFile, Shader};
use crate::problem::Problem;

/// Leaves room for the layer's own placement, and for a backdrop's.
const MOST_UNIFORMS: usize = Recorder::MOST_UNIFORMS - 16;

pub enum Work<Flat> {
    Flat(Flat),
    /// The picture of `input`, another piece.
    Blur {
        node: NodeId,
        input: usize,
        size: Vec2,
        fades: bool,
    },
    Passes(Passes),
    /// A layer's world or deck.
    Drawn {
        layer: usize,
        size: Option<Vec2>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Keeping {
    Plain,
    /// With its last frame.
    Remembered,
    /// In floats and unbounded, where a graph is split only because it is large.
    Exact,
}

/// A picture that has a target of its own.
pub struct Piece<Flat> {
    pub of: Input,
    pub keeping: Keeping,
    pub work: Work<Flat>,
}

#[derive(Clone, Copy)]
struct Color {
    node: NodeIndex,
    /// Shaders hand each other straight colours; all else is premultiplied.
    is_straight: bool,
}

/// Where a picture is being read.
#[derive(Clone)]
struct Reading {
    uv: NodeIndex,
    /// The pixels that `uv` lies on when the whole is drawn pixel on pixel; `None` once it is warped.
    grid: Option<UVec2>,
    through: Vec<usize>,
}

#[derive(Default)]
struct Draft {
    graph: Graph,
    recipe: Recipe,
    done: HashMap<(Input, NodeIndex), Color>,
    /// The pictures being lowered, outermost first.
    path: Vec<Input>,
    nodes_left: usize,
}

pub struct Lowering<'a> {
    pub wiring: &'a Wiring,
    pub layers: &'a [Layer],
    pub base: Option<&'a MediaFile>,
    pub resources: &'a Resources,
    pub canvas: UVec2,
    pub programs: &'a Programs,
    /// What is left out.
    pub problems: Vec<Problem>,
    /// The pieces asked for so far.
    pub wanted: indexmap::IndexSet<(Input, Keeping)>,
    /// The inputs of feedback nodes.
    pub remembered: HashSet<Input>,
    pub cuts: HashSet<Input>,
}

impl Draft {
    fn add(&mut self, kernel: Kernel, inputs: &[NodeIndex], feed: Option<Feed>) -> NodeIndex {
        self.recipe.feeds.extend(feed);
        self.graph.add(kernel, inputs)
    }

    fn premultiplied(&mut self, kernel: Kernel, inputs: &[NodeIndex], feed: Option<Feed>) -> Color {
        Color { node: self.add(kernel, inputs, feed), is_straight: false }
    }

    fn convert(&mut self, color: Color, is_straight: bool) -> NodeIndex {
        let kernel = if is_straight { Kernel::Straighten } else { Kernel::Premultiply };
        if color.is_straight == is_straight { color.node } else { self.add(kernel, &[color.node], None) }
    }

    fn bind(&mut self, origin: Origin, size: UVec2, canvas: UVec2, at: &Reading) {
        let least = Sampling::for_stretch(size, at.grid.unwrap_or(canvas));
        let least = if at.grid.is_some() { least } else { least.max(Sampling::Smooth) };
        self.recipe.taps.push(Tap { origin, least, through: at.through.clone(), gate: None });
        self.recipe.cost += 1.0;
    }

    fn tap(&mut self, origin: Origin, size: UVec2, canvas: UVec2, at: &Reading) -> Color {
        self.bind(origin, size, canvas, at);
        self.premultiplied(Kernel::Image, &[at.uv], None)
    }
}

impl Lowering<'_> {
    /// The index of the piece that holds `input`.
    pub fn piece(&mut self, input: &Input) -> usize {
        let keeping = if self.remembered.contains(input) { Keeping::Remembered } else { Keeping::Plain };
        self.want((input.clone(), keeping))
    }

    pub(super) fn want(&mut self, wanted: (Input, Keeping)) -> usize {
        self.wanted.insert_full(wanted).0
    }

    pub(super) fn or_nothing<T>(&mut self, outcome: Result<T, Problem>) -> Option<T> {
        outcome.map_err(|problem| self.problems.push(problem)).ok()
    }

    fn read_piece(&self, draft: &mut Draft, origin: Origin, at: &Reading) -> Color {
        draft.tap(origin, self.canvas, self.canvas, at)
    }

    fn read_planes(&self, draft: &mut Draft, layer: usize, at: &Reading) -> Option<Color> {
        let supplied = self.layers[layer].supplied()?;
        let (planes, format) = (supplied.kernel(), &supplied.format);
        draft.recipe.reads.push(self.layers[layer].node);
        draft.recipe.plays.extend(supplied.is_restless.then_some(layer));
        for index in 0..planes.textures() {
            // Filtered chroma is free on a real GPU. A software one takes the nearest, as FFmpeg does.
            let is_filtered =
                index == 1 && format.subsampling != UVec2::ONE && !self.resources.gpu().is_software();
            let size = if is_filtered { UVec2::ONE } else { format.turn.size(format.size) };
            draft.bind(Origin::Plane { layer, index }, size, self.canvas, at);
        }
        let kernel = if planes.is_image() { Kernel::Image } else { Kernel::Planes(planes) };
        Some(draft.premultiplied(kernel, &[at.uv], Some(Feed::Planes(layer))))
    }

    fn call(&mut self, draft: &mut Draft, of: &Input, call: &Call, at: &Reading) -> Option<Color> {
        let shader = match &call.function {
            Function::Compiled(shader) => shader.clone(),
            Function::Code(code) => {
                self.or_nothing(self.programs.codes.get(code.clone(), || Shader::of_code(code)))?
            }
        };
        let signature = &shader.signature;
        let mut arguments = vec![at.uv];
        for input in signature.colors.iter().map(|index| &call.inputs[*index]) {
            let color = self.lower(draft, input, at);
            arguments.push(draft.convert(color, true));
        }
        self.bind(&mut draft.recipe, (of, call, &shader), &shader.routine, None)?;
        let result = draft.add(Kernel::User(UserKernel(shader.routine.clone())), &arguments, None);
        if !signature.is_warp {
            return Some(Color { node: result, is_straight: true });
        }
        let spot =
            draft.add(Kernel::Within, &[result], Some(Feed::Constant(call.size.extend(0.0).extend(0.0))));
        Some(self.lower_at_spot(draft, &call.inputs[0], spot, None, at.through.clone()))
    }

    fn lower_at_spot(
        &mut self,
        draft: &mut Draft,
        input: &Input,
        spot: NodeIndex,
        grid: Option<UVec2>,
        through: Vec<usize>,
    ) -> Color {
        let uv = draft.add(Kernel::Uv, &[spot], None);
        let Color { node, is_straight } = self.lower(draft, input, &Reading { uv, grid, through });
        let fade = if is_straight { Kernel::FadeStraight } else { Kernel::Fade };
        Color { node: draft.add(fade, &[spot, node], None), is_straight }
    }

    /// `None` for a picture of nothing.
    fn lower_op(&mut self, draft: &mut Draft, input: &Input, at: &Reading) -> Option<Color> {
        let op = match input {
            Input::File(name) => &Op::Image(self.file(name)?),
            _ => self.wiring.ops.get(input)?,
        };
        Some(match op {
            Op::Solid(field) | Op::Gradient(field) => {
                draft.recipe.reads.push(field.node);
                draft.recipe.cost += 0.3;
                match op {
                    Op::Solid(_) => draft.premultiplied(Kernel::Constant, &[], Some(Feed::Solid(*field))),
                    _ => draft.premultiplied(Kernel::Gradient, &[at.uv], Some(Feed::Gradient(*field))),
                }
            }
            Op::Image(texture) => draft.tap(Origin::Image(texture.clone()), texture.size, self.canvas, at),
            Op::Drawn { .. } | Op::Blur { .. } => {
                let piece = self.want((input.clone(), Keeping::Plain));
                self.read_piece(draft, Origin::Piece(piece), at)
            }
            Op::Feedback(input) => {
                let piece = self.piece(input);
                self.read_piece(draft, Origin::Previous(piece), at)
            }
            Op::Supplied(layer) => self.read_planes(draft, *layer, at)?,
            Op::Constant(color) => draft.premultiplied(Kernel::Constant, &[], Some(Feed::Constant(*color))),
            Op::Apart(input) => {
                let (origin, size) = self.whole(input)?;
                draft.tap(origin, size, self.canvas, at)
            }
            Op::Over { below, layer, index, blend } => {
                let [below, layer] = [below, layer].map(|input| {
                    let color = self.lower(draft, input, at);
                    draft.convert(color, false)
                });
                draft.recipe.reads.push(self.layers[*index].node);
                let layer = draft.add(Kernel::Dim, &[layer], Some(Feed::Opacity(*index)));
                draft.premultiplied(Kernel::Blend(*blend), &[below, layer], None)
            }
            Op::Reduced { input, size } => {
                draft.recipe.extent = Some(*size);
                let scale = Feed::Constant((self.canvas.as_vec2() / *size).extend(0.0).extend(0.0));
                let uv = draft.add(Kernel::Scale, &[at.uv], Some(scale));
                self.lower(draft, input, &Reading { uv, grid: None, through: Vec::new() })
            }
            Op::Enlarged { input, size } => {
                let (scale, last) = (*size / self.canvas.as_vec2(), (*size - 0.5) / self.canvas.as_vec2());
                draft.recipe.taps.push(Tap {
                    origin: Origin::Piece(self.piece(input)),
                    least: Sampling::Smooth,
                    through: Vec::new(),
                    gate: None,
                });
                draft.recipe.cost += 1.0;
                draft.premultiplied(
                    Kernel::Resample,
                    &[at.uv],
                    Some(Feed::Constant(Vec4::new(scale.x, scale.y, last.x, last.y))),
                )
            }
            Op::Same(input) => self.lower(draft, input, at),
            Op::Shader(call) => self.call(draft, input, call, at)?,
            Op::Placed { layer, input } => {
                draft.recipe.reads.push(self.layers[*layer].node);
                let size = Feed::Constant(self.canvas.as_vec2().extend(0.0).extend(0.0));
                let pixel = draft.add(Kernel::Scale, &[at.uv], Some(size));
                let located = draft.add(Kernel::Locate, &[pixel], Some(Feed::Placement(*layer)));
                let spot = draft.add(Kernel::Bound, &[located], None);
                let grid = (at.grid == Some(self.canvas)).then_some(self.layers[*layer].size);
                self.lower_at_spot(draft, input, spot, grid, [at.through.as_slice(), &[*layer]].concat())
            }
        })
    }

    fn lower(&mut self, draft: &mut Draft, input: &Input, at: &Reading) -> Color {
        if let Some(done) = draft.done.get(&(input.clone(), at.uv)) {
            return *done;
        }
        let has_inputs = matches!(
            self.wiring.ops.get(input),
            Some(Op::Shader(_) | Op::Placed { .. } | Op::Same(_) | Op::Over { .. })
        );
        // A target holds values to 0..1, which no shader further on must notice.
        let is_shown_as_it_is = draft
            .path
            .iter()
            .all(|above| matches!(self.wiring.ops.get(above), Some(Op::Same(_) | Op::Placed { .. })));
        let color = if draft.path.contains(input) {
            self.or_nothing(Err(Problem::new(
                "an effect is connected to one that follows it; loop through a `feedback` node",
            )))
        } else if is_shown_as_it_is && self.remembered.contains(input) {
            let piece = self.piece(input);
            Some(self.read_piece(draft, Origin::Piece(piece), at))
        } else if self.cuts.contains(input) || has_inputs && draft.nodes_left == 0 {
            let piece = self.want((input.clone(), Keeping::Exact));
            let packed = self.read_piece(draft, Origin::Piece(piece), at).node;
            Some(Color { node: draft.add(Kernel::Unpack, &[packed], None), is_straight: true })
        } else {
            self.lower_inline(draft, input, at)
        };
        let color = color
            .unwrap_or_else(|| draft.premultiplied(Kernel::Constant, &[], Some(Feed::Constant(Vec4::ZERO))));
        draft.done.insert((input.clone(), at.uv), color);
        color
    }

    fn lower_inline(&mut self, draft: &mut Draft, input: &Input, at: &Reading) -> Option<Color> {
        draft.nodes_left = draft.nodes_left.saturating_sub(1);
        draft.path.push(input.clone());
        let color = self.lower_op(draft, input, at);
        draft.path.pop();
        color
    }

    /// Fuses as much as the device has room for. With a `keeping` it is how that piece itself is drawn.
    pub fn recipe(&mut self, input: &Input, grid: UVec2, keeping: Option<Keeping>) -> Recipe {
        let (at, wanted) =
            (Reading { uv: Graph::POINT, grid: Some(grid), through: Vec::new() }, self.wanted.len());
        let mut most_nodes = if self.wiring.is_unfused { 1 } else { MOST_FUSED_NODES };
        loop {
            let mut draft = Draft { nodes_left: most_nodes, ..Draft::default() };
            let inline = keeping.map(|_| self.lower_inline(&mut draft, input, &at));
            let color = match inline {
                Some(color) => color.unwrap_or_else(|| self.lower(&mut draft, &Input::Nothing, &at)),
                None => self.lower(&mut draft, input, &at),
            };
            let result = draft.convert(color, keeping == Some(Keeping::Exact));
            let last = match keeping {
                Some(Keeping::Remembered) => Kernel::RoundDown,
                Some(Keeping::Exact) => Kernel::Pack,
                _ => Kernel::Same,
            };
            draft.add(last, &[result], None);
            if most_nodes == 1
                || draft.graph.uniforms() <= MOST_UNIFORMS
                    && draft.graph.textures() < self.programs.most_textures()
            {
                return Recipe { graph: Arc::new(draft.graph), ..draft.recipe };
            }
            self.wanted.truncate(wanted);
            most_nodes = most_nodes * 2 / 3;
        }
    }

    /// Every piece that has been asked for, and those that they ask for in turn.
    pub fn pieces(&mut self) -> Result<Vec<Piece<Recipe>>, Problem> {
        let mut pieces = Vec::new();
        while let Some((of, keeping)) = self.wanted.get_index(pieces.len()).cloned() {
            let work = match self.wiring.ops.get(&of).filter(|_| keeping == Keeping::Plain) {
                Some(&Op::Drawn { layer, size }) => Work::Drawn { layer, size },
                Some(Op::Blur { node, input, size, fades }) => {
                    Work::Blur { node: *node, input: self.piece(input), size: *size, fades: *fades }
                }
                _ if let Input::Buffers(picture) = &of
                    && let Some(Op::Shader(call @ Call { function: Function::Compiled(shader), .. })) =
                        self.wiring.ops.get(picture) =>
                {
                    Work::Passes(self.passes(picture, call, shader)?)
                }
                _ => Work::Flat(self.recipe(&of, self.canvas, Some(keeping))),
            };
            pieces.push(Piece { of, keeping, work });
        }
        Ok(pieces)
    }
}

impl Wiring {
    /// Whether a layer's effects keep its picture as opaque as its source is.
    pub fn keeps_opacity(&self, layer: usize) -> bool {
        let mut input = &self.layers[layer];
        loop {
            input = match self.ops.get(input) {
                _ if *input == Input::Bare(layer) => return self.refusals.is_empty(),
                Some(Op::Shader(Call { function: Function::Compiled(shader), inputs, .. }))
                    if shader.signature.keeps_alpha =>
                {
                    &inputs[0]
                }
                Some(Op::Blur { input, .. } | Op::Reduced { input, .. } | Op::Enlarged { input, .. }) => {
                    input
                }
                Some(Op::Same(below)) if matches!(input, Input::Node(_)) => below,
                _ => return false,
            };
        }
    }
}
