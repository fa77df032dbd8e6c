//! Pictures that are kept between frames so as not to be drawn again.

use std::collections::{HashMap, HashSet};

use glam::Vec4;

use super::passes::Buffers;
use super::wiring::Input;
use super::{Destination, Painter};
use crate::gpu::{TargetPool, Texture};

/// What a kept picture shows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Picture(Input),
    /// One that is fed back, and the same a frame earlier.
    Latest(Input),
    Previous(Input),
    /// The layers below the first one that may move.
    StillLayers,
    /// A picture that is put by for its own sake.
    Held,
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
    pictures: HashMap<Subject, (Texture, Option<Stamp>)>,
    pub(super) buffers: HashMap<Input, Buffers>,
    /// When the stack was last compiled, as of the last draw.
    compiled_at: u64,
}

impl Kept {
    pub(super) fn get(&self, subject: &Subject) -> Option<&Texture> {
        self.pictures.get(subject).map(|(target, _)| target)
    }

    /// After a rewiring, gives back the targets of what is no longer among `subjects`.
    pub(super) fn follow(
        &mut self,
        compiled_at: u64,
        pool: &mut TargetPool,
        subjects: impl FnOnce() -> HashSet<Subject>,
    ) {
        if std::mem::replace(&mut self.compiled_at, compiled_at) != compiled_at {
            let subjects = subjects();
            self.buffers.retain(|of, _| subjects.contains(&Subject::Picture(of.clone())));
            let is_gone = |subject: &Subject| match subject {
                Subject::Previous(input) => !subjects.contains(&Subject::Latest(input.clone())),
                _ => !subjects.contains(subject),
            };
            self.pictures
                .extract_if(|subject, _| is_gone(subject))
                .for_each(|(_, (target, _))| pool.give(target));
        }
    }

    /// Makes sure that a picture has a target. One that is remembered gives the `seconds` of this frame;
    /// if they are new, its latest picture becomes its previous one.
    pub(super) fn provide(&mut self, of: &Input, seconds: Option<f64>, painter: &mut Painter) {
        if seconds.is_none() {
            self.pictures.entry(Subject::Picture(of.clone())).or_insert_with(|| (painter.pool.take(), None));
            return;
        }
        let pair = [Subject::Latest(of.clone()), Subject::Previous(of.clone())];
        for subject in &pair {
            self.pictures.entry(subject.clone()).or_insert_with(|| {
                let target = painter.pool.take();
                painter.fill(&painter.plainly(&target), Vec4::ZERO);
                (target, None)
            });
        }
        if let [Some((latest, Some(stamp))), Some((previous, _))] =
            self.pictures.get_disjoint_mut(pair.each_ref())
            && stamp.seconds != seconds
        {
            std::mem::swap(latest, previous);
        }
    }

    /// Where to draw `subject`, unless its picture already has this stamp.
    pub(super) fn renew(
        &mut self,
        subject: Subject,
        stamp: Stamp,
        painter: &mut Painter,
    ) -> Option<Destination> {
        let (target, drawn) = self.pictures.entry(subject).or_insert_with(|| (painter.pool.take(), None));
        (drawn.replace(stamp) != Some(stamp)).then(|| painter.plainly(target))
    }

    /// Where to draw a picture that `show_held` then shows.
    pub fn hold(&mut self, painter: &mut Painter) -> Destination {
        let (target, _) = self.pictures.entry(Subject::Held).or_insert_with(|| (painter.pool.take(), None));
        painter.plainly(target)
    }

    pub fn show_held(&self, painter: &mut Painter, destination: &Destination) {
        self.get(&Subject::Held).into_iter().for_each(|picture| painter.copy(destination, picture));
    }

    pub fn release(&mut self, pool: &mut TargetPool) {
        self.buffers.clear();
        self.pictures.drain().for_each(|(_, (target, _))| pool.give(target));
    }
}
