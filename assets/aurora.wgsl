// Curtains of northern light over a still lake.

var<private> speed = 1.0;                    // @param 0..4 How fast the curtains drift
var<private> folds = 1.0;                    // @param 0..1.5 How deeply they fold
var<private> glow = 1.0;                     // @param 0..3 How bright they are
var<private> hem = vec3f(0.25, 1.0, 0.55);   // @color Their lower edge
var<private> crown = vec3f(0.62, 0.2, 0.95); // @color Their top

// Of a curtain, squared, in the units of `course`.
const THICKNESS = 0.002;
const FAINTEST = 0.12;
const SLICES = 12;
// Each slice is this much farther away than the last.
const STRIDE = 1.083;

// Makes a whole number of turns in an hour, so that nothing jumps when `time` wraps.
fn turns(an_hour: f32) -> f32 {
    return fract(time / 3600.0 * round(an_hour * speed));
}

fn chance(index: i32) -> f32 {
    var bits = u32(index) * 0x6b43a9b5u + 0x1d8e4e27u;
    bits = (bits ^ (bits >> 15u)) * 0x49c3b1e7u;
    bits *= (bits >> 14u) | 1u;
    return f32(bits >> 8u) / 16777216.0;
}

// Repeats after 256.
fn noise(x: f32) -> f32 {
    let index = i32(floor(x));
    return mix(chance(index & 255), chance((index + 1) & 255), smoothstep(0.0, 1.0, fract(x)));
}

// A curtain hangs over the ground wherever this is zero.
fn course(ground: vec2f, phase: vec3f) -> f32 {
    let x = ground.x + folds * 0.55 * sin(ground.y * 1.7 + phase.x);
    let bent = x + folds * 0.17 * sin(ground.y * 4.1 + x * 2.3 - phase.y);
    return sin(bent * 0.95 + ground.y * 0.42 - 1.0 + 0.16 * sin(x * 2.7 + phase.z));
}

// The light of a curtain, so far along it and so far above its hem.
fn emission(along: f32, up: f32, drift: vec2f) -> vec3f {
    let rays = noise(along * 9.0 + drift.x) * 0.6 + noise(along * 31.0 - drift.y) * 0.4;
    let lower = exp(-up * mix(8.0, 2.2, rays)) * (0.35 + rays);
    let upper = smoothstep(0.1, 0.7, up) * (0.03 + 0.3 * rays * rays);
    let fade = smoothstep(-0.03, 0.06, up) - smoothstep(0.4, 1.35, up);
    return (hem * hem * lower + crown * crown * upper) * fade;
}

// Follows a line of sight up through the glowing layer. Each slice is integrated, so a few are enough.
fn curtains(view: vec2f) -> vec3f {
    let phase = 6.2831853 * vec3f(turns(71.0), turns(113.0), turns(89.0)) + vec3f(1.9, 2.2, 2.3);
    let drift = 256.0 * vec2f(turns(7.0), turns(13.0));
    let reach = vec2f(view.x, 1.0) / (view.y + 0.05);
    var light = vec3f(0.0);
    // Slices lie at the same distances for a whole column of pixels, so their seams pass for rays.
    var low = pow(STRIDE, floor(log(0.97 * reach.y) / log(STRIDE))) / reach.y;
    var before = course(reach * low, phase);
    for (var slice = 0; slice < SLICES; slice++) {
        let high = low * STRIDE;
        let after = course(reach * high, phase);
        let spread = sqrt(vec2f(before * before, after * after) + THICKNESS);
        // The mean density between the slice's two ends.
        let sheet = THICKNESS * (spread.x + spread.y)
            / (spread.x * spread.y * (spread.x * spread.y + before * after + THICKNESS));
        let height = mix(low, high, spread.x / (spread.x + spread.y));
        // Most slices miss every curtain, and so skip the costly part.
        if sheet > FAINTEST {
            // Overhead a curtain is seen edge on, and would burn out.
            let amount = (sheet - FAINTEST) / (1.0 + 0.03 * sheet) * smoothstep(0.0, 3.0, reach.y * height);
            light += emission(reach.x * height, height - 1.0, drift) * amount * (high - low);
        }
        low = high;
        before = after;
    }
    return light * glow * 2.3 * smoothstep(0.02, 0.24, view.y);
}

fn stars(view: vec2f) -> f32 {
    let cell = vec2i(floor(view * 42.0));
    let seed = cell.x * 613 + cell.y * 7919;
    let spot = 0.25 + 0.5 * vec2f(chance(seed), chance(seed + 211));
    let pixels = (fract(view * 42.0) - spot) / 42.0 * min(resolution.y, 900.0);
    return pow(chance(seed + 401), 30.0) * exp(-dot(pixels, pixels) * 1.3) * min(resolution.y / 900.0, 1.0);
}

fn ridge(x: f32) -> f32 {
    var height = 0.0;
    for (var scale = 1.0; scale < 40.0; scale *= 2.3) {
        height += abs(fract(x * scale * 1.7 + noise(x * scale * 2.9 + scale) * 0.5) - 0.5) / scale;
    }
    return height * (0.045 + 0.15 * min(x * x, 0.8));
}

fn shade(uv: vec2f) -> vec4f {
    let at = vec2f((uv.x - 0.5) * resolution.x / resolution.y, 0.8 - uv.y);
    let pixel = 1.0 / resolution.y;
    let water = max(-at.y, 0.0);
    let swell = noise(5.0 / (water + 0.06) + 256.0 * turns(9.0) + 1.5 * sin(at.x * 4.0 + water * 31.0)) - 0.5;
    let view = vec2f(at.x + swell * water * 0.1, abs(at.y) + water * water * 4.0);

    let haze = (hem * hem * 0.04 + vec3f(0.0, 0.012, 0.06)) * exp(-view.y * 8.0);
    var light = curtains(view) + haze;
    light += vec3f(0.7, 0.8, 1.0) * stars(view) * smoothstep(0.03, 0.3, at.y);
    let blur = pixel + water * 0.08;
    let far_ridge = 0.012 + 0.7 * ridge(view.x * 0.7 + 0.9);
    light = mix(haze * 0.3, light, smoothstep(-blur, blur, view.y - far_ridge));
    light *= smoothstep(-blur, blur, view.y - ridge(view.x - 0.1));
    light *= mix(1.0, 0.6 * exp(-water * 5.0), smoothstep(0.0, pixel, water));

    let dither = chance(i32(uv.x * resolution.x) + i32(uv.y * resolution.y) * 16411) - 0.5;
    let color = 1.0 - exp(-light - 0.06 * light.g * light.g);
    return vec4f(pow(color, vec3f(0.58)) + dither / 255.0, 1.0);
}
