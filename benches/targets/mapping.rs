//! What mapping adds to a frame of one moving 1080p layer.

use serde_json::json;
use throwlight::{Command, Gpu, Offscreen, Target};

use crate::layers::{SIZE, load, moves, scene, write_images};
use crate::measure::{Report, cost, median, milliseconds};

const FRAMES: u64 = 31;
const TRIMMED: &str = "[[output]]\ncorners = [[0.004, 0.006], [0.998, 0.001], [0.995, 0.997], [0.001, 0.993]]
    edge_blend = { right = 0.25 }\nmasks = [{ points = [[0.1, 0.1], [0.3, 0.1], [0.2, 0.3]], feather = 0.02 }]";

fn slanted([x, y]: [f64; 2]) -> [f64; 2] {
    [x * 0.99 + y * 0.01, y * 0.99 + x * 0.01]
}

/// An output tiled with slanted surfaces, each showing its own part of the canvas or else all of it.
fn tiled(across: u32, down: u32, is_cropped: bool) -> String {
    let surface = |index: u32| {
        let share = |x: u32, y: u32| {
            [
                f64::from(index % across + x) / f64::from(across),
                f64::from(index / across + y) / f64::from(down),
            ]
        };
        let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, y)| share(x, y)).map(slanted);
        let ([x, y], width, height) = (share(0, 0), 1.0 / f64::from(across), 1.0 / f64::from(down));
        let crop = if is_cropped { [x, y, width, height] } else { [0.0, 0.0, 1.0, 1.0] };
        format!("[[output.surface]]\nname = 's{index}'\ncrop = {crop:?}\ncorners = {corners:?}\n")
    };
    format!("[[output]]\n{}", (0..across * down).map(surface).collect::<String>())
}

pub fn surfaces_and_blends(report: &mut Report) {
    let (gpu, folder) = (Gpu::open().unwrap(), tempfile::tempdir().unwrap());
    write_images(folder.path(), 1);
    let walls = [(); 2].map(|()| Offscreen::new(&gpu, SIZE).unwrap());
    let venues = [
        String::new(),
        TRIMMED.into(),
        tiled(1, 1, true),
        tiled(25, 20, true),
        tiled(25, 20, false),
        format!("{TRIMMED}\n{TRIMMED}"),
    ];
    let mut runs = venues.map(|venue| (load(&gpu, folder.path(), &scene("a", 0..1), &venue), Vec::new()));
    // In turns, so that all meet the same machine.
    for frame in 0..FRAMES {
        for (engine, times) in &mut runs {
            let outputs = engine.venue().output_names().zip(&walls).enumerate();
            let targets: Vec<_> =
                outputs.map(|(output, (_, wall))| Target::new(output, wall.view())).collect();
            times.push(cost(&gpu, || _ = engine.frame_on(frame, &moves(1, frame), &targets)));
        }
    }
    let [plain, trimmed, one, many, shrunken, two] = runs.map(|(_, times)| median(times));
    let detail = format!("{trimmed:.2} ms against {plain:.2} ms; two such outputs, {two:.2} ms");
    report.at_most("pinned, masked and blended: times a plain output", trimmed / plain, 1.3, &detail);
    for (what, cost) in [("a part", many), ("all", shrunken)] {
        let detail = format!("{cost:.2} ms against {one:.2} ms");
        report.at_most(
            &format!("500 surfaces, each {what} of the canvas: times one"),
            cost / one,
            1.5,
            &detail,
        );
    }
    moving_surfaces(report);
}

/// Commands that move and fade surfaces in every frame, over a still picture.
fn moving_surfaces(report: &mut Report) {
    let (gpu, folder) = (Gpu::open().unwrap(), tempfile::tempdir().unwrap());
    write_images(folder.path(), 1);
    let wall = Offscreen::new(&gpu, SIZE).unwrap();
    for (moved, target) in [(1, 1.0), (500, 3.0)] {
        let mut engine = load(&gpu, folder.path(), &scene("a", 0..1), &tiled(25, 20, true));
        let play = |frame: u64| {
            let sway = (frame as f64 * 0.3).sin().abs();
            let set = |index: u32| {
                let [x, y] = slanted([f64::from(index % 25) / 25.0, f64::from(index / 25) / 20.0]);
                let values =
                    [("corner1", json!([x + sway / 200.0, y])), ("opacity", json!(1.0 - sway / 2.0))];
                values.map(|(key, value)| Command::Set(format!("/venue/output/s{index}/{key}"), value))
            };
            let report =
                engine.frame(frame, &(0..moved).flat_map(set).collect::<Vec<_>>(), Some(wall.view()));
            gpu.wait();
            milliseconds(report.cpu)
        };
        let own_work = median((0..FRAMES).map(play).collect());
        assert_eq!((engine.take_problems(), engine.created_after_start()), (Vec::new(), 0));
        report.at_most(&format!("own work with {moved} of 500 surfaces moving, ms"), own_work, target, "");
    }
}
