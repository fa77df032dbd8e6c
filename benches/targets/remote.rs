//! What control over the network costs the frame thread, and how soon it answers.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::time::{Duration, Instant};

use rosc::{OscMessage, OscPacket};
use serde_json::Value;

use crate::measure::{Report, Run, median, milliseconds};

const MESSAGES_A_SECOND: u32 = 20_000;
const SECONDS: f64 = 4.0;
const FRAME_MS: f64 = 16.7;

/// One exchange. `None` while nothing listens.
fn http(server: SocketAddr, line: &str, body: &str) -> Option<Vec<u8>> {
    let (mut stream, mut answer) = (TcpStream::connect(server).ok()?, Vec::new());
    let head =
        format!("{line} HTTP/1.1\r\nHost: {server}\r\nConnection: close\r\nContent-Length: {}", body.len());
    stream
        .write_all(format!("{head}\r\n\r\n{body}").as_bytes())
        .and_then(|()| stream.read_to_end(&mut answer))
        .ok()?;
    assert!(answer.starts_with(b"HTTP/1.1 200"), "{}", String::from_utf8_lossy(&answer));
    Some(answer)
}

/// Plays `scenes` scenes of four layers each while `drive` runs, and gives the statistics.
fn play(scenes: usize, options: &[&str], drive: impl FnOnce(SocketAddr)) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let layers: String = (0..4)
        .map(|n| format!("[[scene.layer]]\nname = 'l{n}'\ntype = 'gradient'\nopacity = 0.5\n"))
        .collect();
    let show: String = (0..scenes).map(|n| format!("[[scene]]\nname = 's{n}'\n{layers}")).collect();
    std::fs::write(folder.path().join("show.toml"), format!("size = [64, 36]\n{show}")).unwrap();
    let server = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let port = server.to_string();
    let run = Run::start(folder.path(), SECONDS, &[&["--osc", &port, "--http", &port], options].concat());
    while http(server, "GET /api/master", "").is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    drive(server);
    run.stats()
}

/// A datagram for each message, evenly, until the show is over.
fn flood(server: SocketAddr, address: impl Fn(u32) -> String) {
    let (socket, started) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Instant::now());
    for count in 0..(f64::from(MESSAGES_A_SECOND) * SECONDS) as u32 {
        let message =
            OscMessage { addr: address(count), args: vec![(0.1 + (count % 797) as f32 / 1000.0).into()] };
        socket.send_to(&rosc::encoder::encode(&OscPacket::Message(message)).unwrap(), server).ok();
        if count % 20 == 0 {
            std::thread::sleep(
                (Duration::from_secs(count.into()) / MESSAGES_A_SECOND).saturating_sub(started.elapsed()),
            );
        }
    }
}

pub fn osc_flood(report: &mut Report) {
    type Address = fn(u32) -> String;
    let every_fader: Address = |n| format!("/scene/s{}/l{}/opacity", n / 4 % 300, n % 4);
    let cases: [(&str, usize, &[&str], Address); 5] = [
        ("4 faders", 3, &[], |n| format!("/active/l{}/opacity", n % 4)),
        ("1,200 faders", 300, &[], every_fader),
        ("the same, recorded", 300, &["--record", "take.jsonl"], every_fader),
        ("a pattern", 300, &[], |_| "/active/*/opacity".into()),
        ("unknown addresses", 300, &[], |n| format!("/scene/s1/x{n}/opacity")),
    ];
    for (name, scenes, options, address) in cases {
        let stats = play(scenes, options, |server| flood(server, address));
        let (remote, what) = (&stats["remote"], format!("20,000 OSC a second, {name}: ms a frame"));
        let detail = format!(
            "p99 {}; whole frame {}; {} received, {} late frames",
            remote["cpu_ms"]["p99"], stats["cpu_ms"]["p50"], remote["received"], stats["late_frames"]
        );
        report.at_most(&what, remote["cpu_ms"]["p50"].as_f64().unwrap(), 0.3, &detail);
    }
}

pub fn http_answers(report: &mut Report) {
    for scenes in [3, 300] {
        let mut lines = Vec::new();
        let stats = play(scenes, &[], |server| {
            let time = |line: &str, body: &str| {
                let started = Instant::now();
                let bytes = http(server, line, body).unwrap().len();
                (milliseconds(started.elapsed()), bytes)
            };
            for (line, body) in [("POST /api", r#"{"address": "/next"}"#), ("GET /api/current", "")] {
                // At any point of a frame.
                let once = |_| {
                    std::thread::sleep(Duration::from_micros(fastrand::u64(..16_667)));
                    time(line, body).0
                };
                lines.push((
                    format!("{line}, {scenes} scenes: ms"),
                    median((0..25).map(once).collect()),
                    FRAME_MS,
                    String::new(),
                ));
            }
            let (tree, bytes) = time("GET /", "");
            lines.push((
                format!("the OSCQuery tree, {scenes} scenes: ms"),
                tree,
                1000.0,
                format!("{} kB", bytes / 1000),
            ));
            let thumbnails = (0..3).map(|n| time(&format!("GET /remote/thumbnail/s{n}"), "").0).collect();
            lines.push((
                format!("a thumbnail, {scenes} scenes: ms"),
                median(thumbnails),
                1000.0,
                String::new(),
            ));
        });
        lines.into_iter().for_each(|(what, ms, target, detail)| report.at_most(&what, ms, target, &detail));
        let detail = format!("remote control took at most {} ms of one", stats["remote"]["cpu_ms"]["max"]);
        report.at_most("meanwhile: late frames", stats["late_frames"].as_f64().unwrap(), 0.0, &detail);
    }
}
