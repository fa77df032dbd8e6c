// Uncovers the next picture behind a moving edge.

var<private> progress = 0.0;  // @param 0..1 How far it has gone.
var<private> shape = 0;       // @choice line circle clock: The edge.
var<private> angle = 0.0;     // @param Degrees clockwise: at 0 a line runs left to right, and a clock starts at the top.
var<private> softness = 0.02; // @param 0..1 The width of the edge, as a share of its way.

fn shade(uv: vec2f, input: vec4f, other: vec4f) -> vec4f {
    let away = (uv - 0.5) * resolution;
    let way = vec2f(cos(radians(angle)), sin(radians(angle)));
    var reached = 0.5 + dot(away, way) / dot(resolution, abs(way));
    if shape == 1 {
        reached = 2.0 * length(away) / length(resolution);
    } else if shape == 2 {
        reached = fract(atan2(away.x, 1e-9 - away.y) / 6.2831853 - angle / 360.0);
    }
    let along = saturate((progress * (1.0 + softness) - reached) / max(softness, 1e-6));
    let alpha = mix(input.a, other.a, along);
    return vec4f(mix(input.rgb, other.rgb, along * other.a / max(alpha, 1e-6)), alpha);
}
