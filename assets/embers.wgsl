// Sparks on rising air, seen through a wide-open lens. It draws on black: add it to what lies below.

var<private> speed = 1.0;                  // @param -4..4 How fast they rise
var<private> crowd = 5.0;                  // @param 1..30 How many of the nearest fit in the height
var<private> blur = 1.0;                   // @param 0..1 From sharp sparks to discs
var<private> glow = 1.0;                   // @param 0..4 How bright they are
var<private> fire = vec3f(1.0, 0.5, 0.16); // @color Their colour at half heat

// The field repeats after this many rows, and rises by whole fields in the hour that `time` counts.
const ROWS = 32.0;
const SHEETS = 4;

fn lap(hourly: f32) -> f32 {
    return fract(time / 3600.0 * round(speed * hourly));
}

fn dice(cell: vec2i, sheet: i32) -> vec4f {
    var bits = u32(cell.x * 0x2545f1 + cell.y * 0x51ed27 + sheet * 0x3779b) * 0x7a6d76e9u;
    bits = (bits ^ (bits >> 16u)) * 0x4d2c6dfdu;
    bits = (bits ^ (bits >> 14u)) * 0x53380d13u;
    return unpack4x8unorm(bits ^ (bits >> 17u));
}

fn sheet_of_sparks(at: vec2f, sheet: i32) -> vec3f {
    let away = f32(sheet);
    let cells = crowd * (1.0 + away * 0.42);
    let lean = 0.3 - away * 0.14;
    var p = vec2f(at.x + at.y * lean, at.y - at.x * lean) * cells / length(vec2f(1.0, lean)) + away * 0.37;
    // Sparks are bent by the draught; discs keep the shape of the lens.
    p.x += (1.0 - blur) * cells * 0.06 * sin(at.y * 5.0 + at.x * 2.0 + away * 1.9 + 6.2831853 * lap(190.0));
    let column = dice(vec2i(i32(floor(p.x)), 99), sheet);
    p.y += (column.x + lap(crowd * mix(6.0, 2.4, blur) * (1.0 + 2.0 * column.y))) * ROWS;
    let luck = dice(vec2i(i32(floor(p.x)), i32(floor(p.y)) & (i32(ROWS) - 1)), sheet);

    let pixel = cells / resolution.y;
    let size = mix(0.014, 0.3, blur) * (0.5 + 0.5 * luck.x);
    let sway = sin(6.2831853 * (luck.yz + vec2f(lap(150.0 + 200.0 * luck.z), 0.0)));
    let offset = fract(p) - 0.5 - sway * vec2f(0.39 - size, 0.3 - size * 0.7) * mix(0.75, 1.0, blur);
    let reach = length(offset * vec2f(1.0, mix(0.3, 1.0, sqrt(blur))));
    let edge = pixel + size * mix(0.8, 0.03 + 0.3 * luck.y * luck.y, blur);
    let rim = mix(1.0, 0.5 + 0.7 * smoothstep(size * 0.6, size, reach), blur);
    let disc = smoothstep(-edge, edge, size - reach) * rim;
    let inside = 1.0 - smoothstep(vec2f(0.3), vec2f(0.5), abs(fract(p) - 0.5));
    let halo = (1.0 - blur) * 0.045 * exp(-length(offset) * 16.0) * inside.x * inside.y;

    let breath = 0.5 + 0.5 * sin(6.2831853 * (luck.y * 7.0 + lap(260.0 + 300.0 * luck.x)));
    let heat = luck.w * luck.w * (0.25 + 0.75 * breath);
    return pow(fire, vec3f(3.6 - 2.4 * heat)) * (disc + halo) * heat * heat * mix(26.0, 1.7, sqrt(blur));
}

fn shade(uv: vec2f) -> vec4f {
    let at = (uv - 0.5) * resolution / resolution.y;
    var light = vec3f(0.0);
    for (var sheet = 0; sheet < SHEETS; sheet++) {
        light += sheet_of_sparks(at, sheet);
    }
    // They cool on the way up, and there are most above the fire.
    light *= glow * (0.1 + 1.5 * uv.y * uv.y) * exp(-5.0 * (uv.x - 0.5) * (uv.x - 0.5));
    let dither = (dice(vec2i(uv * resolution), SHEETS).x - 0.5) / 255.0;
    return vec4f(pow(1.0 - exp(-light), vec3f(0.62)) + dither, 1.0);
}
