// Grades a picture by `table`: a `.cube` file, or an image that is a row of squares, one for each blue.

fn shade(uv: vec2f, input: vec4f, table: Picture) -> vec4f {
    let side = size_of(table).y;
    let cell = saturate(input.rgb) * (side - 1.0);
    let at = (cell.rg + 0.5 + vec2f(floor(cell.b) * side, 0.0)) / vec2f(side * side, side);
    let graded = mix(sample(table, at), sample(table, at + vec2f(1.0 / side, 0.0)), fract(cell.b));
    return vec4f(mix(input.rgb, graded.rgb, graded.a), input.a);
}
