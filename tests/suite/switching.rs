//! Cuts: they are instant, make nothing, and carry nothing over.

use throwlight::{Gpu, Options, Show};

use crate::support::*;

const SCENES: [&str; 5] = ["empty", "wash", "photo", "moving", "mixed"];

fn varied_show() -> Folder {
    let folder = Folder::with_show(
        "size = [48, 32]
        [[scene]]\nname = 'empty'
        [[scene]]\nname = 'wash'\nbackground = '#c04080'
        layer = [{ type = 'gradient', blend = 'difference' }]
        [[scene]]\nname = 'photo'
        layer = [{ source = 'sheer.png', scale = 0.6, rotation = 20 }]
        [[scene]]\nname = 'moving'
        layer = [{ source = 'opaque.png' }, { source = 'sheer.png' }, { source = 'drift.wgsl', blend = 'hue' }]
        [[scene]]\nname = 'mixed'
        layer = [{ source = 'sheer.png' }, { source = 'opaque.png', opacity = 0.5 }, { source = 'drift.wgsl' }]
        [[layer]]\nsource = 'sheer.png'\nscale = 0.25",
    );
    folder.write_image("opaque.png", &noise(48, 32, 1, 255)).write_image("sheer.png", &noise(48, 32, 2, 0));
    folder.write(
        "drift.wgsl",
        "fn shade(uv: vec2f) -> vec4f { return vec4f(fract(uv + time * 9.0), 0.2, 0.6); }",
    );
    folder
}

#[test]
fn a_scene_after_any_other_is_the_same_as_started_cold() {
    let folder = varied_show();
    let mut rig = Rig::open(&folder);
    for scene in SCENES {
        folder.run(&format!("render . --scene {scene} --frames 2 -o %d.png")).succeeds();
        for before in SCENES {
            rig.step(&[&format!("/goto \"{before}\"")]);
            rig.step(&[]);
            let what = format!("{scene} after {before}");
            assert_same(&what, &rig.picture(&[&format!("/goto \"{scene}\"")]), &folder.picture("0.png"), 0);
            assert_same(&what, &rig.picture(&[]), &folder.picture("1.png"), 0);
        }
    }
}

#[test]
fn cuts_and_overrides_make_nothing_on_the_gpu() {
    let (folder, gpu) = (varied_show(), Gpu::open().unwrap());
    let mut rig = Rig::on(&gpu, Show::new().with_file(folder.path("")).unwrap(), Options::default());
    let mut random = fastrand::Rng::with_seed(9);
    let layers =
        ["/scene/moving/drift", "/scene/moving/sheer", "/scene/mixed/opaque", "/show/sheer", "/show/main"];
    for _ in 0..1000 {
        let layer = random.choice(layers).unwrap();
        let change = match random.u8(..6) {
            0 => format!("{layer}/blend \"{}\"", random.choice(w3c::MODES).unwrap()),
            1 => format!("{layer}/scale {}", random.f32() * 2.0),
            2 => format!("/toggle \"{layer}/visible\""),
            3 => format!("/reset \"{layer}/{}\"", random.choice(["blend", "scale"]).unwrap()),
            4 => format!(
                "/{} {}",
                random.choice(["freeze", "testcard", "blackout"]).unwrap(),
                random.u8(..4) == 0
            ),
            _ => format!("/master {}", random.f32() * 2.0),
        };
        rig.step(&["/random", &change]);
    }
    assert_eq!(rig.engine.created_after_start(), 0);
    gpu.create_buffer_with(throwlight::wgpu::BufferUsages::VERTEX, &[0.0_f32]);
    assert_eq!(rig.engine.created_after_start(), 1);
}

#[test]
fn only_what_has_changed_is_drawn() {
    let mut rig = Rig::open(&varied_show());
    let mut draws = |commands: &[&str]| rig.step(commands).submission.is_some();
    assert!(draws(&["/goto \"photo\""]));
    assert!(!draws(&[]));
    assert!(!draws(&["/scene/moving/opaque/opacity 0.5"]));
    assert!(!draws(&["/active/sheer/rotation 20"]));
    assert!(draws(&["/active/sheer/rotation 21"]));
    assert!(draws(&["/goto \"mixed\""]) && draws(&[]));
    assert!(draws(&["/active/drift/visible 0"]) && !draws(&[]));
}

#[test]
fn a_moving_layer_that_is_covered_costs_nothing() {
    let folder = varied_show();
    folder.write(
        "show.toml",
        "size = [8, 8]\n[[scene]]\nlayer = [{ source = 'drift.wgsl' }, { type = 'solid' }]",
    );
    let mut rig = Rig::open(&folder);
    assert_eq!(centre(&rig.picture(&[])), WHITE);
    assert!(rig.step(&[]).submission.is_none());
    rig.step(&["/active/solid/opacity 0.9"]);
    assert!(rig.step(&[]).submission.is_some());
}

#[test]
fn an_override_survives_switches_until_it_is_reset() {
    let mut rig = Rig::of_text(&format!("size = [4, 4]\n{}", plain_scenes(&[("a", RED), ("b", GREEN)])));
    assert_eq!(centre(&rig.picture(&["/active/background \"blue\""])), BLUE);
    assert_eq!(centre(&rig.picture(&["/next"])), GREEN);
    assert_eq!(centre(&rig.picture(&["/next"])), BLUE);
    assert_eq!(centre(&rig.picture(&["/reset \"/scene/a/background\""])), RED);
}
