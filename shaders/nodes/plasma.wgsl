// Colours that fold into each other like ink in water.

var<private> scale = 7.0;                     // @param 0..100 How fine it is.
var<private> speed = 0.3;                     // @param How fast it flows.
var<private> folding = 0.7;                   // @param 0..2 How much it folds.
var<private> dark = vec3f(0.04, 0.02, 0.22);  // @color The colour of the troughs.
var<private> middle = vec3f(0.85, 0.15, 0.5); // @color The colour between.
var<private> light = vec3f(1.0, 0.8, 0.4);    // @color The colour of the crests.

fn shade(uv: vec2f) -> vec4f {
    var at = (uv - 0.5) * resolution / resolution.y * scale;
    for (var fold = 1.0; fold < 6.0; fold += 1.0) {
        at += folding / fold * sin(at.yx * fold * 1.1 + time * speed * vec2f(1.0, -0.8) + fold * vec2f(1.3, 2.9));
    }
    let level = 0.5 + 0.5 * sin(at.x + at.y * 0.7);
    return vec4f(mix(mix(dark, middle, smoothstep(0.1, 0.7, level)), light, smoothstep(0.6, 1.1, level)), 1.0);
}
