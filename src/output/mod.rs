//! Where frames go: a window, nowhere, or files.

mod awake;
mod desk;
mod display;
mod headless;
mod pane;
mod panel;
mod player;
mod png;
mod seating;
mod sink;
mod surface;
mod window;
#[cfg_attr(all(unix, not(target_os = "macos")), path = "x11.rs")]
#[cfg_attr(not(all(unix, not(target_os = "macos"))), path = "no_x11.rs")]
mod x11;

pub(crate) use display::list_displays;
pub(crate) use headless::run_headless;
pub(crate) use player::{Job, Listener};
pub(crate) use png::{PngPattern, PngWriter};
pub(crate) use window::{WindowOptions, run_in_window};
