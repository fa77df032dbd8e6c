//! A show played through the library, frame by frame.

use std::sync::LazyLock;

use image::RgbImage;
use serde_json::Value;
use throwlight::{Command, Engine, FrameReport, Gpu, Offscreen, Options, Show};

use super::Folder;

/// The device that tests share. One that counts what is made, or provokes the GPU, opens its own.
pub fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap());
    &GPU
}

/// Reads an address and then its arguments as JSON: `/next`, `/goto "b"`, `/active/logo/position 0, 1`.
fn command(line: &str) -> Command {
    let (address, args) = line.split_once(' ').unwrap_or((line, ""));
    Command::parse(address, &serde_json::from_str::<Vec<Value>>(&format!("[{args}]")).unwrap()).unwrap()
}

pub struct Rig {
    pub engine: Engine,
    pub offscreen: Offscreen,
    /// The frame that `step` plays next.
    pub frame: u64,
}

impl Rig {
    /// The folder's show, on the shared device.
    #[track_caller]
    pub fn open(folder: &Folder) -> Self {
        Self::of(Show::new().with_file(folder.path("")).unwrap())
    }

    /// A show file that needs no other file.
    #[track_caller]
    pub fn of_text(show: &str) -> Self {
        Self::open(&Folder::with_show(show))
    }

    #[track_caller]
    pub fn of(show: Show) -> Self {
        let mut options = Options::default();
        options.rehearses = false;
        Self::on(gpu(), show, options)
    }

    #[track_caller]
    pub fn on(gpu: &Gpu, show: Show, options: Options<'_>) -> Self {
        let offscreen = Offscreen::new(gpu, show.settings.size).unwrap();
        let engine = Engine::new(gpu, show, options).unwrap();
        assert_eq!(engine.left_out(), []);
        Self { engine, offscreen, frame: 0 }
    }

    /// Plays the next frame, and gives the messages of the commands that were refused.
    pub fn attempt(&mut self, commands: &[&str]) -> (FrameReport, Vec<String>) {
        let commands: Vec<_> = commands.iter().map(|line| command(line)).collect();
        let report = self.engine.frame(self.frame, &commands, Some(self.offscreen.view()));
        self.frame += 1;
        (report, self.engine.take_problems().iter().map(ToString::to_string).collect())
    }

    /// Plays the next frame, in which nothing may go wrong.
    #[track_caller]
    pub fn step(&mut self, commands: &[&str]) -> FrameReport {
        let (report, problems) = self.attempt(commands);
        assert!(problems.is_empty(), "{problems:?}");
        report
    }

    /// Plays the next frame and gives its picture.
    #[track_caller]
    pub fn picture(&mut self, commands: &[&str]) -> RgbImage {
        self.step(commands);
        self.offscreen.read().unwrap()
    }

    /// Plays the next frame and gives the first deck's scene.
    #[track_caller]
    pub fn scene_after(&mut self, commands: &[&str]) -> String {
        self.step(commands);
        self.read("/current").as_str().unwrap().into()
    }

    #[track_caller]
    pub fn read(&self, address: &str) -> Value {
        self.engine.read(address).unwrap()
    }
}
