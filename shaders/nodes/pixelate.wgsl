// Shows a picture as large square pixels.

var<private> size = 24.0; // @param 1..4096 Their side, in canvas pixels.

fn warp(uv: vec2f) -> vec2f {
    return saturate((floor(uv * resolution / size) + 0.5) * size / resolution);
}
