// Cells that jostle each other, with glowing walls.

var<private> scale = 4.0;                   // @param 0..200 Cells in the height of the picture.
var<private> speed = 0.5;                   // @param How fast they move.
var<private> width = 0.1;                   // @param 0.001..1 Of the walls' glow.
var<private> wall = vec3f(0.4, 0.95, 1.0);  // @color The colour of the walls.
var<private> fill = vec3f(0.05, 0.15, 0.5); // @color The colour inside.

fn chances(cell: vec2i) -> vec2f {
    let bits = u32(cell.x) * 0x9e3779b1u ^ u32(cell.y) * 0x85ebca6bu;
    return vec2f(((bits ^ (bits >> 15u)) * vec2u(0x2c1b3c6du, 0x297a2d39u)) >> vec2u(8u)) / 16777216.0;
}

fn shade(uv: vec2f) -> vec4f {
    let at = (uv - 0.5) * resolution / resolution.y * scale;
    var nearest = vec2f(9.0);
    var tone = 0.0;
    for (var index = 0; index < 9; index++) {
        let cell = vec2i(floor(at)) + vec2i(index % 3, index / 3) - 1;
        let chance = chances(cell + 999);
        let apart = distance(at, vec2f(cell) + 0.5 + 0.38 * sin(time * speed + chance * 6.2831853));
        tone = select(tone, chance.x, apart < nearest.x);
        nearest = vec2f(min(nearest.x, apart), min(nearest.y, max(nearest.x, apart)));
    }
    return vec4f(mix(fill * (0.25 + tone) * (0.5 + nearest.x), wall, exp((nearest.x - nearest.y) / width)), 1.0);
}
