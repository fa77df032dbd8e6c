// Ripples a picture like a flag.

var<private> height = vec2f(0.02, 0.03); // @param How far it moves across and down, in heights.
var<private> count = 3.0;                // @param Waves along each side.
var<private> speed = 0.5;                // @param Waves that pass in a second.

fn warp(uv: vec2f) -> vec2f {
    return saturate(uv + height * resolution.y / resolution * sin((uv.yx * count - time * speed) * 6.2831853));
}
