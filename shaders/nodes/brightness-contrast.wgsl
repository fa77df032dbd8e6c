// Lifts or lowers a picture, and spreads it about mid-grey.

var<private> brightness = 0.0; // @param -1..1 Added to every channel.
var<private> contrast = 1.5;   // @param 0..10 1 leaves it as it is.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    return vec4f(saturate((input.rgb - 0.5) * contrast + 0.5 + brightness), input.a);
}
