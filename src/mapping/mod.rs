//! Where the canvas lands on a projector.

mod pin;
mod warp;

pub(crate) use pin::{Pin, Region};
pub(crate) use warp::{Warp, WarpVertex};
