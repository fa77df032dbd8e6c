// Surfaces, read from a canvas. They are drawn from the top one down and each takes what coverage is left,
// so that two which share an edge leave no seam. `HAS_MATTE`, `HAS_TONE` and `HAS_LUT` are set before this.

@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var filtering: sampler;
@group(2) @binding(0) var matte: texture_2d<f32>;
@group(3) @binding(0) var curves: texture_3d<f32>;
@group(3) @binding(1) var cube: texture_3d<f32>;
@group(3) @binding(2) var smoothly: sampler;

struct Corner {
    @location(0) position: vec3f,
    @location(1) local_and_uv: vec4f,
    @location(2) on_output_and_level: vec4f,
    @location(3) uv_limits: vec4f,
    @location(4) blend_widths: vec4f,
    @location(5) matte_corner_and_curve: vec3f,
}

// Uniforms come as flat values, which a software GPU reads faster.
struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) local_and_uv: vec4f,
    @location(1) on_output_and_level: vec4f,
    @location(2) @interpolate(flat) uv_limits: vec4f,
    @location(3) @interpolate(flat) own_widths: vec4f,
    @location(4) @interpolate(flat) output_widths: vec4f,
    @location(5) @interpolate(flat) matte_corner_and_curves: vec4f,
    @location(6) @interpolate(flat) gain: vec3f,
    @location(7) @interpolate(flat) tone: vec4f,
}

@vertex
fn vertex(corner: Corner) -> Fragment {
    return Fragment(
        vec4f(corner.position.xy, 0.0, corner.position.z),
        corner.local_and_uv,
        corner.on_output_and_level * vec4f(1.0, 1.0, 1.0, uniforms[0].w),
        corner.uv_limits,
        corner.blend_widths,
        uniforms[2],
        vec4f(corner.matte_corner_and_curve.xy + uniforms[3].xy, corner.matte_corner_and_curve.z, uniforms[3].z),
        uniforms[0].rgb,
        uniforms[1],
    );
}

// How far up the left, top, right and bottom ramps a point is; 1 or more past their ends.
fn up_ramps(at: vec2f, widths: vec4f) -> vec4f {
    return select(vec4f(1.0), vec4f(at, 1.0 - at) / max(widths, vec4f(1e-6)), widths > vec4f(0.0));
}

fn passing(along: vec4f, curve: f32) -> vec2f {
    return ramp(along.xy, curve) * ramp(along.zw, curve);
}

fn look_up(table: texture_3d<f32>, at: vec3f) -> vec3f {
    let size = vec3f(textureDimensions(table));
    return textureSampleLevel(table, smoothly, (at * (size - 1.0) + 0.5) / size, 0.0).rgb;
}

fn corrected(shown: vec3f, at: Fragment) -> vec3f {
    var color = shown;
    if HAS_LUT {
        let shaped = vec3f(look_up(curves, color.rrr).r, look_up(curves, color.ggg).g, look_up(curves, color.bbb).b);
        color = saturate(look_up(cube, shaped));
    }
    let own = up_ramps(at.local_and_uv.xy, at.own_widths);
    let whole = up_ramps(at.on_output_and_level.xy / at.on_output_and_level.z, at.output_widths);
    let shares = passing(own, at.matte_corner_and_curves.z) * passing(whole, at.matte_corner_and_curves.w);
    let share = shares.x * shares.y;
    // Where fewer projectors overlap than at the most, they make up the black of those that are missing.
    let nearest = min(own, whole);
    let each_way = select(vec2f(1.0), vec2f(2.0), min(nearest.xy, nearest.zw) < vec2f(1.0));
    let lift = at.tone.y * (at.tone.w / (each_way.x * each_way.y) - 1.0);
    let room = 1.0 - at.tone.y * (at.tone.w - 1.0);
    let light = pow(max(color, vec3f(1e-9)), vec3f(at.tone.x)) * at.gain * (share * room) + lift;
    // Tied to the picture and opposite on the two sides, so that overlapping projectors' grain cancels.
    let noise = grain(at.local_and_uv.zw * vec2f(textureDimensions(picture))) * select(-1.0, 1.0, share > 0.5);
    return pow(max(light, vec3f(1e-20)), vec3f(1.0 / at.tone.x)) + noise * at.tone.z;
}

@fragment
fn fragment(at: Fragment) -> @location(0) vec4f {
    let local = at.local_and_uv.xy;
    let across = dpdx(local);
    let down = dpdy(local);
    let per_pixel = inverseSqrt(max(across * across + down * down, vec2f(1e-20)));
    let inside = saturate(local * per_pixel + 0.5) + saturate((1.0 - local) * per_pixel + 0.5) - 1.0;
    var coverage = inside.x * inside.y;
    if HAS_MATTE {
        let pixel = at.position.xy - at.matte_corner_and_curves.xy;
        coverage *= textureLoad(matte, min(vec2u(max(pixel, vec2f(0.0))), textureDimensions(matte) - 1u), 0).r;
    }
    let uv = clamp(at.local_and_uv.zw, at.uv_limits.xy, at.uv_limits.zw);
    var color = textureSample(picture, filtering, uv).rgb * at.on_output_and_level.w;
    if HAS_TONE {
        color = corrected(color, at);
    }
    return vec4f(color, coverage);
}
