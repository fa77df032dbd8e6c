// Each pixel's place: red runs 0..1 to the right, and green downwards.

fn shade(uv: vec2f) -> vec4f {
    return vec4f(uv, 0.0, 1.0);
}
