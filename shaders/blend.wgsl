// Blend modes, by the formulas of W3C Compositing and Blending Level 1.
// A `mix_` function takes the straight colours of the backdrop `b` and the layer `s`.

// Less than any step of a colour; dividing by alpha leaves errors below it.
const TINY = 1e-4;

fn over(backdrop: vec4f, layer: vec4f) -> vec4f {
    return layer + backdrop * (1.0 - layer.a);
}

fn straight(color: vec4f) -> vec3f {
    return min(color.rgb * (1.0 / max(color.a, 1e-6)), vec3f(1.0));
}

// Lays `layer` over `backdrop`, showing `mixed` where both are present.
fn compose(backdrop: vec4f, layer: vec4f, mixed: vec3f) -> vec4f {
    let both = backdrop.a * layer.a;
    return layer * (1.0 - backdrop.a) + backdrop * (1.0 - layer.a) + vec4f(mixed, 1.0) * both;
}

fn mix_normal(b: vec3f, s: vec3f) -> vec3f {
    return s;
}

fn mix_multiply(b: vec3f, s: vec3f) -> vec3f {
    return b * s;
}

fn mix_screen(b: vec3f, s: vec3f) -> vec3f {
    return b + s - b * s;
}

fn mix_overlay(b: vec3f, s: vec3f) -> vec3f {
    return mix_hard_light(s, b);
}

fn mix_darken(b: vec3f, s: vec3f) -> vec3f {
    return min(b, s);
}

fn mix_lighten(b: vec3f, s: vec3f) -> vec3f {
    return max(b, s);
}

fn mix_color_dodge(b: vec3f, s: vec3f) -> vec3f {
    return select(min(b / max(1.0 - s, vec3f(TINY)), vec3f(1.0)), vec3f(0.0), b < vec3f(TINY));
}

fn mix_color_burn(b: vec3f, s: vec3f) -> vec3f {
    return 1.0 - mix_color_dodge(1.0 - b, 1.0 - s);
}

fn mix_hard_light(b: vec3f, s: vec3f) -> vec3f {
    return select(mix_screen(b, 2.0 * s - 1.0), 2.0 * b * s, s <= vec3f(0.5));
}

fn mix_soft_light(b: vec3f, s: vec3f) -> vec3f {
    let lifted = select(sqrt(b), ((16.0 * b - 12.0) * b + 4.0) * b, b <= vec3f(0.25));
    return b + (2.0 * s - 1.0) * select(lifted - b, b * (1.0 - b), s <= vec3f(0.5));
}

fn mix_difference(b: vec3f, s: vec3f) -> vec3f {
    return abs(b - s);
}

fn mix_exclusion(b: vec3f, s: vec3f) -> vec3f {
    return b + s - 2.0 * b * s;
}

fn mix_add(b: vec3f, s: vec3f) -> vec3f {
    return min(b + s, vec3f(1.0));
}

fn mix_subtract(b: vec3f, s: vec3f) -> vec3f {
    return max(b - s, vec3f(0.0));
}

fn lowest(color: vec3f) -> f32 {
    return min(color.r, min(color.g, color.b));
}

fn highest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn luminosity(color: vec3f) -> f32 {
    return dot(color, vec3f(0.3, 0.59, 0.11));
}

// `color` as bright as `model`, drawn towards grey as far as it takes to stay in range.
fn with_luminosity(color: vec3f, model: vec3f) -> vec3f {
    let level = luminosity(model);
    let chroma = color - luminosity(color);
    let room = min(level / max(-lowest(chroma), 1e-6), (1.0 - level) / max(highest(chroma), 1e-6));
    return level + chroma * min(room, 1.0);
}

fn with_saturation(color: vec3f, model: vec3f) -> vec3f {
    let spread = highest(color) - lowest(color);
    let gain = select(0.0, (highest(model) - lowest(model)) / max(spread, TINY), spread > TINY);
    return (color - lowest(color)) * gain;
}

fn mix_hue(b: vec3f, s: vec3f) -> vec3f {
    return with_luminosity(with_saturation(s, b), b);
}

fn mix_saturation(b: vec3f, s: vec3f) -> vec3f {
    return with_luminosity(with_saturation(b, s), b);
}

fn mix_color(b: vec3f, s: vec3f) -> vec3f {
    return with_luminosity(s, b);
}

fn mix_luminosity(b: vec3f, s: vec3f) -> vec3f {
    return with_luminosity(b, s);
}
