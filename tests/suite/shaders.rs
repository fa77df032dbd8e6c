//! Users' WGSL: its contract, its parameters and its faults.

use serde_json::json;

use crate::support::*;

const PARAMS: &str = "
var<private> level = 0.2;             // @param 0..1 How red
var<private> steps = 2;               // @param 0..5
var<private> on = true;               // @param
var<private> tint = vec3f(0, 0, 0.4); // @color
fn shade(uv: vec2f) -> vec4f { return vec4f(vec3f(level, f32(steps) * 0.2 * f32(on), 0.0) + tint, 1.0); }";

fn with_shader(code: &str, layers: &str) -> Folder {
    let folder = Folder::with_show(&format!(
        "size = [16, 8]\nfps = 10\ntime_period = 2\n[[scene]]\nlayer = [{layers}]"
    ));
    folder.write("own.wgsl", code);
    folder
}

#[test]
fn a_shader_gets_uv_from_the_top_left_the_resolution_and_a_time_that_wraps() {
    let code =
        "fn shade(uv: vec2f) -> vec4f { return vec4f(vec3f(uv * resolution * 10, time * 100) / 255, 1); }";
    let mut rig = Rig::open(&with_shader(code, "{ source = 'own.wgsl' }"));
    for (frame, blue) in [(0, 0), (19, 190), (23, 30), (158_112_007, 70)] {
        rig.frame = frame;
        assert_pixels("ramps", &rig.picture(&[]), 0, |x, y| Some([x as u8 * 10 + 5, y as u8 * 10 + 5, blue]));
    }
}

#[test]
fn parameters_come_from_the_shader_the_show_and_commands() {
    let mut rig = Rig::open(&with_shader(PARAMS, "{ source = 'own.wgsl', params = { steps = 3 } }"));
    assert_eq!(centre(&rig.picture(&[])), [51, 153, 102]);
    assert_eq!(
        centre(&rig.picture(&["/active/own/params/on 0", "/active/own/params/level 9"])),
        [255, 0, 102]
    );
    assert_eq!(centre(&rig.picture(&["/active/own/params/tint \"lime\""])), YELLOW);
    assert_eq!(rig.read("/active/own/params/level"), 1.0);
}

#[test]
fn inspect_lists_the_parameters_whatever_ends_the_lines() {
    let printed =
        with_shader(&PARAMS.replace('\n', "\r"), "").run("inspect own.wgsl --json").succeeds().stdout;
    let inputs = &serde_json::from_str::<serde_json::Value>(&printed).unwrap()["inputs"];
    let level = json!({ "name": "level", "type": "float", "default": 0.2, "min": 0.0, "max": 1.0, "help": "How red" });
    assert_eq!(inputs[0], level);
    assert_eq!([1, 2, 3].map(|index| &inputs[index]["type"]), ["int", "bool", "color"]);
}

#[test]
fn fused_shaders_share_neither_names_nor_values() {
    // Each of these names is also one of the compositor's own.
    let code = "var<private> uniforms = 0.2; // @param
        struct Spot { over: f32 }
        const TINY = 1.0;
        fn picture(spot: Spot) -> f32 { uniforms += spot.over; return uniforms * TINY; }
        fn shade(uv: vec2f) -> vec4f { return vec4f(picture(Spot(0.2)), modf(1.2).fract, 0.0, 1.0); }";
    let layers = "{ source = 'own.wgsl' }, { source = 'own.wgsl', blend = 'add', params = { uniforms = 0 } }";
    let mut rig = Rig::open(&with_shader(code, layers));
    assert_eq!(rig.step(&[]).draw_calls, 1);
    assert_eq!(centre(&rig.picture(&[])), [153, 102, 0]);
}

#[test]
fn colours_out_of_range_do_not_spoil_the_layers_below() {
    let code = "fn shade(uv: vec2f) -> vec4f { return vec4f(9.0, -9.0, sqrt(-1.0 - uv.x), 0.2); }";
    let mut rig = Rig::open(&with_shader(code, "{ type = 'solid' }, { source = 'own.wgsl' }"));
    assert_eq!(centre(&rig.picture(&[])), [255, 204, 204]);
}

