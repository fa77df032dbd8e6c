// Turns colours around the colour wheel, and makes them stronger or greyer.

var<private> hue = 0.0;        // @param Degrees: 120 turns red to green.
var<private> saturation = 1.0; // @param 0..10 0 is grey, and 1 leaves it as it is.

fn shade(uv: vec2f, input: vec4f) -> vec4f {
    let most = max(input.r, max(input.g, input.b));
    let range = most - min(input.r, min(input.g, input.b));
    let leads = (input.gbr - input.brg) / max(range, 1e-6) + vec3f(0.0, 2.0, 4.0);
    let sixths = select(select(leads.z, leads.y, most == input.g), leads.x, most == input.r) + hue / 60.0;
    let around = fract((vec3f(5.0, 3.0, 1.0) + sixths) / 6.0) * 6.0;
    let turned = most - range * saturate(min(around, 4.0 - around));
    return vec4f(saturate(mix(vec3f(dot(turned, vec3f(0.2126, 0.7152, 0.0722))), turned, saturation)), input.a);
}
