// Brings out fine detail.

var<private> strength = 1.5; // @param 0..20 How much.
var<private> radius = 1.0;   // @param 0..100 The size of that detail, in canvas pixels.

fn shade(uv: vec2f, input: Picture) -> vec4f {
    let reach = vec3f(radius / resolution, 0.0);
    let around = sample(input, uv + reach.xz) + sample(input, uv - reach.xz) + sample(input, uv + reach.zy) + sample(input, uv - reach.zy);
    let centre = sample(input, uv);
    return vec4f(saturate(centre.rgb + (centre.rgb - around.rgb * 0.25) * strength), centre.a);
}
