//! Pictures that are kept between frames so as not to be drawn again.

use super::{Destination, Painter};
use crate::gpu::{TargetPool, Texture};

/// What a kept picture shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Layer(usize),
    /// The layers below the first one that may move.
    StillLayers,
}

/// Equal only while a picture stays the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    pub revision: u64,
    pub seconds: Option<f64>,
}

/// The targets that one playing stack holds. Its deck empties it at a switch, so nothing leaks across.
#[derive(Default)]
pub struct Kept {
    pictures: Vec<(Subject, Texture, Option<Stamp>)>,
}

impl Kept {
    pub(super) fn get(&self, subject: Subject) -> Option<&Texture> {
        self.pictures.iter().find(|(kept, ..)| *kept == subject).map(|(_, target, _)| target)
    }

    /// Where to draw `subject`, unless its picture already has this stamp.
    pub(super) fn renew(
        &mut self,
        subject: Subject,
        stamp: Stamp,
        painter: &mut Painter,
    ) -> Option<Destination> {
        let index = self.pictures.iter().position(|(kept, ..)| *kept == subject).unwrap_or_else(|| {
            self.pictures.push((subject, painter.pool.take(), None));
            self.pictures.len() - 1
        });
        let (_, target, drawn) = &mut self.pictures[index];
        (drawn.replace(stamp) != Some(stamp)).then(|| painter.plainly(target))
    }

    pub fn release(&mut self, pool: &mut TargetPool) {
        self.pictures.drain(..).for_each(|(_, target, _)| pool.give(target));
    }
}
