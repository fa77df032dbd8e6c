// Pushes a picture about: right by the red of `map`, and down by its green. Mid-grey leaves it in place.

var<private> strength = 0.1; // @param How far white pushes, as a share of the picture's height.

fn warp(uv: vec2f, map: vec4f) -> vec2f {
    return saturate(uv - (map.rg * 2.0 - 1.0) * map.a * strength * resolution.y / resolution);
}
