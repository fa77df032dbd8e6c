//! Effects, other people's shaders and transitions.

use std::path::Path;

use throwlight::{Engine, Gpu, Offscreen, Options, Show};

use crate::layers::write_images;
use crate::measure::{Report, finished, median};

const FRAMES: u64 = 21;
const WAVES_ISF: &str = "/*{}*/ void main() {
    vec2 at = isf_FragNormCoord * SCALE;
    for (float i = 1.0; i < 8.0; i += 1.0) at += sin(at.yx * i + TIME) / i;
    gl_FragColor = vec4(0.5 + 0.5 * sin(at.xyx), 1.0);
}";
const WAVES_WGSL: &str = "fn shade(uv: vec2f) -> vec4f {
    var at = vec2f(uv.x, 1.0 - uv.y) * 3.0;
    for (var i = 1.0; i < 8.0; i += 1.0) { at += sin(at.yx * i + time) / i; }
    return vec4f(0.5 + 0.5 * sin(at.xyx), 1.0);
}";

fn load(gpu: &Gpu, folder: &Path, show: &str) -> Engine {
    std::fs::write(folder.join("show.toml"), show).unwrap();
    let engine = Engine::new(gpu, Show::new().with_file(folder).unwrap(), Options::default()).unwrap();
    assert_eq!(engine.left_out(), []);
    engine
}

/// The median milliseconds and the passes of each layer's frames, drawn in turns.
fn race<const N: usize>(folder: &Path, layers: [String; N]) -> [(f64, u32); N] {
    let gpu = Gpu::open().unwrap();
    let mut runs = layers
        .map(|layer| (load(&gpu, folder, &format!("[[scene]]\n[[scene.layer]]\n{layer}")), Vec::new(), 0));
    let target = Offscreen::new(&gpu, runs[0].0.settings().size).unwrap();
    for frame in 0..FRAMES {
        for (engine, times, passes) in &mut runs {
            times.push(finished(&gpu, || *passes = engine.frame(frame, &[], Some(target.view())).passes));
        }
    }
    runs.map(|(_, times, passes)| (median(times), passes))
}

fn compare(report: &mut Report, what: &str, (ours, base): (f64, f64), target: f64) {
    report.at_most(what, ours / base, target, &format!("{ours:.2} ms against {base:.2} ms"));
}

pub fn built_in(report: &mut Report) {
    let folder = tempfile::tempdir().unwrap();
    write_images(folder.path(), 1);
    let layer = |effects: &str| {
        format!(
            "source = '0.png'\neffects = [{{ type = 'tint', gain = {{ expr = '1 - time / 9' }} }}, {effects}]"
        )
    };
    let five = ["levels", "hue-saturation", "invert", "posterize", "colorize"]
        .map(|name| format!("{{ type = '{name}' }},"));
    let idle =
        "{ type = 'blur', amount = 0 }, { type = 'bloom', amount = 0 }, { type = 'trails', amount = 0 }";
    let effects =
        ["", &five.concat(), "{ type = 'blur', radius = 10 }", "{ type = 'blur', radius = 100 }", idle];
    let [plain, colored, narrow, wide, idle] = race(folder.path(), effects.map(layer));
    report.at_most("five colour effects: added passes", f64::from(colored.1 - plain.1), 0.0, "");
    compare(report, "blur at radius 100: times radius 10", (wide.0, narrow.0), 1.5);
    compare(report, "blur, bloom and trails at zero: times none", (idle.0, plain.0), 1.1);
    particles(report);
}

pub fn isf_against_wgsl(report: &mut Report) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.fs"), WAVES_ISF.replace("SCALE", "3.0")).unwrap();
    std::fs::write(folder.path().join("a.wgsl"), WAVES_WGSL).unwrap();
    let [isf, wgsl] = race(folder.path(), ["a.fs", "a.wgsl"].map(|name| format!("source = '{name}'")));
    compare(report, "an ISF shader: times its WGSL twin", (isf.0, wgsl.0), 1.1);
}

fn particles(report: &mut Report) {
    let folder = tempfile::tempdir().unwrap();
    let layers =
        [100_000, 1_000_000].map(|count| format!("type = 'particles'\nparams = {{ count = {count} }}"));
    let [few, many] = race(folder.path(), layers);
    compare(report, "a million particles: times 100,000", (many.0, few.0), 10.0);
}

pub fn warm_start(report: &mut Report) {
    let (folder, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for scene in 0..100 {
        std::fs::write(
            folder.path().join(format!("{scene}.fs")),
            WAVES_ISF.replace("SCALE", &format!("3.{scene:02}")),
        )
        .unwrap();
    }
    let start = || {
        let mut command = crate::measure::program();
        command
            .args(["run", ".", "--headless", "--size", "320x180", "--for", "0.01", "--stats"])
            .arg(cache.path().join("stats"));
        // This holds the driver's cache as well as Throwlight's.
        assert!(
            command
                .env("XDG_CACHE_HOME", cache.path())
                .current_dir(folder.path())
                .status()
                .unwrap()
                .success()
        );
        let stats: serde_json::Value =
            serde_json::from_slice(&std::fs::read(cache.path().join("stats")).unwrap()).unwrap();
        stats["startup_ms"].as_f64().unwrap()
    };
    let (cold, warm) = (start(), start());
    compare(report, "100 shader scenes, warm start: share of cold", (warm, cold), 0.333);
}

pub fn transitions(report: &mut Report) {
    let (gpu, folder) = (Gpu::open().unwrap(), tempfile::tempdir().unwrap());
    let scene = |name| {
        format!(
            "[[scene]]\nseconds = 0.1\ntransition = '{name}'\n[[scene.layer]]\ntype = 'rings'\neffects = [{{ type = 'trails' }}]\n"
        )
    };
    let scenes = ["fade", "dip", "wipe", "slide", "zoom", "luma"].map(scene).concat();
    let target = Offscreen::new(&gpu, [320, 180].into()).unwrap();
    let mut engine = load(&gpu, folder.path(), &format!("size = [320, 180]\n{scenes}"));
    (0..120).for_each(|frame| _ = engine.frame(frame, &[], Some(target.view())));
    report.at_most(
        "20 interrupted transitions: things created",
        engine.created_after_start() as f64,
        0.0,
        "",
    );
}
