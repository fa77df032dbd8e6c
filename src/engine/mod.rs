//! Commands in, frames out.

mod address;
mod command;
mod frame;
mod playable;
mod stage;
mod stats;

pub use command::{Command, DeckAction};
pub use frame::{Engine, FrameReport, Options};
pub use playable::Show;
pub(crate) use stage::PANEL_SIZE;
pub(crate) use stats::Stats;
