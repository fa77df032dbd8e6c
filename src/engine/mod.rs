//! Commands in, frames out.

mod address;
mod command;
mod edit;
mod frame;
mod outputs;
mod playable;
mod rebuild;
mod reload;
mod stage;
mod stats;
mod values;
mod venue;
mod watcher;

pub use command::{Command, DeckAction};
pub use edit::Edit;
pub use frame::{Engine, FrameReport, Options};
pub(crate) use outputs::PANEL_SIZE;
pub use playable::Show;
pub(crate) use stats::Stats;
