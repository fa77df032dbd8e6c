//! Files to plain data. Nothing here touches the GPU.

mod file;
mod image;
mod image_dialects;
mod mesh;
mod obj;
mod wgsl;
mod wgsl_limits;
mod wgsl_params;

pub(crate) use self::image::Image;
pub(crate) use file::{MediaFile, Text, same_name};
pub use mesh::{Mesh, Vertex};
pub(crate) use mesh::{Model, Part};
pub(crate) use wgsl::Shader;

use crate::name;

/// What a file holds, going by its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MediaKind {
    Image,
    Model,
    Shader,
}

impl MediaKind {
    pub fn of(path: &std::path::Path) -> Result<Self, String> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let images = ::image::ImageFormat::all().filter(|format| format.reading_enabled());
        let known: Vec<(&str, Self)> = images
            .flat_map(|format| format.extensions_str())
            .chain(&["jfif", "apng", "dds"])
            .map(|extension| (*extension, Self::Image))
            .chain([("obj", Self::Model), ("wgsl", Self::Shader)])
            .collect();
        let kind = known.iter().find(|(known, _)| *known == extension).map(|(_, kind)| *kind);
        kind.ok_or_else(|| name::unknown("file type", &extension, known.iter().map(|(known, _)| known)))
    }
}
