//! Models, drawn with depth and light.

mod model;

pub use model::GpuModel;
pub(crate) use model::ModelStage;
