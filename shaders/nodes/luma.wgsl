// Uncovers the next picture from the dark parts of `map` to its bright ones. With no map, the old picture serves.

var<private> progress = 0.0; // @param 0..1 How far it has gone.
var<private> softness = 0.1; // @param 0..1 The range of brightness that changes together.
var<private> invert = false; // @param Starts with the bright parts.

fn shade(uv: vec2f, input: vec4f, other: vec4f, map: vec4f) -> vec4f {
    let level = dot(mix(input.rgb * input.a, map.rgb, map.a), vec3f(0.2126, 0.7152, 0.0722));
    let width = max(softness, 1e-3);
    let along = saturate((progress * (1.0 + width) - select(level, 1.0 - level, invert)) / width);
    let alpha = mix(input.a, other.a, along);
    return vec4f(mix(input.rgb, other.rgb, along * other.a / max(alpha, 1e-6)), alpha);
}
