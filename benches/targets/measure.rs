//! Timing, and reporting figures beside their targets.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use throwlight::Gpu;

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

/// Milliseconds from the start of `draw` until the GPU has finished it.
pub fn finished(gpu: &Gpu, draw: impl FnOnce()) -> f64 {
    let started = Instant::now();
    draw();
    gpu.wait();
    milliseconds(started.elapsed())
}

/// The same, but on a software GPU the CPU time, which is steadier and holds all of its work.
pub fn cost(gpu: &Gpu, draw: impl FnOnce()) -> f64 {
    let started = cpu_time::ProcessTime::now();
    let waited = finished(gpu, draw);
    let is_software = gpu.device.adapter_info().device_type == throwlight::wgpu::DeviceType::Cpu;
    if is_software { milliseconds(started.elapsed()) } else { waited }
}

#[derive(Default)]
pub struct Report {
    pub misses: usize,
}

impl Report {
    pub fn at_most(&mut self, what: &str, measured: f64, target: f64, detail: &str) {
        let verdict = if measured <= target { "ok" } else { "MISSED" };
        self.misses += usize::from(measured > target);
        println!("{what:<52} {measured:>9.3}  (at most {target})  {verdict}  {detail}");
    }
}

/// The real program, which leaves nothing among the user's own files.
pub fn program() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_throwlight"));
    command.env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

/// What a command prints. It must succeed.
pub fn output(mut command: Command, folder: &Path, arguments: &str) -> Vec<u8> {
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The program, playing a folder headless.
pub struct Run<'a> {
    child: Child,
    folder: &'a Path,
}

impl<'a> Run<'a> {
    pub fn start(folder: &'a Path, seconds: f64, arguments: &[&str]) -> Self {
        let mut command = program();
        command
            .args(["run", ".", "--headless", "--stats", "stats.json", "--for", &seconds.to_string()])
            .args(arguments);
        Self { child: command.current_dir(folder).stdin(Stdio::null()).spawn().unwrap(), folder }
    }

    fn proc_file(&self, name: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{name}", self.child.id())).unwrap_or_default()
    }

    /// CPU time of all its threads so far.
    pub fn cpu(&self) -> Duration {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap().flatten();
        let nanoseconds = |thread: std::fs::DirEntry| {
            self.proc_file(&format!("task/{}/schedstat", thread.file_name().display()))
                .split(' ')
                .next()?
                .parse::<u64>()
                .ok()
        };
        Duration::from_nanos(threads.filter_map(nanoseconds).sum())
    }

    /// The most memory that it ever holds, in MB.
    pub fn peak_megabytes(self) -> f64 {
        self.peaks().0
    }

    /// That, and the most files that it is seen to have open.
    pub fn peaks(mut self) -> (f64, usize) {
        let (mut peak, mut files) = (0.0, 0);
        while self.child.try_wait().unwrap().is_none() {
            let status = self.proc_file("status");
            let kilobytes = status
                .lines()
                .find_map(|line| line.strip_circumfix("VmHWM:", "kB")?.trim().parse::<f64>().ok());
            peak = kilobytes.map_or(peak, |kilobytes| kilobytes * 1024.0 / 1e6);
            files = files
                .max(std::fs::read_dir(format!("/proc/{}/fd", self.child.id())).map_or(0, Iterator::count));
            std::thread::sleep(Duration::from_millis(50));
        }
        (peak, files)
    }

    pub fn stats(mut self) -> Value {
        assert!(self.child.wait().unwrap().success());
        Self::stats_in(self.folder)
    }

    /// Of the last run there.
    pub fn stats_in(folder: &Path) -> Value {
        serde_json::from_slice(&std::fs::read(folder.join("stats.json")).unwrap()).unwrap()
    }
}
