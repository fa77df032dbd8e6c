// The console's triangles. Their colours, their textures and the window are all premultiplied sRGB.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var filtering: sampler;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) tint: vec4f,
}

@vertex
fn vertex(@location(0) place: vec2f, @location(1) uv: vec2f, @location(2) tint: vec4f) -> Fragment {
    return Fragment(vec4f(place, 0.0, 1.0), uv, tint);
}

@fragment
fn fragment(at: Fragment) -> @location(0) vec4f {
    return at.tint * textureSample(picture, filtering, at.uv);
}
