//! What a remote control needs of the engine: the addresses that a show has, and what became of a command.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use super::address::Owner;
use super::{Command, Engine, Show};
use crate::attribute::catalog::{Reached, Reading};
use crate::attribute::{Kind, Literal, Slot, Spec, Value};
use crate::media::MediaFile;
use crate::name::{self, Names};
use crate::problem::{Error, Problem};
use crate::show::venue::{LiveVenue, VENUE};
use crate::show::{Content, Document};
use crate::world::World;

/// An attribute, with its value when it was listed.
pub struct Listed {
    pub address: String,
    pub spec: Spec,
    pub value: Value,
    pub is_wired: bool,
}

/// Which addresses a walk is after.
pub trait Wanted {
    /// Whether any lies at or under `address`.
    fn may_be_under(&self, address: &str) -> bool;
    fn includes(&self, address: &str) -> bool;
}

/// A walk through every address, which can stop and go on in a later frame.
#[derive(Default)]
pub struct Walk {
    /// Leaves out 3D objects and the venue.
    pub skips_branches: bool,
    pub found: Vec<Listed>,
    /// The top level, the playing scene, and then each scene.
    scope: usize,
    /// The scope's nodes, and then each of its branches.
    section: usize,
    place: usize,
    venue_paths: Vec<String>,
}

impl Walk {
    fn offer(&mut self, wanted: &impl Wanted, owner: &str, Reading { spec, value, is_wired }: Reading<'_>) {
        let address = [owner, "/", &spec.name].concat();
        if wanted.includes(&address) {
            self.found.push(Listed { address, spec: spec.clone(), value, is_wired });
        }
    }
}

/// An attribute that an address has been found to name.
pub struct Found(Owner, Slot);

impl Engine {
    /// Like `resolve`, without the cost of a message.
    pub(crate) fn locate(&self, address: &str) -> Option<Found> {
        let path = address.trim().trim_matches('/');
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        let (owner, within) = match name::fold(first).as_ref() {
            "scene" => {
                let (scene, within) = rest.split_once('/')?;
                (Owner::Scene(self.scenes.names().find(scene)?), within)
            }
            _ if rest.is_empty() => (Owner::Show, first),
            "show" | "active" | VENUE => self.owner_of(address).ok()?,
            _ => return None,
        };
        Some(Found(owner, self.scope(owner).slot_at(within)?))
    }

    pub(crate) fn kind_of(&self, Found(owner, slot): &Found) -> Option<Kind> {
        self.scope(*owner).kind_in(slot)
    }

    pub(crate) fn spec_of(&self, Found(owner, slot): &Found) -> Option<&Spec> {
        self.scope(*owner).spec_in(slot)
    }

    pub(crate) fn value_of(&self, Found(owner, slot): Found) -> Literal {
        self.scope(owner).literal(slot)
    }

