//! Movies that `render` and `convert` write, and the sound in them.

use super::*;
use crate::support::{assert_near, assert_same};

fn probe(folder: &Folder, name: &str, fields: &str) -> String {
    let arguments = format!("-select_streams v -show_entries stream={fields} -of default=nw=1:nk=1 {name}");
    String::from_utf8(tool("ffprobe", folder, &arguments)).unwrap().trim().replace('\n', " ")
}

fn frames(folder: &Folder, name: &str) -> Vec<RgbImage> {
    let bytes = ffmpeg(
        folder,
        &format!("-i {name} -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgb24 -"),
    );
    bytes.chunks(64 * 48 * 3).map(|frame| RgbImage::from_raw(64, 48, frame.into()).unwrap()).collect()
}

/// The left channel, at 48 kHz.
fn sound(folder: &Folder, name: &str) -> Vec<f32> {
    let bytes = ffmpeg(folder, &format!("-i {name} -vn -f f32le -"));
    bytes.as_chunks().0.iter().step_by(2).map(|bytes| f32::from_le_bytes(*bytes)).collect()
}

#[test]
fn each_codec_holds_every_frame_with_the_right_colours_and_tags() {
    let folder = with_clip();
    let patch = "[[scene.layer]]\ntype = 'solid'\ncolor = '#e04020'\nscale = 0.5\nposition = [0, 0]";
    write_show(&folder, 10, "clip.mp4", patch);
    for (name, option, facts) in [
        ("out.mp4", "", "h264 tv bt709 bt709 bt709 10/1"),
        ("out.mov", "", "prores tv bt709 bt709 bt709 10/1"),
        ("out.mov", "--codec hap-q", "hap"),
    ] {
        folder.run(&format!("render . --time 0.5 --frames 12 {option} -o made/{name}")).succeeds();
        let name = &format!("made/{name}");
        let found = probe(
            &folder,
            name,
            "codec_name,color_range,color_space,color_transfer,color_primaries,avg_frame_rate",
        );
        assert!(found.starts_with(facts), "{found}");
        let frames = frames(&folder, name);
        assert_eq!(frames.iter().map(number).collect::<Vec<_>>(), (5..17).collect::<Vec<_>>(), "{facts}");
        assert_near(frames[3][(4, 4)].0, [0xE0, 0x40, 0x20], 4);
    }
    assert_eq!(std::fs::read_dir(folder.path("made")).unwrap().count(), 2, "no draft is left");
    folder.run("render . -o clip.mp4").ends(1, &["the show plays this file"]);
    folder.run("render . --codec hap -o a.mp4").ends(2, &[".mov"]);
    folder.run("render . --size 30x30 --codec hap -o made/out.mov").ends(1, &["divide by 4"]);
    assert_eq!(frames(&folder, "made/out.mov").len(), 12, "a failure leaves the old file");
}

/// A second of picture, with a sound that rises steadily, so that each sample tells its own time.
fn with_sound(name: &str, codec: &str) -> Folder {
    let folder = Folder::new();
    ffmpeg(
        &folder,
        &format!("{} -f lavfi -i aevalsrc=0.5*t:s=44100:d=1 {H264} {codec} {name}", counting("10", 10)),
    );
    folder
}

#[test]
fn sound_follows_the_playhead_the_volume_and_the_opacity() {
    let folder = with_sound("clip.mov", "-c:a pcm_f32le");
    type Level = fn(f32) -> f32;
    let cases: [(&str, Level); 6] = [
        ("", |time| time % 1.0),
        ("volume = 0.5\nopacity = 0.5", |time| 0.25 * (time % 1.0)),
        ("in_point = 0.5\nplay = 'once'", |time| if time < 0.5 { time + 0.5 } else { 0.0 }),
        ("speed = -1", |time| 1.0 - time % 1.0),
        ("speed = 0.5", |time| time / 2.0),
        ("visible = false", |_| 0.0),
    ];
    for (attributes, expected) in cases {
        write_show(&folder, 10, "clip.mov", attributes);
        folder.run("render . --frames 18 -o out.mov").succeeds();
        let heard = sound(&folder, "out.mov");
        assert_eq!(heard.len(), 18 * 4800);
        for index in (1200..heard.len()).step_by(2400) {
            let (found, expected) = (heard[index] * 2.0, expected(index as f32 / 48_000.0));
            assert!((found - expected).abs() < 0.001, "{attributes}: {found} for {expected} at {index}");
        }
    }
}

#[test]
fn a_beep_keeps_its_time_through_aac_and_stops_with_its_scene() {
    let folder = Folder::new();
    let beep = "-f lavfi -i aevalsrc=0.5*sin(6000*t)*trunc(t/0.6):s=44100:d=1";
    ffmpeg(&folder, &format!("{} {beep} {H264} clip.mp4", counting("10", 10)));
    write_show(&folder, 10, "clip.mp4", "advance = true\nin_point = 0.3\nout_point = 0.8\n[[scene]]");
    folder.run("render . --frames 8 -o out.mp4").succeeds();
    let heard = sound(&folder, "out.mp4");
    let is_loud = |level: &f32| level.abs() > 0.2;
    let [first, last] =
        [heard.iter().position(is_loud), heard.iter().rposition(is_loud)].map(|at| at.unwrap() as f32 / 48e3);
    assert!((first - 0.3).abs() < 0.003 && (last - 0.5).abs() < 0.006, "{first} to {last}");
}

#[test]
fn a_show_plays_on_without_its_sound_device() {
    let folder = with_sound("clip.mp4", "");
    write_show(&folder, 10, "clip.mp4", "");
    folder.write("venue.toml", "[sound]\noutput = 'No Such Device'");
    let mut running = folder.start("run . --headless");
    crate::support::eventually(true, || folder.text("stderr").contains("clips play without their sound"));
    assert!(running.is_alive());
}

#[test]
fn convert_keeps_frames_alpha_and_sound_and_never_overwrites_an_input() {
    let folder = with_sound("clip.mov", "-c:a pcm_s16le");
    folder.write_image("glass_1.png", &image::RgbaImage::from_pixel(64, 48, [200, 100, 0, 128].into()));
    folder.run("convert clip.mov glass_%d.png -o hap").succeeds();
    assert_eq!(probe(&folder, "hap/clip.mov", "codec_tag_string,nb_frames"), "Hap1 10");
    for (made, original) in frames(&folder, "hap/clip.mov").iter().zip(frames(&folder, "clip.mov")) {
        assert_same("a frame", made, &original, 4);
    }
    assert!((sound(&folder, "hap/clip.mov")[24_000] - 0.25).abs() < 0.001);
    let glass = ffmpeg(&folder, "-i hap/glass.mov -f rawvideo -pix_fmt rgba -");
    assert_near([glass[0], glass[1], glass[3]], [200, 100, 128], 4);

    let before = std::fs::read(folder.path("clip.mov")).unwrap();
    folder.run("convert clip.mov -o hap/.. --force").ends(1, &["this is an input"]);
    assert_eq!(std::fs::read(folder.path("clip.mov")).unwrap(), before);
    folder.run("convert clip.mov -o hap").ends(1, &["--force"]);
    folder.run("convert clip.mov hap/clip.mov -o both").ends(1, &["two inputs"]);
    folder.run("convert glass_1.png -o hap").ends(1, &["not a clip"]);
}
