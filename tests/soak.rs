//! Plays every kind of layer under random switches, reloads and OSC, and fails if anything grows.
//! It measures its own process, and so is a program by itself. `SOAK_MINUTES` makes it longer.

use std::net::UdpSocket;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use rosc::{OscMessage, OscPacket, OscType};
use throwlight::{DrawContext, Gpu, InitContext, InitError, SceneElement, Show};

const SWITCHES_A_SECOND: f64 = 56.0;
const NAMES: [&str; 4] = ["MB resident", "threads", "descriptors", "GPU allocations"];
/// By how much each may be higher at the end than in the middle, as decoders come and go.
const LEEWAY: [u64; 4] = [48, 24, 12, 48];

static GPU: OnceLock<Gpu> = OnceLock::new();
static VISITS: AtomicU64 = AtomicU64::new(0);
static SAMPLES: Mutex<Vec<[u64; 4]>> = Mutex::new(Vec::new());

/// Hands the show's device over, and shows that switches arrive.
struct Witness;

impl SceneElement for Witness {
    fn init(&mut self, context: &mut InitContext<'_>) -> Result<(), InitError> {
        GPU.get_or_init(|| context.gpu.clone());
        Ok(())
    }

    fn start(&mut self) {
        VISITS.fetch_add(1, Ordering::Relaxed);
    }

    fn draw(&mut self, _: &mut DrawContext<'_>) {}
}

const LAYERS: [&str; 12] = [
    "{ type = 'solid', color = [SHADE, 0, 0], effects = [{ type = 'blur' }, { type = 'trails' }] }",
    "{ type = 'gradient', rotation = { expr = 'beat * 90 + sound.bass' } }",
    "{ source = 'still.png' }",
    "{ source = 'wave.wgsl' }",
    "{ source = 'wave.fs' }",
    "{ source = 'a.mp4' }",
    "{ source = 'a.mp4', speed = -1 }, { source = 'b.mov', blend = 'screen' }",
    "{ type = 'text', text = 'SHADE' }",
    "{ source = 'shape.svg' }",
    "{ source = 'flat.obj' }",
    "{ type = 'world', object = [{ type = 'ring', model = 'cube', count = 20, spin = [0, 90, 0] }] }",
    "{ type = 'particles' }",
];

fn write_file(folder: &Path, which: usize, shade: f32) {
    let scene = |(index, layers): (usize, &&str)| {
        let transition = ["", "transition = { type = 'fade', seconds = 0.1 }\n"][index % 2];
        format!("[[scene]]\nname = 's{index}'\n{transition}layer = [{layers}]\n")
            .replace("SHADE", &format!("{shade:?}"))
    };
    let (name, text) = match which {
        0 => (
            "show.toml",
            format!("size = [64, 36]\n{}", LAYERS.iter().enumerate().map(scene).collect::<String>()),
        ),
        1 => (
            "wave.wgsl",
            format!("fn shade(uv: vec2f) -> vec4f {{ return vec4f(uv, sin(time) * {shade:?}, 1.0); }}"),
        ),
        2 => (
            "wave.fs",
            format!("/*{{}}*/ void main() {{ gl_FragColor = vec4(sin(TIME), {shade:?}, 0.0, 1.0); }}"),
        ),
        3 => (
            "shape.svg",
            format!(
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'><circle r='{}'/></svg>",
                shade + 1.0
            ),
        ),
        4 => ("flat.obj", format!("v 0 0 0\nv 1 0 0\nv {shade} 1 0\nf 1 2 3")),
        5 => (
            "venue.toml",
            format!(
                "[[output]]\nedge_blend.left = {shade}\nmasks = [{{ points = [[0, 0], [0.3, 0], [0, 0.3]] }}]"
            ),
        ),
        _ => {
            return image::RgbImage::from_pixel(32, 32, image::Rgb([(shade * 255.0) as u8; 3]))
                .save(folder.join("still.png"))
                .unwrap();
        }
    };
    std::fs::write(folder.join(name), text).unwrap();
}

fn sample(gpu: &Gpu) -> [u64; 4] {
    let status = std::fs::read_to_string("/proc/self/status").expect("this test needs Linux");
    let figure = |key| {
        status
            .lines()
            .find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse::<u64>().ok())
            .unwrap()
    };
    let allocations =
        gpu.device.generate_allocator_report().expect("this test needs Vulkan").allocations.len();
    [
        figure("VmRSS:") >> 10,
        figure("Threads:"),
        Path::new("/proc/self/fd").read_dir().unwrap().count() as u64,
        allocations as u64,
    ]
}

