// Draws the outlines in a picture on black, by the Sobel operator.

var<private> strength = 3.0; // @param 0..100 At 1, a step from black to white gives white.
var<private> radius = 1.0;   // @param 0..100 Their width, in canvas pixels.

fn light(input: Picture, uv: vec2f, x: f32, y: f32) -> vec3f {
    let color = sample(input, uv + vec2f(x, y) * radius / resolution);
    return color.rgb * color.a;
}

fn shade(uv: vec2f, input: Picture) -> vec4f {
    let falling = light(input, uv, 1.0, 1.0) - light(input, uv, -1.0, -1.0);
    let rising = light(input, uv, 1.0, -1.0) - light(input, uv, -1.0, 1.0);
    let across = falling + rising + 2.0 * (light(input, uv, 1.0, 0.0) - light(input, uv, -1.0, 0.0));
    let down = falling - rising + 2.0 * (light(input, uv, 0.0, 1.0) - light(input, uv, 0.0, -1.0));
    let color = saturate(sqrt(across * across + down * down) * 0.25 * strength);
    let alpha = max(sample(input, uv).a, max(color.r, max(color.g, color.b)));
    return vec4f(color / max(alpha, 1e-6), alpha);
}
