//! Every type of value node, against arithmetic done by hand.

use crate::support::values::*;
use crate::support::{Folder, Rig};

/// The one node `n`, at ten frames a second.
fn rig(of_type: &str, keys: &str) -> Rig {
    Rig::of_text(&format!("fps = 10\n{}", one_scene(&node("n", of_type, keys))))
}

#[track_caller]
fn check(of_type: &str, keys: &str, commands: &[&str], expected: &[f64]) {
    let commands: Vec<String> = commands.iter().map(|line| line.replace('@', "/active/n/")).collect();
    let found = rig(of_type, keys).course("n/out", &commands.iter().map(String::as_str).collect::<Vec<_>>());
    assert_numbers(&format!("{of_type} {keys}"), &found, expected);
}

#[test]
fn plain_nodes_do_their_sums() {
    let cases: &[(&str, &str, &[f64])] = &[
        ("color", "value = '#ff000033'", &[1.0, 0.0, 0.0, 0.2]),
        ("add", "a = 2; b = 0.5", &[2.5]),
        ("subtract", "kind = 'vec2'; a = [1, 2]; b = [3, 1]", &[-2.0, 1.0]),
        ("multiply", "kind = 'vec3'; a = [1, 2, 3]", &[1.0, 2.0, 3.0]),
        ("multiply", "a = 1e30; b = 1e30", &[0.0]),
        ("divide", "kind = 'vec3'; a = [1, 1, 0]; b = [4, 0, 0]", &[0.25, 0.0, 0.0]),
        ("modulo", "kind = 'vec3'; a = [7, -1, 1]; b = [3, 3, 0]", &[1.0, 2.0, 0.0]),
        ("power", "kind = 'vec2'; a = [2, -1]; b = [10, 0.5]", &[1024.0, 0.0]),
        ("min", "a = 2; b = -1", &[-1.0]),
        ("max", "a = 2; b = -1", &[2.0]),
        ("select", "on = 5; off = 3", &[3.0]),
        ("select", "kind = 'color'; on = 'blue'; condition = true", &[0.0, 0.0, 1.0, 1.0]),
        ("combine", "x = 1; z = 3", &[1.0, 0.0, 3.0, 0.0]),
        ("remap", "input = 15; input_min = 10; input_max = 30; min = 8; max = 0", &[6.0]),
        ("remap", "input = 2", &[1.0]),
        ("remap", "input = 2; clamp = false; max = 3", &[6.0]),
        ("remap", "input = 2; input_max = 0; min = 4", &[4.0]),
    ];
    cases.iter().for_each(|(of_type, keys, expected)| check(of_type, keys, &[""], expected));
    let tests = ["greater", "at-least", "less", "at-most", "equal", "unequal"];
    for (test, holds) in tests.iter().zip([[0, 0, 1], [0, 1, 1], [1, 0, 0], [1, 1, 0], [0, 1, 0], [1, 0, 1]])
    {
        check("compare", &format!("b = 1; test = '{test}'"), &["", "@a 1", "@a 2"], &holds.map(f64::from));
    }
    let mut split = rig("split", "input = [1, 2, 3, 4]");
    assert_eq!(
        ["x", "y", "z", "w"].map(|axis| split.course(&format!("n/{axis}"), &[""])[0]),
        [1.0, 2.0, 3.0, 4.0]
    );
}

#[test]
fn an_lfo_has_four_shapes_and_never_jumps() {
    check("lfo", "frequency = 2.5", &[""; 5], &[0.5, 1.0, 0.5, 0.0, 0.5]);
    check(
        "lfo",
        "frequency = 1.25; shape = 'triangle'",
        &[""; 8],
        &[0.5, 0.75, 1.0, 0.75, 0.5, 0.25, 0.0, 0.25],
    );
    check("lfo", "frequency = 2.5; shape = 'square'; min = -1", &[""; 5], &[1.0, 1.0, -1.0, -1.0, 1.0]);
    check("lfo", "frequency = 2.5; shape = 'saw'; phase = 0.5; max = 4", &[""; 4], &[2.0, 3.0, 0.0, 1.0]);
    let changes = ["", "", "@frequency 3", "", "@frequency 0", "", "@frequency -1", ""];
    check("lfo", "shape = 'saw'", &changes, &[0.0, 0.1, 0.2, 0.5, 0.8, 0.8, 0.8, 0.7]);
}

