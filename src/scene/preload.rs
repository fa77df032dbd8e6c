//! Initialises every element, in parallel, and draws once with each.

use rayon::prelude::*;

use super::hosted::Scene;
use super::{InitContext, SceneManager, standby};
use crate::clock::Time;
use crate::gpu::Resources;
use crate::picture::{BufferPool, Destination, Kept, Painter};
use crate::playback::Screens;
use crate::problem::Problem;

/// Follows preloading, from any thread.
pub trait Progress: Sync {
    /// Another of `total` steps is done: a scene has loaded or been rehearsed.
    fn step(&self, scene: &str, total: usize);

    /// Whether to give up.
    fn is_cancelled(&self) -> bool {
        false
    }
}

pub struct Silent;

impl Progress for Silent {
    fn step(&self, _: &str, _: usize) {}
}

pub struct Preload<'a> {
    pub resources: &'a Resources,
    pub progress: &'a dyn Progress,
    /// Rehearsing only saves time later, so an offline render goes without.
    pub rehearses: bool,
}

impl Preload<'_> {
    fn step(&self, scene: &str, scenes: usize) {
        self.progress.step(scene, scenes * (1 + usize::from(self.rehearses)));
    }
}

impl Scene {
    fn rehearse(&mut self, painter: &mut Painter, stage: &Destination) {
        let mut kept = Kept::default();
        self.draw(Time::default(), painter, stage, &mut kept);
        kept.release(&mut painter.pool);
    }
}

impl SceneManager {
    /// Gives the problems of whatever is left out, and how many pooled targets the decks can hold at once.
    pub(crate) fn init(&mut self, preload: &Preload<'_>, painter: &Painter) -> (Vec<Problem>, usize) {
        self.end_passages();
        self.spent.clear();
        self.scenes.iter_mut().for_each(|scene| scene.held = None);
        self.decks.iter_mut().for_each(|deck| deck.kept = Kept::default());
        self.init_some(preload, painter, &|_| true)
    }

    /// The same for only the scenes whose names are `wanted`.
    pub(crate) fn init_where(
        &mut self,
        resources: &Resources,
        painter: &Painter,
        wanted: impl Fn(&str) -> bool + Sync,
    ) -> (Vec<Problem>, usize) {
        self.init_some(&Preload { resources, progress: &Silent, rehearses: true }, painter, &wanted)
    }

    fn init_some(
        &mut self,
        preload: &Preload<'_>,
        painter: &Painter,
        wanted: &(dyn Fn(&str) -> bool + Sync),
    ) -> (Vec<Problem>, usize) {
        let stacks = self.stacks_at_once();
        BufferPool::shared(preload.resources).iter().for_each(|pool| pool.expect_at_once(stacks));
        Screens::shared(preload.resources).expect_at_once(stacks);
        let (unmixed, mixing) = self.load_mixers(preload.resources, painter.canvas);
        let (names, count, size) = (&self.names, self.scenes.len(), painter.canvas);
        let init = |(index, scene): (usize, &mut Scene)| {
            let Preload { resources, progress, .. } = preload;
            if progress.is_cancelled() || !wanted(names.get(index)) || !scene.is_wanted {
                return (Vec::new(), 0);
            }
            let (gpu, scope) = (resources.gpu(), &mut scene.scope);
            let mut context = InitContext {
                gpu,
                resources,
                size,
                scope,
                left_out: Vec::new(),
                kept_targets: 0,
                standby_bytes: 0,
            };
            let outcome = scene.element.init(&mut context);
            (scene.is_loaded, scene.standby_bytes) = (outcome.is_ok(), context.standby_bytes);
            let name = names.get(index);
            context
                .left_out
                .extend(outcome.err().map(|error| Problem::new(format!("scene `{name}`: {error}"))));
            preload.step(name, count);
            (context.left_out, context.kept_targets)
        };
        let (problems, targets): (Vec<_>, Vec<_>) =
            self.scenes.par_iter_mut().enumerate().with_max_len(1).map(init).unzip();
        self.standby_bytes = standby::budget();
        let most = targets.into_iter().max().unwrap_or(0);
        (
            [unmixed, problems.concat()].concat(),
            mixing.map_or(most, |mixing| most * 2 + mixing) * self.decks.len(),
        )
    }

    /// Records the draws and leaves submitting them to the caller.
    pub(crate) fn rehearse_loaded(&mut self, painter: &mut Painter, stage: &Destination) {
        self.rehearse_mixers(painter, stage);
        self.scenes.iter_mut().for_each(|scene| scene.rehearse(painter, stage));
    }

    pub(crate) fn rehearse(&mut self, preload: &Preload<'_>, painter: &mut Painter, stage: &Destination) {
        self.rehearse_mixers(painter, stage);
        let count = self.scenes.len();
        // Enough to keep the GPU busy between steps of the progress bar, and no long queue of work.
        let batch = count / 50 + 1;
        for (index, scene) in
            self.scenes.iter_mut().enumerate().take_while(|_| !preload.progress.is_cancelled())
        {
            crate::faults::announce(self.names.get(index));
            scene.rehearse(painter, stage);
            if index % batch == 0 {
                let submission = painter.recorder.submit();
                painter.recorder.gpu.wait_for(submission);
            }
            preload.step(self.names.get(index), count);
        }
    }
}
