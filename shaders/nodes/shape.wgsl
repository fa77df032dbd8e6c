// A circle, rectangle, polygon or star, filled or as an outline.

var<private> shape = 0;              // @choice circle rectangle polygon star: Which one.
var<private> position = vec2f(0.5);  // @param Its centre.
var<private> size = 0.5;             // @param 0..100 Its height, as a share of the picture's.
var<private> rotation = 0.0;         // @param Degrees clockwise.
var<private> color = vec4f(1.0);     // @color Its colour.
var<private> aspect = 1.0;           // @param 0.01..100 A rectangle's width over its height.
var<private> points = 5;             // @param 3..64 Of a polygon or star.
var<private> outline = 0.0;          // @param 0..1 The width of its outline; 0 fills it.
var<private> feather = 0.0;          // @param 0..1 The width over which its edge fades.

// The distance from a shape with `points` tips, whose edge dips to `dip` of its radius between them.
fn pointed(at: vec2f, radius: f32, dip: f32) -> f32 {
    let half = 3.14159265 / f32(points);
    let angle = half - abs(fract(atan2(at.x, 1e-20 - at.y) / (2.0 * half)) * 2.0 - 1.0) * half;
    let from_tip = length(at) * vec2f(cos(angle), sin(angle)) - vec2f(radius, 0.0);
    let edge = vec2f(cos(half), sin(half)) * dip * radius - vec2f(radius, 0.0);
    let nearest = edge * saturate(dot(from_tip, edge) / max(dot(edge, edge), 1e-12));
    return length(from_tip - nearest) * sign(from_tip.x * edge.y - from_tip.y * edge.x);
}

fn shade(uv: vec2f) -> vec4f {
    let away = (uv - position) * resolution / resolution.y;
    let turn = vec2f(cos(radians(rotation)), sin(radians(rotation)));
    let at = vec2f(dot(away, turn), away.y * turn.x - away.x * turn.y);
    let radius = size * 0.5;
    let past = abs(at) - vec2f(aspect, 1.0) * radius;
    var outside = length(at) - radius;
    if shape == 1 {
        outside = length(max(past, vec2f(0.0))) + min(max(past.x, past.y), 0.0);
    } else if shape > 1 {
        outside = pointed(at, radius, select(cos(3.14159265 / f32(points)), 0.42, shape == 3));
    }
    outside = select(outside, abs(outside) - outline * 0.5, outline > 0.0);
    return vec4f(color.rgb, color.a * saturate(0.5 - outside / max(feather, 1.0 / resolution.y)));
}
