// Lets whatever moves leave a trail of light.

var<private> seconds = 0.4; // @param 0.001..60 In which a trail fades to half.

fn shade(uv: vec2f, input: vec4f, previous: vec4f) -> vec4f {
    let now = vec4f(input.rgb, 1.0) * input.a;
    // The last step is for half floats, which would round a slow fade away.
    let before = vec4f(previous.rgb, 1.0) * previous.a * min(exp2(-frame_seconds / seconds), 0.999);
    let color = max(now, before);
    return vec4f(color.rgb / max(color.a, 1e-6), color.a);
}
