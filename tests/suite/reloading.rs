//! Saving files while their show plays.

use std::io::Write;

use image::RgbaImage;
use serde_json::json;
use throwlight::{Color, DrawContext, Gpu, Options, SceneElement, Show};

use crate::support::*;

fn follow(show: Show, folder: &Folder) -> Rig {
    let mut rig =
        Rig::on(&Gpu::open().unwrap(), show.with_file(folder.path("")).unwrap(), Options::default());
    rig.engine.follow_files(Some(&folder.path("venue.toml"))).unwrap();
    rig
}

fn show(body: &str) -> String {
    format!("size = [32, 32]\n{body}")
}

/// Waits for `new` in the middle of the picture, which until then stays `old`.
#[track_caller]
fn turns(rig: &mut Rig, old: Rgb, new: Rgb) {
    eventually(new, || {
        Some(centre(&rig.picture(&[])))
            .filter(|seen| [old, new].contains(seen))
            .expect("something came between")
    });
}

#[track_caller]
fn reports(rig: &mut Rig, part: &str, stays: Rgb) {
    eventually(true, || rig.attempt(&[]).1.iter().any(|problem| problem.contains(part)));
    rig.attempt(&[]);
    assert_eq!(centre(&rig.offscreen.read().unwrap()), stays);
}

fn shader(color: &str) -> String {
    format!("fn shade(uv: vec2f) -> vec4f {{\n return vec4f({color}, 1.0);\n}}")
}

#[test]
fn an_edited_show_keeps_its_scene_its_time_and_overrides_that_were_not_edited() {
    let scene = |color, angle| {
        format!(
            "[[scene]]\nname = 'b'\n[[scene.layer]]\ntype = 'solid'\ncolor = '{color}'\nrotation = {angle}\n"
        )
    };
    let folder = Folder::with_show(&show(&(plain_scenes(&[("a", WHITE)]) + &scene("red", 0))));
    let mut rig = follow(Show::new(), &folder);
    rig.step(&["/next", "/active/solid/scale 0.5", "/active/solid/rotation 45"]);
    folder.write("show.toml", show(&(scene("blue", 10) + &plain_scenes(&[("c", GREEN), ("a", WHITE)]))));
    turns(&mut rig, RED, BLUE);
    assert_eq!(rig.read("/time"), json!((rig.frame - 1) as f64 / 60.0));
    assert_eq!(
        [rig.read("/active/solid/scale"), rig.read("/active/solid/rotation")],
        [json!([0.5, 0.5]), json!(10.0)]
    );
    assert_eq!([rig.scene_after(&["/next"]), rig.scene_after(&["/next"])], ["c", "a"]);
    folder.write("show.toml", show(&plain_scenes(&[("only", YELLOW)])));
    turns(&mut rig, WHITE, YELLOW);
}

#[test]
fn only_what_changed_is_loaded_again_and_saving_by_rename_works() {
    let folder = Folder::with_show(&show(
        "[[scene]]\n[[scene.layer]]\nsource = 'm/a.png'\n[[scene]]\n[[scene.layer]]\nsource = 'b.png'",
    ));
    let plain = |color| RgbaImage::from_pixel(4, 4, opaque(color));
    folder.write_image("m/a.png", &plain(RED)).write_image("b.png", &plain(WHITE));
    let mut rig = follow(Show::new(), &folder);
    let mut made = Vec::new();
    for (old, new) in [(RED, GREEN), (GREEN, BLUE)] {
        std::fs::rename(
            folder.write_image("m/.new.png", &plain(new)).path("m/.new.png"),
            folder.path("m/a.png"),
        )
        .unwrap();
        turns(&mut rig, old, new);
        made.push(rig.engine.created_after_start());
    }
    assert_eq!(made[1] - made[0], 1, "more than the one texture was made");

    std::fs::rename(folder.write_image("next/a.png", &plain(YELLOW)).path("m"), folder.path("old")).unwrap();
    std::fs::rename(folder.path("next"), folder.path("m")).unwrap();
    eventually(YELLOW, || (rig.attempt(&[]), centre(&rig.offscreen.read().unwrap())).1);
    folder.write_image("m/a.png", &plain(RED));
    turns(&mut rig, YELLOW, RED);
}

