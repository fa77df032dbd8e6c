// Repeats a picture in rows and columns.

var<private> count = vec2f(3.0);  // @param 0..1000 Across and down.
var<private> offset = vec2f(0.0); // @param Slides them, in tiles.
var<private> mirrored = false;    // @param Flips every other one, so that no seams show.

fn warp(uv: vec2f) -> vec2f {
    let at = uv * count - offset;
    return select(fract(at), 1.0 - abs(fract(at * 0.5) * 2.0 - 1.0), mirrored);
}
