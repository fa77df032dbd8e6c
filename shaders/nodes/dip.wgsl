// Fades out to a colour, and in again.

var<private> progress = 0.0;                    // @param 0..1 How far it has gone.
var<private> color = vec4f(0.0, 0.0, 0.0, 1.0); // @color What shows halfway.

fn shade(uv: vec2f, input: vec4f, other: vec4f) -> vec4f {
    let shown = select(other, input, progress < 0.5);
    let along = abs(progress * 2.0 - 1.0);
    let alpha = mix(color.a, shown.a, along);
    return vec4f(mix(color.rgb, shown.rgb, along * shown.a / max(alpha, 1e-6)), alpha);
}
