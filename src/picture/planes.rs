//! The kernel that turns the planes of a frame into a colour, within the pass that shows it.

use glam::{Vec2, Vec4, Vec4Swizzles};

use crate::media::clip::{Blocks, Format, Layout, Light, Turn};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Planes {
    /// `None` for a live input: 8-bit YUV, whose weights are uniforms since they come with its signal.
    layout: Option<Layout>,
    has_alpha: bool,
    light: Light,
    turn: Turn,
    /// Whether its planes differ from the picture in their extent.
    has_reading: bool,
    /// Whether they may do so by more than where their chroma is sited.
    is_padded: bool,
}

const WHOLE: Vec4 = Vec4::new(1.0, 1.0, 0.0, 0.0);

impl Planes {
    pub fn of(format: &Format, is_live: bool) -> Self {
        let has_reading = is_live || format.layout != Layout::Rgba && format.reading() != WHOLE;
        let is_padded = is_live || format.reading().xy() != Vec2::ONE;
        let Format { layout, has_alpha, light, turn, .. } = *format;
        Self { layout: (!is_live).then_some(layout), has_alpha, light, turn, has_reading, is_padded }
    }

    /// Whether the kernel for images does as well.
    pub fn is_image(self) -> bool {
        self.layout == Some(Layout::Rgba) && self.light == Light::Standard && self.turn == Turn::default()
    }

    pub fn textures(self) -> usize {
        match self.layout {
            Some(Layout::Rgba) => 1,
            Some(Layout::Blocks { blocks, .. }) => blocks.texels().len(),
            Some(Layout::Yuv(_)) | None => 2 + usize::from(self.has_alpha),
        }
    }

    pub fn uniforms(self) -> usize {
        usize::from(self.has_reading) + if self.layout.is_none() { 3 } else { 0 }
    }

    /// Its `uniforms` are the first of these.
    pub fn arguments(format: &Format) -> [Vec4; 4] {
        let [red, green, blue] =
            if let Layout::Yuv(it) = format.layout { it.weights() } else { [Vec4::ZERO; 3] };
        [format.reading(), red, green, blue]
    }

    /// A function of a uv, its uniforms and its textures, to a premultiplied colour. If it `is_exact` and
    /// reads only the nearest samples, their siting does not matter.
    pub fn to_wgsl(self, name: &str, is_exact: bool) -> String {
        let uniforms = ["reading", "red", "green", "blue"].map(|name| format!(", {name}: vec4f"));
        let textures =
            (0..self.textures()).map(|n| format!(", plane{n}: texture_2d<f32>, filter{n}: sampler"));
        let parameters: String = uniforms.into_iter().take(self.uniforms()).chain(textures).collect();
        let axes = if self.turn.swaps { ["shown.y", "shown.x"] } else { ["shown.x", "shown.y"] };
        let [u, v] =
            [0, 1].map(|at| format!("{}{}", if self.turn.mirrors[at] { "1.0 - " } else { "" }, axes[at]));
        let is_moved = self.has_reading && (self.is_padded || !is_exact);
        let padded = if is_moved { "uv * reading.xy + reading.zw" } else { "uv" };
        let read = |plane: usize, at: &str| format!("textureSample(plane{plane}, filter{plane}, {at})");
        let yuv = |weights: &str| format!("weigh(vec3f(first.r, {}.rg), {weights})", read(1, padded));
        let (color, alpha) = match self.layout {
            None => (yuv("red, green, blue"), String::new()),
            Some(Layout::Yuv(coding)) => {
                let weights = coding
                    .weights()
                    .map(|row| format!("vec4f({:?}, {:?}, {:?}, {:?})", row.x, row.y, row.z, row.w));
                (
                    yuv(&weights.join(", ")),
                    format!("saturate({}.r * {:?})", read(2, "uv"), coding.alpha_scale()),
                )
            }
            Some(Layout::Rgba) => ("straighten(first).rgb".into(), "first.a".into()),
            Some(Layout::Blocks { blocks: Blocks::Quality | Blocks::QualityAlpha, .. }) => {
                ("from_ycocg(first)".into(), format!("{}.r", read(1, padded)))
            }
            Some(Layout::Blocks { blocks: Blocks::AlphaOnly, .. }) => ("vec3f(1.0)".into(), "first.r".into()),
            Some(Layout::Blocks { .. }) => ("first.rgb".into(), "first.a".into()),
        };
        let first = read(0, if matches!(self.layout, Some(Layout::Blocks { .. })) { padded } else { "uv" });
        let light = ["", "from_wide", "from_pq", "from_hlg"][self.light as usize];
        let alpha = if self.has_alpha { &alpha } else { "1.0" };
        format!(
            "fn {name}(shown: vec2f{parameters}) -> vec4f {{
                let uv = vec2f({u}, {v});
                let first = {first};
                return vec4f({light}({color}), 1.0) * {alpha};
            }}\n"
        )
    }
}
