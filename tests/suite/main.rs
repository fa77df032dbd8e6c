//! The integration tests, as one program so that it is linked once.

mod blending;
mod command_line;
mod controls;
mod decks;
mod elements;
mod faults;
mod images;
mod mapping;
mod placement;
mod random_stacks;
mod running_order;
mod shaders;
mod support;
mod switching;
mod takes;
#[cfg(target_os = "linux")]
mod window;