    /// The attribute, and all that wires carry its value to.
    pub(crate) fn reach_of(&self, Found(owner, slot): &Found) -> Vec<Reached<'_>> {
        let readers = self.scenes.scopes().take_while(|_| *owner == Owner::Show).map(|(_, scope)| scope);
        self.scope(*owner).reach(slot, readers)
    }

    /// Whether the top level has a layer or node of this name.
    pub(crate) fn has_top_node(&self, name: &str) -> bool {
        self.top.scope.node_at(name).is_some()
    }

    pub(crate) fn deck_names(&self) -> impl Iterator<Item = &str> {
        self.top
            .layers
            .iter()
            .filter(|layer| matches!(layer.content, Content::Deck { .. }))
            .map(|layer| layer.name.as_str())
    }

    pub(crate) fn running_order(&self) -> &crate::scene::SceneManager {
        &self.scenes
    }

    /// Lists the thing at the walk's place. `None` at the end of its section; else how much work that was.
    fn list_place(&self, owner: Owner, root: &str, walk: &mut Walk, wanted: &impl Wanted) -> Option<usize> {
        let (scope, mut work) = (self.scope(owner), 1);
        let within = |path: &str| Some(format!("{root}/{path}")).filter(|at| wanted.may_be_under(at));
        let Some(section) = walk.section.checked_sub(1) else {
            let node = (walk.place < scope.node_places()).then(|| scope.listed_node(walk.place))?;
            let Some((path, readings)) = node else { return Some(work) };
            let own = || if owner == Owner::Show { String::new() } else { root.into() };
            if let Some(at) = if path.is_empty() { Some(own()) } else { within(path) } {
                for reading in readings {
                    walk.offer(wanted, &at, reading);
                    work += 1;
                }
            }
            return Some(work);
        };
        let (id, branch) = scope.listed_branches().nth(section)?;
        if let Some(world) = scope.branch::<World>(id) {
            within(branch).filter(|_| walk.place < world.object_places())?;
            let object = world.listed_object(walk.place);
            if let Some((id, at)) =
                object.and_then(|(id, path)| Some((id, within(&format!("{branch}/{path}"))?)))
            {
                for (group, spec, value) in world.listed_attributes(id).inspect(|_| work += 1) {
                    let grouped = group.map(|group| format!("{at}/{group}"));
                    walk.offer(
                        wanted,
                        grouped.as_ref().unwrap_or(&at),
                        Reading { spec, value, is_wired: false },
                    );
                }
            }
            return Some(work);
        }
        let venue = scope.branch::<LiveVenue>(id).filter(|_| wanted.may_be_under(&format!("/{VENUE}")))?;
        if walk.place == 0 {
            walk.venue_paths = venue.attributes().into_iter().map(|(path, _)| path).collect();
        }
        let path = walk.venue_paths.get(walk.place)?;
        let at = format!("/{VENUE}/{}", path.rsplit_once('/')?.0);
        let leaf =
            wanted.may_be_under(&at).then(|| crate::attribute::Branch::find(venue, path).ok()).flatten();
        let read =
            |venue: &dyn crate::attribute::Branch, leaf| Some((venue.spec(leaf)?.clone(), venue.get(leaf)?));
        if let Some((spec, value)) = leaf.and_then(|leaf| read(venue, leaf)) {
            walk.offer(wanted, &at, Reading { spec: &spec, value, is_wired: false });
        }
        Some(2)
    }

    /// Goes on with a walk, looking at about `most` nodes and attributes. Says whether it is at its end.
    pub(crate) fn walk(&self, walk: &mut Walk, wanted: &impl Wanted, most: usize) -> bool {
        let mut work = 0;
        while work < most {
            let (owner, root) = match walk.scope.checked_sub(2) {
                None if walk.scope == 0 => (Some(Owner::Show), "/show".into()),
                None => (self.scenes.playing(0).map(Owner::Scene), "/active".into()),
                Some(scene) if scene < self.scenes.counts().0 && wanted.may_be_under("/scene") => {
                    (Some(Owner::Scene(scene)), format!("/scene/{}", self.scenes.names().get(scene)))
                }
                Some(_) => return true,
            };
            // The top level also has the addresses that are not under `/show`.
            if let Some(owner) = owner.filter(|owner| *owner == Owner::Show || wanted.may_be_under(&root)) {
                let branches =
                    if walk.skips_branches { 0 } else { self.scope(owner).listed_branches().count() };
                while walk.section <= branches {
                    if work >= most {
                        return false;
                    }
                    let is_beside_show = owner == Owner::Show && (walk.section > 0 || walk.place == 0);
                    let is_worth_it = is_beside_show || owner != Owner::Show || wanted.may_be_under(&root);
                    match is_worth_it.then(|| self.list_place(owner, &root, walk, wanted)).flatten() {
                        Some(more) => (work, walk.place) = (work + more, walk.place + 1),
                        None => (walk.section, walk.place) = (walk.section + 1, 0),
                    }
                }
            }
            (walk.scope, walk.section, work) = (walk.scope + 1, 0, work + 1);
        }
        false
    }

    /// Changes when addresses come or go. Of a long show it looks at the first scenes and the playing one.
    pub(crate) fn shape_of_addresses(&self) -> u64 {
        const MOST_SCENES: usize = 1000;
        let mut hasher = DefaultHasher::new();
        (self.scenes.counts(), std::sync::Arc::as_ptr(self.venue())).hash(&mut hasher);
        for (name, scope) in self.scenes.scopes().take(MOST_SCENES).chain([("", &self.top.scope)]) {
            (name, scope.generation()).hash(&mut hasher);
            let worlds = scope.listed_branches().filter_map(|(id, _)| scope.branch::<World>(id));
            worlds.for_each(|world| world.count().hash(&mut hasher));
        }
        hasher.finish()
    }

    /// Whether the show is being built anew, for a saved file or for an edit.
    pub(crate) fn is_rebuilding(&self) -> bool {
        self.backlog.is_rebuilding
    }

    /// Whether that is for an edit, which later commands may be meant for.
    pub(crate) fn is_loading_edit(&self) -> bool {
        self.backlog.asked_by.is_some()
    }

    /// Does what comes before the commands of `frame`, so that `try_apply` can follow.
    pub(crate) fn open_frame(&mut self, frame: u64) {
        self.play_unseen(frame, |_| false);
        self.take_reloads(frame);
        self.apply_due(frame);
    }

    /// Applies and records a command, and gives its refusal in place of reporting it.
    pub(crate) fn try_apply(&mut self, frame: u64, command: &Command) -> Result<(), Problem> {
        let before = self.problems.len();
        self.apply(frame, command, None);
        // Those with a place are of the cue that it has reached.
        let is_own = self.problems.get(before).is_some_and(|problem| problem.place.is_none());
        if is_own { Err(self.problems.remove(before)) } else { Ok(()) }
    }

    /// Carries out a `Set` of a scene's attribute without looking it up again, unless that is refused.
    pub(crate) fn set_found(&mut self, frame: u64, command: &Command, Found(owner, slot): Found) -> bool {
        let Command::Set(_, value) = command else { return false };
        // In skipped frames a scene may have run out, and a replay would look the address up after that.
        let replays_alike = self.journal.is_none() || self.last_frame == frame.checked_sub(1);
        let is_set = owner != Owner::Show
            && replays_alike
            && self.override_slot(owner, slot, |scope, slot| scope.set(slot, value)).is_ok();
        if is_set {
            self.performed += 1;
            self.record(frame, command);
        }
        is_set
    }

    /// Takes back what has been found wrong, in this frame, with the edit at `address`.
    pub(crate) fn take_refusal_of(&mut self, address: &str) -> Option<Problem> {
        let start = format!("{address}: ");
        let at = self.problems.iter().position(|problem| problem.message.starts_with(&start))?;
        Some(self.problems.remove(at))
    }

    pub(crate) fn complain(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    pub(crate) fn has_show_file(&self) -> bool {
        self.text.is_some()
    }
}

impl Show {
    /// One scene of the show at `path`, which then plays for ever.
    pub(crate) fn of_one_scene(path: &Path, name: &str) -> Result<Self, Error> {
        Self::of_scene_in(path, Document::open(&MediaFile::on_disk(path)?, Names::default())?, name)
    }

    /// The same, of a `document` that has been read from there.
    pub(crate) fn of_scene_in(path: &Path, mut document: Document, name: &str) -> Result<Self, Error> {
        document.scenes.retain(|scene| scene.name == name);
        let scene = document.scenes.first_mut().ok_or_else(|| Problem::new("it is not in the show file"))?;
        (scene.length, scene.transition, document.setlists) = (None, None, Vec::new());
        if !scene.stack.scope.reads_show() {
            let feeds = std::mem::replace(&mut document.top, Document::default().top).feeds;
            document.top.feeds = feeds;
        }
        for layer in &mut document.top.layers {
            if let Content::Deck { setlist } = &mut layer.content {
                *setlist = None;
            }
        }
        Self::new().with_source(path, document)
    }
}
