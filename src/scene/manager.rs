//! Owns every scene, setlist and deck, and answers questions about them.

use std::collections::HashMap;

use super::SceneElement;
use super::deck::{Deck, DeckControl};
use super::hosted::Scene;
use super::mixer::Mixer;
use super::order::{Advance, Order, Position};
use super::shuffle::Shuffle;
use crate::attribute::{Message, Scope};
use crate::clock::{Stopwatch, Time, Timebase};
use crate::name::{self, Names};
use crate::picture::Kept;
use crate::problem::Problem;
use crate::show::{Content, Entry, LayerDocument, SceneDocument, Setlist};

/// Every scene of a show, its setlists and its decks. Dropping it stops and ends the scenes.
pub struct SceneManager {
    pub(super) names: Names,
    pub(super) scenes: Vec<Scene>,
    pub(super) setlists: Vec<Setlist>,
    pub(super) order: Order,
    pub(super) deck_names: Names,
    pub(super) decks: Vec<Deck>,
    pub(super) mixers: HashMap<String, Mixer>,
    /// The targets of what is no longer shown, until the next update gives them back.
    pub(super) spent: Vec<Kept>,
    /// How much memory the scenes that stand by may hold.
    pub(super) standby_bytes: u64,
    /// The scene whose turn it is to order bridges.
    pub(super) bridging: usize,
    /// The frame in which a change made now will show.
    pub(super) now: u64,
    pub(crate) timebase: Timebase,
    /// The commands of the cues that have been reached, until the engine applies them.
    pub(crate) cued: Vec<Message>,
}

impl SceneManager {
    pub(crate) fn new() -> Self {
        let (names, deck_names, order, timebase) = Default::default();
        Self {
            names,
            scenes: Vec::new(),
            setlists: Vec::new(),
            order,
            deck_names,
            decks: Vec::new(),
            mixers: HashMap::new(),
            spent: Vec::new(),
            standby_bytes: 0,
            bridging: 0,
            now: 0,
            cued: Vec::new(),
            timebase,
        }
    }

    fn add_scene(&mut self, name: &str, scene: Scene) -> Result<(), Problem> {
        name::check(name).map_err(Problem::new)?;
        self.names.add(name).ok_or_else(|| Problem::new(format!("the name `{name}` is used twice")))?;
        self.scenes.push(scene);
        Ok(())
    }

    pub(crate) fn add(&mut self, name: &str, element: Box<dyn SceneElement>) -> Result<(), Problem> {
        self.add_scene(name, Scene::new(name, element))
    }

    pub(crate) fn add_document(&mut self, document: SceneDocument) -> Result<(), Problem> {
        self.add_scene(&document.name.clone(), Scene::of_document(document))
    }

    pub(crate) fn add_setlist(&mut self, setlist: Setlist) {
        self.setlists.push(setlist);
    }

    pub(crate) fn add_decks(&mut self, layers: &[LayerDocument]) {
        for layer in layers {
            if let Content::Deck { setlist } = &layer.content {
                self.deck_names.add(&layer.name);
                self.decks.push(Deck::new(setlist.clone()));
            }
        }
    }

    /// Whether any scene comes from a file, or none is there yet.
    pub(crate) fn has_layers(&self) -> bool {
        self.scenes.is_empty() || self.scenes.iter().any(|scene| scene.has_layers)
    }

    /// `None` for a scene in Rust.
    pub(crate) fn stack(&mut self, scene: usize) -> Option<&mut crate::picture::Stack> {
        self.scenes[scene].element.stack()
    }

    /// How many scenes and setlists it has.
    pub(crate) fn counts(&self) -> (usize, usize) {
        (self.scenes.len(), self.setlists.len())
    }

    pub(crate) fn names(&self) -> &Names {
        &self.names
    }

    /// Resolves the setlists and `first_scene`, so that a wrong name is refused before anything loads.
    pub(crate) fn arrange(
        &mut self,
        timebase: Timebase,
        seed: u64,
        first_scene: Option<&str>,
    ) -> Result<Option<usize>, String> {
        self.timebase = timebase;
        self.order = Order::new(&self.setlists, &self.names)?;
        let mut seeds = fastrand::Rng::with_seed(seed);
        for deck in &mut self.decks {
            deck.shuffle = Shuffle::new(seeds.fork());
            let list = deck.first_setlist.as_ref().map(|name| self.order.names.require("setlist", name));
            deck.position = Position { list: list.transpose()?.unwrap_or(0), index: 0 };
        }
        first_scene.map(|name| self.names.require("scene", name)).transpose()
    }

