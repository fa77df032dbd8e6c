// Gives a picture one colour, and keeps its black and its white.

var<private> color = vec3f(0.1, 0.55, 0.9); // @color What mid-grey becomes.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    let level = saturate(dot(input.rgb, vec3f(0.2126, 0.7152, 0.0722))) * 2.0;
    return vec4f(mix(color * min(level, 1.0), vec3f(1.0), max(level - 1.0, 0.0)), input.a);
}
