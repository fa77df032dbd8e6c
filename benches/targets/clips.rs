//! Clips: the cost of a frame, stalls at cuts and loops, and a large library that waits.

use std::path::Path;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use throwlight::glam::Vec2;
use throwlight::{Command, Engine, Gpu, Offscreen, Options, Show};

use crate::floor::Floor;
use crate::measure::{Report, Run, milliseconds};

pub const H264: &str = "-c:v libx264 -preset veryfast -g 30 -b:v 12M -pix_fmt yuv420p";
const FRAMES: u64 = 60;
const LIBRARY: usize = 200;

pub fn ffmpeg(folder: &Path, arguments: &str) {
    let mut command = std::process::Command::new("ffmpeg");
    command.args(["-v", "error", "-nostdin", "-y"]).args(arguments.split_whitespace());
    assert!(command.current_dir(folder).status().expect("ffmpeg is installed").success());
}

/// Two seconds of 1080p, as `count` files.
pub fn write_clips(folder: &Path, codec: &str, count: usize) {
    ffmpeg(folder, &format!("-f lavfi -i testsrc2=s=1920x1080:r=30:d=2,noise=alls=14:allf=t {codec} 0.mov"));
    link_copies(folder, count);
}

fn link_copies(folder: &Path, count: usize) {
    (1..count)
        .for_each(|n| std::fs::hard_link(folder.join("0.mov"), folder.join(format!("{n}.mov"))).unwrap());
}

fn write_show(folder: &Path, scenes: impl Iterator<Item = String>) {
    let scenes: String = scenes.map(|layers| format!("[[scene]]\n{layers}")).collect();
    std::fs::write(folder.join("show.toml"), format!("fps = 30\n{scenes}")).unwrap();
}

fn layer(name: impl std::fmt::Display) -> String {
    format!("[[scene.layer]]\nsource = '{name}.mov'\nopacity = 0.6\n")
}

/// CPU time of the whole process, so that decoders and a software GPU count.
pub fn cpu_a_frame(gpu: &Gpu, frames: u64, mut draw: impl FnMut(u64)) -> f64 {
    let mut frame = |number| {
        draw(number);
        gpu.wait();
    };
    (0..5).for_each(&mut frame);
    let started = ProcessTime::now();
    (5..5 + frames).for_each(frame);
    milliseconds(started.elapsed()) / frames as f64
}

pub fn four_layers(report: &mut Report) {
    let gpu = Gpu::open().unwrap();
    let size = Show::new().settings.size;
    let (target, floor) = (Offscreen::new(&gpu, size).unwrap(), Floor::of_blocks(&gpu, size, 4));
    let play = |codec: &str| {
        let folder = tempfile::tempdir().unwrap();
        write_clips(folder.path(), codec, 4);
        write_show(folder.path(), [(0..4).map(layer).collect()].into_iter());
        // As in a render, so that every frame is decoded and drawn however slow the machine is.
        let mut options = Options::default();
        options.rehearses = false;
        let mut engine = Engine::new(&gpu, Show::new().with_file(folder.path()).unwrap(), options).unwrap();
        cpu_a_frame(&gpu, FRAMES, |frame| assert_eq!(engine.frame(frame, &[], Some(target.view())).passes, 1))
    };
    let hap = play("-c:v hap -chunks 4");
    let least = cpu_a_frame(&gpu, FRAMES, |_| floor.draw(target.view(), [Vec2::ZERO; 4].into_iter(), 0.6));
    let detail = format!("{hap:.1} CPU ms against {least:.1}; four of H.264 take {:.1}", play(H264));
    report.at_most("4 HAP layers: times a bare BC1 pass", hap / least, 1.3, &detail);
}

pub fn cuts_and_loops(report: &mut Report) {
    [4, 40].into_iter().for_each(|scenes| stalls(report, &Gpu::open().unwrap(), scenes));
}

