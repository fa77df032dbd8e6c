//! Hot reload: follows the files of a show that plays, and swaps in what a background thread rebuilds.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

use super::Engine;
use super::rebuild::{Rebuilder, Rebuilt};
use super::watcher::Watcher;
use crate::gpu::Gpu;
use crate::name;
use crate::problem::{Error, Problem};
use crate::show::Venue;

/// How soon files that a command has made the show load are followed too.
const RESCAN_INTERVAL: Duration = Duration::from_secs(1);

enum Update {
    Show(Box<Rebuilt>),
    Venue(Venue),
    Refused(Error),
}

/// Dropping it ends the thread.
pub(super) struct Reloader {
    updates: Receiver<Update>,
    _alive: Arc<()>,
}

struct Follower {
    watcher: Watcher,
    rebuilder: Option<Rebuilder>,
    venue: Option<PathBuf>,
    /// How many paths the trails had when they were last gone through.
    paths_seen: usize,
}

impl Follower {
    fn follow_all(&mut self, is_forced: bool) -> Result<(), Problem> {
        self.venue.iter().try_for_each(|venue| self.watcher.follow(venue))?;
        let Some(rebuilder) = &self.rebuilder else { return Ok(()) };
        let trails = rebuilder.trails();
        let count = trails.iter().map(|trail| trail.len()).sum();
        if std::mem::replace(&mut self.paths_seen, count) == count && !is_forced {
            return Ok(());
        }
        let paths = trails.iter().flat_map(|trail| trail.paths()).chain([rebuilder.source.watched.clone()]);
        paths.into_iter().try_for_each(|path| self.watcher.follow(&path))
    }

    fn run(mut self, updates: &Sender<Update>, alive: &Weak<()>) {
        while alive.strong_count() > 0 {
            let mut changed = self.watcher.wait(RESCAN_INTERVAL);
            let is_forced = !changed.is_empty();
            // Before reading, so that nothing saved from now on is missed.
            let mut outcomes =
                Vec::from_iter(self.follow_all(is_forced).err().map(|problem| Err(problem.into())));
            if let Some(venue) = self.venue.as_ref().filter(|venue| changed.remove(*venue)) {
                outcomes.push(Venue::open(venue).map(Update::Venue));
            }
            if let Some(rebuilder) = self.rebuilder.as_mut().filter(|_| !changed.is_empty()) {
                outcomes.push(
                    Gpu::as_background(|| rebuilder.rebuild(changed))
                        .map(|rebuilt| Update::Show(rebuilt.into())),
                );
                outcomes.extend(self.follow_all(true).err().map(|problem| Err(problem.into())));
            }
            outcomes
                .into_iter()
                .for_each(|outcome| drop(updates.send(outcome.unwrap_or_else(Update::Refused))));
        }
    }
}

impl Engine {
    /// From now on, saving the show's file, its media or `venue` updates the show as it plays. Only what
    /// changed is loaded again, in the background. If that fails the show plays on as it is, and
    /// `take_problems` says why.
    pub fn follow_files(&mut self, venue: Option<&Path>) -> Result<(), Problem> {
        let rebuilder = self.source.take().map(|mut source| {
            for (name, scope) in self.scenes.scopes() {
                source
                    .scenes
                    .get_mut(name::fold(name).as_ref())
                    .into_iter()
                    .for_each(|print| print.reads_show = scope.reads_show());
            }
            source.top_targets = self.stage.top.kept_targets();
            Rebuilder {
                own: self.scenes.outlines_around(&source.scene_places, &source.setlist_places),
                source,
                resources: self.resources().clone(),
                settings: *self.settings(),
                feeds: self.top.feeds.clone(),
                seed: self.seed,
                tolerated: self.left_out().iter().map(|problem| problem.message.clone()).collect(),
                targets: self.stage.painter.pool.made(),
                painter: None,
                changed: Default::default(),
                tried: Vec::new(),
            }
        });
        let mut follower =
            Follower { watcher: Watcher::new()?, rebuilder, venue: venue.map(Into::into), paths_seen: 0 };
        follower.follow_all(true)?;
        let ((sender, updates), alive) = (crossbeam_channel::unbounded(), Arc::new(()));
        let is_alive = Arc::downgrade(&alive);
        std::thread::Builder::new()
            .name("reload".into())
            .spawn(move || follower.run(&sender, &is_alive))
            .map_err(Problem::new)?;
        self.reloader = Some(Reloader { updates, _alive: alive });
        Ok(())
    }

    /// Swaps in whatever is ready, at the start of `frame`.
    pub(super) fn take_reloads(&mut self, frame: u64) {
        while let Some(update) = self.reloader.as_ref().and_then(|reloader| reloader.updates.try_recv().ok())
        {
            match update {
                Update::Show(rebuilt) => self.swap_in(*rebuilt, frame),
                Update::Venue(venue) => self.set_venue(venue),
                Update::Refused(error) => self.problems.extend(error.problems),
            }
        }
    }

    fn swap_in(
        &mut self,
        Rebuilt { scenes, top: (mut top, stack), text, rehearsal, targets }: Rebuilt,
        frame: u64,
    ) {
        self.resources().gpu().queue.submit(rehearsal);
        self.stage.painter.pool.adopt(targets);
        let is_top_new = stack.is_some();
        let old_stack = stack.map(|stack| {
            top.scope.inherit(&self.top.scope);
            std::mem::swap(&mut self.top, &mut top);
            self.stage.replace_top(stack)
        });
        let old_scenes = self.scenes.replace_with(
            scenes,
            frame,
            (&self.top.scope, is_top_new),
            &mut self.stage.painter.pool,
        );
        let old = (
            old_scenes,
            top,
            old_stack,
            self.stage.painter.forget_bindings(),
            std::mem::replace(&mut self.text, text),
        );
        Gpu::in_background(move || drop(old));
    }
}
