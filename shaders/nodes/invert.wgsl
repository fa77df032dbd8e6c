// The negative.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    return vec4f(1.0 - input.rgb, input.a);
}
