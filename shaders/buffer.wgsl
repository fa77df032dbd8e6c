// The frame of a pass that draws into a shader's buffer. The compiler adds `uniforms`, whose first holds
// the buffer's size, and `Fragment`, `prepare` and `picture`.

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    // Two triangles; each bit is a coordinate of one vertex.
    let uv = vec2f((vec2u(0x32u, 0x2cu) >> vec2u(index)) & vec2u(1u));
    return prepare(uv, vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0));
}

@fragment
fn fragment(at: Fragment) -> @location(0) vec4f {
    let color = picture(at.position.xy / uniforms[0].xy, at);
    // One NaN would spread through a persistent buffer and stay for good.
    let is_nan = (bitcast<vec4u>(color) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
    return select(color, vec4f(0.0), is_nan);
}
