//! The phone remote, in Chromium with touch emulation.

use serde_json::json;

use super::VENUE;
use super::browser::Phone;
use super::live::Live;
use crate::support::eventually;

const SHOW: &str = r##"
size = [64, 36]
fps = 20

[[scene]]
name = "dawn"
label = "Dawn over the harbour"
[[scene.layer]]
name = "sky"
type = "gradient"
start_color = "#1b2a6b"
end_color = "#ff9a4d"
angle = 90
effects = [{ type = "vignette" }]

[[scene]]
name = "storm"
layer = [{ name = "cells", type = "cells" }]

[[scene]]
name = "finale"
layer = [{ name = "plasma", type = "plasma" }]

[[setlist]]
name = "act"
scenes = [
    { scene = "dawn", cue = "1", note = "House to half" },
    { scene = "storm", cue = "12.5", note = "On the <b>second</b> thunderclap, after Prospero has left by the trap" },
    { scene = "finale", cue = "20" },
]
"##;

/// Whether every scene in view has its picture.
const HAS_PICTURES: &str = "[...document.querySelectorAll('.picture')].every((one) => {
    const { top, bottom } = one.getBoundingClientRect(), view = document.querySelector('main').getBoundingClientRect();
    return bottom <= view.top || top >= view.bottom || one.style.backgroundImage !== '';
})";

#[test]
fn a_finger_plays_the_show_and_maps_it() {
    let mut live = Live::of(SHOW, VENUE, "--record take.jsonl");
    let mut phone = Phone::open(live.http);
    phone.reads("#current", "Dawn over the harbour");
    phone.sees(HAS_PICTURES, json!(true));
    phone.look("scenes");
    phone.tap("#next");
    phone.reads("#cue", "12.5");
    phone.reads("#note", live.get("/note").as_str().unwrap());
    phone.tap("[data-scene=finale]");
    live.comes_to("/current", json!("finale"));
    phone.tap("#random");
    eventually(true, || live.get("/current") != "finale");
    phone.tap("#tap");
    phone.tap("#blackout");
    live.comes_to("/blackout", json!(true));
    let [.., width, _] = phone.find("#master .fader");
    phone.press("#master .fader", [-width / 4.0, 0.0]);
    phone.lift();
    phone.reads("#master output", "0.75");
    eventually(true, || (live.get("/master").as_f64().unwrap() - 0.75).abs() < 0.01);
    phone.turn_to("cues");
    phone.tap("[data-cue='12.5']");
    phone.reads("#current", "storm");
    phone.look("cues");

    live.post("/blackout", json!(0));
    phone.turn_to("sliders");
    phone.reads("#sliders h2", "cells");
    live.post("/goto", json!("dawn"));
    phone.reads("#sliders h2", "sky");
    phone.press("#sliders [aria-label=opacity]", [-100.0, 0.0]);
    phone.lift();
    eventually(true, || live.get("/scene/dawn/sky/opacity").as_f64() < Some(0.8));
    live.post("/active/sky/opacity", json!(0.4));
    phone.reads("#sliders [aria-label=opacity] output", "0.40");
    phone.look("sliders");

    phone.turn_to("corners");
    phone.find(".handle");
    phone.sees("document.querySelector('#pin').value", json!("left/wall"));
    let [.., width, height] = phone.find("#frame");
    let is_near = |x: f64, y: f64| {
        let [seen_x, seen_y]: [f64; 2] =
            serde_json::from_value(live.get("/venue/left/wall/corner2")).unwrap();
        (seen_x - x).hypot(seen_y - y) < 0.01
    };
    phone.press(".handle:nth-of-type(2)", [-width * 0.2, height * 0.2]);
    eventually(true, || is_near(0.7, 0.3));
    assert_eq!(live.folder.text("venue.toml"), VENUE);
    phone.lift();
    eventually(true, || live.folder.text("venue.toml") != VENUE);
    phone.look("corners");
    phone.hold(780, 360);
    phone.look("corners-landscape");
    assert!(is_near(0.7, 0.3) && live.folder.text("venue.toml").contains("# plaster"));
    phone.tap("#undo");
    eventually(VENUE.into(), || live.folder.text("venue.toml"));
    eventually(true, || is_near(0.9, 0.1));
    phone.turn_to("sliders");
    phone.find("#sliders .fader");
    phone.look("sliders-landscape");
    live.stop();
    assert_eq!(["/next", "/random", "/tap"].map(|address| live.recorded(address).len()), [1; 3]);
    phone.reads("#state", "Reconnecting");
}

#[test]
fn three_hundred_scenes_with_awkward_names_stay_text() {
    let labels = [
        "<img src=x onerror=\"document.title='run'\">",
        "</span><script>document.title='run'</script>",
        "Donaudampfschifffahrtsgesellschaftskapitänsmützenabzeichenpolitur",
        "مشهد الافتتاح",
        "a \"quoted\" & 'odd' ${name}",
    ];
    let scene = |index: usize| {
        let label = labels.get(index).map_or_default(|label| format!("label = {}\n", json!(label)));
        let [from, to] = [index * 47 % 360, index * 47 % 360 + 70];
        let layer = format!(
            "type = 'gradient', start_color = 'hsl({from} 60% 20%)', end_color = 'hsl({to} 70% 55%)'"
        );
        format!("[[scene]]\nname = 'Szène-{index}'\n{label}layer = [{{ {layer} }}]\n")
    };
    let live = Live::of(
        &format!("size = [32, 18]\nfps = 20\n{}", (0..300).map(scene).collect::<String>()),
        "",
        "--locked",
    );
    let mut phone = Phone::open(live.http);
    phone.reads("#current", labels[0]);
    assert_eq!(
        phone.evaluate("[...document.querySelectorAll('.scene')].slice(0, 5).map((one) => one.textContent)"),
        json!(labels)
    );
    phone.sees(HAS_PICTURES, json!(true));
    phone.look("many");
    phone.hold(780, 360);
    phone.sees(HAS_PICTURES, json!(true));
    phone.look("many-landscape");
    phone.hold(320, 568);
    phone.look("many-small");
    let facts =
        "[document.title, document.images.length, document.querySelector('[aria-controls=corners]').hidden]";
    assert_eq!(phone.evaluate(facts), json!(["Throwlight", 0, true]));
    phone.evaluate("Object.assign(document.querySelector('#search'), { value: 'SZÈNE-299' }).dispatchEvent(new Event('input'))");
    phone.tap(".scene:not([hidden])");
    live.comes_to("/current", json!("Szène-299"));
}
