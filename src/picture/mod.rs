//! The picture graph: layers lowered to as few passes as the device allows.

mod compose;
mod graph;
mod kept;
mod layer;
mod painter;
mod placement;
mod plan;
mod programs;
mod sheet;
mod stack;
mod world_source;

pub(crate) use kept::Kept;
pub(crate) use layer::{DeckState, Decks, NoDecks};
pub(crate) use painter::{Destination, Painter};
pub(crate) use stack::Stack;
