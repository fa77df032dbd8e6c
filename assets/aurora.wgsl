// `shade` gives the colour at `uv`, which runs 0..1 from the top left.
// `time` (seconds) and `resolution` (pixels) are provided.

var<private> speed = 1.0;                 // @param -4..4 Rings a second
var<private> rings = 9.0;                 // @param 1..40 Rings in the height of the picture
var<private> tint = vec3f(0.1, 0.7, 1.0); // @color The colour of the light

fn shade(uv: vec2f) -> vec4f {
    let radius = length((uv - 0.5) * resolution / resolution.y);
    let wave = 0.5 + 0.5 * cos((radius * rings - time * speed) * 6.2831853);
    let light = wave * wave * wave * smoothstep(1.0, 0.0, radius);
    return vec4f(tint * light + light * light * 0.3, 1.0);
}
