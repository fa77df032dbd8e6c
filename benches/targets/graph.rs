//! Picture nodes beside the same maths by hand, and how soon a saved edit shows.

use std::path::Path;
use std::time::{Duration, Instant};

use throwlight::glam::UVec2;
use throwlight::{Engine, Gpu, Offscreen, Options, Show};

use crate::layers::write_images;
use crate::measure::{Report, finished, median, milliseconds};

const SIZE: UVec2 = UVec2::new(1920, 1080);

/// Each node, with the same written in WGSL on the colour `c`. `N` stands for its place in the chain.
const NODES: [(&str, &str, &str); 5] = [
    (
        "type = 'tint', color = [1, 0.9, 0.8]",
        "var<private> tintN = vec3f(1.0, 0.9, 0.8); // @color",
        "c *= tintN;",
    ),
    ("type = 'invert'", "", "c = 1.0 - c;"),
    (
        "type = 'levels', black = 0.1, white = 0.9, gamma = 1.2",
        "var<private> levelsN = vec3f(0.1, 0.9, 1.2); // @param",
        "c = pow(saturate((c - levelsN.x) / (levelsN.y - levelsN.x)), vec3f(1.0 / levelsN.z));",
    ),
    (
        "type = 'invert', amount = 0.3",
        "var<private> amountN = 0.3; // @param",
        "c = mix(c, 1.0 - c, amountN);",
    ),
    (
        "type = 'tint', color = [0.9, 1, 1], gain = 1.1",
        "var<private> tintN = vec3f(0.99, 1.1, 1.1); // @param",
        "c *= tintN;",
    ),
];

fn load(gpu: &Gpu, folder: &Path, show: &str) -> Engine {
    std::fs::write(folder.join("show.toml"), show).unwrap();
    Engine::new(gpu, Show::new().with_file(folder).unwrap(), Options::default()).unwrap()
}

pub fn colour_chain(report: &mut Report) {
    let (gpu, folder) = (Gpu::open().unwrap(), tempfile::tempdir().unwrap());
    write_images(folder.path(), 1);
    let chain = || NODES.iter().chain(&NODES).enumerate();
    let params: String =
        chain().map(|(place, (_, param, _))| param.replace('N', &place.to_string()) + "\n").collect();
    let body: String = chain().map(|(place, (.., step))| step.replace('N', &place.to_string())).collect();
    let by_hand = format!(
        "{params}fn shade(uv: vec2f, input: vec4f) -> vec4f {{ var c = input.rgb; {body} return vec4f(c, input.a); }}"
    );
    std::fs::write(folder.path().join("hand.wgsl"), by_hand).unwrap();
    let nodes: String = chain().map(|(_, (node, ..))| format!("{{ {node} }},")).collect();
    let mut sides = [nodes.as_str(), "{ source = 'hand.wgsl' }"].map(|effects| {
        let engine = load(
            &gpu,
            folder.path(),
            &format!("[[scene]]\n[[scene.layer]]\nsource = '0.png'\neffects = [{effects}]"),
        );
        (engine, Offscreen::new(&gpu, SIZE).unwrap(), Vec::new())
    });
    for frame in 0..25 {
        for (engine, target, times) in &mut sides {
            engine.invalidate();
            times
                .push(finished(&gpu, || assert_eq!(engine.frame(frame, &[], Some(target.view())).passes, 1)));
        }
    }
    let [ours, theirs] = sides.each_ref().map(|(_, target, _)| target.read().unwrap());
    assert!(ours.iter().zip(theirs.iter()).all(|(a, b)| a.abs_diff(*b) <= 1), "the two do not do the same");
    let [nodes, hand] = sides.map(|(.., times)| median(times));
    report.at_most(
        "ten colour nodes: times one hand-written shader",
        nodes / hand,
        1.2,
        &format!("{nodes:.1} ms against {hand:.1} ms"),
    );
}

pub fn reload(report: &mut Report) {
    let (gpu, folder) = (Gpu::open().unwrap(), tempfile::tempdir().unwrap());
    let others: String = (0..200)
        .map(|n| format!("[[scene]]\nname = 's{n}'\n[[scene.layer]]\ntype = 'gradient'\nangle = {n}\n"))
        .collect();
    let show = |level: u8| {
        format!(
            "size = [320, 180]\n[[scene]]\n[[scene.layer]]\nsource = 's.wgsl'\nparams = {{ red = {level} }}\n{others}"
        )
    };
    // A number of its own in each run keeps the driver from finding the shader in its cache.
    let shader = |level: u8| {
        format!(
            "var<private> red = 0.0; // @param\nfn shade(uv: vec2f) -> vec4f {{ return vec4f(red, {level}.0 + uv.x * {:e}, 0.0, 255.0) / 255.0; }}",
            fastrand::f32() * 0.1
        )
    };
    std::fs::write(folder.path().join("s.wgsl"), shader(0)).unwrap();
    let (mut engine, target) =
        (load(&gpu, folder.path(), &show(0)), Offscreen::new(&gpu, UVec2::new(320, 180)).unwrap());
    engine.follow_files(None).unwrap();
    let mut frame = 0;
    for (channel, file, text) in [(0, "show.toml", &show as &dyn Fn(u8) -> String), (1, "s.wgsl", &shader)] {
        let (mut delays, mut own_work, mut stalls) = (Vec::new(), 0.0_f64, Vec::new());
        for level in 1..=9 {
            std::fs::write(folder.path().join(file), text(level)).unwrap();
            let (saved, mut stall) = (Instant::now(), 0.0_f64);
            while target.read().unwrap()[(0, 0)][channel] != level {
                std::thread::sleep(Duration::from_millis(2));
                frame += 1;
                stall = stall.max(finished(&gpu, || {
                    own_work = own_work.max(milliseconds(engine.frame(frame, &[], Some(target.view())).cpu))
                }));
            }
            delays.push(milliseconds(saved.elapsed()) - stall);
            stalls.push(stall);
        }
        let detail = format!("and a frame of {:.1} ms in the driver", median(stalls));
        report.at_most(
            &format!("saved {file} of 201 scenes: ms until shown"),
            median(delays),
            100.0,
            &detail,
        );
        report.at_most("  the most own work in any frame meanwhile: ms", own_work, 2.0, "");
    }
}
