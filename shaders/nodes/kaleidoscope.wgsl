// Mirrors one wedge of a picture all the way round.

var<private> segments = 6;          // @param 1..64 Pairs of wedges.
var<private> rotation = 0.0;        // @param Degrees clockwise from the right, where the wedge is taken.
var<private> position = vec2f(0.5); // @param The wedge's tip.
var<private> zoom = 1.0;            // @param 0.01..100 Enlarges it.

fn warp(uv: vec2f) -> vec2f {
    let away = (uv - 0.5) * resolution;
    let pair = 6.2831853 / f32(segments);
    let angle = abs(fract(atan2(away.y, away.x + 1e-9) / pair + 0.5) - 0.5) * pair + radians(rotation);
    let at = position + vec2f(cos(angle), sin(angle)) * length(away) / (zoom * resolution);
    return 1.0 - abs(fract(at * 0.5) * 2.0 - 1.0);
}
