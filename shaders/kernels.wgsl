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

// `Placement::uniforms` says what the numbers are.
fn place(canvas: vec2f, turn: vec4f, extent: vec4f, middle: vec4f, limits: vec4f) -> Spot {
    let local = canvas.x * turn.xy + canvas.y * vec2f(-turn.y, turn.x) + turn.zw;
    let inside = saturate(extent.xy - abs(local));
    return Spot(clamp(local * extent.zw + middle.xy, limits.xy, limits.zw), inside.x * inside.y * middle.z);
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

// The bias keeps a slightly shrunken image on its sharpest mipmap.
fn image(spot: Spot, pixels: texture_2d<f32>, filtering: sampler) -> vec4f {
    return textureSampleBias(pixels, filtering, spot.uv, -0.5) * spot.amount;
}

// Takes the straight, unbounded colour that a user's shader returns. The comparison drops NaN.
fn premultiply(spot: Spot, straight: vec4f) -> vec4f {
    let color = select(vec4f(0.0), min(straight, vec4f(1.0)), straight > vec4f(0.0));
    return vec4f(color.rgb, 1.0) * (color.a * spot.amount);
}
