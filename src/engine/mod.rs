//! Commands in, frames out.

mod address;
mod command;
mod edit;
mod frame;
mod playable;
mod rebuild;
mod reload;
mod stage;
mod stats;
mod values;
mod watcher;

pub use command::{Command, DeckAction};
pub use edit::Edit;
pub use frame::{Engine, FrameReport, Options};
pub use playable::Show;
pub(crate) use stage::PANEL_SIZE;
pub(crate) use stats::Stats;