/// Plays four 720p clips against the clock, side by side on a canvas so small that drawing hardly counts.
/// Every scene has files of its own, so in a large show only a few can stand by.
fn stalls(report: &mut Report, gpu: &Gpu, scenes: usize) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    // The middle of each frame is a grey so far from its neighbours that no encoder takes them for one.
    let picture = "testsrc2=s=1280x720:r=30:d=2,noise=alls=14:allf=t[under];\
                   color=s=2x2:r=30:d=2,geq=lum=40+55*(N-4*floor(N/4)):cb=128:cr=128,scale=640:360[grey];\
                   [under][grey]overlay=320:180";
    ffmpeg(folder, &format!("-filter_complex {picture} {H264} -b:v 5.5M 0.mov"));
    link_copies(folder, 4 * scenes);
    let beside =
        |n: usize| format!("{}scale = 0.25\nposition = [{}, 0.5]\n", layer(n), 0.125 + 0.25 * (n % 4) as f32);
    let scene = |place: usize| (4 * place..4 * place + 4).map(beside).collect::<String>();
    write_show(folder, (0..scenes).map(|place| scene(place).replace("0.6\n", "1\n")));
    let mut show = Show::new().with_file(folder).unwrap();
    show.settings.size = [128, 72].into();
    let target = Offscreen::new(gpu, show.settings.size).unwrap();
    let mut engine = Engine::new(gpu, show, Options::default()).unwrap();
    let (started, mut frames, mut standing) = (Instant::now(), 0.., [(0u8, 0); 4]);
    // The most frames for which any one picture shows.
    let mut play = |place: Option<usize>, count: usize| {
        let mut cut = place.map(|place| Command::parse("/goto", &[place.into()]).unwrap());
        let mut longest = 0;
        for frame in frames.by_ref().take(count) {
            std::thread::sleep((Duration::from_secs(frame) / 30).saturating_sub(started.elapsed()));
            engine.frame(frame, cut.take().as_slice(), Some(target.view()));
            let picture = target.read().unwrap();
            for (x, (was, age)) in (16..).step_by(32).zip(&mut standing) {
                let level = picture[(x, 36)][1];
                *age = if std::mem::replace(was, level) == level { *age + 1 } else { 1 };
                longest = longest.max(*age);
            }
        }
        f64::from(longest)
    };
    play(None, 30);
    report.at_most(&format!("{scenes} scenes of 4 H.264: frames a picture stands"), play(None, 200), 1.0, "");
    // A large show makes its bridges meanwhile.
    play(None, 15 * scenes);
    let far = [scenes / 2, scenes, scenes / 2];
    for (what, places) in [("to the next scene", [2, 3, 4]), ("to any other", far)] {
        let longest = places.map(|place| play(Some(place), 30)).into_iter().fold(0.0, f64::max);
        report.at_most(&format!("  after a cut {what}"), longest, 2.0, "");
    }
}

pub fn library(report: &mut Report) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    write_clips(folder, H264, LIBRARY);
    // The first frames alone, in one file: with an input for each, FFmpeg decodes far more than is asked.
    ffmpeg(folder, "-i 0.mov -frames:v 1 -c copy first.h264");
    let first = std::fs::read(folder.join("first.h264")).unwrap();
    std::fs::write(folder.join("firsts.h264"), first.repeat(LIBRARY)).unwrap();
    let started = Instant::now();
    ffmpeg(folder, "-i firsts.h264 -f null -");
    let decoding = milliseconds(started.elapsed());

    write_show(folder, (0..LIBRARY).map(layer));
    let ours = Run::start(folder, 0.1, &[]).stats()["startup_ms"].as_f64().unwrap();
    let detail = format!("{ours:.0} ms against {decoding:.0} ms");
    report.at_most("200 clips: start, times FFmpeg's first frames", ours / decoding, 2.0, &detail);
    // Long enough for every clip to have its bridge.
    let (many, files) = Run::start(folder, 60.0, &[]).peaks();
    report.at_most("200 clips: open files", files as f64, 1024.0, "");

    write_show(folder, (0..1).map(layer));
    let one = Run::start(folder, 3.0, &[]).peak_megabytes();
    let frame = 1920.0 * 1080.0 * 1.5 / 1e6;
    report.at_most(
        "a waiting clip: MB besides its frame",
        (many - one) / (LIBRARY - 1) as f64 - frame,
        4.0,
        "",
    );
    ffmpeg(folder, "-stream_loop 59 -i 0.mov -c copy long.mov");
    write_show(folder, [layer("long")].into_iter());
    let long = Run::start(folder, 3.0, &[]).peak_megabytes();
    report.at_most("a clip 60 times as long: times the memory", long / one, 1.1, "");
}
