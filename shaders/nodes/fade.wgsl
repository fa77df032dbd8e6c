// Dissolves from one picture to the next.

var<private> progress = 0.0; // @param 0..1 How far it has gone.

fn shade(uv: vec2f, input: vec4f, other: vec4f) -> vec4f {
    let along = progress;
    let alpha = mix(input.a, other.a, along);
    return vec4f(mix(input.rgb, other.rgb, along * other.a / max(alpha, 1e-6)), alpha);
}
