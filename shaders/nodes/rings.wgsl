// Rings that spread from a point and thin out.

var<private> position = vec2f(0.5);             // @param Their centre.
var<private> count = 8.0;                       // @param 0..1000 Rings in the height of the picture.
var<private> width = 0.5;                       // @param 0..1 At the centre, as a share of the gap.
var<private> speed = 0.5;                       // @param Rings born in a second.
var<private> inner = vec4f(1.0, 0.8, 0.3, 1.0); // @color The colour at the centre.
var<private> outer = vec4f(0.9, 0.1, 0.5, 1.0); // @color The colour far out.

fn shade(uv: vec2f) -> vec4f {
    let radius = length((uv - position) * resolution / resolution.y);
    let inside = width * 0.5 * exp(-radius * 1.6) - abs(fract(radius * count - time * speed) - 0.5);
    let color = mix(inner, outer, saturate(radius * 1.4));
    return vec4f(color.rgb, color.a * saturate(inside * resolution.y / max(count, 1e-6) + 0.5));
}
