// Folds of shot silk, drawn in threads that swell where the light falls.

var<private> speed = 1.0;                   // @param 0..4 How fast the cloth moves
var<private> threads = 76.0;                // @param 20..200 About how many cross the picture
var<private> drape = 1.0;                   // @param 0..1.5 How much it billows
var<private> warm = vec3f(1.0, 0.62, 0.25); // @color The light from above
var<private> cool = vec3f(0.8, 0.08, 0.42); // @color The light from below

// An angle that comes round a whole number of times before `time` wraps at an hour.
fn swing(laps: f32) -> f32 {
    return 6.2831853 * fract(round(laps * speed) * time / 3600.0);
}

struct Cloth {
    // Runs across the threads.
    weft: f32,
    height: f32,
}

fn cloth(at: vec2f) -> Cloth {
    var p = vec2f(at.x * 0.88 - at.y * 0.47, at.x * 0.47 + at.y * 0.88);
    // Each shear can be undone, so the threads never cross or close into rings.
    p.y += drape * 0.2 * sin(p.x * 2.3 + swing(83.0) + 0.4);
    p.x += drape * 0.26 * sin(p.y * 3.7 - swing(61.0) + 2.0);
    p.y += drape * 0.11 * sin(p.x * 4.6 - swing(107.0) + 1.1);
    p.x += drape * 0.09 * sin(p.y * 7.3 + swing(73.0));
    let fold = p.y * 13.0 + 1.3 * sin(p.x * 2.1 + p.y * 4.0 + swing(97.0)) - swing(131.0);
    let height = sin(fold + 0.55 * cos(fold)) * (0.72 + 0.28 * sin(p.x * 2.6 - p.y * 5.0 + swing(47.0)));
    return Cloth(p.y + height * 0.021, height);
}

fn grain(pixel: vec2u) -> f32 {
    let mixed = (pixel.x * 0x4f1bbcddu) ^ (pixel.y * 0x2b7e1517u);
    return f32((mixed * (mixed >> 13u)) >> 16u) / 65535.0 - 0.5;
}

fn shade(uv: vec2f) -> vec4f {
    let unit = sqrt(resolution.x * resolution.y) * 0.75;
    let at = (uv - 0.5) * resolution / unit;
    let here = cloth(at);
    let right = cloth(at + vec2f(0.002, 0.0));
    let below = cloth(at + vec2f(0.0, 0.002));
    let normal = normalize(vec3f((here.height - vec2f(right.height, below.height)) * 36.0, 1.0));

    let key = saturate(dot(normal, normalize(vec3f(-0.35 + 0.25 * sin(swing(53.0)), -0.62, 0.7))));
    let fill = saturate(dot(normal, normalize(vec3f(0.5, 0.6, 0.6))));
    let open = smoothstep(-0.95, 0.8, here.height);
    let gold = pow(key, 17.0) * open;
    let rose = pow(fill, 4.0) * open * open;

    // The share of a pixel that threads cover; where they crowd, it settles on their mean.
    let pitch = length(vec2f(right.weft, below.weft) - here.weft) * threads / (0.002 * unit);
    let width = 0.1 + 0.42 * saturate(gold + 0.5 * rose);
    let offset = abs(fract(here.weft * threads) - 0.5);
    let edge = pitch * 0.9 + 1e-4;
    let sharp = smoothstep(-edge, edge, offset + width * 0.5) - smoothstep(-edge, edge, offset - width * 0.5);
    let cover = mix(sharp, width, smoothstep(0.22, 0.45, pitch));

    var light = warm * warm * gold * 3.2 + cool * cool * (rose * 1.9 + 0.1 * open) + pow(key, 90.0) * open * 2.0;
    light *= (cover + 0.035) * exp(-dot(at, at) * 1.3);
    return vec4f(pow(1.0 - exp(-light * 2.3), vec3f(0.6)) + grain(vec2u(uv * resolution)) / 255.0, 1.0);
}
