//! `run --supervise`: plays the show in a second process, and starts that again when it crashes or hangs.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crossbeam_channel::RecvTimeoutError;
use serde::{Deserialize, Serialize};

use super::terminal;
use crate::control::{interrupt, is_interrupted};
use crate::problem::{Error, Printable, Problem};

const ORDERS: &str = "THROWLIGHT_SUPERVISED";
/// Starts the lines of the engine's output that are for the supervisor.
const MARK: char = '\u{1e}';
/// Longer than any stall of a driver or a display that the show survives.
const HUNG_AFTER: Duration = Duration::from_secs(5);
/// A scene is stepped over once it has crashed this often, each time within `REPEAT` of the last.
const MOST_CRASHES: u32 = 3;
const REPEAT: Duration = Duration::from_secs(3600);
/// For this long, and twice as long after each further crash.
const BARRED_FOR: Duration = Duration::from_secs(600);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// From the engine to the supervisor.
#[derive(Serialize, Deserialize)]
pub enum Sign {
    /// This one is about to be drawn for the first time, or to come on.
    Scene(String),
    Loading,
    Playing,
}

#[derive(Serialize, Deserialize)]
pub struct Bar {
    pub scene: String,
    pub seconds: f64,
    /// Whether it crashed the engine while that loaded.
    pub is_left_out: bool,
}

/// From the supervisor to each engine that it starts.
#[derive(Default, Serialize, Deserialize)]
pub struct Orders {
    pub restarts: u32,
    /// How long the show has played so far.
    pub played_seconds: f64,
    pub bars: Vec<Bar>,
}

/// `Some` in the process that a supervisor has started.
pub fn orders() -> Option<&'static Orders> {
    static GIVEN: OnceLock<Option<Orders>> = OnceLock::new();
    let read = || {
        let orders = serde_json::from_str(&std::env::var(ORDERS).ok()?).ok()?;
        crate::faults::set_witness(|scene| signal(Sign::Scene(scene.into())));
        // The supervisor ends the show by closing this, and so does its own end.
        std::thread::spawn(|| (std::io::copy(&mut std::io::stdin(), &mut std::io::sink()), interrupt()));
        Some(orders)
    };
    GIVEN.get_or_init(read).as_ref()
}

pub fn signal(sign: Sign) {
    if orders().is_some() {
        writeln!(std::io::stdout(), "{MARK}{}", serde_json::json!(sign)).ok();
    }
}

/// How one engine ended.
#[derive(Default)]
struct Life {
    /// `None` if it hung, and was killed.
    status: Option<ExitStatus>,
    scene: Option<String>,
    /// Its first and last signs of playing.
    played: Option<(Instant, Instant)>,
}

fn watch(orders: &Orders) -> std::io::Result<Life> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(std::env::args_os().skip(1)).env(ORDERS, serde_json::json!(orders).to_string());
    let mut engine = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let ((sender, signs), output) =
        (crossbeam_channel::unbounded(), engine.stdout.take().map(BufReader::new));
    std::thread::spawn(move || {
        for line in output.into_iter().flat_map(|output| output.split(b'\n')).map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line);
            match line.rsplit_once(MARK).and_then(|(_, sign)| serde_json::from_str::<Sign>(sign).ok()) {
                Some(sign) => _ = sender.send(sign),
                None => _ = terminal::result(line),
            }
        }
    });
    // Counted in turns and not by the clock, so that a machine which was suspended has not hung.
    let (turn, mut life, mut silence) = (Duration::from_millis(50), Life::default(), None);
    loop {
        engine.stdin.take_if(|_| is_interrupted());
        match signs.recv_timeout(turn) {
            Ok(Sign::Scene(scene)) => life.scene = Some(scene),
            Ok(Sign::Loading) => silence = None,
            Ok(Sign::Playing) => {
                let now = Instant::now();
                (life.played, silence) =
                    (Some((life.played.map_or(now, |(first, _)| first), now)), Some(Duration::ZERO));
            }
            Err(RecvTimeoutError::Disconnected) => return Ok(Life { status: Some(engine.wait()?), ..life }),
            Err(RecvTimeoutError::Timeout) => {
                silence =
                    silence.or(is_interrupted().then_some(Duration::ZERO)).map(|silence| silence + turn);
                if silence > Some(HUNG_AFTER) {
                    return engine.kill().and_then(|()| engine.wait()).map(|_| life);
                }
            }
        }
    }
}

struct Record {
    crashes: u32,
    last: Instant,
    while_loading: bool,
}

impl Record {
    fn barred_until(&self) -> Option<Instant> {
        Some(self.last + BARRED_FOR * (1 << self.crashes.checked_sub(MOST_CRASHES)?.min(6)))
    }
}

/// Returns when an engine has ended by being asked to. The first one's refusal to start is final too.
pub fn run() -> Result<(), Error> {
    let (mut orders, mut records, mut pause) =
        (Orders::default(), HashMap::<String, Record>::new(), Duration::ZERO);
    while !is_interrupted() {
        let Life { status, scene, played } =
            watch(&orders).map_err(|error| Problem::new(format!("cannot start the engine: {error}")))?;
        let is_refusal = orders.restarts == 0
            && played.is_none()
            && matches!(status.and_then(|it| it.code()), Some(1 | 2));
        if is_refusal {
            return Err(Problem::new("the show did not start").into());
        } else if status.is_some_and(|status| status.success()) || is_interrupted() {
            break;
        }
        let (now, played_for) = (Instant::now(), played.map_or(Duration::ZERO, |(first, last)| last - first));
        let how = status.map_or("hung".into(), |status| format!("stopped ({status})"));
        let place = scene.as_ref().map_or_default(|scene| format!(" in the scene `{}`", Printable(scene)));
        terminal::message("error", &format_args!("the engine {how}{place}; starting it again"));
        let mut is_barred = false;
        if let Some(scene) = scene {
            let record = records.entry(scene.clone()).or_insert(Record {
                crashes: 0,
                last: now,
                while_loading: false,
            });
            let is_repeat = now < record.barred_until().unwrap_or(record.last) + REPEAT;
            *record = Record {
                crashes: if is_repeat { record.crashes + 1 } else { 1 },
                last: now,
                while_loading: played.is_none(),
            };
            is_barred = record.crashes <= MOST_CRASHES;
            if record.barred_until().is_some() {
                terminal::message(
                    "warning",
                    &format_args!("`{}` is skipped for now, if there is another scene", Printable(&scene)),
                );
            }
        }
        let bar = |(scene, record): (&String, &Record)| {
            let left = record.barred_until()?.checked_duration_since(now)?;
            Some(Bar { scene: scene.clone(), seconds: left.as_secs_f64(), is_left_out: record.while_loading })
        };
        let played_seconds = orders.played_seconds + played_for.as_secs_f64();
        orders = Orders {
            restarts: orders.restarts + 1,
            played_seconds,
            bars: records.iter().filter_map(bar).collect(),
        };
        // At once, unless nothing that it can do will keep it from failing at once again.
        let is_hopeless = !is_barred && played_for < HUNG_AFTER;
        pause = if is_hopeless {
            (pause * 2).clamp(Duration::from_millis(250), LONGEST_PAUSE)
        } else {
            Duration::ZERO
        };
        while now.elapsed() < pause && !is_interrupted() {
            std::thread::sleep(Duration::from_millis(50));
        }
    }
    Ok(())
}
