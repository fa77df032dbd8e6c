// Beams of light that sweep around a point.

var<private> position = vec2f(0.5, -0.1);    // @param Where they come from.
var<private> count = 17;                     // @param 1..200 About how many there are.
var<private> speed = 0.4;                    // @param How fast they sweep.
var<private> reach = 0.9;                    // @param 0.01..10 How far they carry, in heights.
var<private> color = vec3f(0.45, 0.65, 1.0); // @color Their colour.

fn shade(uv: vec2f) -> vec4f {
    let away = (uv - position) * resolution / resolution.y;
    let angle = atan2(away.x, away.y + 1e-9);
    let waves = sin(angle * floor(f32(count) * vec3f(1.0, 1.7, 0.45)) + time * speed * vec3f(1.0, -1.5, 0.75));
    let beam = saturate(0.5 + dot(waves, vec3f(0.26, 0.14, 0.14)));
    let light = (beam * beam * beam * 2.2 + 0.08) * exp(-1.6 * length(away) / reach);
    return vec4f(mix(color, vec3f(1.0), saturate(light - 0.6)), saturate(light * 1.3));
}
