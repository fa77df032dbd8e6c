// Pulls red one way and blue the other.

var<private> distance = 0.015; // @param How far each goes, as a share of the picture's height.
var<private> angle = 0.0;      // @param Degrees clockwise from the right, where red goes.

fn shade(uv: vec2f, input: Picture) -> vec4f {
    let shift = vec2f(cos(radians(angle)), sin(radians(angle))) * distance * resolution.y / resolution;
    let red = sample(input, uv - shift);
    let green = sample(input, uv);
    let blue = sample(input, uv + shift);
    let alpha = max(red.a, max(green.a, blue.a));
    return vec4f(vec3f(red.r * red.a, green.g * green.a, blue.b * blue.a) / max(alpha, 1e-6), alpha);
}
