// Swells a picture as under a lens, or pinches it.

var<private> strength = 0.6;        // @param -2..1 Below 0 it pinches.
var<private> radius = 0.6;          // @param 0.001..10 How far it reaches, in heights.
var<private> position = vec2f(0.5); // @param Its centre.

fn warp(uv: vec2f) -> vec2f {
    let far = smoothstep(0.0, radius, length((uv - position) * resolution / resolution.y));
    return saturate(position + (uv - position) * (1.0 - strength * (1.0 - far)));
}
