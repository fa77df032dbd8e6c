// Fades from `input` to `other`.

var<private> share = 0.5; // @param 0..1 How much of `other` shows where `mask` is black or not connected; white shows all of it.

fn shade(uv: vec2f, input: vec4f, other: vec4f, mask: vec4f) -> vec4f {
    let along = mix(share, 1.0, saturate(dot(mask.rgb, vec3f(0.2126, 0.7152, 0.0722)) * mask.a));
    let alpha = mix(input.a, other.a, along);
    return vec4f(mix(input.rgb, other.rgb, select(along, along * other.a / alpha, alpha > 0.0)), alpha);
}
