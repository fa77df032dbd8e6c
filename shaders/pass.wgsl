// The frame of every picture pass. The compiler adds `uniforms`, the textures and `picture`.

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) canvas: vec2f,
    @location(1) weight: f32,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) canvas: vec2f, @location(2) weight: f32) -> Fragment {
    return Fragment(vec4f(position.xy, 0.0, position.z), canvas, weight * uniforms[0].x);
}

@fragment
fn fragment(at: Fragment) -> @location(0) vec4f {
    let color = picture(at.canvas);
    return vec4f(color.rgb * at.weight, color.a);
}
