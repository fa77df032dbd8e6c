// Darkens a picture towards its corners.

var<private> radius = 0.35;      // @param 0..2 Where that starts, as a share of the way there.
var<private> softness = 0.65;    // @param 0.001..2 How much further it is complete.
var<private> color = vec3f(0.0); // @color What the corners become.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    return vec4f(mix(input.rgb, color, smoothstep(radius, radius + softness, length(uv - 0.5) * 1.4142136)), input.a);
}
