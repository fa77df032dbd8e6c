// Multiplies by a colour.

var<private> color = vec3f(1.0); // @color The colour that white becomes.
var<private> gain = 1.0;         // @param Multiplies that.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    return vec4f(input.rgb * color * gain, input.a);
}