    /// Starts the first scene of each deck.
    pub(crate) fn start(&mut self, mut first_scene: Option<usize>) {
        if self.order.is_empty() {
            return;
        }
        for index in 0..self.decks.len() {
            let position = self.decks[index].position;
            let mut deck = self.deck_at(index);
            match first_scene.take() {
                Some(scene) => deck.go_to_scene(scene),
                None => deck.go(position),
            }
        }
    }

    pub(crate) fn deck_at(&mut self, index: usize) -> DeckControl<'_> {
        DeckControl { manager: self, index }
    }

    /// The index of the deck called `name`, or of the first.
    pub(crate) fn find_deck(&self, name: Option<&str>) -> Result<usize, Problem> {
        name.map_or(Ok(0), |name| self.deck_names.require("deck", name).map_err(Problem::new))
    }

    /// The deck whose layer is called `name`, or with `None` the first.
    pub fn deck(&mut self, name: Option<&str>) -> Result<DeckControl<'_>, Problem> {
        self.find_deck(name).map(|index| self.deck_at(index))
    }

    /// Takes the first deck to its next scene, and reports the end of the list.
    #[expect(clippy::should_implement_trait, reason = "it is the verb that performers use")]
    pub fn next(&mut self) -> Advance {
        self.deck_at(0).next()
    }

    /// Takes the first deck to the scene called `name`. If there is none, the current one plays on.
    pub fn change_scene(&mut self, name: &str) -> Result<(), Problem> {
        self.deck_at(0).change_scene(name)
    }

    /// The name of the scene on the first deck.
    pub fn current(&self) -> Option<&str> {
        self.playing(0).map(|scene| self.names.get(scene))
    }

    /// Every scene's name, in the order they were added.
    pub fn scene_names(&self) -> impl Iterator<Item = &str> {
        self.names.iter()
    }

    pub(crate) fn playing(&self, deck: usize) -> Option<usize> {
        self.decks.get(deck)?.scene
    }

    /// A scene's label, or else its name.
    pub(crate) fn title(&self, scene: usize) -> &str {
        self.scenes[scene].label.as_deref().unwrap_or(self.names.get(scene))
    }

    pub(crate) fn setlist_names(&self) -> &Names {
        &self.order.names
    }

    pub(crate) fn setlist_name(&self, deck: usize) -> Option<&str> {
        self.playing(deck).map(|_| self.order.names.get(self.decks[deck].position.list))
    }

    pub(crate) fn time(&self, deck: usize, frame: u64) -> Time {
        self.decks[deck].clock.read(frame, self.timebase)
    }

    pub(crate) fn scope(&self, scene: usize) -> &Scope {
        &self.scenes[scene].scope
    }

    pub(crate) fn scope_mut(&mut self, scene: usize) -> &mut Scope {
        &mut self.scenes[scene].scope
    }

    /// Every scene's name and scope.
    pub(crate) fn scopes(&self) -> impl Iterator<Item = (&str, &Scope)> {
        self.names.iter().zip(self.scenes.iter().map(|scene| &scene.scope))
    }

    pub(crate) fn scopes_mut(&mut self) -> impl Iterator<Item = (&str, &mut Scope)> {
        self.names.iter().zip(self.scenes.iter_mut().map(|scene| &mut scene.scope))
    }

    pub(crate) fn deck_names(&self) -> impl Iterator<Item = &str> {
        self.deck_names.iter()
    }

    pub(crate) fn set_now(&mut self, frame: u64) {
        self.now = frame;
    }

    pub(crate) fn has_cut_in(&self, deck: usize, frame: u64) -> bool {
        self.decks[deck].clock == Stopwatch { origin: frame, offset: 0.0 }
    }

    /// A deck's place in its setlist, from 1, and that list's length.
    pub(crate) fn place(&self, deck: usize) -> Option<(usize, usize)> {
        let at = self.decks[deck].position;
        self.playing(deck).map(|_| (at.index + 1, self.order.length(at.list)))
    }

    /// The setlist entry that a deck stands on.
    pub(crate) fn entry(&self, deck: usize) -> Option<&Entry> {
        self.playing(deck).map(|_| self.order.entry(self.decks[deck].position))
    }

    /// Every setlist's entries.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.setlists.iter().flat_map(|setlist| &setlist.entries)
    }
}

impl Drop for SceneManager {
    fn drop(&mut self) {
        self.end_passages();
        for scene in self.decks.iter_mut().filter_map(|deck| deck.scene.take()) {
            self.scenes[scene].leave();
        }
        self.scenes.iter_mut().filter_map(Scene::loaded).for_each(|element| element.end());
    }
}
