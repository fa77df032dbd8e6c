// Stretches the range from black to white.

var<private> black = 0.0; // @param What becomes black.
var<private> white = 1.0; // @param What becomes white.
var<private> gamma = 1.0; // @param 0.01..100 Above 1 it brightens the middle.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    let span = select(white - black, 1e-6, white == black);
    return vec4f(pow(clamp((input.rgb - black) / span, vec3f(1e-30), vec3f(1.0)), vec3f(1.0 / gamma)), input.a);
}
