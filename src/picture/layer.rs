//! One layer, loaded: its source and what its attributes now say.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec4};

use super::graph::{Kernel, UserKernel};
use super::kept::Stamp;
use super::placement::Placement;
use super::plan::Facts;
use super::programs::{Footing, Program, Programs};
use super::world_source::WorldSource;
use super::{Destination, Painter};
use crate::attribute::{NodeId, Scope};
use crate::clock::Time;
use crate::gpu::{Resources, Texture};
use crate::mapping::Region;
use crate::media::Shader;
use crate::problem::Problem;
use crate::show::{Blend, Content, Gradient, GradientShape, LayerDocument, LayerType, Look, Solid};

/// What a stack needs to know of a deck without drawing it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DeckState {
    /// Changes whenever its picture does.
    pub revision: u64,
    pub is_moving: bool,
    pub is_opaque: bool,
}

/// The scene managers that a stack's deck layers show.
pub trait Decks {
    fn state(&self, deck: usize) -> DeckState;
    fn draw(&mut self, deck: usize, painter: &mut Painter, destination: &Destination);
}

/// For scenes, which hold no decks.
pub struct NoDecks;

impl Decks for NoDecks {
    fn state(&self, _: usize) -> DeckState {
        DeckState::default()
    }

    fn draw(&mut self, _: usize, painter: &mut Painter, destination: &Destination) {
        painter.fill(destination, Vec4::ZERO);
    }
}

pub enum Source {
    Solid,
    Gradient,
    Image(Arc<Texture>),
    Shader { shader: Arc<Shader>, params: NodeId },
    World { source: WorldSource, revision: u64 },
    Deck { index: usize, state: DeckState },
}

pub struct Layer {
    node: NodeId,
    pub source: Source,
    pub kernel: Kernel,
    /// Draws it on a colour.
    pub alone: Program,
    /// Draws it over what a target holds. Users' shaders have none, to halve their compile time.
    pub over: Option<Program>,
    pub look: Look,
    pub placement: Placement,
    /// Its source's uniforms.
    values: Vec<Vec4>,
    pub revision: u64,
    is_opaque: bool,
    pub is_moving: bool,
    is_overridden: bool,
}

fn gradient_axis(gradient: &Gradient, canvas: Vec2) -> Vec4 {
    match gradient.shape {
        GradientShape::Linear => {
            // As in CSS, the ends are reached in two opposite corners.
            let direction = Vec2::from_angle(gradient.angle.to_radians()) * canvas;
            (direction / direction.abs().element_sum()).extend(0.0).extend(0.0)
        }
        GradientShape::Radial => {
            let scale = canvas.normalize() * 2.0;
            Vec4::new(0.0, 0.0, scale.x, scale.y)
        }
    }
}

impl Layer {
    /// `deck` is the index that it has if it is a deck.
    pub fn load(
        document: &LayerDocument,
        deck: usize,
        world: Option<WorldSource>,
        scope: &Scope,
        resources: &Resources,
        canvas: UVec2,
    ) -> Result<Self, Problem> {
        let (source, kernel) = match &document.content {
            Content::Solid => (Source::Solid, Kernel::Solid),
            Content::Gradient => (Source::Gradient, Kernel::Gradient),
            Content::Image(file) => (Source::Image(resources.get_file(file)?), Kernel::Image),
            Content::Shader { shader, params } => (
                Source::Shader { shader: shader.clone(), params: *params },
                Kernel::User(UserKernel(shader.clone())),
            ),
            Content::Model(_) | Content::World(_) => {
                (Source::World { source: world.expect("worlds are built first"), revision: 0 }, Kernel::Image)
            }
            Content::Deck { .. } => {
                (Source::Deck { index: deck, state: DeckState::default() }, Kernel::Image)
            }
        };
        let programs = Programs::shared(resources)?;
        let is_built_in = !matches!(kernel, Kernel::User(_));
        let mut layer = Self {
            node: document.node,
            source,
            alone: programs.single(Footing::Ground, kernel.clone())?,
            over: is_built_in.then(|| programs.single(Footing::Target, kernel.clone())).transpose()?,
            kernel,
            look: scope.node(document.node).read(),
            placement: Placement::whole(canvas),
            values: Vec::new(),
            revision: 0,
            is_opaque: false,
            is_moving: false,
            is_overridden: false,
        };
        layer.read(scope, canvas);
        Ok(layer)
    }

