// Smooth noise in 0..1, like clouds.

var<private> scale = 3.0;          // @param 0..1000 Blobs in the height of the picture.
var<private> speed = 0.2;          // @param How fast it churns.
var<private> octaves = 3;          // @param 1..6 Each adds detail of half the size.
var<private> roughness = 0.5;      // @param 0..1 The strength of each octave beside the one before.
var<private> offset = vec2f(0.0);  // @param Slides it, in blobs.
var<private> seed = 0;             // @param Picks another pattern.
var<private> colored = false;      // @param Gives red, green and blue a pattern each.

// Three slopes in -1..1 for each of three channels, from one hash, against the way from the corner.
fn corner(cell: vec3u, away: vec3f) -> vec3f {
    var bits = cell.x * 0x9e3779b1u + cell.y * 0x7a3c5d27u + cell.z * 0xc2f1a4b5u;
    bits = (bits ^ (bits >> 15u)) * 0x5bd6e38du;
    bits = (bits ^ (bits >> 14u)) * 0xa54f3c6bu;
    let slope = vec3f((vec3u(bits) >> vec3u(22u, 12u, 2u)) & vec3u(1023u)) / 511.5 - 1.0;
    return vec3f(dot(slope, away), dot(slope.yzx, away), dot(slope.zxy, away));
}

fn slab(cell: vec3u, within: vec3f, ease: vec2f) -> vec3f {
    let top = mix(corner(cell, within), corner(cell + vec3u(1, 0, 0), within - vec3f(1, 0, 0)), ease.x);
    let bottom = mix(corner(cell + vec3u(0, 1, 0), within - vec3f(0, 1, 0)), corner(cell + vec3u(1, 1, 0), within - vec3f(1, 1, 0)), ease.x);
    return mix(top, bottom, ease.y);
}

fn octave(at: vec3f, salt: u32) -> vec3f {
    let within = fract(at);
    let cell = vec3u(vec3i(floor(at))) + vec3u(salt * 7919u, 0u, salt);
    let ease = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    return mix(slab(cell, within, ease.xy), slab(cell + vec3u(0, 0, 1), within - vec3f(0, 0, 1), ease.xy), ease.z);
}

fn shade(uv: vec2f) -> vec4f {
    var at = (uv - 0.5) * resolution / resolution.y * scale + offset;
    var sum = vec3f(0.0);
    var strength = 1.0;
    var total = 0.0;
    for (var index = 0; index < octaves; index++) {
        sum += strength * octave(vec3f(at, time * speed + f32(index) * 0.37 + 0.21), u32(seed * 8 + index));
        total += strength * strength;
        strength *= roughness;
        // Turned, so that the octaves' grids do not line up.
        at = vec2f(at.x * 1.6 - at.y * 1.2, at.x * 1.2 + at.y * 1.6);
    }
    let value = saturate(0.5 + sum * inverseSqrt(total) * 0.85);
    return vec4f(select(value.rrr, value, colored), 1.0);
}
