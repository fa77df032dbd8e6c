//! Where the canvas lands on each projector.

mod bend;
mod calibrate;
mod canvas;
mod frame;
mod layout;
mod lens;
mod mapper;
mod marks;
mod matte;
mod overlap;
mod pin;
mod pipelines;
mod screen;
mod shade;
mod stock;
mod tiles;
mod view;
mod warp;

pub(crate) use bend::Bend;
pub(crate) use calibrate::{Calibration, calibrate};
pub(crate) use canvas::Canvas;
pub(crate) use frame::{Frame, carry, flatten};
pub(crate) use lens::{Lens, pose_of};
pub use mapper::Target;
pub(crate) use mapper::{Mapper, Sources};
pub(crate) use marks::Marks;
pub(crate) use matte::{cubic, outline};
pub(crate) use overlap::Sight;
pub(crate) use pin::{Pin, Region, square_to};
pub(crate) use screen::{Port, Screen};
pub(crate) use warp::{Warp, WarpVertex};
