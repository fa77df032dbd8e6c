//! Large node trees: ten children to a node, a cube on each.

use std::path::Path;
use std::time::{Duration, Instant};

use throwlight::glam::{UVec2, Vec3};
use throwlight::{Command, Engine, Gpu, Offscreen, Options, Pose, Show, World};

use crate::measure::{Report, Run, median, milliseconds};

const NODES: usize = 100_000;

fn pose(node: usize, spin: f32) -> Pose {
    let turn = node as f32;
    let position = Vec3::new((turn * 2.4).sin(), (turn * 2.4).cos(), (turn * 0.7).sin()) * 2.0;
    Pose {
        rotation: Vec3::Z * (turn % 360.0),
        spin: Vec3::Z * spin,
        scale: Vec3::splat(0.3),
        ..Pose::at(position)
    }
}

fn write_tree(folder: &Path, nodes: usize, spin: impl Fn(usize) -> f32) -> String {
    let object = |node: usize| {
        let Pose { position, rotation, spin, .. } = pose(node, spin(node));
        let parent = node.checked_sub(1).map_or_default(|before| format!("parent = 'n{}'\n", before / 10));
        format!(
            "[[scene.layer.object]]\nname = 'n{node}'\nmodel = 'tetrahedron'\n{parent}position = {position:.4}\nrotation = {rotation}\nspin = {spin}\n"
        )
    };
    let layer = "[[scene.layer]]\ntype = 'world'\nantialias = false\nlit = false\n";
    let text = format!("size = [128, 128]\n[[scene]]\n{layer}{}", (0..nodes).map(object).collect::<String>());
    std::fs::write(folder.join("show.toml"), &text).unwrap();
    text
}

pub fn own_work(report: &mut Report) {
    let (gpu, folder) = (Gpu::open().unwrap(), tempfile::tempdir().unwrap());
    let target = Offscreen::new(&gpu, UVec2::splat(128)).unwrap();
    type Spin = fn(usize) -> f32;
    let cases: [(&str, Spin, bool, f64); 4] = [
        ("all turning alike", |_| 34.0, false, 2.5),
        ("each turning at its own speed", |node| (node % 97) as f32 + 1.0, false, 4.0),
        ("one moved", |_| 0.0, true, 0.3),
        ("still", |_| 0.0, false, 0.02),
    ];
    for (what, spin, moves_one, target_ms) in cases {
        write_tree(folder.path(), NODES, spin);
        let mut engine =
            Engine::new(&gpu, Show::new().with_file(folder.path()).unwrap(), Options::default()).unwrap();
        let time = |frame: u64| {
            let command = moves_one.then(|| {
                Command::Set("/active/world/n50000/position/x".into(), (frame as f64 / 99.0).into())
            });
            let cpu = engine.frame(frame, command.as_slice(), Some(target.view())).cpu;
            gpu.wait();
            milliseconds(cpu)
        };
        report.at_most(
            &format!("100,000 nodes, {what}: own ms"),
            median((0..21).map(time).collect()),
            target_ms,
            "",
        );
    }
}

/// A fader drives a coordinate of each of 10,000 objects.
pub fn wired(_: &mut Report) {
    let (gpu, folder) = (Gpu::open().unwrap(), tempfile::tempdir().unwrap());
    let target = Offscreen::new(&gpu, UVec2::splat(128)).unwrap();
    let text = write_tree(folder.path(), NODES / 10, |_| 0.0)
        .replace("spin = [0, 0, 0]", "scale.x = { from = 'size.out' }");
    let fader = "[[scene.node]]\nname = 'size'\ntype = 'float'\n";
    std::fs::write(folder.path().join("show.toml"), text + fader).unwrap();
    let mut engine =
        Engine::new(&gpu, Show::new().with_file(folder.path()).unwrap(), Options::default()).unwrap();
    let time = |frame: u64| {
        let size = 0.5 + frame as f64 / 64.0;
        let command = Command::Set("/active/size/value".into(), size.into());
        let cpu = engine.frame(frame, &[command], Some(target.view())).cpu;
        assert_eq!(engine.read("/active/world/n9999/scale/x").unwrap(), size);
        gpu.wait();
        milliseconds(cpu)
    };
    // The target for wires does not cover what they move.
    println!("10,000 objects, each on a wire: {:.3} ms", median((0..31).map(time).collect()));
}

