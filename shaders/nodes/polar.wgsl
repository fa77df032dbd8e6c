// Wraps a picture around its centre, with its top in the middle, or unrolls it.

var<private> direction = 0;  // @choice wrap unroll: Which way.
var<private> rotation = 0.0; // @param Degrees clockwise from the top, where its ends meet.

fn warp(uv: vec2f) -> vec2f {
    if direction == 1 {
        let angle = uv.x * 6.2831853 + radians(rotation);
        return 0.5 + vec2f(sin(angle), -cos(angle)) * uv.y * 0.5 * resolution.y / resolution;
    }
    let away = (uv - 0.5) * resolution / resolution.y;
    return vec2f(fract(atan2(away.x, 1e-9 - away.y) / 6.2831853 - rotation / 360.0), length(away) * 2.0);
}
