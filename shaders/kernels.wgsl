// The nodes of the picture graph. Each takes its inputs, then its uniforms, then its texture.
// Colours are sRGB-encoded and premultiplied.

// A point in a layer's source, and how much of the layer shows there.
struct Spot {
    uv: vec2f,
    amount: f32,
}

fn constant(color: vec4f) -> vec4f {
    return color;
}

// A canvas point as the layer's uv, and as pixels from the layer's centre.
fn locate(canvas: vec2f, turn: vec4f, to_uv: vec4f) -> vec4f {
    let local = canvas.x * turn.xy + canvas.y * vec2f(-turn.y, turn.x) + turn.zw;
    return vec4f(local * to_uv.xy + to_uv.zw, local);
}

// `edge` holds how far from the centre the layer has faded out, then its opacity.
fn bound(located: vec4f, edge: vec4f, uv_limits: vec4f) -> Spot {
    let inside = saturate(edge.xy - abs(located.zw));
    return Spot(clamp(located.xy, uv_limits.xy, uv_limits.zw), inside.x * inside.y * edge.z);
}

fn solid(spot: Spot, color: vec4f) -> vec4f {
    return color * spot.amount;
}

// `axis` holds a linear gradient's direction, then a radial one's scale; the unused half is zero.
fn gradient(spot: Spot, start: vec4f, end: vec4f, axis: vec4f) -> vec4f {
    let offset = spot.uv - 0.5;
    let along = select(dot(offset, axis.xy) + 0.5, length(offset * axis.zw), axis.z > 0.0);
    return mix(start, end, saturate(along)) * spot.amount;
}

fn image(spot: Spot, pixels: texture_2d<f32>, filtering: sampler) -> vec4f {
    if READS_MIPMAPS {
        // The bias keeps a slightly shrunken image on its sharpest mipmap.
        return textureSampleBias(pixels, filtering, spot.uv, -0.5) * spot.amount;
    }
    return textureSample(pixels, filtering, spot.uv) * spot.amount;
}

// Takes the straight, unbounded colour that a user's shader returns. The comparison drops NaN.
fn premultiply(spot: Spot, straight: vec4f) -> vec4f {
    let color = select(vec4f(0.0), min(straight, vec4f(1.0)), straight > vec4f(0.0));
    return vec4f(color.rgb, 1.0) * (color.a * spot.amount);
}
