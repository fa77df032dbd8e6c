//! Moving image layers, beside the floor.

use std::path::Path;

use serde_json::json;
use throwlight::glam::{UVec2, Vec2};
use throwlight::{Command, Engine, Gpu, Offscreen, Options, Show, Venue};

use crate::floor::Floor;
use crate::measure::{Report, finished, median, milliseconds};

pub const SIZE: UVec2 = UVec2::new(1920, 1080);
const OPACITY: f32 = 0.6;
const FRAMES: u64 = 25;
/// A slight keystone, so that nearly every pixel is still drawn.
const PINNED: &str = "[[output]]\ncorners = [[0.004, 0.006], [0.998, 0.001], [0.995, 0.997], [0.001, 0.993]]";

pub fn write_images(folder: &Path, count: usize) -> Vec<image::RgbaImage> {
    let write = |n: usize| {
        let image = image::RgbaImage::from_fn(SIZE.x, SIZE.y, |x, y| {
            [(x + 40 * n as u32) as u8, y as u8, (x ^ y) as u8, 255].into()
        });
        image.save(folder.join(format!("{n}.png"))).unwrap();
        image
    };
    (0..count).map(write).collect()
}

pub fn scene(name: &str, images: impl Iterator<Item = usize>) -> String {
    let layers = images.enumerate().map(|(n, image)| {
        format!("[[scene.layer]]\nname = 'l{n}'\nsource = '{image}.png'\nopacity = {OPACITY}\n")
    });
    format!("[[scene]]\nname = '{name}'\n{}", layers.collect::<String>())
}

fn shift(layer: usize, frame: u64) -> Vec2 {
    Vec2::from_angle(layer as f32 + frame as f32 * 0.1) * 0.002
}

pub fn moves(layers: usize, frame: u64) -> Vec<Command> {
    let command = |layer| {
        Command::Set(format!("/active/l{layer}/position"), json!((shift(layer, frame) + 0.5).to_array()))
    };
    (0..layers).map(command).collect()
}

pub fn load(gpu: &Gpu, folder: &Path, show: &str, venue: &str) -> Engine {
    std::fs::write(folder.join("show.toml"), show).unwrap();
    std::fs::write(folder.join("venue.toml"), venue).unwrap();
    let mut options = Options::default();
    options.venue = Venue::beside(folder).unwrap();
    Engine::new(gpu, Show::new().with_file(folder).unwrap(), options).unwrap()
}

pub fn against_the_floor(report: &mut Report) {
    let (gpu, folder) = (Gpu::open().unwrap(), tempfile::tempdir().unwrap());
    let (images, target) = (write_images(folder.path(), 8), Offscreen::new(&gpu, SIZE).unwrap());
    for layers in [1, 4, 8] {
        let floor = Floor::new(&gpu, &images[..layers]);
        for (kind, venue) in [("plain", ""), ("pinned", PINNED)] {
            let mut engine = load(&gpu, folder.path(), &scene("a", 0..layers), venue);
            // In turns, so that both meet the same machine.
            let time_both = |frame| {
                let commands = moves(layers, frame);
                let ours = finished(&gpu, || {
                    assert_eq!(engine.frame(frame, &commands, Some(target.view())).passes, 1)
                });
                (
                    ours,
                    finished(&gpu, || {
                        floor.draw(target.view(), (0..layers).map(|layer| shift(layer, frame)), OPACITY)
                    }),
                )
            };
            let (ours, floors): (Vec<_>, Vec<_>) = (0..FRAMES).map(time_both).unzip();
            let (ours, floor) = (median(ours), median(floors));
            let detail = format!("{ours:.2} ms against {floor:.2} ms");
            report.at_most(
                &format!("{layers} moving layers, {kind}: times the floor"),
                ours / floor,
                1.15,
                &detail,
            );
        }
    }
}

pub fn own_work(report: &mut Report) {
    let (gpu, folder) = (Gpu::open().unwrap(), tempfile::tempdir().unwrap());
    write_images(folder.path(), 8);
    let target = Offscreen::new(&gpu, SIZE).unwrap();
    let mut engines = [10, 1000].map(|scenes| {
        let show: String =
            (0..scenes).map(|n| scene(&format!("s{n}"), (0..8).map(|layer| (layer + n) % 8))).collect();
        (load(&gpu, folder.path(), &show, ""), Vec::new())
    });
    for frame in 0..FRAMES * 2 {
        for (engine, times) in &mut engines {
            times.push(milliseconds(engine.frame(frame, &moves(8, frame), Some(target.view())).cpu));
            gpu.wait();
        }
    }
    let [few, many] = engines.map(|(_, times)| median(times));
    report.at_most("own work at 8 moving layers, 10 scenes: ms", few, 0.2, "");
    report.at_most(
        "own work at 8 moving layers, 1,000 scenes: ms",
        many,
        0.2,
        &format!("{:.2} times that at 10", many / few),
    );
}
