//! What a show holds open while it plays.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;

use notify::Watcher;
use throwlight::{Gpu, Options, Show};

use super::*;
use crate::support::{eventually, gpu};

/// The stems of the folder's files that are open, in order. Each decoder has its file open once.
fn open_files(folder: &Folder) -> Vec<String> {
    let (folder, open) =
        (folder.path("").canonicalize().unwrap(), std::fs::read_dir("/proc/self/fd").unwrap());
    let paths = open.flatten().filter_map(|entry| entry.path().read_link().ok());
    let clips =
        paths.filter(|path| path.starts_with(&folder) && path.extension().is_some_and(|it| it == "mp4"));
    let mut stems: Vec<_> =
        clips.map(|path| path.file_stem().unwrap().to_string_lossy().into_owned()).collect();
    stems.sort();
    stems
}

fn decoders(folder: &Folder) -> usize {
    open_files(folder).len()
}

#[test]
fn layers_at_one_position_share_a_decoder_and_scenes_off_screen_have_none() {
    let folder = with_clip();
    let twin = "[[scene.layer]]\nname = 'twin'\nsource = 'clip.mp4'\nscale = 0.25\nposition = [0.1, 0.1]\n";
    let rig = &mut rig(&folder, 10, "clip.mp4", &format!("{twin}[[scene]]"));
    assert_eq!(decoders(&folder), 0);
    assert_eq!(numbers(rig, &[], 6), [0, 1, 2, 3, 4, 5]);
    eventually(1, || decoders(&folder));
    assert_eq!(numbers(rig, &["/active/twin/playhead 0.5"], 3), [6, 7, 8]);
    let picture = rig.picture(&[]);
    assert_eq!(number(&image::imageops::crop_imm(&picture, 4, 2, 4, 4).to_image()), 18);
    eventually(2, || decoders(&folder));
    rig.step(&["/next"]);
    eventually(0, || decoders(&folder));
}

const LATER: &str = "[[scene]]\nname = 'b'\n[[scene.layer]]\nsource = 'clip.mp4'\nin_point = 2\n";

fn live_rig(folder: &Folder, rest: &str) -> Rig {
    write_show(folder, 10, "clip.mp4", rest);
    Rig::on(&Gpu::open().unwrap(), Show::new().with_file(folder.path("")).unwrap(), Options::default())
}

/// More scenes with a clip than may all stand by.
fn crowd() -> String {
    (0..40).map(|number| LATER.replace("'b'", &format!("'crowd{number}'"))).collect()
}

/// Plays on for three seconds of the show, in which all that may stand by does, and gives the names of the
/// files that are open once there are `count`.
fn waiting(rig: &mut Rig, folder: &Folder, count: usize) -> Vec<String> {
    (0..30).for_each(|_| _ = rig.step(&[]));
    eventually(count, || open_files(folder).len());
    open_files(folder)
}

/// A live show that starts on the first of `count` scenes, each with a file of its own name.
fn library(folder: &Folder, count: usize) -> Rig {
    for number in 0..count {
        std::fs::copy(folder.path("clip.mp4"), folder.path(&format!("{number}.mp4"))).unwrap();
    }
    let scene = |number| format!("[[scene]]\nname = '{number}'\nlayer = [{{ source = '{number}.mp4' }}]\n");
    folder.write(
        "show.toml",
        format!("size = [64, 48]\nfps = 10\n{}", (0..count).map(scene).collect::<String>()),
    );
    Rig::on(gpu(), Show::new().with_file(folder.path("")).unwrap(), Options::default())
}

#[test]
fn every_scene_of_a_small_show_stands_by() {
    let folder = with_clip();
    let rig = &mut library(&folder, 8);
    let all: Vec<_> = (0..8).map(|number| number.to_string()).collect();
    assert_eq!(waiting(rig, &folder, 8), all);
    rig.step(&["/goto 5"]);
    assert_eq!(waiting(rig, &folder, 8), all);
}

#[test]
fn in_a_large_show_only_the_next_the_previous_and_the_coming_random_scene_stand_by() {
    let folder = with_clip();
    let (rig, unprepared) = (&mut library(&folder, 40), &mut Rig::of_text(&blank_scenes(40)));
    for _ in 0..6 {
        let here: usize = rig.read("/current").as_str().unwrap().parse().unwrap();
        let drawn = unprepared.scene_after(&["/random"]);
        let mut expected = BTreeSet::from([here, here + 1, here + 39].map(|scene| (scene % 40).to_string()));
        expected.insert(drawn.clone());
        (0..30).for_each(|_| _ = rig.step(&[]));
        eventually(Vec::from_iter(expected), || open_files(&folder));
        assert_eq!(rig.scene_after(&["/random"]), drawn);
    }
}

