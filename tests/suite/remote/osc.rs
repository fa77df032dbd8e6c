//! OSC in and out, against liblo.

use std::net::UdpSocket;
use std::process::Command;
use std::time::{Duration, SystemTime};

use rosc::{OscBundle, OscColor, OscPacket, OscTime};
use serde_json::json;

use super::SHOW;
use super::live::{Live, PATIENCE, message};
use crate::support::{Folder, Running, eventually};

fn bundle(timetag: OscTime, content: Vec<OscPacket>) -> OscPacket {
    OscPacket::Bundle(OscBundle { timetag, content })
}

#[test]
fn oscsend_drives_the_show_with_any_type_of_number() {
    let live = Live::of(SHOW, "", "");
    let sent = [
        ("/master f 0.3", "/master", json!(0.3)),
        ("/master d 0.75", "/master", json!(0.75)),
        ("/master F", "/master", json!(0.0)),
        ("/master h 1", "/master", json!(1.0)),
        ("/master s 0.5", "/master", json!(0.5)),
        ("/blackout f 1", "/blackout", json!(true)),
        ("/blackout F", "/blackout", json!(false)),
        ("/active/tint/position fi 0.25 1", "/active/tint/position", json!([0.25, 1.0])),
        ("/active/tint/position/y f 0.5", "/active/tint/position", json!([0.25, 0.5])),
        ("/active/tint/color iii 0 255 51", "/active/tint/color", json!([0.0, 1.0, 0.2, 1.0])),
        ("/active/tint/color s #0000ff", "/active/tint/color", json!([0.0, 0.0, 1.0, 1.0])),
        ("/active/tint/blend f 2", "/active/tint/blend", json!("screen")),
        ("/active/title/text i 42", "/active/title/text", json!("42")),
        ("/goto f 3", "/current", json!("stage")),
        ("/active/world/arm/position fff 1 2 3", "/scene/stage/world/arm/position", json!([1.0, 2.0, 3.0])),
        ("/cue f 12.1", "/note", json!("Wait for the door")),
        ("/goto S intro", "/current", json!("intro")),
        ("/goto sf CAFÉ 1", "/current", json!("Café")),
        ("/previous I", "/current", json!("intro")),
    ];
    for (line, address, value) in sent {
        live.oscsend(line);
        live.comes_to(address, value);
    }
    live.send(&message(
        "/active/tint/color",
        vec![OscColor { red: 255, green: 51, blue: 0, alpha: 102 }.into()],
    ));
    live.comes_to("/active/tint/color", json!([1.0, 0.2, 0.0, 0.4]));
}

#[test]
fn a_button_acts_once_however_short_its_press() {
    let live = Live::of(SHOW, "", "");
    for line in ["/next f 1", "/next f 0", "/goto f 0", "/cue f 0", "/goto sf stage 0", "/show/main/next F"] {
        live.oscsend(line);
    }
    let press = [1.0f32, 0.0].map(|state| message("/active/count/trigger", vec![state.into()]));
    live.settle();
    assert_eq!(live.get("/current"), "Café");
    live.post("/goto", json!("intro"));
    live.send(&bundle((0, 1).into(), press.into()));
    eventually(Some(1.0), || live.get("/active/count/out").as_f64());
    assert!(!live.folder.text("stderr").contains("error"), "{}", live.folder.text("stderr"));
}

#[test]
fn patterns_reach_attributes_objects_and_verbs() {
    let live = Live::of(SHOW, "", "");
    let opacities = || {
        ["intro/tint", "intro/title", "Café/tint", "stage/world/arm"]
            .map(|it| live.get(&format!("/scene/{it}/opacity")))
    };
    let sent = [
        ("/scene/*/tint/opacity f 0.5", [0.5, 1.0, 0.5, 1.0]),
        ("/scene/{intro,stage}/ti[!n]?e/opacity f 0.25", [0.5, 0.25, 0.5, 1.0]),
        ("/scene/stage/world/a*/opacity f 0", [0.5, 0.25, 0.5, 0.0]),
        ("/scene//opacity f 0.75", [0.75; 4]),
    ];
    for (line, expected) in sent {
        live.oscsend(line);
        eventually(expected.map(|it| json!(it)), opacities);
    }
    live.oscsend("/show/*/next");
    live.comes_to("/current", json!("Café"));
    live.refuses("/scene/*/nothing", json!(1), "matches nothing");
}

#[test]
fn a_fader_in_a_scene_is_recorded_once_and_replays() {
    let mut live = Live::of(SHOW, "", "--record take.jsonl");
    live.send(&message("/active/tint/opacity", vec![0.25f32.into()]));
    live.comes_to("/active/tint/opacity", json!(0.25));
    live.stop();
    let lines = live.recorded("/active/tint/opacity");
    assert_eq!(lines.iter().map(|line| &line["args"]).collect::<Vec<_>>(), [&json!([0.25])]);
    let frames = lines[0]["frame"].as_u64().unwrap() + 1;
    let replay = format!("render . --take take.jsonl --frames {frames} --watch /active/tint/opacity");
    let seen = live.folder.run(&replay).succeeds().watched("/active/tint/opacity");
    assert_eq!(seen[frames as usize - 1], 0.25);
}