    fn read(&mut self, scope: &Scope, canvas: UVec2) {
        let node = scope.node(self.node);
        self.revision += 1;
        self.look = node.read();
        self.is_overridden = node.is_driven;
        self.values.clear();
        let mut size = canvas;
        (self.is_opaque, self.is_moving) = match &mut self.source {
            Source::Solid => {
                let Solid { color } = LayerType::read_own(node);
                self.values.push(color.premultiplied());
                (color.0.w == 1.0, false)
            }
            Source::Gradient => {
                let gradient: Gradient = LayerType::read_own(node);
                let [start, end] =
                    [gradient.start_color, gradient.end_color].map(|color| color.premultiplied());
                self.values.extend([start, end, gradient_axis(&gradient, canvas.as_vec2())]);
                (start.w == 1.0 && end.w == 1.0, false)
            }
            Source::Image(texture) => {
                size = texture.size;
                (texture.is_opaque, false)
            }
            Source::Shader { shader, params } => {
                self.values.extend(scope.node(*params).values().iter().map(|value| value.numbers()));
                self.is_overridden |= scope.node(*params).is_driven;
                (shader.is_opaque, shader.uses_time)
            }
            Source::World { source, revision } => {
                *revision = source.world(scope).revision();
                (false, source.world(scope).is_moving())
            }
            Source::Deck { state, .. } => (state.is_opaque, false),
        };
        self.placement = Placement::new(&self.look, size, canvas);
    }

    /// Takes in new attribute values and its deck's state. Says whether there were any.
    pub fn refresh(&mut self, scope: &mut Scope, decks: &dyn Decks, canvas: UVec2) -> bool {
        let is_edited = scope.take_change(self.node);
        let has_changed = is_edited
            | match &mut self.source {
                Source::World { source, revision } => {
                    if is_edited {
                        source.follow(scope, self.node);
                    }
                    *revision != source.world(scope).revision()
                }
                Source::Shader { params, .. } => scope.take_change(*params),
                Source::Deck { index, state } => std::mem::replace(state, decks.state(*index)) != *state,
                _ => false,
            };
        if has_changed {
            self.read(scope, canvas);
        }
        has_changed
    }

    /// Whether its source is drawn into a target of its own before it is composited.
    pub fn is_drawn(&self) -> bool {
        matches!(self.source, Source::World { .. } | Source::Deck { .. })
    }

    pub fn is_shown(&self) -> bool {
        self.look.visible && self.look.opacity > 0.0 && self.placement.bounds.area() > 0.0
    }

    /// Whether nothing below shows through it.
    pub fn is_solid(&self) -> bool {
        self.is_opaque && self.look.opacity == 1.0 && self.look.blend == Blend::Normal
    }

    /// The stamp of a drawn source's own picture, which moving or fading the layer does not change.
    pub fn stamp(&self, time: Time) -> Stamp {
        match &self.source {
            Source::Deck { state, .. } => Stamp { revision: state.revision, seconds: None },
            Source::World { revision, .. } => Stamp { revision: *revision, seconds: None },
            _ => Stamp { revision: self.revision, seconds: self.is_moving.then_some(time.seconds) },
        }
    }

    pub fn facts(&self, canvas: UVec2) -> Facts {
        let is_plain =
            self.placement.is_whole && self.look.opacity == 1.0 && self.look.blend == Blend::Normal;
        let deck = match self.source {
            Source::Deck { state, .. } => Some(state),
            Source::World { revision, .. } => {
                Some(DeckState { revision, is_moving: self.is_moving, is_opaque: false })
            }
            _ => None,
        };
        Facts {
            blend: self.look.blend,
            share: self.placement.bounds.area() / Region::of_size(canvas).area(),
            cost: match self.kernel {
                Kernel::User(_) => 4.0,
                Kernel::Image => 1.0,
                _ => 0.3,
            },
            uniforms: Kernel::PLACEMENT_UNIFORMS + self.kernel.uniforms(),
            textures: self.kernel.textures(),
            can_overlay: self.over.is_some(),
            is_drawn: self.is_drawn(),
            is_restless: self.is_moving || self.is_overridden || deck.is_some(),
            plain_deck: deck.filter(|_| is_plain),
        }
    }

    /// Pushes its uniforms for the next draw.
    pub fn push_uniforms(&self, painter: &mut Painter, opacity: f32, time: Time) {
        // A layer that is not shown may have no size, and so no finite placement.
        painter.push_uniforms(&if opacity > 0.0 {
            self.placement.uniforms(opacity)
        } else {
            [Vec4::ZERO; 4]
        });
        if let Source::Shader { .. } = self.source {
            painter.push_uniforms(&[painter.canvas.as_vec2().extend(time.wrapped).extend(0.0)]);
        }
        painter.push_uniforms(&self.values);
    }
}
