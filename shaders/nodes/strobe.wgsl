// Flashes a picture on and off. Above three flashes a second, it can cause seizures in some people.

var<private> rate = 2.0;         // @param 0..60 Flashes in a second.
var<private> duty = 0.5;         // @param 0..1 The share of the time in which the picture shows.
var<private> color = vec4f(0.0); // @color What shows between.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    // The nudge keeps a frame that falls on a change from being decided by rounding.
    return select(color, input, fract(time * rate + 1e-3) < duty);
}
