// The meshes of a 3D world. A line whose comment names features is kept only in the pipelines that have
// them all, so that each fetches and interpolates no more than its material needs.

struct Frame {
    to_clip: mat4x4f,
    // 1 while blended fronts are drawn, and -1 for backs.
    side: vec4f,
    // A point; or, with a w of 0, the direction towards an orthographic camera.
    eye: vec4f,
    ambient: vec3f,
    light_count: f32,
    lights: array<Light, 16>,
    to_shadow: array<mat4x4f, 48>,
}

struct Material {
    color: vec4f,
    metallic: f32,
    roughness: f32,
    cutoff: f32,
    normal_scale: f32,
    emissive: vec3f,
    occlusion_strength: f32,
    // Two rows for each map. Their w says whether it follows the second uv.
    uv_rows: array<vec4f, 10>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
// For each bent instance: how many weights it has and whether it is skinned, the weights, three rows a joint.
@group(1) @binding(0) var<storage> poses: array<vec4f>;
@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var color_map: texture_2d<f32>;
@group(2) @binding(2) var color_sampler: sampler;
@group(2) @binding(3) var surface_map: texture_2d<f32>;
@group(2) @binding(4) var surface_sampler: sampler;
@group(2) @binding(5) var normal_map: texture_2d<f32>;
@group(2) @binding(6) var normal_sampler: sampler;
@group(2) @binding(7) var occlusion_map: texture_2d<f32>;
@group(2) @binding(8) var occlusion_sampler: sampler;
@group(2) @binding(9) var emissive_map: texture_2d<f32>;
@group(2) @binding(10) var emissive_sampler: sampler;
// Counts of vertices, morph targets and bones; then joints and weights a vertex; then each target's shifts.
@group(3) @binding(0) var<storage> bending: array<vec4u>;

struct Vertex {
    @builtin(vertex_index) index: u32, // if bent
    @location(0) position: vec3f,
    @location(1) normal: vec3f, // if lit
    @location(2) uv: vec2f, // if mapped
    @location(3) second_uv: vec2f, // if mapped
    @location(4) color: vec4f, // if colored
    @location(5) x: vec3f,
    @location(6) y: vec3f,
    @location(7) z: vec3f,
    @location(8) origin: vec3f,
    @location(9) paint: vec4f,
    @location(10) pose: u32, // if bent
}

struct Fragment {
    @builtin(position) clip: vec4f,
    // The alpha is the material's and the vertex's where the alpha mode reads that, and else the node's.
    @location(0) color: vec4f, // if colored
    @location(1) @interpolate(flat) fade: f32, // if masked
    @location(2) @interpolate(flat) handedness: f32, // if blended
    @location(3) position: vec3f, // if lit
    @location(4) normal: vec3f, // if lit
    @location(5) color_uv: vec2f, // if color_map
    @location(6) surface_uv: vec2f, // if surface_map
    @location(7) normal_uv: vec2f, // if normal_map
    @location(8) occlusion_uv: vec2f, // if occlusion_map
    @location(9) emissive_uv: vec2f, // if emissive_map
}

struct Corner {
    position: vec3f,
    normal: vec3f,
    to_world: mat4x3f,
}

fn bent_by(index: u32) -> vec4f {
    return bitcast<vec4f>(bending[index]);
}

fn bend(plain: Corner, vertex: u32, pose: u32) -> Corner {
    var corner = plain;
    let counts = bending[0];
    for (var morph = 0u; morph < counts.y; morph++) {
        let weight = poses[pose + 1 + morph].x;
        if weight != 0.0 {
            let shift = 1 + 2 * (counts.z + morph * counts.x + vertex);
            corner.position += bent_by(shift).xyz * weight;
            corner.normal += bent_by(shift + 1).xyz * weight;
        }
    }
    if counts.z > 0 && poses[pose].y > 0.0 {
        let joints = pose + 1 + u32(poses[pose].x) + 3 * vec4u(bent_by(1 + 2 * vertex));
        let weights = bent_by(2 + 2 * vertex);
        var rows = mat3x4f();
        for (var bone = 0; bone < 4; bone++) {
            rows += mat3x4f(poses[joints[bone]], poses[joints[bone] + 1], poses[joints[bone] + 2]) * weights[bone];
        }
        corner.to_world = transpose(rows);
    }
    return corner;
}

fn map_uv(map: i32, uv: vec2f, second_uv: vec2f) -> vec2f {
    let across = material.uv_rows[map * 2];
    let chosen = vec3f(select(uv, second_uv, across.w > 0.0), 1.0);
    return vec2f(dot(across.xyz, chosen), dot(material.uv_rows[map * 2 + 1].xyz, chosen));
}

@vertex
fn vertex(in: Vertex) -> Fragment {
    var corner = Corner(in.position, vec3f(0.0), mat4x3f(in.x, in.y, in.z, in.origin));
    corner.normal = in.normal; // if lit
    corner = bend(corner, in.index, in.pose); // if bent
    let m = corner.to_world;
    let position = m * vec4f(corner.position, 1.0);
    var out: Fragment;
    var least_alpha = 0.0;
    least_alpha = 0.5; // if shadow
    // A hidden node's triangles shrink to a point outside the view.
    out.clip = select(vec4f(2.0, 2.0, 0.0, 1.0), frame.to_clip * vec4f(position, 1.0), in.paint.a > least_alpha);
    out.color = in.color * material.color * in.paint; // if colored
    out.color.a = in.paint.a; // if colored opaque
    out.color.a = in.color.a * material.color.a; // if masked
    out.fade = in.paint.a; // if masked
    out.handedness = dot(m[0], cross(m[1], m[2])) * frame.side.x; // if blended
    out.position = position; // if lit
    // Cofactors keep normals right under uneven scale. Mirroring flips them; `shade` turns them to the viewer.
    out.normal = unit(mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * corner.normal); // if lit
    out.color = vec4f(decode(in.color.rgb) * decode(material.color.rgb) * decode(in.paint.rgb), out.color.a); // if lit
    out.color_uv = map_uv(0, in.uv, in.second_uv); // if color_map
    out.surface_uv = map_uv(1, in.uv, in.second_uv); // if surface_map
    out.normal_uv = map_uv(2, in.uv, in.second_uv); // if normal_map
    out.occlusion_uv = map_uv(3, in.uv, in.second_uv); // if occlusion_map
    out.emissive_uv = map_uv(4, in.uv, in.second_uv); // if emissive_map
    return out;
}

@fragment
fn fragment(
    in: Fragment,
    @builtin(front_facing) is_front: bool, // if blended
)
    -> @location(0) vec4f // if shown
{
    var color = vec4f(1.0);
    color = in.color; // if colored
    var texel = vec4f(1.0);
    texel = textureSample(color_map, color_sampler, in.color_uv); // if color_map
    // Maps are premultiplied. An opaque material shows them as if on black.
    texel.a = 1.0; // if opaque
    texel = vec4f(texel.rgb / max(texel.a, 1e-3), texel.a); // if color_map
    color.a *= texel.a;
    color = vec4f(color.rgb * texel.rgb, color.a); // if unlit

    var surface = Surface(in.position, in.normal, color.rgb, material.metallic, material.roughness, 1.0, material.emissive); // if lit
    surface.albedo *= decode(texel.rgb); // if lit color_map
    let finish = textureSample(surface_map, surface_sampler, in.surface_uv); // if surface_map
    surface.metallic *= finish.b; // if surface_map
    surface.roughness *= finish.g; // if surface_map
    let openness = textureSample(occlusion_map, occlusion_sampler, in.occlusion_uv).r; // if occlusion_map
    surface.openness = mix(1.0, openness, material.occlusion_strength); // if occlusion_map
    surface.emissive *= decode(textureSample(emissive_map, emissive_sampler, in.emissive_uv).rgb); // if emissive_map
    let facet = facet_normal(in.position); // if lit
    surface.normal = facing(in.normal, facet); // if lit
    let tilt = textureSample(normal_map, normal_sampler, in.normal_uv).xyz * 2.0 - 1.0; // if normal_map
    surface.normal = tilted(surface, in.normal_uv, tilt * vec3f(vec2f(material.normal_scale), 1.0)); // if normal_map
    color = vec4f(encode(shade(surface, facet)), color.a); // if lit

    if color.a < material.cutoff { discard; } // if masked
    color.a = in.fade; // if masked
    if is_front == (in.handedness < 0.0) { discard; } // if blended
    return vec4f(color.rgb * color.a, color.a); // if shown
}
