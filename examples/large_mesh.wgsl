// Lacquered rope under a warm key light and a cool rim light.

struct Camera {
    projection: mat4x4f,
    to_view: mat4x4f,
}

@group(0) @binding(0) var<uniform> camera: Camera;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) albedo: vec3f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) along: f32) -> Fragment {
    let seen = camera.to_view * vec4f(position, 1.0);
    let albedo = 0.5 + 0.46 * cos(6.2831853 * (along + vec3f(0.0, 0.22, 0.45)));
    return Fragment(camera.projection * seen, seen.xyz, (camera.to_view * vec4f(normal, 0.0)).xyz, albedo * albedo);
}

@fragment
fn fragment(at: Fragment) -> @location(0) vec4f {
    let normal = normalize(at.normal);
    let to_eye = normalize(-at.position);
    let to_key = normalize(vec3f(-0.5, 0.7, 0.5));
    let diffuse = at.albedo * (0.02 + vec3f(1.0, 0.93, 0.82) * saturate(dot(normal, to_key)));
    let gloss = 0.7 * pow(saturate(dot(normal, normalize(to_key + to_eye))), 70.0);
    let rim = vec3f(0.1, 0.25, 0.6) * pow(saturate(1.0 - dot(normal, to_eye)), 3.0) * saturate(0.5 + normal.x);
    let nearness = smoothstep(-8.0, -5.0, at.position.z);
    // Light adds up linearly; the target takes encoded colours.
    return vec4f(pow((diffuse + gloss + rim) * nearness, vec3f(1.0 / 2.2)), 1.0);
}
