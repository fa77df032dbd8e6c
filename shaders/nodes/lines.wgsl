// Parallel lines that drift and ripple.

var<private> count = 14.0;       // @param 0..1000 Lines in the height of the picture.
var<private> width = 0.18;       // @param 0..1 As a share of the gap between them.
var<private> angle = 0.0;        // @param Degrees clockwise.
var<private> speed = 0.5;        // @param Lines that pass in a second.
var<private> ripple = 0.05;      // @param How far they bend, as a share of the height.
var<private> color = vec4f(1.0); // @color Their colour. The gaps are clear.

fn shade(uv: vec2f) -> vec4f {
    let away = (uv - 0.5) * resolution / resolution.y;
    let turn = vec2f(cos(radians(angle)), sin(radians(angle)));
    let at = vec2f(dot(away, turn), away.y * turn.x - away.x * turn.y);
    let bend = sin(at.x * 5.0 + at.y * 4.0 + time * speed) * cos(at.x * 2.0 - at.y * 3.0 - time * speed * 0.5);
    let across = (at.y + bend * ripple) * count - time * speed;
    let inside = width * 0.5 - abs(fract(across) - 0.5);
    return vec4f(color.rgb, color.a * saturate(inside / max(fwidth(across), 1e-6) + 0.5));
}
