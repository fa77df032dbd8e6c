// Darkens a picture in fine rows, like an old screen.

var<private> count = 60.0; // @param 1..4000 Rows in the height of the picture.
var<private> depth = 0.7;  // @param 0..1 How dark the gaps are.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    return vec4f(input.rgb * (1.0 - depth * (0.5 + 0.5 * cos(uv.y * count * 6.2831853))), input.a);
}
