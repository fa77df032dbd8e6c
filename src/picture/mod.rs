//! The picture graph: layers lowered to as few passes as the device allows.

mod artwork;
mod blur;
mod compiled;
mod compose;
mod cuts;
mod feeds;
mod graph;
mod kept;
mod layer;
mod lower;
mod painter;
mod pieces;
mod placement;
mod plan;
mod planes;
mod playing;
mod programs;
mod recipe;
mod sheet;
mod stack;
mod supplied;
mod wiring;
mod world_source;

pub(crate) use kept::Kept;
pub(crate) use layer::{DeckState, Decks, NoDecks};
pub(crate) use painter::{Destination, Painter};
pub(crate) use stack::Stack;
