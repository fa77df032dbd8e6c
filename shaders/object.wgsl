// The real object from a projector, with the canvas on its UVs.

@group(0) @binding(0) var<uniform> to_clip: mat4x4f;
@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var filtering: sampler;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) uv: vec2f) -> Fragment {
    return Fragment(to_clip * vec4f(position, 1.0), uv);
}

@fragment
fn fragment(at: Fragment) -> @location(0) vec4f {
    return vec4f(textureSample(picture, filtering, at.uv).rgb, 1.0);
}
