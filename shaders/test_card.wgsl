// For focus and alignment: a square grid, circles, diagonals, colour bars and a grey ramp.
// The corners are red, green, blue and yellow, clockwise from the top left.

fn stroke(distance: f32, width: f32) -> f32 {
    return saturate(width * 0.5 + 0.5 - abs(distance));
}

fn shade(uv: vec2f) -> vec4f {
    let pixel = (uv - 0.5) * resolution;
    let half = resolution * 0.5;
    let cell = resolution.y / 12.0;
    let width = max(1.0, round(resolution.y / 540.0));
    let square = floor(pixel / cell);
    var color = vec3f(0.14 + 0.08 * fract((square.x + square.y) * 0.5) * 2.0);

    let to_grid = (fract(pixel / cell + 0.5) - 0.5) * cell;
    color = mix(color, vec3f(0.6), max(stroke(to_grid.x, width), stroke(to_grid.y, width)));
    let to_diagonal = dot(abs(pixel), normalize(vec2f(half.y, -half.x)));
    color = mix(color, vec3f(0.45), stroke(to_diagonal, width));

    let along = pixel.x / (cell * 8.0) + 0.5;
    if along > 0.0 && along < 1.0 {
        let bar = u32(along * 8.0);
        if square.y == -3.0 {
            color = 1.0 - vec3f(vec3u(bar >> 1u, bar >> 2u, bar) & vec3u(1u));
        } else if square.y == 2.0 {
            color = vec3f(along);
        }
    }

    let radius = length(pixel);
    let to_edge = min(half.x - abs(pixel.x), half.y - abs(pixel.y));
    let cross = stroke(min(abs(pixel.x), abs(pixel.y)), width * 2.0) * step(radius, cell * 1.5);
    let circles = max(stroke(radius - cell * 5.5, width * 1.5), stroke(radius - cell, width * 1.5));
    let top = select(vec3f(1.0, 0.1, 0.1), vec3f(0.1, 0.9, 0.2), pixel.x > 0.0);
    let bottom = select(vec3f(1.0, 0.85, 0.1), vec3f(0.15, 0.35, 1.0), pixel.x > 0.0);
    let from_corner = dot(half - abs(pixel), vec2f(1.0));
    color = mix(color, select(top, bottom, pixel.y > 0.0), saturate(cell * 1.2 - from_corner));
    return vec4f(mix(color, vec3f(1.0), max(max(cross, circles), stroke(to_edge, width * 4.0))), 1.0);
}
