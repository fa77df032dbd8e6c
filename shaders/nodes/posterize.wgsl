// Leaves a few flat levels of each channel.

var<private> levels = 4; // @param 2..256 How many.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    return vec4f(min(floor(saturate(input.rgb) * f32(levels)) / f32(levels - 1), vec3f(1.0)), input.a);
}