fn meddle(folder: &Path, port: u16, switches: &AtomicU64) {
    let (socket, mut random) = (UdpSocket::bind("127.0.0.1:0").unwrap(), fastrand::Rng::with_seed(1));
    let send = |address: &str, args: Vec<OscType>| {
        let packet =
            rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: address.into(), args })).unwrap();
        socket.send_to(&packet, ("127.0.0.1", port)).unwrap();
    };
    while VISITS.load(Ordering::Relaxed) == 0 {
        std::thread::sleep(Duration::from_millis(10));
    }
    let start = Instant::now();
    for turn in 0..u32::MAX {
        std::thread::sleep(
            (start + Duration::from_secs_f64(f64::from(turn) / SWITCHES_A_SECOND))
                .saturating_duration_since(Instant::now()),
        );
        match random.u8(..3) {
            0 => send("/next", vec![]),
            1 => send("/random", vec![]),
            _ => send("/goto", vec![OscType::Int(random.i32(1..=LAYERS.len() as i32 + 1))]),
        }
        switches.fetch_add(1, Ordering::Relaxed);
        for address in
            ["/master", "/scene/s0/solid/opacity", "/scene/s5/a/speed", "/sound", "/venue/output/gamma"]
        {
            send(address, vec![OscType::Float(0.5 + random.f32())]);
        }
        send("/scene/s7/text/text", vec![OscType::String(turn.to_string())]);
        if turn % 64 == 63 {
            write_file(folder, random.usize(..7), random.f32() / 2.0);
        }
        if turn % 8 == 0 {
            SAMPLES.lock().unwrap().push(sample(GPU.get().unwrap()));
        }
    }
}

fn main() {
    if std::env::args().len() > 1 && !std::env::args().any(|word| word == "soak") {
        return println!("the soak runs with all the tests, or as `scripts/test soak`");
    }
    let seconds =
        std::env::var("SOAK_MINUTES").map_or(20.0, |minutes| minutes.parse::<f64>().unwrap() * 60.0);
    let [folder, state] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    #[expect(unsafe_code)]
    // SAFETY: no other thread has started yet.
    unsafe {
        std::env::set_var("XDG_STATE_HOME", state.path());
    }
    (0..7).for_each(|which| write_file(folder.path(), which, 0.25));
    for (name, codec) in [("a.mp4", "libx264"), ("b.mov", "hap")] {
        let source = ["-v", "error", "-f", "lavfi", "-i", "testsrc2=size=64x36:duration=2", "-c:v", codec];
        assert!(
            Command::new("ffmpeg").args(source).arg(folder.path().join(name)).status().unwrap().success()
        );
    }
    static SWITCHES: AtomicU64 = AtomicU64::new(0);
    let (port, path) =
        (UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port(), folder.path().to_owned());
    std::thread::spawn(move || meddle(&path, port, &SWITCHES));
    let arguments = [
        "soak",
        "run",
        folder.path().to_str().unwrap(),
        "--headless",
        "--for",
        &seconds.to_string(),
        "--osc",
        &port.to_string(),
    ];
    assert_eq!(
        throwlight::internal::play_with(Show::new().with_scene("witness", Witness).unwrap(), arguments),
        ExitCode::SUCCESS
    );

    let (samples, switches) = (SAMPLES.lock().unwrap(), SWITCHES.load(Ordering::Relaxed));
    let visits = VISITS.load(Ordering::Relaxed);
    println!("{switches} switches in {seconds} s, of which {visits} reached the witness");
    assert!(visits * 30 > switches && samples.len() > 30, "the switches did not arrive");
    let thirds: Vec<_> = samples.chunks(samples.len().div_ceil(3)).collect();
    for (index, name) in NAMES.iter().enumerate() {
        let [_, middle, end] =
            [0, 1, 2].map(|third| thirds[third].iter().map(|sample| sample[index]).max().unwrap());
        println!("{name}: at most {middle} in the second third, {end} in the last");
        assert!(end <= middle + LEEWAY[index], "{name} grew");
    }
}
