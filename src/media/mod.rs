//! Files to plain data. Nothing here touches the GPU.

mod animation;
mod budget;
mod check;
mod faces;
mod file;
mod gltf;
mod hierarchy;
mod image;
mod image_dialects;
mod links;
mod loader;
mod material;
mod measure;
mod mesh;
mod model;
mod obj;
mod sample;
mod shapes;
mod studio;
mod wgsl;
mod wgsl_limits;
mod wgsl_params;
mod wgsl_wrapper;

pub use self::image::Image;
pub use animation::{Animation, Channel, Interpolation, Property};
pub use file::MediaFile;
pub(crate) use file::{Text, Trail, same_name};
pub use loader::register_loader;
pub(crate) use loader::{MediaKind, load};
pub use material::{AlphaMode, Map, Material, Pixels, Shading, Wrap};
pub use mesh::{Bounds, Mesh, Vertex};
pub use model::{Bones, Fixture, Model, ModelNode, Part, Shift, Skin};
pub(crate) use shapes::SHAPES;
pub(crate) use wgsl::Shader;
pub(crate) use wgsl_wrapper::Argument;
