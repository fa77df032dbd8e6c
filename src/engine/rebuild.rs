//! Reads a show's files again and loads what has changed, away from the frame thread.
//!
//! Only scenes whose `Fingerprint` no longer holds are loaded, and `Scope::inherit` carries over their clocks,
//! overrides and node state. Live edits go the same way, written into a draft of the show's text that a saved file
//! is merged with. So adding a layer needs no loader of its own, and a reload loses no edit.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::stage::BLACK;
use super::values::start_scope;
use super::{Show, playable::Source};
use crate::attribute::Revision;
use crate::gpu::{Resources, Texture};
use crate::media::{MediaFile, Trail};
use crate::name;
use crate::picture::{Painter, Stack};
use crate::problem::{Error, Problem};
use crate::scene::{Outline, SceneManager};
use crate::show::{Content, Document, Settings, ShowText, StackDocument, text_of};

/// What a scene, or the top level, was built from.
#[derive(Clone)]
pub struct Fingerprint {
    digest: u64,
    pub trail: Trail,
    pub reads_show: bool,
}

impl Fingerprint {
    pub fn of(stack: &StackDocument) -> Self {
        let trail = stack.file.as_ref().map_or_default(|file| file.trail().clone());
        Self { digest: stack.digest, trail, reads_show: false }
    }

    fn still_holds(&self, new: &Self, changed: &BTreeSet<PathBuf>) -> bool {
        self.digest == new.digest && self.trail.paths().is_disjoint(changed)
    }
}

/// All that the frame thread has to swap in.
pub struct Rebuilt {
    /// Its scenes that are not loaded stand for those that play on.
    pub scenes: SceneManager,
    /// With the stack, if it is new.
    pub top: (StackDocument, Option<Stack>),
    pub text: Option<String>,
    /// Draws once with all that is new.
    pub rehearsal: Option<wgpu::CommandBuffer>,
    /// For the pool.
    pub targets: Vec<Texture>,
}

pub struct Draft {
    /// The show file, when it was last good.
    pub saved: String,
    /// What plays: the same, with the edits that have been built into it.
    pub built: String,
}

/// The console's text, which is played in place of what the show file holds.
pub struct StandIn {
    pub path: PathBuf,
    pub text: std::sync::Arc<str>,
    /// The files that it has written to go with that.
    pub written: BTreeSet<PathBuf>,
}

pub struct Rebuilder {
    pub stand_in: Option<StandIn>,
    pub source: Source,
    /// The scenes and setlists that the program has added.
    pub own: [Outline; 2],
    pub resources: Resources,
    /// As they are in force, which the command line may have had a say in.
    pub settings: Settings,
    pub feeds: Vec<crate::show::Feed>,
    pub seed: u64,
    /// The messages of what was left out from the start. Any other refuses a new state.
    pub tolerated: HashSet<String>,
    /// How many targets the engine's pool has.
    pub targets: usize,
    pub painter: Option<Painter>,
    /// `None` for a show that is no show file.
    pub draft: Option<Draft>,
    /// The files that have changed since the last state that was good.
    pub changed: BTreeSet<PathBuf>,
    /// Where the last attempt looked, if it failed.
    pub tried: Vec<Trail>,
}

impl Rebuilder {
    pub fn trails(&self) -> Vec<Trail> {
        let prints = self.source.scenes.values().chain([&self.source.top]);
        prints
            .map(|print| print.trail.clone())
            .chain(self.tried.iter().cloned())
            .chain(self.resources.trails())
            .collect()
    }

    pub fn move_to(&mut self, resources: Resources, targets: usize) {
        (self.resources, self.targets, self.painter) = (resources, targets, None);
    }

    /// Takes back the last rebuild, which the frame thread has not swapped in.
    pub fn forget_last(&mut self) {
        self.source.scenes.clear();
        self.source.top.digest = self.source.top.digest.wrapping_add(1);
    }

    pub fn note(&mut self, changed: BTreeSet<PathBuf>) {
        self.changed.extend(self.resources.forget(&changed).into_iter().chain(changed));
    }

