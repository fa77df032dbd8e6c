// The parts of a picture that bloom.

var<private> threshold = 0.5; // @param

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    let color = saturate(input.rgb) * input.a;
    let above = max(color.r, max(color.g, color.b)) - threshold;
    return vec4f(color * saturate(above / max(1.0 - threshold, 1e-3)), 1.0);
}
