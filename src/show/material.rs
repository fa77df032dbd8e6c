//! The attributes of a `material` node.

use glam::{Affine2, Vec2};

use crate::attribute::{Color, Picture, Scale, attributes};
use crate::media::{AlphaMode, Map, Material, Pixels, Shading, Wrap};

attributes! {
    pub struct MaterialAttributes {
        /// Under the lights, in its own colours, or as its edges.
        shading: Shading = Shading::Lit;
        /// Its base colour.
        color: Color = Color::WHITE;
        /// A picture that multiplies `color`.
        texture: Picture = Picture::None;
        /// 0 for paint and plastic, 1 for metal.
        metallic: f32 = 0.0, 0.0..=1.0;
        /// 0 for a mirror, 1 for chalk.
        roughness: f32 = 0.6, 0.0..=1.0;
        /// The light that it gives off.
        emissive: Color = Color::BLACK;
        /// A picture that multiplies `emissive`.
        emissive_texture: Picture = Picture::None;
        /// A tangent-space normal map, with green up.
        normal_texture: Picture = Picture::None;
        /// How many times the pictures repeat.
        tiling: Scale = Scale(Vec2::ONE);
        /// Slides them.
        offset: Vec2 = Vec2::ZERO;
        /// What alpha does. `auto` blends for a `color` or an image file that has alpha.
        alpha: AlphaMode = AlphaMode::Auto;
        /// With `mask`, the alpha below which it is cut away.
        cutoff: f32 = 0.5, 0.0..=1.0;
        /// Whether it can be seen from behind.
        double_sided: bool = true;
    }
}

impl From<MaterialAttributes> for Material {
    fn from(own: MaterialAttributes) -> Self {
        let transform = Affine2::from_scale_angle_translation(own.tiling.0, 0.0, own.offset);
        // A picture that is shown once must not bleed in from its other side.
        let wrap = [if transform == Affine2::IDENTITY { Wrap::Clamp } else { Wrap::Repeat }; 2];
        let map = |picture| match picture {
            Picture::None => None,
            Picture::File(name) => Some(Map { transform, ..Pixels::Named(name).into() }),
            Picture::Node(node) => Some(Map { transform, wrap, ..Pixels::Node(node).into() }),
        };
        Self {
            shading: own.shading,
            color: own.color,
            metallic: own.metallic,
            roughness: own.roughness,
            emissive: own.emissive.to_linear().truncate(),
            alpha: own.alpha,
            cutoff: own.cutoff,
            is_double_sided: own.double_sided,
            color_map: map(own.texture),
            emissive_map: map(own.emissive_texture),
            normal_map: map(own.normal_texture),
            ..Self::default()
        }
    }
}
