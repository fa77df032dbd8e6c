//! The operator's window. It edits the show's text, hands that to the engine, and reads snapshots back.

mod actions;
mod costs;
mod dialogs;
mod document;
mod embedded;
mod files;
mod history;
mod keys;
mod link;
mod live;
mod memory;
mod painter;
mod picker;
mod preview;
mod renaming;
mod theme;
mod thumbnails;
mod views;
mod widgets;
mod window;
mod worker;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Context, Ui};

use crate::control::{Editor, KeyMap};
use crate::engine::Show;
use crate::problem::{Error, Problem};
use crate::show::{Keys, Venue};
use actions::Gesture;
use costs::CostMeter;
use dialogs::Dialog;
pub use document::Start;
use document::{Draft, Home};
pub use egui;
pub use embedded::Embedded;
use history::{History, State};
use link::Link;
use live::Live;
pub(crate) use memory::Memory;
use preview::Preview;
use thumbnails::Thumbnails;
use views::{View, Views};
pub(crate) use window::ConsoleWindow;

/// How often the show's file is looked at.
const LOOK_INTERVAL: Duration = Duration::from_millis(400);
const MOST_PROBLEMS: usize = 200;

/// Why the console has closed.
#[derive(Clone, Debug, PartialEq)]
pub enum Leaving {
    /// For good.
    Quit,
    /// To go on with another show.
    For(Start),
}

/// A line for the status bar.
struct Remark {
    text: String,
    is_refusal: bool,
    since: Instant,
}

pub(crate) struct Console {
    start: Start,
    draft: Draft,
    history: History,
    /// The venue as it was last saved, to notice its edits wherever they are made.
    venue: Venue,
    live: Live,
    preview: Preview,
    thumbnails: Thumbnails,
    costs: CostMeter,
    views: Views,
    /// The scene that is previewed and edited; `None` for the top level.
    scene: Option<String>,
    /// Paths within it. The last is inspected.
    selected: Vec<String>,
    gesture: Option<Gesture>,
    /// The address that the next MIDI control is bound to.
    learning: Option<String>,
    dialog: Option<Dialog>,
    remark: Option<Remark>,
    problems: Vec<Problem>,
    keys: KeyMap,
    next_look: Instant,
    /// The names of those that are plugged in.
    displays: Vec<String>,
    leaving: Option<Leaving>,
    is_styled: bool,
    /// The old and new path of something of the top level, until the venue has followed.
    renamed: Option<[String; 2]>,
    /// The other files that have been written since the text was last played.
    written: BTreeSet<PathBuf>,
    litter: Vec<files::Litter>,
}

impl Console {
    /// Gives also what is to be played, and what joins the console to the engine that plays it.
    pub fn open(start: &Start, memory: Memory, own: Show) -> Result<(Self, Show, Link), Error> {
        let (draft, (link, line)) = (Draft::open(start, memory)?, Link::new()?);
        let show = own.with_draft(draft.path(), draft.text())?;
        let scene = draft.edition.scene_names.iter().next().map(Into::into);
        let mut console = Self {
            start: start.clone(),
            history: History::default(),
            venue: Venue::default(),
            live: Live::new(line),
            preview: Preview::new()?,
            thumbnails: Thumbnails::new()?,
            costs: CostMeter::new()?,
            views: Views::new(if *start == Start::Empty { View::Build } else { View::Play }),
            scene,
            selected: Vec::new(),
            gesture: None,
            learning: None,
            dialog: draft
                .memory
                .unsaved(draft.path())
                .filter(|it| it.text != **draft.text())
                .map(Dialog::Recover),
            remark: None,
            problems: Vec::new(),
            keys: KeyMap::new(Keys::All),
            next_look: Instant::now(),
            displays: Vec::new(),
            leaving: None,
            is_styled: false,
            renamed: None,
            written: BTreeSet::new(),
            litter: Vec::new(),
            draft,
        };
        console.play(Vec::new());
        Ok((console, show, link))
    }

