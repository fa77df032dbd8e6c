// Scales, turns and moves a picture.

var<private> position = vec2f(0.5); // @param Where its centre goes.
var<private> scale = 1.0;           // @param Of both axes.
var<private> rotation = 0.0;        // @param Degrees clockwise.
var<private> stretch = vec2f(1.0);  // @param Of each axis; a negative number mirrors.
var<private> edges = 0;             // @choice clear repeat mirror extend: What lies beyond the picture.

fn warp(uv: vec2f) -> vec2f {
    let away = (uv - position) * resolution;
    let turn = vec2f(cos(radians(rotation)), sin(radians(rotation)));
    let size = resolution * stretch * scale;
    let at = vec2f(dot(away, turn), away.y * turn.x - away.x * turn.y) / select(size, vec2f(1e-12), size == vec2f(0.0)) + 0.5;
    switch edges {
        case 1 { return fract(at); }
        case 2 { return 1.0 - abs(fract(at * 0.5) * 2.0 - 1.0); }
        case 3 { return saturate(at); }
        default { return at; }
    }
}
