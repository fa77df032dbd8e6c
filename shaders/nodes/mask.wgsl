// Shows a picture only where `mask`, such as another layer, is bright or opaque.

var<private> channel = 0;    // @choice luma alpha: What of the mask counts.
var<private> invert = false; // @param Hides it there instead.

fn shade(uv: vec2f, input: vec4f, mask: vec4f) -> vec4f {
    let kept = saturate(mask.a * select(1.0, dot(mask.rgb, vec3f(0.2126, 0.7152, 0.0722)), channel == 0));
    return vec4f(input.rgb, input.a * select(kept, 1.0 - kept, invert));
}
