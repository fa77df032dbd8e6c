// Makes each point black or white.

var<private> level = 0.5;    // @param 0..1 The brightness that parts them.
var<private> softness = 0.0; // @param 0..1 The range of brightness over which it changes.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    let above = dot(input.rgb, vec3f(0.2126, 0.7152, 0.0722)) - level;
    return vec4f(vec3f(saturate(above / max(softness, 1e-6) + 0.5)), input.a);
}