#[test]
fn keyframes_ease_and_repeat() {
    let eases = [
        ("linear", [0.25, 0.5, 0.75]),
        ("step", [0.0; 3]),
        ("in", [1.0 / 64.0, 0.125, 27.0 / 64.0]),
        ("out", [37.0 / 64.0, 0.875, 63.0 / 64.0]),
        ("in-out", [0.0625, 0.5, 0.9375]),
        ("sine", [0.146447, 0.5, 0.853553]),
        ("back", [0.859375, 1.125, 1.078125]),
        ("elastic", [1.0, 1.125, 1.0]),
    ];
    for (ease, [a, b, c]) in eases {
        check(
            "keyframes",
            &format!("keys = [[0, 0], [0.4, 1, '{ease}']]"),
            &[""; 6],
            &[0.0, a, b, c, 1.0, 1.0],
        );
    }
    let keys = "keys = [[0, 0], [0.25, 5]]";
    check("keyframes", &format!("{keys}; end = 'loop'"), &[""; 5], &[0.0, 2.0, 4.0, 1.0, 3.0]);
    check("keyframes", &format!("{keys}; end = 'bounce'"), &[""; 7], &[0.0, 2.0, 4.0, 4.0, 2.0, 0.0, 2.0]);
    check("keyframes", keys, &["/seek 9", "", "/seek 0.1", "@speed 0;@offset 0.2"], &[5.0, 5.0, 2.0, 4.0]);
    check(
        "keyframes",
        "kind = 'vec2'; keys = [[0.1, [1, 2]], [0.3, [3, 0]]]",
        &[""; 3],
        &[1.0, 2.0, 1.0, 2.0, 2.0, 1.0],
    );
    let faults = faults_of(&one_scene(&node("n", "keyframes", "keys = [[2, 0], [1, 0]]")));
    assert_eq!(faults, ["7: `keys`: the key at 1 s comes after that at 2 s"]);
}

#[test]
fn smoothing_is_exponential_and_arrives() {
    let left = |frames: f64| (-frames * 0.1 / 0.5_f64).exp();
    let expected = [2.0, 0.0, 2.0 * left(1.0), 1.0 - left(1.0), 2.0 * left(2.0), 1.0 - left(2.0)];
    check("smooth", "kind = 'vec2'; input = [2, 0]; seconds = 0.5", &["", "@input 0, 1", ""], &expected);
    check("smooth", "seconds = 0", &["", "@input 3"], &[0.0, 3.0]);
    let mut rig = rig("smooth", "input = 1");
    rig.course("n/out", &["", "/active/n/input 0"]);
    rig.frame = 100;
    assert_eq!(rig.course("n/out", &[""]), [0.0]);
}

#[test]
fn an_envelope_follows_its_gate_or_a_trigger() {
    let keys = "attack = 0.2; decay = 0.2; sustain = 0.5; release = 0.2";
    let gated = ["", "@gate 1", "", "", "", "", "", "@gate 0", "", "", ""];
    check("envelope", keys, &gated, &[0.0, 0.0, 0.5, 1.0, 0.75, 0.5, 0.5, 0.5, 0.25, 0.0, 0.0]);
    check("envelope", keys, &["@trigger", "", "", "", "", "", ""], &[0.0, 0.5, 1.0, 0.75, 0.5, 0.25, 0.0]);
    check("envelope", keys, &["@gate 1", "@gate 0", "", ""], &[0.0, 0.5, 0.25, 0.0]);
    check("envelope", "attack = 0; decay = 0; release = 0.2", &["@trigger", "", ""], &[1.0, 0.5, 0.0]);
}

