//! The expression language.

use std::f64::consts::{E, FRAC_PI_2, FRAC_PI_4, PI};

use crate::support::Rig;
use crate::support::values::*;

fn rig() -> Rig {
    Rig::of_scene(&[
        node("a", "float", "value = 7"),
        node("b", "float", "value = 0.1"),
        node("a-b", "float", "value = 100"),
        node("2nd-été", "vec3", "value = [1, 2, 3]"),
        node("big", "int", "value = 16777217"),
        solid("tint", ""),
        ["float", "vec2", "vec3", "vec4", "int"].map(|of_type| node(of_type, of_type, "")).concat(),
    ])
}

fn set(path: &str, expression: &str) -> String {
    format!("/expr \"/active/{path}\", {expression:?}")
}

#[track_caller]
fn check(cases: &[(&str, &[f64])]) {
    let mut rig = rig();
    for (expression, expected) in cases {
        let path = ["float/value", "vec2/value", "vec3/value", "vec4/value"][expected.len() - 1];
        assert_numbers(expression, &rig.course(path, &[&set(path, expression)]), expected);
    }
}

#[test]
fn operators_bind_as_in_mathematics() {
    check(&[
        ("1 + 2 * 3 - 8 / 4 / 2", &[6.0]),
        ("(1+2)*.5e1", &[15.0]),
        ("-2^2 + 2^3^2 + 2^-1", &[508.5]),
        ("[7 % 3, -1 % 3, 1 - -1, +1.]", &[1.0, 2.0, 2.0, 1.0]),
        ("[1 < 2, 2 <= 2, 1 > 2, 1 >= 2]", &[1.0, 1.0, 0.0, 0.0]),
        ("[1 + 1 == 2, 1 != 1, b.out == 0.1, b.out > 0.1]", &[1.0, 0.0, 1.0, 0.0]),
        ("[[1, 2] == [1, 2], [1, 2] == [1, 3], big.out > 16777216]", &[1.0, 0.0, 1.0]),
        ("[true || false && false, !0 && 2, !5]", &[1.0, 1.0, 0.0]),
        ("0 ? 1 : 0 ? 2 : 3", &[3.0]),
        ("a.out > 1 ? [1, 2] : 0", &[1.0, 2.0]),
        ("[pi, TAU]", &[PI, 2.0 * PI]),
    ]);
}

#[test]
fn every_function_gives_its_known_values() {
    check(&[
        ("[sin(pi / 6), cos(pi / 3), tan(pi / 4)]", &[0.5, 0.5, 1.0]),
        ("[asin(1), acos(-1), atan(1)]", &[FRAC_PI_2, PI, FRAC_PI_4]),
        ("[atan(1, -1), atan2(-1, 0), radians(180), degrees(pi / 4)]", &[0.75 * PI, -FRAC_PI_2, PI, 45.0]),
        ("[sinh(log(2)), cosh(log(2)), tanh(log(2))]", &[0.75, 1.25, 0.6]),
        ("[pow(3, 2), exp(1), exp2(5), log2(8)]", &[9.0, E, 32.0, 3.0]),
        ("[log10(1000), sqrt(16), inversesqrt(16), abs(-2)]", &[3.0, 4.0, 0.25, 2.0]),
        ("sign([-3, 0, 2])", &[-1.0, 0.0, 1.0]),
        ("[floor(-1.5), ceil(-1.5), round(2.6), trunc(-1.7)]", &[-2.0, -1.0, 3.0, -1.0]),
        ("[fract(-0.25), saturate(3), mod(-1, 4)]", &[0.75, 1.0, 3.0]),
        ("[min(1, 2), max(1, 2), step(1, [0.5, 1])]", &[1.0, 2.0, 0.0, 1.0]),
        ("clamp([-1, 0.5, 9], 0, 2)", &[0.0, 0.5, 2.0]),
        (
            "[mix([0, 10], [4, 30], 0.25), smoothstep(0, 4, 1), smoothstep(1, 1, 2)]",
            &[1.0, 15.0, 0.15625, 1.0],
        ),
        (
            "[length([3, 4]), length(-2), distance([1, 1], [4, 5]), dot([1, 2], vec2(3))]",
            &[5.0, 2.0, 5.0, 9.0],
        ),
        ("normalize([3, 4])", &[0.6, 0.8]),
        ("cross([1, 2, 3], [4, 5, 6])", &[-3.0, 6.0, -3.0]),
        ("[noise(3) == random(3.9), noise(3) == noise(4), noise(3, 1) == noise(3)]", &[1.0, 0.0, 0.0]),
        ("noise(3.5, 2) - (random(3, 2) + random(4, 2)) / 2", &[0.0]),
    ]);
}

