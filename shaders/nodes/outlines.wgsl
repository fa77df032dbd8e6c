// Lights that run along the edges of the venue's mapped surfaces, or of the canvas if there are none.

var<private> width = 0.02;                      // @param 0..1 Of the line, as a share of the picture's height.
var<private> glow = 0.05;                       // @param 0..1 How far it glows inwards.
var<private> runners = 2;                       // @param 0..64 Lights on each surface; with 0 the line is even.
var<private> speed = 0.2;                       // @param Laps in a second, clockwise.
var<private> color = vec4f(0.3, 0.9, 1.0, 1.0); // @color Its colour.

fn trace(uv: vec2f, surface: vec4f, phase: f32) -> f32 {
    let size = surface.zw * resolution / resolution.y;
    let at = (uv - surface.xy) * resolution / resolution.y;
    // To the top, right, bottom and left.
    let edges = vec4f(at.y, size - at, at.x);
    let inside = min(min(edges.x, edges.y), min(edges.z, edges.w));
    let half = size.x + size.y;
    let along = select(2.0 * half - at.x - at.y, at.x + at.y, min(edges.x, edges.y) == inside) / (2.0 * half);
    let tail = select(fract((along - time * speed + phase) * f32(runners)), 1.0, runners == 0);
    let line = saturate((width - inside) * resolution.y + 0.5) + 0.4 * exp(-max(inside, 0.0) / max(glow, 1e-6));
    return step(0.0, inside) * min(line, 1.0) * (0.25 + 0.75 * tail);
}

fn shade(uv: vec2f) -> vec4f {
    if mapped_surfaces[0].z == 0.0 {
        mapped_surfaces[0] = vec4f(0.0, 0.0, 1.0, 1.0);
    }
    var light = 0.0;
    for (var index = 0; index < 32 && mapped_surfaces[index].z > 0.0; index++) {
        light = max(light, trace(uv, mapped_surfaces[index], f32(index) * 0.382));
    }
    return vec4f(color.rgb, color.a * light);
}