#[test]
fn triggers_count_and_sample() {
    let presses = ["", "@trigger", "@trigger 1", "@trigger 0", "", "@trigger", "@trigger", "@reset"];
    check("counter", "start = 1; length = 3", &presses, &[1.0, 2.0, 3.0, 3.0, 3.0, 1.0, 2.0, 1.0]);
    check("counter", "step = -2", &["@trigger", "@trigger"], &[-2.0, -4.0]);
    // A level that is on from the start is no edge.
    check(
        "counter",
        "trigger = { expr = 'time < 0.15 || time > 0.25' }",
        &[""; 5],
        &[0.0, 0.0, 0.0, 1.0, 1.0],
    );
    check(
        "sample-and-hold",
        "input = { expr = '1 + time' }",
        &["", "", "@trigger", ""],
        &[1.0, 1.0, 1.2, 1.2],
    );
}

#[test]
fn a_delay_is_one_frame_late_and_closes_a_loop() {
    check(
        "delay",
        "kind = 'vec2'; input = [1, 2]",
        &["", "@input 3, 4", ""],
        &[0.0, 0.0, 1.0, 2.0, 3.0, 4.0],
    );
    // Freezing works out the last frame a second time.
    let commands = ["", "", "/freeze 1", "/add \"/active/other\", \"lfo\"", ""];
    check("delay", "input = { expr = 'n.out * 2 + 1' }", &commands, &[0.0, 1.0, 3.0, 7.0, 15.0]);
}

#[test]
fn random_values_are_even_and_noise_is_smooth() {
    let drawn = rig("random", "min = 2; max = 6").course("n/out", &["/active/n/trigger"; 400]);
    for quarter in [2.0, 3.0, 4.0, 5.0] {
        let count = drawn.iter().filter(|number| number.floor() == quarter).count();
        assert!((70..130).contains(&count), "{count} of 400 are {quarter} and a bit");
    }
    let course = |keys: &str| rig("noise", keys).course("n/out", &[""; 200]);
    let (first, other) = (course("min = -1"), course("min = -1; seed = 1"));
    // The steepest slope of the quintic is 15/8, over a range of 2, a tenth of a cycle a frame.
    assert!(first.windows(2).all(|pair| (pair[1] - pair[0]).abs() <= 0.375 && pair[0].abs() <= 1.0));
    assert!(first.iter().any(|number| *number > 0.5) && first.iter().any(|number| *number < -0.5));
    assert!(first == course("min = -1") && first != other);
}

fn show_that_steers_itself() -> String {
    let go = |to: &str| {
        node(
            "go",
            "command",
            &format!("trigger = {{ expr = 'time > 0' }}; address = '/goto'; args = ['{to}']"),
        )
    };
    format!("{}[[scene]]\nname = 't'\n{}", one_scene(&go("t")), go("s"))
}

#[test]
fn a_command_node_acts_in_the_next_frame() {
    let mut rig = Rig::of_text(&show_that_steers_itself());
    assert_eq!([(); 6].map(|()| rig.scene_after(&[])), ["s", "s", "t", "t", "s", "s"]);
    rig.frame = 102;
    assert_eq!(rig.scene_after(&[]), "t");

    let fires_itself = top_node("go", "command", "address = '/show/go/trigger'");
    let mut rig = Rig::of_scene(&[node("n", "counter", "trigger = { from = 'go.trigger' }"), fires_itself]);
    assert_eq!(rig.course("n/out", &["/show/go/trigger", "", ""]), [1.0, 2.0, 3.0]);
}

#[test]
fn a_refused_command_is_traced_to_its_node() {
    let mut rig = rig("command", "address = '/goto'; args = 'finale'");
    rig.step(&["/active/n/trigger"]);
    assert!(rig.attempt(&[]).1[0].contains("show.toml:8: unknown scene `finale`"));
}

#[test]
fn a_take_leaves_out_what_nodes_send() {
    let folder = Folder::with_show(&show_that_steers_itself());
    folder.write("in.jsonl", r#"{"frame": 0, "address": "/master", "args": [0.5]}"#);
    folder.run("run . --headless --for 0.3 --take in.jsonl --record out.jsonl").succeeds();
    let take = folder.text("out.jsonl");
    assert!(take.contains("/master") && !take.contains("/goto"), "{take}");
}
