//! The picture so far, as layers are laid on it. It moves to another target only when a blend must read it.

use glam::Vec4;

use super::{Destination, Painter};
use crate::gpu::Texture;
use crate::mapping::Region;
use crate::show::{Blend, Look};

pub enum State {
    /// Nothing is drawn yet; the picture is this premultiplied colour.
    Blank(Vec4),
    /// In a kept target, which must stay as it is.
    Kept(Texture),
    Scratch(Texture),
    Delivered,
}

pub struct Sheet<'a> {
    pub state: State,
    /// Set once no further step reads the picture, so that it can go straight to its destination.
    pub is_last_leg: bool,
    destination: &'a Destination,
}

impl<'a> Sheet<'a> {
    /// The most scratch targets out at once: the picture, the next one, and a layer drawn apart.
    pub const MOST_SCRATCH: usize = 3;

    pub fn new(state: State, destination: &'a Destination) -> Self {
        Self { state, is_last_leg: false, destination }
    }

    /// Moves on to a new target, on which `draw` starts the picture afresh.
    pub fn restart(&mut self, painter: &mut Painter, draw: impl FnOnce(&mut Painter, &Destination)) {
        let next = if self.is_last_leg { State::Delivered } else { State::Scratch(painter.pool.take()) };
        let previous = std::mem::replace(&mut self.state, next);
        let destination = self.target(painter);
        draw(painter, &destination);
        if let State::Scratch(target) = previous {
            painter.pool.give(target);
        }
    }

    /// The target that holds the picture and can be drawn over.
    pub fn target(&mut self, painter: &mut Painter) -> Destination {
        match &self.state {
            State::Delivered => return self.destination.clone(),
            State::Scratch(target) => return painter.plainly(target),
            &State::Blank(color) => self.restart(painter, |painter, to| painter.fill(to, color)),
            State::Kept(picture) => {
                let picture = picture.clone();
                self.restart(painter, |painter, to| painter.copy(to, &picture));
            }
        }
        self.target(painter)
    }

    /// Blends in a layer that was drawn `apart`, and gives that target back to the pool.
    pub fn lay(&mut self, painter: &mut Painter, apart: Texture, look: &Look, bounds: Region) {
        let (blend, opacity, programs) = (look.blend, look.opacity, painter.programs.clone());
        if blend == Blend::Normal {
            let to = self.target(painter);
            painter.push_faded_picture(&apart, opacity, painter.picture_sampling(&to));
            painter.draw(&programs.overlay, &to, Some(bounds));
        } else {
            let backdrop = self.backdrop(painter);
            self.restart(painter, |painter, to| {
                painter.clear(to, Vec4::ZERO);
                painter.push_picture(&backdrop, painter.picture_sampling(to));
                painter.push_faded_picture(&apart, opacity, painter.picture_sampling(to));
                painter.push_uniforms(&[Vec4::X * blend as u8 as f32]);
                painter.draw(&programs.any_blend, to, None);
            });
        }
        painter.pool.give(apart);
    }

    /// The picture as a texture, for a draw that then calls `restart`.
    pub fn backdrop(&mut self, painter: &mut Painter) -> Texture {
        match &self.state {
            State::Kept(picture) | State::Scratch(picture) => picture.clone(),
            &State::Blank(color) => {
                let target = painter.pool.take();
                painter.fill(&painter.plainly(&target), color);
                self.state = State::Scratch(target.clone());
                target
            }
            State::Delivered => unreachable!("the last leg starts at the last step that reads the picture"),
        }
    }
}
