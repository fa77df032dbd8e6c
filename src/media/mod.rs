//! Files to plain data. Nothing here touches the GPU.

pub(crate) mod clip;
mod file;
mod image;
mod loader;
mod locate;
mod lut;
mod model;
mod shader;
pub(crate) mod svg_limits;
mod text;
mod warp_mesh;

pub use self::image::Image;
pub(crate) use self::image::{CubeMap, Drawing, Lettering};
pub use file::MediaFile;
pub(crate) use file::Trail;
pub use loader::register_loader;
pub(crate) use loader::{MediaKind, load};
pub(crate) use locate::same_name;
pub(crate) use lut::Lut;
pub use model::{
    AlphaMode, Animation, Bones, Bounds, Channel, Fixture, Interpolation, Map, Material, Mesh, Model,
    ModelNode, Part, Pixels, Property, Shading, Shift, Skin, Vertex, Wrap,
};
pub(crate) use model::{SHAPES, is_solid};
pub(crate) use shader::{
    Argument, Buffer, ImageChannel, MARKS, MOST_TURNS, PROGRESS, Painting, Precision, Routine, Shader, Sound,
    SoundPicture, Supply, Suspect,
};
pub(crate) use text::Text;
pub(crate) use warp_mesh::WarpMesh;
