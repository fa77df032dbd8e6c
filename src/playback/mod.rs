//! Plays clips and live inputs: which frame shows when, the threads that decode them, and their sound.
//!
//! Each playhead that is on screen or stands by has a decoder thread, which works ahead of it and copies
//! frames to staging memory. So a slow file repeats a frame and holds up nothing. Nothing here decodes, reads
//! a file or waits while it holds a lock.

mod course;
mod decoding;
mod live;
mod lookout;
mod mixer;
mod opening;
mod player;
mod playhead;
mod priority;
mod reel;
mod screens;
mod soundboard;
mod staging;
mod tray;

#[cfg(feature = "console")]
pub(crate) use live::InputTap;
pub(crate) use live::{LiveInput, Viewer};
pub(crate) use mixer::Mixer;
pub(crate) use player::Player;
pub(crate) use reel::Reel;
pub(crate) use screens::{Screen, Screens};
pub(crate) use soundboard::{Soundboard, Voice};