    /// The show file as it is saved, and with the edits that it lacks if there are any.
    fn texts(&self, revisions: &[Revision]) -> Result<Option<[String; 2]>, Problem> {
        let draft = self.draft.as_ref().filter(|draft| draft.built != draft.saved || !revisions.is_empty());
        let Some(draft) = draft else { return Ok(None) };
        let saved = match &self.stand_in {
            Some(stand_in) => stand_in.text.to_string(),
            None => text_of(&MediaFile::on_disk(&self.source.watched)?)?.content,
        };
        let mut edited = ShowText::new(&draft.built).map_err(Problem::new)?;
        revisions.iter().try_for_each(|revision| edited.write(revision)).map_err(Problem::new)?;
        if saved != draft.saved {
            let base = ShowText::new(&draft.saved).map_err(Problem::new)?;
            // Reading it as it stands gives the fault its line.
            let Ok(mut merged) = ShowText::new(&saved) else { return Ok(None) };
            merged.merge(&base, &edited).map_err(Problem::new)?;
            edited = merged;
        }
        Ok(Some([saved, edited.text()]))
    }

    /// Loads what has changed in the files, or by `revisions`. A saved file that cannot go with the
    /// edits wins, unless it is one of those that `is_asked` for.
    pub fn rebuild(&mut self, revisions: &[Revision], is_asked: bool) -> Result<Rebuilt, Error> {
        let (rebuilt, saved) = match self.texts(revisions)? {
            None => (self.load(None)?, None),
            Some([saved, edited]) => match self.load(Some(edited)) {
                Ok(rebuilt) => (rebuilt, Some(saved)),
                Err(error) if is_asked || self.draft.as_ref().is_some_and(|old| old.saved == saved) => {
                    return Err(error);
                }
                Err(error) => {
                    let rebuilt = self.load(None)?;
                    let why = &error.problems[0].message;
                    self.resources.report(Problem::new(format!(
                        "the unsaved edits do not go with the saved show, and have been dropped: {why}"
                    )));
                    (rebuilt, None)
                }
            },
        };
        self.draft = rebuilt.text.clone().map(|built| Draft { saved: saved.unwrap_or(built.clone()), built });
        Ok(rebuilt)
    }

    /// The show as `edited` or else its file has it, and a fingerprint for each of its scenes.
    fn read(&mut self, edited: Option<String>) -> Result<Show, Error> {
        let mut show = Show::new();
        show.scenes.add_outline(&self.own[0])?;
        let taken = show.scenes.names().clone();
        let document = match edited.as_deref().or(self.stand_in.as_ref().map(|stand_in| &*stand_in.text)) {
            Some(text) => {
                let path = self.stand_in.as_ref().map_or(&self.source.watched, |stand_in| &stand_in.path);
                Document::of_text(path, text, taken)?
            }
            None => Document::open(&MediaFile::on_disk(&self.source.path)?, taken)?,
        };
        #[cfg(feature = "console")]
        let document = self.stand_in.iter().fold(document, |mut document, stand_in| {
            super::console::stock_crossfader(&mut document, &stand_in.path);
            document
        });
        let mut show = show.with_source(&self.source.path, document)?;
        if show.top.feeds != self.feeds {
            return Err(Problem::new("a change to the feeds takes effect at the next start").into());
        }
        show.scenes.add_outline(&self.own[1])?;
        super::checks::check_commands(&show.scenes, &show.top)?;
        show.scenes.add_decks(&show.top.layers);
        show.scenes.arrange(self.settings.timebase(), self.seed, None).map_err(Problem::new)?;
        Ok(show)
    }