#[test]
fn what_has_no_finite_value_is_zero() {
    check(&[
        ("[1 / 0, 0 / 0, sqrt(-1), log(0)]", &[0.0; 4]),
        ("[1 + 1 % 0, 2 + asin(2), exp(1e9)]", &[1.0, 2.0, 0.0]),
        ("normalize([0, 0])", &[0.0; 2]),
        ("1e300", &[f32::MAX as f64]),
    ]);
}

#[test]
fn paths_swizzles_and_dashes() {
    check(&[
        ("[a-b.out, a.out-b.out, a.out-a-b.out-1, pi-pi]", &[100.0, 6.9, -94.0, 0.0]),
        ("2nd-été.out.zyx * 2", &[6.0, 4.0, 2.0]),
        ("2nd-été.out.y-2nd-été.out.b", &[-1.0]),
        ("vec4(2nd-été.out.rg, 0, 1).wzyx", &[1.0, 0.0, 2.0, 1.0]),
        ("(2nd-été.out + 1).zz", &[4.0, 4.0]),
        ("tint.visible + tint.position.x-sin(0)", &[1.5]),
    ]);
    let mut rig = rig();
    assert_eq!(rig.course("int/value", &[&set("int/value", "big.out + 2.5")]), [16777219.0]);
    assert_eq!(rig.course("tint/scale", &[&set("tint/scale", "2")]), [2.0, 2.0]);
    assert_eq!(rig.course("tint/color", &[&set("tint/color", "[2, 0.5, -1]")]), [1.0, 0.5, 0.0, 1.0]);
    assert_eq!(rig.course("vec4/value", &[&set("vec4/value", "vec2(5)")]), [5.0, 5.0, 0.0, 0.0]);
    assert_eq!(rig.course("float/value", &[&set("float/value", "time"), "/seek 8"])[1], 8.0);
}

#[test]
fn faults_name_their_column_and_the_nearest_spelling() {
    let (deep, long) = ("(".repeat(5000), "1+".repeat(5001));
    let mut rig = rig();
    for (expression, message) in [
        ("1 + sine(2)", "column 5 of the expression: unknown function `sine`; did you mean `sin`?"),
        ("2 * tiem", "column 5 of the expression: unknown name `tiem`; did you mean `time`?"),
        ("big", "unknown name `big`; did you mean `big.out`?"),
        ("tint.opacty-1", "unknown attribute `opacty`; did you mean `opacity`?"),
        ("1 +\n  * 2", "line 2, column 3 of the expression: expected a value, found `*`"),
        ("", "expected a value, found the end"),
        ("(1", "expected `)`, found the end"),
        ("2 time", "column 3 of the expression: expected an operator, found `t`"),
        ("1e", "`1e` is not a number"),
        ("mix(1, 2)", "`mix` takes 3 values, not 2"),
        ("[1, 2] + vec3(1)", "`+` cannot mix a vec2 with a vec3"),
        ("[1, 2].z", "a vec2 has no `.z`"),
        ("[1, 2, 3, 4, 5]", "at most four numbers"),
        ("vec3(1, 2)", "`vec3` takes 1 or 3 numbers, not 2"),
        ("tint.blend", "`tint.blend` is a choice, not a number"),
        ("[1, 2]", "cannot connect this expression (vec2) to `float.value` (float)"),
        (&deep, "nested deeper than the limit of 64"),
        (&long, "longer than the limit of 10000 bytes"),
    ] {
        let (_, refused) = rig.attempt(&[&set("float/value", expression)]);
        assert!(refused.concat().contains(message), "`{message}` is not in {refused:?}");
    }
}

#[test]
fn any_jumble_is_refused_or_gives_a_finite_number() {
    let pieces: Vec<&str> =
        "( ) [ ] , . - + * / ^ ? : ! < = 0 1 1e308 e é time a.out 2nd-été.out x vec2( pow( tan("
            .split(' ')
            .collect();
    let (mut rig, mut random, mut accepted) = (rig(), fastrand::Rng::with_seed(7), 0);
    for _ in 0..3000 {
        let jumble: String = (0..random.usize(1..7)).map(|_| *random.choice(&pieces).unwrap()).collect();
        accepted += usize::from(rig.attempt(&[&set("float/value", &jumble)]).1.is_empty());
        assert!(rig.numbers("float/out")[0].is_finite(), "{jumble}");
    }
    assert!(accepted > 100, "only {accepted} were expressions");
}
