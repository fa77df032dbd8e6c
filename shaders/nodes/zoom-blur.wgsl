// Streaks a picture outwards from a point.

var<private> strength = 0.25;       // @param 0..1 The length of the streaks, as a share of the way there.
var<private> position = vec2f(0.5); // @param The point.

fn shade(uv: vec2f, input: Picture) -> vec4f {
    // Each pixel starts a little apart from its neighbours, which hides the steps.
    let start = fract(dot(floor(uv * resolution), vec2f(0.7548777, 0.5698403)));
    var sum = vec4f(0.0);
    for (var tap = 0.0; tap < 16.0; tap += 1.0) {
        let color = sample(input, mix(uv, position, strength * (tap + start) / 16.0));
        sum += vec4f(color.rgb, 1.0) * color.a;
    }
    return vec4f(sum.rgb / max(sum.a, 1e-6), sum.a / 16.0);
}
