// The scene's time as a grey, which goes on rising past 1.

var<private> speed = 1.0; // @param How much it gains a second.

fn shade(uv: vec2f) -> vec4f {
    return vec4f(vec3f(time * speed), 1.0);
}
