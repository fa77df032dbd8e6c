// An endless tunnel of star tracery, whose stars slowly open and close.

var<private> speed = 1.0;                  // @param -4..4 How fast it comes towards you
var<private> sides = 12;                   // @param 3..24 Stars around the tunnel
var<private> weight = 1.0;                 // @param 0.2..3 The thickness of the lines
var<private> glow = 1.0;                   // @param 0..3 How bright they are
var<private> near = vec3f(0.7, 0.25, 1.0); // @color At the mouth
var<private> far = vec3f(0.1, 0.85, 0.9);  // @color In the distance

const TURN = 6.2831853;
const TILE = vec2f(1.7320508, 1.0);

// Runs from 0 to 1, a whole number of times in the hour after which `time` wraps.
fn ramp(count: f32) -> f32 {
    return fract(time * (round(count * speed) / 3600.0));
}

// Mirrors a point into one twelfth of its hexagon, where the middle of an edge lies at (0, 0.5).
fn wedge(p: vec2f) -> vec2f {
    let a = abs((fract(p / TILE) - 0.5) * TILE);
    let b = TILE * 0.5 - a;
    let q = select(a, b, dot(b, b) < dot(a, a));
    let mirror = vec2f(0.8660254, -0.5);
    return abs(q - 2.0 * max(dot(q, mirror), 0.0) * mirror);
}

fn shade(uv: vec2f) -> vec4f {
    let unit = sqrt(resolution.x * resolution.y) * 0.75;
    let at = (uv - 0.5) * resolution / unit;
    let radius = max(length(at), 1e-4);
    // The logarithm keeps every star in shape, however small it gets.
    let stars = f32(sides) / TURN;
    let along = log(radius);
    let angle = atan2(at.y, at.x + 1e-7);
    let q = wedge(vec2f(along * stars - ramp(330.0) * TILE.x, angle * stars + ramp(50.0)));
    let pixel = stars / (radius * unit);

    // A line leaves the middle of each edge; its slant decides how pointed the stars are.
    let slant = 0.98 + 0.2 * sin(TURN * ramp(110.0) + along * 1.2 + 1.5);
    let side = dot(q - vec2f(0.0, 0.5), vec2f(sin(slant), cos(slant)));
    let rails = abs(abs(side) - 0.016 * weight);
    let echo = abs(side + 0.075);
    let boss = min(abs(length(q) - 0.055), abs(distance(q, vec2f(0.2886751, 0.5)) - 0.04));
    let thick = 0.0035 * weight;
    let soft = thick + pixel * 0.9;
    let lines = vec3f(rails, echo, boss) / soft;
    let ink = dot(exp(-lines * lines), vec3f(1.0, 0.35, 0.7)) * thick / soft;

    let pulse = pow(abs(0.5 + 0.5 * sin(along * 4.6 - TURN * ramp(520.0) + 5.6)), 3.0);
    let tint = pow(mix(far, near, smoothstep(-1.6, -0.4, along)), vec3f(2.6));
    let halo = exp(-abs(side) * 22.0) * 0.09;
    let pane = smoothstep(-pixel, pixel, -side - 0.075) * exp(-length(q) * 7.0) * 0.9;
    let mist = smoothstep(0.012, 0.2, radius) * exp(-radius * radius * 1.2);
    var light = tint * (ink * (1.3 + 7.0 * pulse) + halo * (0.1 + 2.0 * pulse)) + far * far * pane * pulse;
    light = (light + ink * pulse * pulse * 0.7) * mist * glow;

    let cell = vec2u(uv * resolution);
    let scramble = (cell.x * 0x5be0cd19u + cell.y) * (cell.y * 0x629a292bu + cell.x + 0x367cd507u);
    let dither = f32(scramble >> 24u) / 255.0 - 0.5;
    return vec4f(pow(1.0 - exp(-light), vec3f(0.62)) + dither / 255.0, 1.0);
}
