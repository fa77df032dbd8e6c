// Tears a picture into bands and blocks that jump, like a failing signal.

var<private> strength = 0.4; // @param 0..1 How much of it is torn, and how far.
var<private> rate = 10.0;    // @param 0..120 Jumps in a second.
var<private> bands = 18.0;   // @param 1..1000 In the height of the picture.

fn chances(cell: vec2f) -> vec3f {
    let seed = u32(cell.x) * 0x9e3779b1u ^ u32(cell.y + 1.0) * 0x85ebca6bu ^ u32(time * rate) * 0xc2b2ae35u;
    return vec3f(((seed ^ (seed >> 15u)) * vec3u(0x2c1b3c6du, 0x297a2d39u, 0x27d4eb2fu)) >> vec3u(8u)) / 16777216.0;
}

fn shade(uv: vec2f, input: Picture) -> vec4f {
    let band = chances(vec2f(99.0, uv.y * bands));
    let block = chances(uv * vec2f(5.0 + band.z * 6.0, bands * 0.5));
    let tear = select(0.0, band.y - 0.5, band.x < strength) * strength;
    let at = fract(uv + vec2f(tear * 0.5, 0.0) + select(vec2f(0.0), block.yz - 0.5, block.x < strength * 0.2) * 0.3);
    let fringe = vec2f(tear * 0.15 + strength * 0.008, 0.0);
    let middle = sample(input, at);
    return vec4f(sample(input, at + fringe).r, middle.g, sample(input, at - fringe).b, middle.a);
}
