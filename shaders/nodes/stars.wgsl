// A flight through stars.

var<private> count = 2500;                  // @param 0..1000000 How many there are.
var<private> speed = 0.12;                  // @param How often each passes in a second.
var<private> size = 0.008;                  // @param 0..0.1 Halfway here, as a share of the picture's height.
var<private> color = vec3f(0.7, 0.82, 1.0); // @color Their colour.

fn chances(index: u32) -> vec4f {
    var bits = (index + 1u) * vec4u(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u, 0x27d4eb2fu);
    bits = (bits ^ (bits >> vec4u(15u))) * 0x2c1b3c6du;
    return vec4f(((bits ^ (bits >> vec4u(13u))) * 0x297a2d39u) >> vec4u(8u)) / 16777216.0;
}

fn particle(index: u32) -> Particle {
    let chance = chances(index);
    let depth = 1.02 - fract(chance.z + time * speed);
    let tint = mix(color, color.bgr, chance.w * chance.w * chance.w) * (1.0 - depth) * 9.0 * (0.2 + chance.w);
    return Particle(0.5 + (chance.xy - 0.5) / depth, size * 0.5 / depth, tint);
}
