//! What the XML formats share.

use usvg::roxmltree::{Document, Node, TextPos};

use crate::problem::{Place, Problem};

/// The parser takes stack for each level.
const MOST_DEPTH: i32 = 200;

/// Why a part of a file cannot be read.
pub struct Fault {
    pub message: String,
    /// In bytes. Finding its line means reading all before it, so that is left for a fault that ends the import.
    pub offset: Option<usize>,
}

impl<Text: Into<String>> From<Text> for Fault {
    fn from(message: Text) -> Self {
        Self { message: message.into(), offset: None }
    }
}

/// Parses `text` and gives it to `read`.
pub fn read(
    text: &str,
    place: &Place,
    read: impl FnOnce(&Document<'_>) -> Result<(), Fault>,
) -> Result<(), Problem> {
    let deepen = |depth: &mut i32, tag: &str| {
        let is_empty = tag
            .split('>')
            .next()
            .is_some_and(|inside| inside.ends_with('/') && inside.matches('"').count() % 2 == 0);
        *depth = (*depth - i32::from(tag.starts_with('/'))
            + i32::from(!(tag.starts_with(['/', '!', '?']) || is_empty)))
        .max(0);
        Some(*depth)
    };
    if text.split('<').skip(1).scan(0, deepen).any(|depth| depth > MOST_DEPTH) {
        return Err(place.problem(format!("its elements nest deeper than the limit of {MOST_DEPTH}")));
    }
    let options = usvg::roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let skipped = text[..text.len() - text.trim_start().len()].matches('\n').count();
    let at = |position: TextPos| place.at_line(skipped + position.row as usize);
    let document = Document::parse_with_options(text.trim_start(), options)
        .map_err(|error| at(error.pos()).problem(error))?;
    read(&document).map_err(|Fault { message, offset }| {
        offset.map_or(place.clone(), |offset| at(document.text_pos_at(offset))).problem(message)
    })
}

pub trait Element: Sized {
    fn is(&self, name: &str) -> bool;
    fn child(&self, name: &str) -> Option<Self>;
    /// The first of that name, at any depth.
    fn find(&self, name: &str) -> Option<Self>;
    /// From the attribute or else the child of that name, in any letter case. `None` if there is neither.
    fn number(&self, name: &str) -> Result<Option<f64>, Fault>;
}

impl Element for Node<'_, '_> {
    fn is(&self, name: &str) -> bool {
        self.tag_name().name().eq_ignore_ascii_case(name)
    }

    fn child(&self, name: &str) -> Option<Self> {
        self.children().find(|child| child.is(name))
    }

    fn find(&self, name: &str) -> Option<Self> {
        self.descendants().find(|inner| inner.is(name))
    }

    fn number(&self, name: &str) -> Result<Option<f64>, Fault> {
        let attribute = self.attributes().find(|attribute| attribute.name().eq_ignore_ascii_case(name));
        let parse = |text: &str| {
            text.trim().parse().ok().filter(|number: &f64| number.abs() < 1e9).ok_or_else(|| Fault {
                message: format!("`{name}` is `{text}`, which is not a number"),
                offset: Some(self.range().start),
            })
        };
        attribute
            .map(|attribute| attribute.value())
            .or_else(|| self.child(name)?.text())
            .map(parse)
            .transpose()
    }
}
