// The net of light that ripples focus on the sea bed. It is nearly white: colour it with a layer above.

var<private> speed = 1.0; // @param 0..4 How lively the water is
var<private> scale = 1.0; // @param 0.3..4 More makes a finer net
var<private> focus = 1.0; // @param 0.2..2 How sharp its lines are
var<private> prism = 1.0; // @param 0..3 How far they split into colours

// Whole waves in an hour, so the water carries on unbroken when `time` wraps.
fn tide(waves: vec4f) -> vec4f {
    return 6.2831853 * fract(round(waves * speed) * (time / 3600.0));
}

fn scatter(cell: vec2f) -> vec2f {
    let seed = dot(vec2u(vec2i(cell) + 4096), vec2u(0x47b5481du, 0x2f0c8ea7u));
    let bits = (seed ^ (seed >> 15u)) * vec2u(0x67332667u, 0x5cb0a9ddu);
    return vec2f(bits >> vec2u(16u)) / 65535.0;
}

// Each swell is a lens, and light gathers where neighbouring lenses meet.
fn net(p: vec2f, phase: f32) -> vec3f {
    let home = floor(p);
    let turn = vec2f(cos(phase), sin(phase));
    let sharpness = focus * 11.0;
    var total = vec3f(0.0);
    var squares = vec3f(0.0);
    for (var index = 0; index < 9; index++) {
        let cell = home + vec2f(f32(index % 3 - 1), f32(index / 3 - 1));
        let arm = (scatter(cell) - 0.5) * 0.62;
        let offset = cell + 0.5 + arm * turn.x + vec2f(-arm.y, arm.x) * turn.y - p;
        let split = (offset.x + offset.y) * prism * vec3f(0.016, 0.0, -0.016);
        let pull = exp(-sharpness * (dot(offset, offset) + split));
        total += pull;
        squares += pull * pull;
    }
    // 0 inside a lens, a half between two, and more where three meet.
    let meeting = 1.0 - squares / (total * total);
    let line = meeting * meeting * 4.0;
    return 0.012 + meeting * 0.12 + 0.045 * line / (0.05 + abs(1.0 - line) * 0.55);
}

fn shade(uv: vec2f) -> vec4f {
    let at = (uv - 0.5) * resolution / (sqrt(resolution.x * resolution.y) * 0.75);
    let slow = tide(vec4f(211.0, 263.0, 317.0, 239.0));
    let quick = tide(vec4f(431.0, 509.0, 283.0, 347.0));
    var p = vec2f(at.x, at.y * 1.25) * scale * 3.6 / (0.75 + 0.5 * uv.y);
    p += 0.24 * sin(vec2f(p.y * 1.5 + p.x * 0.5, p.x * 1.3 - p.y * 0.6) + slow.xy);
    p += 0.1 * sin(vec2f(p.y * 3.3 - p.x * 1.4, p.x * 3.7 + p.y * 1.1) - slow.zw);
    p += 0.025 * sin(vec2f(p.y * 8.1 + p.x * 3.0, p.x * 7.3 - p.y * 4.0) + quick.xy);

    let broad = net(p, quick.z);
    let fine = net(vec2f(p.x * 1.4 + p.y * 1.05, p.y * 1.4 - p.x * 1.05) + 17.3, -quick.w);
    let sun = 0.55 + 0.45 * sin(p.x * 0.8 + slow.y + 1.0) * sin(p.y * 0.9 - slow.x + 1.6);
    let light = (broad * (0.8 + 2.5 * fine) + fine * 0.16) * sun * 3.0;
    return vec4f(pow(1.0 - exp(-light), vec3f(0.7)) + (scatter(uv * resolution).x - 0.5) / 255.0, 1.0);
}