    /// The show's file, or its folder while there is none.
    pub fn place(&self) -> PathBuf {
        if self.draft.path().exists() { self.draft.path() } else { self.folder() }.into()
    }

    /// What opens this show again, as it was last saved.
    fn way_back(&self) -> Start {
        if self.draft.path().exists() { Start::Path(self.draft.path().into()) } else { self.start.clone() }
    }

    fn folder(&self) -> &Path {
        self.draft.edition.folder()
    }

    fn set_venue(&mut self, venue: &Venue) {
        self.venue = venue.clone();
    }

    fn title(&self) -> String {
        let name = self.draft.path().file_name().filter(|_| self.draft.is_named);
        let name = name.map_or("Untitled".into(), |name| name.to_string_lossy());
        format!("{name}{}", if self.draft.is_dirty() { " *" } else { "" })
    }

    fn home(&self) -> Home {
        let names = &self.draft.edition.scene_names;
        self.scene.as_ref().and_then(|name| names.find(name).or(names.iter().next().map(|_| 0)))
    }

    fn choose(&mut self, home: Home) {
        if home != self.home() {
            self.selected.clear();
        }
        self.scene = self.draft.edition.scene_name(home).map(Into::into);
    }

    fn say(&mut self, text: impl Into<String>) {
        self.remark = Some(Remark { text: text.into(), is_refusal: false, since: Instant::now() });
    }

    fn refuse(&mut self, why: impl ToString) {
        self.remark = Some(Remark { text: why.to_string(), is_refusal: true, since: Instant::now() });
    }

    fn report(&mut self, problem: Problem) {
        self.refuse(&problem.message);
        self.problems.retain(|known| *known != problem);
        self.problems.drain(..self.problems.len().saturating_sub(MOST_PROBLEMS));
        self.problems.push(problem);
    }

    /// Takes in what has happened elsewhere. Says whether there is something new to show.
    fn poll(&mut self, context: &Context, editor: &Editor) -> bool {
        let mut has_news = self.live.poll(context, self.views.shows_programme)
            | self.preview.poll(context, &self.live)
            | self.costs.poll()
            | self.thumbnails.poll(context);
        has_news |= self.gesture.is_none() && self.adopt_outside_edits();
        if Instant::now() >= self.next_look && self.dialog.is_none() && self.gesture.is_none() {
            self.next_look = Instant::now() + LOOK_INTERVAL;
            self.home().into_iter().for_each(|scene| self.draft.edition.forget_stamp(scene));
            has_news |= self.follow_file();
        }
        self.note_venue(editor);
        has_news
    }

    /// Records an edit of the venue. Says whether there has been one.
    fn note_venue(&mut self, editor: &Editor) -> bool {
        let is_new = editor.saved().text != self.venue.text;
        if is_new {
            let before = std::mem::replace(&mut self.venue, editor.saved().clone());
            self.history.record("mapping", State::Venue(before.into()));
        }
        is_new
    }

    fn ui(&mut self, ui: &mut Ui, editor: &mut Editor) {
        if !std::mem::replace(&mut self.is_styled, true) {
            // Fonts arrive with the next pass.
            theme::apply(ui.ctx());
            return ui.ctx().request_repaint();
        }
        if ui.input(|input| !input.events.is_empty() || !input.raw.dropped_files.is_empty()) {
            self.live.order(link::Order::Stir);
        }
        self.take_keys(ui, editor);
        self.show_views(ui, editor);
        self.show_dialog(ui, editor);
        if !ui.input(|input| input.pointer.any_down()) {
            self.end_gesture(editor);
        }
        self.renamed.take().into_iter().for_each(|[old, new]| self.follow_rename(&old, &new, false, editor));
        self.note_venue(editor);
        self.live.watch.settle();
        self.preview.settle();
        self.costs.settle();
    }
}