#[test]
fn a_broken_or_half_written_file_leaves_the_last_good_state() {
    let text = show("[[scene]]\n[[scene.layer]]\nsource = 's.wgsl'\n");
    let folder = Folder::with_show(&text);
    let mut rig = follow(Show::new(), folder.write("s.wgsl", shader("1, 0, 0")));
    rig.step(&[]);
    folder.write("s.wgsl", shader("1, 0, nought"));
    reports(&mut rig, "s.wgsl:2", RED);
    folder.write("s.wgsl", shader("0, 1, 0"));
    turns(&mut rig, RED, GREEN);
    folder.write("show.toml", text.clone() + "opacity = [");
    reports(&mut rig, "show.toml:5", GREEN);
    folder.write("show.toml", text.replace("s.wgsl", "later/t.wgsl"));
    reports(&mut rig, "cannot find", GREEN);
    folder.write("later/t.wgsl", shader("0, 0, 1"));
    eventually(BLUE, || (rig.attempt(&[]), centre(&rig.offscreen.read().unwrap())).1);

    // Its first half is a valid show, and a black one.
    let mut file = std::fs::File::create(folder.path("show.toml")).unwrap();
    file.write_all(show("[[scene]]\n").as_bytes()).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(150));
    assert_eq!(centre(&rig.picture(&[])), BLUE);
    file.write_all(b"background = 'white'").unwrap();
    drop(file);
    turns(&mut rig, BLUE, WHITE);
}

#[test]
fn a_file_that_was_left_out_appears_once_mended_and_then_stays() {
    let folder = Folder::with_show(&show("[[scene]]\n[[scene.layer]]\nsource = 's.wgsl'"));
    let show = Show::new().with_file(folder.write("s.wgsl", "broken").path("")).unwrap();
    let mut engine = throwlight::Engine::new(gpu(), show, Options::default()).unwrap();
    engine.follow_files(None).unwrap();
    let mut rig =
        Rig { engine, offscreen: throwlight::Offscreen::new(gpu(), [32, 32].into()).unwrap(), frame: 0 };
    folder.write("s.wgsl", shader("0, 1, 0"));
    turns(&mut rig, BLACK, GREEN);
    folder.write("s.wgsl", "broken");
    reports(&mut rig, "s.wgsl:1", GREEN);
}

#[test]
fn a_model_follows_its_materials_and_their_textures() {
    let folder = Folder::with_show(&show("[[scene]]\n[[scene.layer]]\nsource = 'm.obj'\nlit = false"));
    folder
        .write("m.obj", "mtllib m.mtl\nv -1 -1 0\nv 1 -1 0\nv 0 2 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n")
        .write("m.mtl", "newmtl m\nKd 1 0 0\n");
    let mut rig = follow(Show::new(), &folder);
    folder
        .write_image("t.png", &RgbaImage::from_pixel(2, 2, opaque(GREEN)))
        .write("m.mtl", "newmtl m\nKd 1 1 1\nmap_Kd t.png\n");
    turns(&mut rig, RED, GREEN);
    folder.write_image("t.png", &RgbaImage::from_pixel(2, 2, opaque(BLUE)));
    turns(&mut rig, GREEN, BLUE);
    folder.write("t.png", "half a picture");
    reports(&mut rig, "t.png", BLUE);
}

#[test]
fn top_level_nodes_decks_and_the_venue_reload_beside_a_rust_scene() {
    struct Own;
    impl SceneElement for Own {
        fn draw(&mut self, context: &mut DrawContext<'_>) {
            context.clear(Color::WHITE);
        }
    }
    let text = |nodes: &str, color| {
        show(&format!(
            "{nodes}[[node]]\nname = 'c'\ntype = 'color'\nvalue = '{color}'\n[[scene]]\nname = 'a'\nbackground = {{ from = 'c.out' }}"
        ))
    };
    let folder = Folder::with_show(&text("", "red"));
    let mut rig = follow(Show::new().with_scene("own", Own).unwrap(), &folder);
    rig.step(&["/next", "/master 1"]);
    folder.write("show.toml", text("[[node]]\ntype = 'lfo'\n", "blue"));
    turns(&mut rig, RED, BLUE);
    assert_eq!(centre(&rig.picture(&["/goto \"own\""])), WHITE);
    let decks = "[[layer]]\nname = 'main'\ntype = 'deck'\n[[layer]]\nname = 'more'\ntype = 'deck'\nsetlist = 'b'\nblend = 'multiply'
        [[setlist]]\nscenes = ['own']\n[[setlist]]\nname = 'b'\nscenes = ['a']\n";
    folder.write("show.toml", text(decks, "lime"));
    turns(&mut rig, WHITE, GREEN);
    folder.write("show.toml", text("", "red"));
    turns(&mut rig, GREEN, WHITE);
    folder.write("venue.toml", "[[output]]\ncorners = [[0, 0], [0.2, 0], [0.2, 0.2], [0, 0.2]]");
    turns(&mut rig, WHITE, BLACK);
}

#[test]
fn a_file_dropped_into_a_folder_that_plays_becomes_a_scene() {
    let folder = Folder::new();
    let mut rig = follow(Show::new(), folder.write("2.wgsl", shader("1, 0, 0")));
    folder.write("1.wgsl", shader("0, 1, 0"));
    eventually(2, || (rig.engine.frame(0, &[], None), rig.engine.scenes().scene_names().count()).1);
    assert_eq!(rig.read("/current"), "2");
}