#[test]
fn a_bundle_acts_in_one_frame_and_not_before_its_time() {
    let mut live = Live::of(SHOW, "", "--record take.jsonl");
    let due = SystemTime::now() + Duration::from_millis(700);
    let later = bundle(
        due.try_into().unwrap(),
        vec![message("/goto", vec!["stage".into()]), message("/grid", vec![true.into()])],
    );
    live.send(&bundle(
        (0, 1).into(),
        vec![message("/master", vec![0.5f32.into()]), later, message("/next", vec![])],
    ));
    live.comes_to("/current", json!("stage"));
    assert!(SystemTime::now() >= due);
    live.stop();
    let [master, next, goto, grid] =
        ["/master", "/next", "/goto", "/grid"].map(|it| live.recorded(it)[0]["frame"].as_u64());
    assert!(master == next && next <= goto && goto == grid);
}

#[test]
fn cues_keep_their_order_in_a_flood_whose_faults_are_counted_and_barely_printed() {
    let mut live = Live::of(SHOW, "", "--record take.jsonl");
    let places: Vec<i32> = (0..40).map(|round| round * round % 3 + 1).collect();
    for (round, place) in places.iter().enumerate() {
        let levels = (0..300).map(|step| message("/master", vec![(step as f32 / 299.0).into()]));
        let strays =
            (0..100).map(|step| message(&format!("/scene/intro/stray{round}-{step}/x"), vec![1.into()]));
        let mut content: Vec<_> = levels.chain(strays).collect();
        content.insert(150, message("/goto", vec![(*place).into()]));
        live.send(&bundle((0, 1).into(), content));
        for bytes in [&b"junk"[..], b"/master\0,f\0\0", b"#bundle\0\0\0\0\0\0\0\0\x01\0\0\0\x40/a\0\0"] {
            live.send_bytes(bytes);
        }
        // The system's own buffer may be small.
        if round % 4 == 3 {
            live.settle();
        }
    }
    assert_eq!(live.get("/master"), 1.0);
    let stats = &live.stop()["remote"];
    let cues: Vec<_> = live.recorded("/goto").into_iter().map(|line| line["args"][0].clone()).collect();
    assert_eq!(json!(cues), json!(places));
    assert_eq!([&stats["malformed"], &stats["refused"], &stats["dropped"]], [120, 4000, 0]);
    assert!(live.recorded("/master").len() <= 3 * places.len());
    let messages = live.folder.text("stderr");
    assert!((1..=100).contains(&messages.matches("stray").count()), "{messages}");
}

#[cfg(target_os = "linux")]
#[test]
fn oscdump_hears_what_the_show_sends_and_its_feedback() {
    // oscdump listens on every network.
    if !super::beyond_loopback::is_in_own_network() {
        return;
    }
    let port = "9001";
    let dumps = Folder::new();
    let mut dump = Command::new("oscdump");
    dump.args(["-L", port]).stdout(std::fs::File::create(dumps.path("dump")).unwrap());
    let _dump = Running::start(&mut dump);
    let cue = r#"{ scene = "stage", do = [
        { address = "/osc/desk/cue/1/go", args = [7, 0.5, "now", true] }, { address = "/osc/nobody/x" }] }]"#;
    let venue = format!(
        "[[osc.peer]]\nname = 'desk'\naddress = {port}\nfeedback = ['/blackout', '/current', '/active/t*/opacity']"
    );
    let live = Live::of(&SHOW.replace(r#""stage"]"#, cue), &venue, "");
    let hears = |line: &str| {
        eventually(Ok(()), || Some(dumps.text("dump")).filter(|all| !all.contains(line)).map_or(Ok(()), Err))
    };
    eventually(true, || {
        live.attempt("/toggle", json!("/blackout")).is_none()
            && dumps.text("dump").contains("/blackout f 1.0")
    });
    live.post("/fade", json!(["/active/title/opacity", 0.1, 0.25]));
    hears("/active/title/opacity f 0.250000");
    live.post("/goto", json!("stage"));
    hears("/current s \"stage\"");
    hears("/cue/1/go ifsT 7 0.500000 \"now\" #T");
    eventually(true, || live.folder.text("stderr").contains("unknown OSC peer `nobody`"));
}

#[test]
fn a_peer_asks_for_values_and_a_saved_venue_brings_new_peers() {
    let (live, peer) = (Live::of(SHOW, "", ""), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (mut buffer, address) = ([0; 256], peer.local_addr().unwrap());
    let mut next = || {
        let length = peer.set_read_timeout(PATIENCE).and_then(|()| peer.recv(&mut buffer)).unwrap();
        rosc::decoder::decode_udp(&buffer[..length]).unwrap().1
    };
    live.folder.write(
        "venue.toml",
        format!("[[osc.peer]]\nname = 'pad'\naddress = '{address}'\nfeedback = '/grid'"),
    );
    assert_eq!(next(), message("/grid", vec![0f32.into()]));
    live.oscsend("/listen s /master");
    assert_eq!(next(), message("/master", vec![1f32.into()]));
    live.oscsend("/ignore s /master");
    live.settle();
    live.post("/master", json!(0));
    live.post("/grid", json!(true));
    assert_eq!(next(), message("/grid", vec![1f32.into()]));
}
