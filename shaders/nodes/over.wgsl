// Lays `other` over `input`.

var<private> glow = 0.0; // @param 0..1 At 1 its light is added, and hides nothing.

fn shade(uv: vec2f, input: vec4f, other: vec4f) -> vec4f {
    let alpha = other.a + input.a * (1.0 - other.a);
    let light = other.rgb * other.a + input.rgb * input.a * (1.0 - other.a * (1.0 - glow));
    return vec4f(light / max(alpha, 1e-6), alpha);
}
