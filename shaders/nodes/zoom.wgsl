// Flies into one picture, and arrives at the next.

var<private> progress = 0.0;        // @param 0..1 How far it has gone.
var<private> scale = 3.0;           // @param 1..100 How much each is enlarged when it is unseen.
var<private> position = vec2f(0.5); // @param The point to fly at.

fn shade(uv: vec2f, outgoing: Picture, other: Picture) -> vec4f {
    let along = smoothstep(0.0, 1.0, progress);
    let leaving = sample(outgoing, position + (uv - position) / pow(scale, along));
    let arriving = sample(other, position + (uv - position) / pow(scale, 1.0 - along));
    let alpha = mix(leaving.a, arriving.a, along);
    return vec4f(mix(leaving.rgb, arriving.rgb, along * arriving.a / max(alpha, 1e-6)), alpha);
}
