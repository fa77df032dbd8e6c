// Feeds a picture back into itself, as a camera pointed at its own screen does.

var<private> seconds = 0.5;      // @param 0.001..60 In which an echo fades to half.
var<private> zoom = 2.5;         // @param 0.001..1000 How many times larger it gets in a second.
var<private> rotation = 50.0;    // @param Degrees clockwise in a second.
var<private> drift = vec2f(0.0); // @param How far it moves in a second.
var<private> hue = 200.0;        // @param Degrees around the colour wheel in a second.

fn shade(uv: vec2f, input: vec4f, previous: Picture) -> vec4f {
    let away = (uv - 0.5 - drift * frame_seconds) * resolution / pow(zoom, frame_seconds);
    let angles = radians(vec2f(rotation, hue)) * frame_seconds;
    let turn = vec2f(cos(angles.x), sin(angles.x));
    let at = 0.5 + vec2f(dot(away, turn), away.y * turn.x - away.x * turn.y) / resolution;
    let echo = sample(previous, at) * f32(all(at == saturate(at)));
    let grey = vec3f(0.57735);
    let tinted = mix(grey * dot(grey, echo.rgb), echo.rgb, cos(angles.y)) + cross(grey, echo.rgb) * sin(angles.y);
    let faded = vec4f(saturate(tinted), 1.0) * echo.a * min(exp2(-frame_seconds / seconds), 0.999);
    let color = max(vec4f(input.rgb, 1.0) * input.a, faded);
    return vec4f(color.rgb / max(color.a, 1e-6), color.a);
}
