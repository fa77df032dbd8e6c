// Shows a picture as dots on black, larger where it is brighter.

var<private> count = 36.0; // @param 1..1000 Dots in the height of the picture.
var<private> angle = 30.0; // @param Degrees clockwise of their rows.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    let away = (uv - 0.5) * resolution / resolution.y * count;
    let turn = vec2f(cos(radians(angle)), sin(radians(angle)));
    let from_dot = length(fract(vec2f(dot(away, turn), away.y * turn.x - away.x * turn.y)) - 0.5);
    let level = max(input.r, max(input.g, max(input.b, 1e-6)));
    return vec4f(input.rgb / level * saturate((sqrt(level) * 0.52 - from_dot) * resolution.y / count), input.a);
}
