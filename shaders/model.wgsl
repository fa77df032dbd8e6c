// A model under three fixed lights. The camera looks down -Z.

struct Draw {
    projection: mat4x4f,
    to_view: mat4x4f,
    color: vec4f,
    lit: vec4f,
}

@group(0) @binding(0) var<uniform> draw: Draw;
@group(1) @binding(0) var paint: texture_2d<f32>;
@group(1) @binding(1) var filtering: sampler;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec3f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f, @location(3) color: vec4f) -> Fragment {
    let seen = draw.to_view * vec4f(position, 1.0);
    return Fragment(draw.projection * seen, seen.xyz, (draw.to_view * vec4f(normal, 0.0)).xyz, uv, color.rgb * draw.color.rgb);
}

@fragment
fn fragment(at: Fragment) -> @location(0) vec4f {
    let albedo = at.color * textureSample(paint, filtering, at.uv).rgb;
    let facet = cross(dpdy(at.position), dpdx(at.position));
    let given = select(facet, at.normal, dot(at.normal, at.normal) > 0.0);
    let normal = normalize(given * sign(dot(given, facet)));
    let key = max(dot(normal, normalize(vec3f(-0.45, 0.65, 0.6))), 0.0);
    let fill = max(dot(normal, normalize(vec3f(0.8, -0.1, 0.5))), 0.0);
    let light = 0.04 + 0.85 * key + 0.15 * fill;
    return vec4f(albedo * mix(1.0, pow(light, 1.0 / 2.2), draw.lit.x), 1.0) * draw.color.a;
}
