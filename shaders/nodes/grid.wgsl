// Square tiles that light up in turn.

var<private> count = 6.0;                       // @param 0..1000 Tiles in the height of the picture.
var<private> gap = 0.12;                        // @param 0..1 Between them, as a share of a tile.
var<private> speed = 0.3;                       // @param How often each lights up in a second.
var<private> lit = vec4f(0.3, 1.0, 0.85, 1.0);  // @color A tile as it lights up.
var<private> dim = vec4f(0.03, 0.07, 0.2, 1.0); // @color A tile at rest.

fn chance(cell: vec2i) -> f32 {
    let bits = u32(cell.x) * 0x9e3779b1u ^ u32(cell.y) * 0x85ebca6bu;
    return f32(((bits ^ (bits >> 15u)) * 0x2c1b3c6du) >> 8u) / 16777216.0;
}

fn shade(uv: vec2f) -> vec4f {
    let at = (uv - 0.5) * resolution / resolution.y * count;
    let edge = (1.0 - gap) * 0.5 - abs(fract(at) - 0.5);
    let color = mix(dim, lit, exp(-5.0 * fract(time * speed + chance(vec2i(floor(at)) + 999))));
    return vec4f(color.rgb, color.a * saturate(min(edge.x, edge.y) * resolution.y / max(count, 1e-6) + 0.5));
}
