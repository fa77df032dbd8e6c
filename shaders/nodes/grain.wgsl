// Adds the moving speckle of film.

var<private> strength = 0.2; // @param 0..1 The most that it lightens or darkens.
var<private> size = 1.5;     // @param 1..100 Of a speck, in canvas pixels.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    let speck = vec2u(uv * resolution / size);
    var bits = speck.x * 0x9e3779b1u ^ speck.y * 0x85ebca6bu ^ u32(time * 24.0) * 0xc2b2ae35u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    return vec4f(saturate(input.rgb + (f32(bits >> 16u) - f32(bits & 0xffffu)) / 65535.0 * strength), input.a);
}
