//! The device and what lives on it.
//!
//! `Gpu` counts the buffers, textures and pipelines that it makes, and Clippy forbids making them any other
//! way. `created_after_start` reports those made after preloading, and should be 0. Staging memory is not
//! counted. Changing the venue makes some, as does resizing a window whose output has masks or a 3D view.

mod background;
mod binding;
mod cache;
mod device;
mod mipmaps;
mod pipeline;
mod readback;
mod recorder;
mod resources;
mod texture;
mod watchdog;
mod weak_cache;

pub(crate) use background::Pending;
pub(crate) use cache::Cache;
pub use device::Gpu;
pub(crate) use mipmaps::{Halver, Level};
pub(crate) use pipeline::PipelineRecipe;
pub use readback::Offscreen;
pub(crate) use readback::Readback;
pub(crate) use recorder::{Counts, Recorder};
pub use resources::{Resource, Resources};
pub use texture::{TARGET_FORMAT, Texture};
pub(crate) use texture::{TargetPool, extent};
pub(crate) use watchdog::Watchdog;
pub(crate) use weak_cache::WeakCache;
