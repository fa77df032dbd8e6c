// Makes the dark parts clear, or the bright ones.

var<private> level = 0.3;    // @param 0..1 The brightness at which it is half clear.
var<private> softness = 0.1; // @param 0..1 The range of brightness over which it fades.
var<private> invert = false; // @param Removes the bright parts.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    let kept = saturate((dot(input.rgb, vec3f(0.2126, 0.7152, 0.0722)) - level) / max(softness, 1e-6) + 0.5);
    return vec4f(input.rgb, input.a * select(kept, 1.0 - kept, invert));
}
