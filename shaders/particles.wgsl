// Draws each particle as one triangle around a soft dot. The compiler adds `uniforms`, whose first holds
// the buffer's size, and `particle_half`.

struct Dot {
    @builtin(position) position: vec4f,
    @location(0) away: vec2f,
    @location(1) @interpolate(flat) color: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Dot {
    let place = particle_half(vec2f(f32(index / 3u), 0.0));
    let color = particle_half(vec2f(f32(index / 3u), 1.0)).rgb;
    let angle = f32(index % 3u) * 2.0943951;
    let away = vec2f(sin(angle), cos(angle)) * 2.0;
    // One smaller than a pixel would flicker, so it is drawn at that size and dimmer.
    let radius = place.z * uniforms[0].y * 0.5;
    let drawn = max(radius, 1.0);
    let uv = place.xy + away * drawn / uniforms[0].xy;
    return Dot(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), away, color * (radius * radius) / (drawn * drawn));
}

@fragment
fn fragment(at: Dot) -> @location(0) vec4f {
    let falloff = saturate(1.0 - dot(at.away, at.away));
    return vec4f(at.color * falloff * falloff, 0.0);
}
