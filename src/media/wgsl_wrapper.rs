//! The function through which the picture graph calls a shader, and how its uniforms are packed.

use super::wgsl_params::Param;

/// What a shader needs for each draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    Time,
    Resolution,
    /// How much of an effect shows.
    Amount,
    Param(usize),
}

/// A uniform's contents: arguments, each with how many of the four numbers it takes.
pub type Pack = Vec<(Argument, usize)>;

/// What has been found out about a shader's `shade` or `warp`.
#[derive(Debug)]
pub struct Signature {
    /// Whether it says where to read its `input`, not what colour to show.
    pub is_warp: bool,
    /// The pictures that it takes. A warp's function is given all but the first.
    pub inputs: Vec<String>,
    pub uses_time: bool,
    pub uses_resolution: bool,
    /// Whether every `return` gives an alpha of 1.
    pub is_opaque: bool,
    /// Whether every `return` gives the alpha of the first input.
    pub keeps_alpha: bool,
}

impl Signature {
    pub fn is_effect(&self) -> bool {
        !self.inputs.is_empty()
    }

    /// How many colours its function takes.
    pub fn colors(&self) -> usize {
        self.inputs.len() - usize::from(self.is_warp)
    }

    /// Fills each uniform as far as it goes, since a software GPU pays for every one.
    pub fn pack(&self, params: &[Param]) -> Vec<Pack> {
        let own = [(Argument::Resolution, 2), (Argument::Time, 1), (Argument::Amount, 1)];
        let own = own.into_iter().zip([self.uses_resolution, self.uses_time, self.is_effect()]);
        let params = params.iter().enumerate().map(|(index, param)| (Argument::Param(index), param.width));
        let mut packs: Vec<Pack> = Vec::new();
        for (argument, width) in
            params.chain(own.filter_map(|(argument, is_used)| is_used.then_some(argument)))
        {
            match packs
                .iter_mut()
                .find(|pack| pack.iter().map(|(_, width)| width).sum::<usize>() + width <= 4)
            {
                Some(pack) => pack.push((argument, width)),
                None => packs.push(vec![(argument, width)]),
            }
        }
        packs
    }

    /// `throwlight_main`, which takes a coordinate, the colours and the packs.
    pub fn wrapper(&self, params: &[Param], packs: &[Pack]) -> String {
        let colors: Vec<String> =
            (0..self.colors()).map(|index| format!("throwlight_color{index}")).collect();
        let mut arguments: String = colors.iter().map(|color| format!(", {color}: vec4<f32>")).collect();
        let mut body = String::new();
        for (index, pack) in packs.iter().enumerate() {
            arguments += &format!(", throwlight_{index}: vec4<f32>");
            let mut letters = "xyzw";
            for (argument, width) in pack {
                let own;
                (own, letters) = letters.split_at(*width);
                let numbers = format!("throwlight_{index}.{own}");
                body += &match argument {
                    Argument::Time => format!("time = {numbers};"),
                    Argument::Resolution => format!("resolution = {numbers};"),
                    Argument::Amount => format!("let throwlight_amount = {numbers};"),
                    Argument::Param(index) => {
                        format!("{} = {}({numbers});", params[*index].spec.name, params[*index].cast)
                    }
                };
            }
        }
        let (function, width) = if self.is_warp { ("warp", 2) } else { ("shade", 4) };
        // Spelled with no built-in function, as the author may have used its name for something else.
        let result = match self {
            Self { is_warp: true, .. } => "return throwlight_uv + (throwlight_wet - throwlight_uv) * throwlight_amount;",
            _ if !self.is_effect() => "return throwlight_wet;",
            Self { keeps_alpha: true, .. } => {
                "let rgb = throwlight_color0.rgb * (1.0 - throwlight_amount) + throwlight_wet.rgb * throwlight_amount;
                return vec4<f32>(rgb, throwlight_color0.a);"
            }
            _ => {
                "var share = throwlight_amount;
                let alpha = throwlight_color0.a * (1.0 - share) + throwlight_wet.a * share;
                if alpha > 0.0 { share *= throwlight_wet.a / alpha; }
                return vec4<f32>(throwlight_color0.rgb * (1.0 - share) + throwlight_wet.rgb * share, alpha);"
            }
        };
        format!(
            "fn throwlight_main(throwlight_uv: vec2<f32>{arguments}) -> vec{width}<f32> {{
                {body} let throwlight_wet = {function}(throwlight_uv, {}); {{ {result} }}
            }}",
            colors.join(", ")
        )
    }
}
