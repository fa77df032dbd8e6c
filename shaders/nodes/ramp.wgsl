// Turns brightness into a run of three colours.

var<private> dark = vec4f(0.0, 0.0, 0.0, 1.0);   // @color For black.
var<private> middle = vec4f(0.5, 0.5, 0.5, 1.0); // @color For the midpoint.
var<private> light = vec4f(1.0);                 // @color For white.
var<private> midpoint = 0.5;                     // @param 0.001..0.999 The brightness that becomes `middle`.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    let level = saturate(dot(input.rgb, vec3f(0.2126, 0.7152, 0.0722)));
    let lower = mix(dark, middle, min(level / midpoint, 1.0));
    let color = mix(lower, light, max(level - midpoint, 0.0) / (1.0 - midpoint));
    return vec4f(color.rgb, color.a * input.a);
}
