// Slides the next picture in.

var<private> progress = 0.0; // @param 0..1 How far it has gone.
var<private> direction = 0;  // @choice left right up down: Where it moves.
var<private> push = true;    // @param Pushes the old picture out; otherwise that is covered.

fn shade(uv: vec2f, input: Picture, other: Picture) -> vec4f {
    let way = select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), direction > 1) * select(-1.0, 1.0, direction % 2 == 1);
    let moved = uv - way * smoothstep(0.0, 1.0, progress);
    if all(moved == saturate(moved)) {
        return sample(input, select(uv, moved, push));
    }
    return sample(other, moved + way);
}
