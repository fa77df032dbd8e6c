// A flight down a tunnel of glowing rings and ribs.

var<private> speed = 0.6;                  // @param Rings that pass in a second.
var<private> sides = 6;                    // @param 0..32 Its corners; below 3 it is round.
var<private> twist = 0.06;                 // @param Radians that it turns from ring to ring.
var<private> width = 0.05;                 // @param 0..1 Of the lines, as a share of the gaps.
var<private> near = vec3f(1.0, 0.2, 0.55); // @color The colour close by.
var<private> far = vec3f(0.1, 0.55, 1.0);  // @color The colour in the distance.

const TAU = 6.2831853;

fn shade(uv: vec2f) -> vec4f {
    let at = (uv - 0.5) * resolution / resolution.y;
    let ribs = select(16.0, f32(sides), sides > 2);
    let around = (atan2(at.y, at.x + 1e-9) + twist / (length(at) + 0.05)) / TAU * ribs;
    let from_rib = abs(fract(around + 0.5) - 0.5);
    let radius = length(at) * select(1.0, cos((0.5 - from_rib) * TAU / ribs), sides > 2) + 1e-4;
    let depth = 1.0 / radius;
    let from_ring = abs(fract(depth + time * speed) - 0.5);
    // In pixels, so that far lines fade where they would shimmer.
    let pixel = depth * vec2f(depth, ribs / TAU) / resolution.y;
    let apart = vec2f(from_ring, from_rib * 2.5);
    let lines = saturate((width * 0.5 - apart) / (pixel * vec2f(1.0, 2.5)) + 0.5) + 0.45 * exp(-apart * 7.0);
    let color = mix(near, far, smoothstep(1.0, 6.0, depth));
    let light = max(lines.x, lines.y * 0.7) * exp(-depth * 0.16) * 1.5;
    return vec4f(color * light + 0.25 * max(light - 0.8, 0.0) + far * 0.25 * exp(-radius * 9.0), 1.0);
}
