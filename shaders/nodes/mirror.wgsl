// Reflects one side of a picture onto the other.

var<private> keep = 0;              // @choice left right top bottom quarter: The side that stays.
var<private> position = vec2f(0.5); // @param A point on the mirror.

fn warp(uv: vec2f) -> vec2f {
    let mirrored = position + abs(uv - position) * select(-1.0, 1.0, keep == 1 || keep == 3);
    return saturate(select(uv, mirrored, vec2<bool>(keep < 2 || keep == 4, keep > 1)));
}
