// From the planes of a clip's frame to colours.

fn weigh(yuv: vec3f, red: vec4f, green: vec4f, blue: vec4f) -> vec3f {
    let terms = vec4f(yuv, 1.0);
    return saturate(vec3f(dot(terms, red), dot(terms, green), dot(terms, blue)));
}

// HAP Q keeps Co and Cg in red and green, their scale in blue, and Y in alpha.
fn from_ycocg(texel: vec4f) -> vec3f {
    let chroma = (texel.rg - 128.0 / 255.0) / (texel.b * (255.0 / 8.0) + 1.0);
    return saturate(texel.a + vec3f(chroma.x - chroma.y, chroma.y, -chroma.x - chroma.y));
}

// Takes linear light with the primaries of BT.2020.
fn to_bt709(light: vec3f) -> vec3f {
    let columns = mat3x3f(1.6605, -0.1246, -0.0182, -0.5876, 1.1329, -0.1006, -0.0728, -0.0083, 1.1187);
    return max(columns * light, vec3f(1e-9));
}

fn from_wide(coded: vec3f) -> vec3f {
    return saturate(pow(to_bt709(pow(coded + 1e-9, vec3f(2.4))), vec3f(1.0 / 2.4)));
}

// Light up to half of reference white, 203 nits, is kept. The rest is eased in under 1000 nits, by its
// largest channel so that hues hold.
fn tone_map(nits: vec3f) -> vec3f {
    let light = to_bt709(nits / 203.0);
    let most = max(light.r, max(light.g, light.b));
    let peak = 2.0 * 1000.0 / 203.0 - 1.0;
    let over = clamp(2.0 * most - 1.0, 0.0, peak);
    let eased = min(most, 0.5) + 0.5 * over * (1.0 + over / (peak * peak)) / (1.0 + over);
    return pow(light * (eased / most), vec3f(1.0 / 2.4));
}

fn from_pq(coded: vec3f) -> vec3f {
    let root = pow(coded + 1e-9, vec3f(1.0 / 78.84375));
    let ratio = max(root - 0.8359375, vec3f(1e-9)) / (18.8515625 - 18.6875 * root);
    return tone_map(10000.0 * pow(ratio, vec3f(1.0 / 0.1593017578125)));
}

fn from_hlg(coded: vec3f) -> vec3f {
    let bright = (exp((coded - 0.55991073) / 0.17883277) + 0.28466892) / 12.0;
    let scene = select(bright, coded * coded / 3.0, coded <= vec3f(0.5));
    return tone_map(1000.0 * scene * pow(dot(scene, vec3f(0.2627, 0.678, 0.0593)) + 1e-9, 0.2));
}
