// Lets the bright parts glow.

var<private> radius = 24.0;   // @param 0..1000 How far, as a standard deviation in canvas pixels.
var<private> intensity = 1.2; // @param 0..20 How strongly.
var<private> threshold = 0.5; // @param 0..1 The brightness from which they do.

fn shade(uv: vec2f, input: vec4f, glow: vec4f) -> vec4f {
    let light = saturate(glow.rgb * glow.a * intensity);
    let color = 1.0 - (1.0 - saturate(input.rgb) * input.a) * (1.0 - light);
    let alpha = max(input.a, max(color.r, max(color.g, color.b)));
    return vec4f(color / max(alpha, 1e-6), alpha);
}
