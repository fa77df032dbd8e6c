// The frame of every picture pass. The compiler adds `uniforms`, the textures, `Fragment`,
// `prepare` (what is worked out for each vertex) and `picture` (the rest).

@vertex
fn vertex(@location(0) position: vec3f, @location(1) canvas: vec2f, @location(2) weight: f32) -> Fragment {
    var at = prepare(canvas);
    at.position = vec4f(position.xy, 0.0, position.z);
    at.canvas_and_weight = vec3f(canvas, weight * uniforms[0].x);
    return at;
}

@fragment
fn fragment(at: Fragment) -> @location(0) vec4f {
    let color = picture(at.canvas_and_weight.xy, at);
    return vec4f(color.rgb * at.canvas_and_weight.z, color.a);
}