    fn load(&mut self, edited: Option<String>) -> Result<Rebuilt, Error> {
        let Show { mut scenes, mut top, mut left_out, text, source, .. } = self.read(edited)?;
        let mut source = source.expect("it has just been read from a file");
        self.tried = source.scenes.values().chain([&source.top]).map(|print| print.trail.clone()).collect();
        let (old, size) = (&self.source, self.settings.size);
        let holds = |name: &String| {
            old.scenes.get(name).filter(|print| print.still_holds(&source.scenes[name], &self.changed))
        };
        // A scene's wires to the objects of a top-level world can only be checked against that world.
        let has_world =
            top.layers.iter().any(|layer| matches!(layer.content, Content::Model(_) | Content::World(_)));
        let is_top_new = !old.top.still_holds(&source.top, &self.changed)
            || has_world && source.scenes.keys().any(|name| holds(name).is_none());
        let kept = source.scenes.keys().filter_map(|name| Some((name.clone(), holds(name)?.clone())));
        let kept: HashMap<String, Fingerprint> =
            kept.filter(|(_, print)| !(is_top_new && print.reads_show)).collect();
        let is_new = |name: &str| {
            source.scenes.contains_key(name::fold(name).as_ref())
                && !kept.contains_key(name::fold(name).as_ref())
        };

        let painter = self.painter.take().map_or_else(|| Painter::new(&self.resources, size), Ok)?;
        let (missing, scene_targets) = scenes.init_where(&self.resources, &painter, is_new);
        left_out.extend(missing);
        let load_top =
            || Stack::load(&top.layers, top.file.as_ref(), BLACK, &mut top.scope, &self.resources, size);
        let stack = is_top_new.then(load_top).transpose()?.map(|(stack, missing)| {
            left_out.extend(missing);
            stack
        });
        if is_top_new {
            left_out.extend(start_scope(&mut top.scope, "", None, &self.settings, self.seed));
        }
        let mut reading_show = Vec::new();
        for (name, scope) in scenes.scopes_mut().filter(|(name, _)| is_new(name)) {
            left_out.extend(start_scope(scope, name, Some(&top.scope), &self.settings, self.seed));
            reading_show.extend(scope.reads_show().then(|| name::fold(name).into_owned()));
        }
        // A model goes without a texture that is broken, but the one just saved was good before.
        for warning in self.resources.take_warnings() {
            let is_saved =
                warning.place.as_ref().is_some_and(|place| self.changed.contains(Path::new(&*place.file)));
            if is_saved { left_out.push(warning) } else { self.resources.report(warning) }
        }
        // What a save has mended is not put up with again.
        let saved: Vec<_> =
            self.changed.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy())).collect();
        let is_mended = |message: &String| {
            saved.iter().any(|name| message.contains(name.as_ref()))
                && left_out.iter().all(|problem| problem.message != *message)
        };
        self.tolerated.retain(|message| !is_mended(message));
        left_out.retain(|problem| !self.tolerated.contains(&problem.message));
        // The console has taken that edit, and must be able to make the next.
        let saved_text = self.draft.as_ref().map(|draft| draft.saved.as_str());
        if self.stand_in.as_ref().is_some_and(|stand_in| Some(&*stand_in.text) != saved_text) {
            for problem in left_out.drain(..) {
                self.tolerated.insert(problem.message.clone());
                self.resources.report(problem);
            }
        }
        let painter = self.painter.insert(painter);
        Error::unless_empty(left_out)?;

        let canvas = painter.pool.take();
        let stage = painter.plainly(&canvas);
        painter.is_rehearsing = true;
        stack.iter().for_each(|stack| stack.rehearse(painter, &stage, &mut top.scope));
        scenes.rehearse_loaded(painter, &stage);
        painter.pool.give(canvas);
        drop(painter.forget_bindings());
        let top_targets = stack.as_ref().map_or(self.source.top_targets, Stack::kept_targets);
        let needed = (1 + Stack::SCRATCH_TARGETS + scene_targets + top_targets).max(self.targets);
        let targets = (std::mem::replace(&mut self.targets, needed)..needed)
            .map(|_| Texture::target(self.resources.gpu(), size));
        let targets = targets.collect();

        if source.settings != self.source.settings {
            self.resources.report(Problem::new(
                "`size`, `fps`, `time_period` and `keys` cannot change while the show plays; the rest has been taken",
            ));
        }
        reading_show.iter().for_each(|name| {
            source.scenes.get_mut(name).into_iter().for_each(|print| print.reads_show = true)
        });
        source.scenes.extend(kept);
        let top_print = if is_top_new { source.top } else { self.source.top.clone() };
        self.source = Source { top: top_print, top_targets, ..source };
        (self.changed, self.tried) = Default::default();
        Ok(Rebuilt { scenes, top: (top, stack), text, rehearsal: painter.recorder.finish(), targets })
    }
}