#[test]
fn a_faulty_shader_is_named_with_its_line() {
    const SHADE: &str = "fn shade(uv: vec2f) -> vec4f { return vec4f(1.0); }";
    for (code, parts) in [
        ("fn shade(uv: vec2f) -> vec4f {\n  return vec4f(tmie);\n}".into(), ["own.wgsl:2", "tmie"]),
        ("fn shade(uv: vec2f) -> vec4f {\n  return vec4f(1.0);\n".into(), ["own.wgsl:2", "expected"]),
        ("\nfn shade(uv: vec3f) -> vec4f { return vec4f(1.0); }".into(), ["own.wgsl:2", "uv: vec2f"]),
        (
            "fn shade(uv: vec2f) -> vec4f {\n\n  discard;\n  return vec4f(); }".into(),
            ["own.wgsl:3", "alpha of 0"],
        ),
        (String::new(), ["own.wgsl", "fn shade"]),
        (format!("{SHADE}\n@group(0) @binding(0) var<uniform> a: f32;"), ["own.wgsl:2", "binds nothing"]),
        (format!("{SHADE}\nvar<private> a = 1.0; // @parma"), ["own.wgsl:2", "did you mean `@param`?"]),
        (format!("{SHADE}\nvar<private> a = 3.0; // @param 0..1"), ["own.wgsl:2", "outside 0..1"]),
        (format!("{SHADE}\nconst a = 1.0; // @param"), ["own.wgsl:2", "var<private>"]),
    ] {
        with_shader(&code, "{ source = 'own.wgsl' }").run("render . -o out.png").ends(1, &parts);
    }
    with_shader(PARAMS, "{ source = 'own.wgsl', params = { levle = 1 } }")
        .run("render . -o out.png")
        .ends(1, &["show.toml:5", "did you mean `level`?"]);
}

fn returning(before: &str, level: &str) -> String {
    format!("fn shade(uv: vec2f) -> vec4f {{\n{before} return vec4f(vec3f({level}), 1.0);\n}}")
}

#[test]
fn code_that_nests_without_end_is_refused_with_its_line() {
    for count in [300, 50_000] {
        for code in [
            returning("", &("uv.x + ".repeat(count) + "1")),
            returning("", &("- ".repeat(count) + "uv.x")),
            returning("", &format!("{}uv.x{}", "sin(".repeat(count), ")".repeat(count))),
            returning("", &format!("uv{}.x", ".yx".repeat(count * 4))),
            returning(&("if uv.x > 1 {} else ".repeat(count) + "{}"), "1"),
        ] {
            with_shader(&code, "").run("inspect own.wgsl").ends(1, &["own.wgsl:2", "too deeply"]);
        }
    }
}

#[test]
fn code_that_a_driver_would_never_finish_is_refused() {
    let doubling =
        (0..40).map(|n| format!("fn step{n}(x: f32) -> f32 {{ return step{0}(step{0}(x)); }}", n + 1));
    let doubling = String::from_iter(doubling) + "fn step40(x: f32) -> f32 { return sin(x); }";
    let wrapping = String::from_iter((0..99).map(|n| format!("struct S{n} {{ inner: S{} }}", n + 1)));
    for code in [
        returning("", "step0(uv.x)") + &doubling,
        returning("", "1") + &String::from_iter((0..2000).map(|n| format!("fn nothing{n}() {{}}"))),
        returning("var table: array<f32, 2000000>;", "table[u32(uv.x)]"),
        returning("var nest: S0;", "1") + &wrapping + "struct S99 { level: f32 }",
    ] {
        with_shader(&code, "").run("inspect own.wgsl").ends(1, &["own.wgsl", "past the limit"]);
    }
}

#[test]
fn long_code_that_does_not_nest_is_accepted() {
    let rule = format!("// {0}\n/* {0} /* ( */ ( */", "-".repeat(2000));
    let statements = "if uv.x > -1.0 { level += 0.0005; }".repeat(400);
    let table = format!("const TABLE = array({});", "-0.5, ".repeat(1500));
    let code = returning(
        &format!("{rule} var level = 0.0; {statements}"),
        &("0.01 * uv.x / uv.x + ".repeat(60) + "level"),
    );
    assert_eq!(
        centre(&Rig::open(&with_shader(&(code + &table), "{ source = 'own.wgsl' }")).picture(&[])),
        [204; 3]
    );
}
