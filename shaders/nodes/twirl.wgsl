// Winds a picture up around a point.

var<private> angle = 200.0;         // @param Degrees clockwise at the centre.
var<private> radius = 0.6;          // @param 0.001..10 How far it reaches, in heights.
var<private> position = vec2f(0.5); // @param Its centre.

fn warp(uv: vec2f) -> vec2f {
    let away = (uv - position) * resolution / resolution.y;
    let near = saturate(1.0 - length(away) / radius);
    let turn = vec2f(cos(radians(angle) * near * near), sin(radians(angle) * near * near));
    return saturate(position + vec2f(dot(away, turn), away.y * turn.x - away.x * turn.y) * resolution.y / resolution);
}