#[test]
fn a_clip_on_each_of_many_decks_has_its_textures_from_the_start() {
    let folder = with_clip();
    let deck = |number| {
        format!(
            "[[scene]]\nname = 's{number}'\nlayer = [{{ source = 'clip.mp4', in_point = 0.{number} }}]
            [[setlist]]\nname = 'l{number}'\nscenes = ['s{number}']
            [[layer]]\nname = 'd{number}'\ntype = 'deck'\nsetlist = 'l{number}'\nopacity = 0.5\n"
        )
    };
    folder.write("show.toml", format!("size = [64, 48]\nfps = 10\n{}", (0..4).map(deck).collect::<String>()));
    let mut rig =
        Rig::on(&Gpu::open().unwrap(), Show::new().with_file(folder.path("")).unwrap(), Options::default());
    rig.step(&[]);
    assert_eq!(rig.engine.created_after_start(), 0);
}

fn blank_scenes(count: usize) -> String {
    (0..count).fold("size = [4, 4]\n".into(), |show, number| format!("{show}[[scene]]\nname = '{number}'\n"))
}

#[test]
fn a_scene_that_stands_by_plays_from_the_decoder_that_waited() {
    let folder = with_clip();
    let rig = &mut live_rig(&folder, &format!("visible = false\n{LATER}"));
    rig.step(&["/scene/b/clip/in_point 1"]);
    assert_eq!(waiting(rig, &folder, 1), ["clip"]);
    // No other decoder can open now. The cut is in a frame that is skipped.
    std::fs::rename(folder.path("clip.mp4"), folder.path("moved.mp4")).unwrap();
    rig.engine.schedule(rig.frame, throwlight::Command::parse("/next", &[]).unwrap());
    rig.frame += 1;
    rig.step(&[]);
    rig.step(&["/active/clip/paused true", "/active/clip/playhead 0.5"]);
    eventually(20, || number(&rig.picture(&[])));
    assert_eq!(rig.engine.created_after_start(), 0);
}

#[test]
fn a_live_cut_shows_the_first_frame_at_once_and_never_waits_for_the_file() {
    let folder = with_clip();
    // The crowd is in no setlist, so that nothing with a clip is a way on.
    let setlist = "[[scene]]\nname = 'c'\n[[setlist]]\nscenes = ['a', 'c']";
    let rig = &mut live_rig(&folder, &format!("{LATER}{}{setlist}", crowd()));
    assert_eq!(numbers(rig, &[], 1), [0]);
    rig.step(&["/active/clip/paused true", "/active/clip/playhead 0.5"]);
    eventually(15, || number(&rig.picture(&[])));
    std::fs::remove_file(folder.path("clip.mp4")).unwrap();
    let (_, mut problems) = rig.attempt(&[r#"/goto "b""#]);
    assert_eq!(number(&rig.offscreen.read().unwrap()), 20);
    eventually(1, || {
        problems.extend(rig.attempt(&[]).1);
        problems.len()
    });
    assert!((20..23).contains(&number(&rig.picture(&[]))), "its last good frame stays");
    assert_eq!(rig.engine.created_after_start(), 0);
}

#[test]
fn after_a_cut_in_a_large_show_the_picture_moves_on_with_no_decoder() {
    let folder = with_clip();
    ffmpeg(&folder, &format!("{} {H264} fast.mp4", counting("30", 30)));
    let setlist = "[[scene]]\nname = 'c'\n[[setlist]]\nscenes = ['c']";
    write_show(&folder, 30, "fast.mp4", &format!("{}{setlist}", crowd()));
    let show = Show::new().with_file(folder.path("")).unwrap();
    let rig = &mut Rig::on(&Gpu::open().unwrap(), show, Options::default());
    // Bridges are made in order, so the first is done once the second clip is opened.
    let (sender, opened) = std::sync::mpsc::channel();
    let config = notify::Config::default().with_event_kinds(notify::EventKindMask::ACCESS_OPEN);
    let mut watcher = notify::RecommendedWatcher::new(sender, config).unwrap();
    watcher.watch(&folder.path("clip.mp4"), notify::RecursiveMode::NonRecursive).unwrap();
    rig.step(&[]);
    eventually(true, || opened.try_recv().is_ok());

    std::fs::remove_file(folder.path("fast.mp4")).unwrap();
    rig.attempt(&["/scene/a/clip/paused true", r#"/goto "a""#]);
    for frame in [2, 5, 9] {
        rig.attempt(&[&format!("/active/clip/playhead {}", (f64::from(frame) + 0.5) / 30.0)]);
        eventually(frame, || {
            rig.attempt(&[]);
            number(&rig.offscreen.read().unwrap())
        });
    }
    assert_eq!(rig.engine.created_after_start(), 0);
}
