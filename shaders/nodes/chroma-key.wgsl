// Makes one colour clear, however brightly it is lit.

var<private> color = vec3f(0.0, 1.0, 0.0); // @color The colour to remove.
var<private> tolerance = 0.35;             // @param 0..2 How far from it a colour is still removed.
var<private> softness = 0.25;              // @param 0..2 How much further the edge fades.
var<private> spill = 0.5;                  // @param 0..1 How much of its cast is taken from what stays.

// The hue as a direction, and the saturation as a length.
fn chroma(rgb: vec3f) -> vec3f {
    return (rgb - (rgb.r + rgb.g + rgb.b) / 3.0) / max(max(rgb.r, rgb.g), max(rgb.b, 0.15));
}

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    let key = chroma(color);
    let kept = saturate((distance(chroma(input.rgb), key) - tolerance) / max(softness, 1e-6));
    let cast_share = max(dot(input.rgb, key), 0.0) / max(dot(key, key), 1e-6);
    return vec4f(saturate(input.rgb - key * cast_share * spill), input.a * kept);
}
