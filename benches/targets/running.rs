//! The real program, run headless against the clock.

use std::time::{Duration, Instant};

use crate::layers::{scene, write_images};
use crate::measure::{Report, Run};

pub fn still_scene(report: &mut Report) {
    let folder = tempfile::tempdir().unwrap();
    write_images(folder.path(), 4);
    std::fs::write(folder.path().join("show.toml"), scene("a", 0..4)).unwrap();
    let run = Run::start(folder.path(), 12.0, &[]);
    std::thread::sleep(Duration::from_secs(6));
    let (started, before) = (Instant::now(), run.cpu());
    std::thread::sleep(Duration::from_secs(5));
    let share = (run.cpu() - before).as_secs_f64() / started.elapsed().as_secs_f64();
    report.at_most(
        "a still scene: % of a core",
        share * 100.0,
        5.0,
        &format!("{} frames", run.stats()["frames"]),
    );
}

pub fn random_cuts(report: &mut Report) {
    let folder = tempfile::tempdir().unwrap();
    let take: String =
        (1..=1000).map(|frame| format!("{{\"frame\": {frame}, \"address\": \"/random\"}}\n")).collect();
    std::fs::write(folder.path().join("cuts.jsonl"), take).unwrap();
    write_images(folder.path(), 8);
    let blends = ["normal", "screen", "multiply", "add", "hue"];
    let varied = |n: usize| {
        scene(&format!("s{n}"), (0..=n % 3).map(|layer| (layer + n) % 8))
            + &format!("blend = '{}'\n", blends[n % 5])
    };
    std::fs::write(folder.path().join("show.toml"), (0..50).map(varied).collect::<String>()).unwrap();
    let stats = Run::start(folder.path(), 17.0, &["--size", "320x180", "--take", "cuts.jsonl"]).stats();
    let detail =
        format!("longest frame {} ms, start-up {} ms", stats["frame_ms"]["max"], stats["startup_ms"]);
    report.at_most(
        "1,000 random cuts at 320x180: late frames",
        stats["late_frames"].as_f64().unwrap(),
        0.0,
        &detail,
    );
    report.at_most(
        "1,000 random cuts: things made on the GPU",
        stats["created_after_start"].as_f64().unwrap(),
        0.0,
        "",
    );
}

pub fn memory(report: &mut Report) {
    let peak = |images| {
        let folder = tempfile::tempdir().unwrap();
        write_images(folder.path(), images);
        Run::start(folder.path(), 0.5, &[]).peak_megabytes()
    };
    let (base, full) = (peak(1), peak(101));
    let decoded = 100.0 * 1920.0 * 1080.0 * 4.0 * 4.0 / 3.0 / 1e6;
    let detail = format!("base {base:.0} MB; {full:.0} MB with {decoded:.0} MB more of images");
    report.at_most(
        "peak memory over the base: times the decoded media",
        (full - base) / decoded,
        1.3,
        &detail,
    );
}
