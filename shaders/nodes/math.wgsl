// Arithmetic on red, green and blue. Results may leave 0..1; the alpha is that of `input`.

var<private> operation = 0; // @choice add subtract multiply divide power min max step modulo abs floor fract sine: What to do with `input` and the operand.
var<private> operand = 0.0; // @param Added to `other`, which is 0 while it is not connected, to give the operand.

fn calculate(a: vec3f, b: vec3f) -> vec3f {
    let divisor = select(b, vec3f(1.0), b == vec3f(0.0));
    let can_divide = vec3f(b != vec3f(0.0));
    switch operation {
        case 0 { return a + b; }
        case 1 { return a - b; }
        case 2 { return a * b; }
        case 3 { return a / divisor * can_divide; }
        case 4 { return pow(max(a, vec3f(1e-12)), b); }
        case 5 { return min(a, b); }
        case 6 { return max(a, b); }
        case 7 { return step(b, a); }
        case 8 { return (a - divisor * floor(a / divisor)) * can_divide; }
        case 9 { return abs(a - b); }
        case 10 { return floor(a + b); }
        case 11 { return fract(a + b); }
        // One wave for each whole number, from 0 to 1.
        default { return 0.5 + 0.5 * sin(fract(a + b) * 6.2831853); }
    }
}

fn shade(uv: vec2f, input: vec4f, other: vec4f) -> vec4f {
    return vec4f(calculate(input.rgb, other.rgb * other.a + operand), input.a);
}
