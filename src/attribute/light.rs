//! Colours as amounts of light.

use glam::Vec4;

use super::Color;

impl Color {
    /// Linear red, green and blue, with the same straight alpha.
    pub fn to_linear(self) -> Vec4 {
        let decode = |value: f32| {
            if value <= 0.040_45 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
        };
        self.0.map(decode).with_w(self.0.w)
    }

    /// The colour of linear red, green and blue with straight alpha, each held within 0..1.
    pub fn from_linear(linear: Vec4) -> Self {
        let encode = |light: f32| match light {
            ..=0.003_130_8 => light * 12.92,
            1.0.. => 1.0,
            _ => 1.055 * light.powf(1.0 / 2.4) - 0.055,
        };
        let linear = linear.clamp(Vec4::ZERO, Vec4::ONE);
        Self(linear.map(encode).with_w(linear.w))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_grey_is_a_fifth_of_the_light_and_alpha_stays() {
        let (color, light) = (Vec4::new(0.5, 0.02, 1.0, 0.5), Vec4::new(0.214_041, 0.001_548, 1.0, 0.5));
        assert!(Color(color).to_linear().abs_diff_eq(light, 1e-5));
        assert!(Color::from_linear(light).0.abs_diff_eq(color, 1e-5));
        assert_eq!(Color::from_linear(Vec4::splat(7.0)), Color::WHITE);
    }
}
