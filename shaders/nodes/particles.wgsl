// A swarm of particles that stream along slowly changing currents.

var<private> count = 100000;                 // @param 0..4000000 How many there are. The light is shared among them.
var<private> size = 0.003;                   // @param 0.0001..0.1 As a share of the picture's height.
var<private> brightness = 1.0;               // @param 0..100 Of the swarm as a whole.
var<private> position = vec2f(0.5);          // @param The centre of the ring that they start on.
var<private> radius = 0.22;                  // @param 0..2 Of that ring, in heights.
var<private> spread = 0.65;                  // @param 0..4 How far they get, in heights.
var<private> turbulence = 1.0;               // @param 0..4 How much the currents curl.
var<private> life = 6.0;                     // @param 0.1..100 Seconds that each lives.
var<private> young = vec3f(1.0, 0.45, 0.12); // @color Their colour at birth.
var<private> old = vec3f(0.15, 0.3, 1.0);    // @color Their colour at the end.

fn chances(index: u32) -> vec3f {
    var bits = (index + 1u) * vec3u(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u);
    bits = (bits ^ (bits >> vec3u(15u))) * 0x2c1b3c6du;
    return vec3f(((bits ^ (bits >> vec3u(13u))) * 0x297a2d39u) >> vec3u(8u)) / 16777216.0;
}

// Each one's place follows from its age alone, so there is no state to keep and a seek is exact.
fn particle(index: u32) -> Particle {
    let chance = chances(index);
    let age = fract(chance.x + time / life);
    let angle = (floor(chance.y * 160.0) + chance.z * chance.z) / 160.0 * 6.2831853;
    var at = vec2f(cos(angle), sin(angle)) * (radius + age * spread * 0.6);
    for (var curl = 1.0; curl < 5.0; curl += 1.0) {
        let push = age * spread * turbulence * 0.42 / curl;
        at.x += push * sin(at.y * 4.5 * curl + time * 0.23 + curl * 1.7);
        at.y += push * sin(at.x * 4.5 * curl - time * 0.19 + curl * 2.3);
    }
    let light = brightness * 3.2 / (f32(count) * size * size) * smoothstep(0.0, 0.03, age) * (1.0 - age);
    return Particle(position + at * resolution.y / resolution, size, mix(young, old, smoothstep(0.0, 0.6, age)) * light);
}
