// Reads a picture at the place that the red and green of `map` give, as the `uv` node has them.

fn warp(uv: vec2f, map: vec4f) -> vec2f {
    return mix(uv, map.rg, map.a);
}
