//! Setlists: the order in which scenes play.

use super::Transition;
use super::layer::LayerReader;
use super::table::Table;
use crate::attribute::{Literal, choices};
use crate::name::Names;
use crate::problem::Problem;

const MOST_SETLISTS: usize = 1000;
const MOST_ENTRIES: usize = 100_000;

choices! {
    /// What follows a setlist's last scene.
    pub enum End {
        /// The next setlist, or after the last one the first.
        Next = "next",
        /// Its own first scene.
        Loop = "loop",
        /// Nothing: the last scene plays on.
        Hold = "hold",
    }
}

/// One place in a setlist.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// The name of the scene that plays.
    pub scene: String,
    /// What `/cue` calls it.
    pub cue: Option<String>,
    /// Advance after this long, in place of the scene's own `seconds`.
    pub seconds: Option<f64>,
    /// In place of the scene's own.
    pub(crate) transition: Option<Transition>,
}

impl From<&str> for Entry {
    fn from(scene: &str) -> Self {
        Self { scene: scene.into(), ..Self::default() }
    }
}

/// Scenes in playing order. A scene may stand in several setlists and is still loaded once.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Setlist {
    /// What `/setlist` calls it.
    pub name: String,
    /// At least one.
    pub entries: Vec<Entry>,
    /// What follows the last.
    pub end: End,
}

impl Setlist {
    /// A setlist of these scenes.
    pub fn new(name: &str, entries: impl IntoIterator<Item = impl Into<Entry>>, end: End) -> Self {
        Self { name: name.into(), entries: entries.into_iter().map(Into::into).collect(), end }
    }
}

fn scene_name(literal: &Literal, scenes: &Names) -> Result<String, String> {
    let name = literal.as_str().ok_or("expected a scene's name in quotes")?;
    scenes.require("scene", name.trim()).map(|index| scenes.get(index).into())
}

fn read_entry(mut table: Table<'_>, scenes: &Names, reader: &mut LayerReader) -> Option<Entry> {
    if !table.has("scene") {
        table.report("scene", "a setlist entry needs a `scene`");
    }
    let scene = table.parse("scene", |literal| scene_name(literal, scenes));
    let cue = table.parse("cue", |literal| match literal {
        Literal::String(cue) => Ok(cue.trim().to_owned()),
        Literal::Number(number) => Ok(number.to_string()),
        _ => Err("expected a cue number, like \"12.5\"".into()),
    });
    let seconds = table.seconds("seconds");
    let transition = reader.read_transition(&mut table);
    // A note is for whoever reads the file.
    table.text("note");
    table.finish("setlist entry");
    Some(Entry { scene: scene?, cue, seconds, transition })
}

pub fn read_all(
    root: &mut Table<'_>,
    scenes: &Names,
    reader: &mut LayerReader,
    problems: &mut Vec<Problem>,
) -> (Vec<Setlist>, Names) {
    let (mut setlists, mut names) = (Vec::new(), Names::default());
    let mut tables = root.tables("setlist", MOST_SETLISTS);
    let written: Vec<_> = tables.iter_mut().map(|table| table.name(&mut names)).collect();
    for (mut table, name) in tables.into_iter().zip(written) {
        let items = table.items("scenes", MOST_ENTRIES);
        if items.is_empty() {
            table.report("scenes", "a setlist needs `scenes`, like [\"intro\", \"finale\"]");
        }
        let mut entries = Vec::new();
        for item in items {
            match item {
                _ if table.is_hopeless() || problems.len() >= super::MOST_PROBLEMS => break,
                Ok(entry) => entries.extend(read_entry(entry, scenes, reader)),
                Err((literal, place)) => match scene_name(&literal, scenes) {
                    Ok(scene) => entries.push(Entry { scene, ..Entry::default() }),
                    Err(message) => problems.push(place.problem(message)),
                },
            }
        }
        let name = name.unwrap_or_else(|| names.add_derived("setlist"));
        setlists.push(Setlist { name, entries, end: table.get("end").unwrap_or(End::Next) });
        table.text("label");
        table.finish("setlist");
    }
    (setlists, names)
}