/// With this variable set to a file, the benchmark program only prints what `parse_ms` gives.
pub const PARSE_ONLY: &str = "THROWLIGHT_BENCH_PARSE";

/// With the fastest parser we know, which is the one that Throwlight uses.
pub fn parse_ms(file: &Path) -> f64 {
    let text = std::fs::read_to_string(file).unwrap();
    let started = Instant::now();
    let _parsed = toml::de::DeTable::parse(&text).unwrap();
    milliseconds(started.elapsed())
}

pub fn start_up(report: &mut Report) {
    let folder = tempfile::tempdir().unwrap();
    write_tree(folder.path(), NODES, |_| 34.0);
    let file = folder.path().join("show.toml");
    let all = |_| {
        // A show starts in a new process, which has to fault its memory in, so the parse gets one too.
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        let printed = child.env(PARSE_ONLY, &file).output().unwrap().stdout;
        let fresh = String::from_utf8(printed).unwrap().trim().parse().unwrap();
        [Run::start(folder.path(), 0.0, &[]).stats()["startup_ms"].as_f64().unwrap(), fresh, parse_ms(&file)]
    };
    let runs: Vec<[f64; 3]> = (0..5).map(all).collect();
    let [ours, fresh, warm] = [0, 1, 2].map(|which| median(runs.iter().map(|run| run[which]).collect()));
    let detail =
        format!("{ours:.0} ms against {fresh:.0} ms ({warm:.0} ms in a process that has parsed before)");
    report.at_most("start of 100,000 objects: times the fastest parse", ours / fresh, 3.0, &detail);
}

struct Tree(usize, throwlight::WorldHandle);

impl throwlight::SceneElement for Tree {
    fn init(&mut self, context: &mut throwlight::InitContext<'_>) -> Result<(), throwlight::InitError> {
        let mut world = World::new(context.resources);
        (world.view_mut().lit, world.view_mut().antialias) = (false, false);
        let mut ids = vec![world.root()];
        for node in 0..self.0 {
            ids.push(world.add(ids[node.div_ceil(10)], &format!("n{node}"), pose(node, 34.0))?);
            world.set_model(ids[node + 1], "tetrahedron")?;
        }
        self.1 = context.add_world("world", world)?;
        Ok(())
    }

    fn draw(&mut self, context: &mut throwlight::DrawContext<'_>) {
        context.draw_world(self.1, throwlight::Color::BLACK);
    }
}

fn resident_bytes() -> f64 {
    let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
    pages.split(' ').nth(1).unwrap().parse::<f64>().unwrap() * 4096.0
}

/// The GPU's buffers count too wherever they lie in the process, as those of a software GPU do. That also
/// sorts triangles in scratch memory, which is shared, so only a second large world shows what nodes cost.
pub fn memory(report: &mut Report) {
    const MANY: usize = 500_000;
    let gpu = Gpu::open().unwrap();
    let target = Offscreen::new(&gpu, UVec2::splat(128)).unwrap();
    let mut engines = Vec::new();
    let [few, one, two] = [1000, MANY, MANY].map(|nodes| {
        let mut show = Show::new().with_scene("tree", Tree(nodes, Default::default())).unwrap();
        show.settings.size = UVec2::splat(128);
        let engine = engines.push_mut(Engine::new(&gpu, show, Options::default()).unwrap());
        for frame in 0..4 {
            engine.frame(frame, &[], Some(target.view()));
            gpu.wait();
        }
        std::thread::sleep(Duration::from_millis(100));
        resident_bytes()
    });
    let detail = format!("{:.0} in the first world, with the driver's scratch", (one - few) / MANY as f64);
    report.at_most("bytes for each turning node", (two - one) / MANY as f64, 600.0, &detail);
}
