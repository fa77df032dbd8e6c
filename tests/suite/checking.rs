//! `throwlight check`

use serde_json::{Value, json};

use crate::support::values::*;
use crate::support::*;

/// No GPU draws this a thousand times a second.
pub const HEAVY: &str = "fn shade(uv: vec2f) -> vec4f {
    var v = uv.x + time;
    for (var i = 0; i < 60; i++) { v = sin(v * 1.7 + uv.y) + cos(v); }
    return vec4f(v, v, v, 0.5);
}";

fn report(folder: &Folder, arguments: &str, code: i32) -> Value {
    serde_json::from_str(&folder.run(&format!("check . --json {arguments}")).ends(code, &[]).stdout).unwrap()
}

fn places(report: &Value) -> Vec<String> {
    let place =
        |it: &Value| format!("{}:{}", it["file"].as_str().unwrap().trim_start_matches("./"), it["line"]);
    report["problems"].as_array().unwrap().iter().map(place).collect()
}

#[test]
fn every_fault_is_found_at_once_with_its_line() {
    let layers = "layer = [\n{ source = 'gone.png' },\n{ source = 'cut.png' },\n{ source = 'bad.wgsl' },\n{ type = 'solid' },\n]";
    let folder = Folder::with_show(&one_scene(layers));
    folder.write("cut.png", b"\x89PNG\r\n").write("bad.wgsl", "fn shade(");
    folder.write("venue.toml", "[[output]]\ndisplay = 'HDMI-9'\n[[midi]]\nname = 'no-such-pads'\n[[input]]\nname = 'eye'\ncamera = 'no such camera'");
    let found = report(&folder, "", 1);
    assert_eq!(
        places(&found),
        ["show.toml:5", "show.toml:6", "show.toml:7", "venue.toml:2", "venue.toml:4", "venue.toml:7"]
    );
    assert_eq!((&found["ok"], &found["scenes"][0]["name"]), (&json!(false), &json!("s")));
    folder
        .write("show.toml", one_scene(&format!("colour = 1\n{layers}")))
        .write("venue.toml", "[[output]]\ngama = 2");
    assert_eq!(
        places(&report(&folder, "--headless", 1)),
        ["show.toml:4", "show.toml:6", "show.toml:8", "venue.toml:2"]
    );
}

#[test]
fn a_slow_scene_has_its_layer_blamed_and_fails_only_when_strict() {
    let folder = Folder::with_show(
        "size = [640, 360]\nfps = 1000\n[[scene]]\nname = 'first'\nseconds = 0.001\n[[scene]]\nname = 'slow'\ntransition = { type = 'fade', seconds = 60 }
        layer = [{ type = 'gradient' }, { source = 'heavy.wgsl' }, { type = 'solid', scale = 0.1, rotation = { expr = 'time * 90' } }]",
    );
    folder.write("heavy.wgsl", HEAVY);
    let found = report(&folder, "--headless", 0);
    let slow = &found["scenes"][1];
    assert_eq!(
        [&found["ok"], &slow["holds"], &slow["blame"], &slow["budget_ms"]],
        [&json!(true), &json!(false), &json!("heavy"), &json!(1.0)]
    );
    assert!(
        slow["transition_ms"].as_f64().unwrap() > 1.0 && slow["advice"].as_str().unwrap().contains("`heavy`"),
        "{slow}"
    );
    assert_eq!(report(&folder, "--headless --strict", 1)["ok"], false);
}

#[test]
fn flashing_is_warned_of_and_the_sheet_has_every_scene() {
    let flashing = |name: &str, keys: &str, frequency: u8| {
        let lfo = node("f", "lfo", &format!("shape = 'square'; frequency = {frequency}"));
        format!(
            "[[scene]]\nname = '{name}'\n{}{lfo}",
            solid("flash", &format!("opacity = {{ from = 'f.out' }}; {keys}"))
        )
    };
    let scenes = [
        flashing("three", "", 3),
        flashing("five", "", 5),
        flashing("small", "scale = 0.3", 10),
        flashing("dim", "color = '#404040'", 10),
    ];
    let folder = Folder::with_show(&format!(
        "size = [32, 18]\nfps = 30\n{}{}",
        scenes.concat(),
        plain_scenes(&[("red", RED)])
    ));
    let found = report(&folder, "--headless --sheet sheet.png", 0);
    assert_eq!(found["warnings"].as_array().unwrap().len(), 1, "{found}");
    assert!(found["warnings"][0]["message"].as_str().unwrap().starts_with("`five` flashes 5 times"));
    let sheet = folder.picture("sheet.png");
    assert_eq!((sheet.dimensions(), sheet.get_pixel(328 + 168, 212 + 98).0), ((992, 432), RED));
}

#[test]
fn blame_finds_a_layer_that_another_shows_or_that_is_fused_into_an_effect() {
    let folder = Folder::with_show(
        "size = [160, 90]\nfps = 1000
        [[scene]]\nname = 'shown'
        layer = [{ source = 'heavy.wgsl', visible = false }, { type = 'gradient' }, { source = { from = 'heavy.out' } }]
        [[scene]]\nname = 'fused'\neffects = [{ type = 'invert' }]
        layer = [{ type = 'gradient' }, { source = 'heavy.wgsl' }, { type = 'solid', opacity = 0.5 }]
        [[scene]]\nname = 'effect'\neffects = [{ type = 'invert' }, { source = 'slow.wgsl' }]
        layer = [{ type = 'gradient' }, { type = 'solid', opacity = 0.5 }]
        [[scene]]\nname = 'own'\nlayer = [{ type = 'gradient', effects = [{ source = 'slow.wgsl' }] }]",
    );
    let heavier = HEAVY.replace("60", "300");
    folder.write("heavy.wgsl", &heavier);
    folder.write(
        "slow.wgsl",
        heavier.replace("uv: vec2f", "uv: vec2f, input: vec4f").replace("uv.x", "input.x"),
    );
    let found = report(&folder, "--headless", 0);
    let blamed = found["scenes"].as_array().unwrap().iter().map(|scene| scene["blame"].clone());
    assert_eq!(blamed.collect::<Value>(), json!(["heavy", "heavy", "slow", "gradient"]), "{found}");
    let names_effects = |scene: usize| found["scenes"][scene].to_string().contains("lighten its effects");
    assert_eq!([1, 3].map(names_effects), [false, true], "{found}");
}
