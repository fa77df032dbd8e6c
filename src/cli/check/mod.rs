//! `throwlight check`

mod clips;
mod flashes;
mod needs;
mod survey;
mod timing;

use std::path::PathBuf;
use std::time::Instant;

use glam::UVec2;
use serde_json::json;

use super::shared::{self, Opened};
use super::terminal;
use crate::attribute::Literal;
use crate::control::{Replay, catch_signals, is_interrupted};
use crate::engine::{Assets, Show};
use crate::media::MediaFile;
use crate::memory::{self, MEGABYTE};
use crate::name::Names;
use crate::output::{Job, Listener, WindowOptions, list_displays, run_headless, run_in_window};
use crate::problem::{Error, Printable, Problem};
use crate::show::{Document, Keys, TakeLine, Venue};
use timing::{Examiner, Timed};

#[derive(clap::Args)]
pub struct Arguments {
    /// A show file, a folder with show.toml, a media file or a folder of them [default: the demo]
    show: Option<PathBuf>,
    /// Where it plays [default: venue.toml beside the show]
    #[arg(long, value_name = "FILE")]
    venue: Option<PathBuf>,
    /// The canvas size, in place of the show's
    #[arg(long, value_name = "WxH", value_parser = shared::size)]
    size: Option<UVec2>,
    /// Time it in a window of the output's size
    #[arg(long)]
    windowed: bool,
    /// Time it with no window, and leave the displays unchecked
    #[arg(long, conflicts_with_all = ["windowed", "display"])]
    headless: bool,
    /// The first output's display, as `throwlight devices` lists it
    #[arg(long, value_name = "NAME|N")]
    display: Option<String>,
    /// Fail for a scene that does not hold the frame rate, too
    #[arg(long)]
    strict: bool,
    /// Decode every frame of long clips too, and not only a few
    #[arg(long)]
    thorough: bool,
    /// Write a picture of every scene, as one PNG
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Findings {
    problems: Vec<Problem>,
    warnings: Vec<Problem>,
    scenes: Vec<Timed>,
    needs: Vec<crate::show::venue::needs::Need>,
    media_bytes: u64,
    peak_bytes: Option<u64>,
}

impl Listener for Findings {
    fn loaded(&mut self) {}

    fn problem(&mut self, problem: &Problem) {
        self.problems.push(problem.clone());
    }

    fn warning(&mut self, text: &str) {
        self.problems.push(needs::placed(&self.needs, text));
    }

    fn applied(&mut self, _: &TakeLine) {}
}

impl Findings {
    fn keep<T>(&mut self, outcome: Result<T, Error>) -> Option<T> {
        outcome.map_err(|error| self.problems.extend(error.problems)).ok()
    }

    fn time(&mut self, show: Show, venue: Venue, arguments: &Arguments, has_display: bool) {
        let window = WindowOptions {
            display: arguments.display.as_deref().map(Into::into),
            venue: venue.clone(),
            canvas: show.settings.size,
            is_fullscreen: !arguments.windowed,
            keys: Keys::None,
        };
        self.media_bytes = Assets::of(show.files()).bytes();
        let opened = Opened { show, venue, replay: Replay::default(), seed: 0, first_scene: None };
        let ((found, at_load), (timed, scenes)) =
            (crossbeam_channel::unbounded(), crossbeam_channel::unbounded());
        let load = Box::new(move |gpu: &_| {
            let engine = opened.load(gpu, true)?;
            found.send((engine.left_out().to_vec(), engine.resources().take_warnings())).ok();
            Ok(engine)
        });
        let job = Job::new(load, Instant::now(), vec![Box::new(Examiner::new(timed))]);
        let played = if has_display { run_in_window(job, window, self) } else { run_headless(job, self) };
        self.keep(played);
        self.scenes.extend(scenes.try_iter());
        self.peak_bytes = memory::peak();
        // What `run` would do without is a fault here.
        self.problems
            .extend(at_load.try_iter().flat_map(|(left_out, warnings)| [left_out, warnings].concat()));
    }

    fn to_literal(&self, is_ok: bool) -> Literal {
        let problem = |Problem { place, message }: &Problem| json!({ "file": place.as_ref().map(|place| &*place.file), "line": place.as_ref().and_then(|place| place.line), "message": message });
        json!({
            "ok": is_ok,
            "problems": self.problems.iter().map(problem).collect::<Literal>(),
            "warnings": self.warnings.iter().map(problem).collect::<Literal>(),
            "scenes": self.scenes,
            "memory_mb": { "peak": self.peak_bytes.map(|bytes| bytes / MEGABYTE), "media": self.media_bytes.div_ceil(MEGABYTE) },
        })
    }

    fn print(&self) -> Result<(), Error> {
        let width = self.scenes.iter().map(|scene| scene.name.chars().count()).max().unwrap_or(0);
        for scene in &self.scenes {
            let entering =
                scene.transition_ms.map_or_default(|cost| format!(", {cost:.1} in its transition"));
            let (name, verdict) = (&scene.name, if scene.holds { "holds" } else { "SLOW " });
            terminal::result(format_args!(
                "{verdict}  {name:width$}  {:6.1} of {:.1} ms{entering}",
                scene.frame_ms, scene.budget_ms
            ))?;
            scene.advice.iter().try_for_each(|advice| {
                terminal::result(format_args!("       {}", Printable(advice))).map(drop)
            })?;
        }
        if let Some(peak) = self.peak_bytes {
            let media = self.media_bytes.div_ceil(MEGABYTE);
            terminal::result(format_args!(
                "Memory: {} MB at most, and about {media} MB of media on the GPU",
                peak / MEGABYTE
            ))?;
        }
        self.warnings.iter().for_each(|warning| terminal::message("warning", warning));
        Ok(())
    }
}

pub fn run(own: Show, arguments: &Arguments) -> Result<(), Error> {
    catch_signals();
    let (mut findings, path) = (Findings::default(), arguments.show.as_deref());
    let show = findings.keep(shared::read_show(own, path));
    let venue = findings.keep(shared::read_venue(arguments.venue.as_deref(), path)).unwrap_or_default();
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some())
        || !cfg!(target_os = "linux");
    // A process has one look at the displays, and the windows need it if there are to be any.
    let listed =
        || list_displays().unwrap_or_default().0.into_iter().map(|display| display.name).collect::<Vec<_>>();
    let displays = (!(arguments.headless || has_display && show.is_some())).then(listed);
    findings.needs = venue.needs.clone();
    findings.problems.extend(needs::unmet(&venue, displays.as_deref()));
    if !has_display && !arguments.headless {
        findings.warnings.push(Problem::new("there is no display, so the scenes are timed without one"));
    }
    if let Some(mut show) = show {
        show.settings.size = arguments.size.unwrap_or(show.settings.size);
        let (canvas, is_from_file) = (show.settings.size, show.scenes.has_layers());
        // First, as ending a window's show ends all loading.
        let surveyed = is_from_file.then(|| survey::run(path, &venue, canvas, arguments.sheet.as_deref()));
        let flashing = surveyed.and_then(|surveyed| findings.keep(surveyed));
        findings.warnings.extend(flashing.into_iter().flatten());
        let document =
            path.and_then(|path| Document::open(&MediaFile::on_disk(path).ok()?, Names::default()).ok());
        findings
            .problems
            .extend(document.iter().flat_map(|document| clips::damaged(document, arguments.thorough)));
        drop(document);
        let was_interrupted = is_interrupted();
        let count = show.scenes.scene_names().count();
        findings.time(show, venue, arguments, has_display && !arguments.headless && !was_interrupted);
        if findings.scenes.len() < count && findings.problems.is_empty() {
            findings.problems.push(Problem::new("the check was stopped before its end"));
        }
    }
    findings.problems = Error::unless_empty(findings.problems).err().map_or_default(|error| error.problems);
    let slow = findings.scenes.iter().filter(|scene| !scene.holds && arguments.strict);
    let slow: Vec<_> =
        slow.map(|scene| Problem::new(format!("`{}` does not hold the frame rate", scene.name))).collect();
    match arguments.json {
        true => terminal::result(findings.to_literal(findings.problems.is_empty() && slow.is_empty()))
            .map(drop)?,
        false => findings.print()?,
    }
    Error::unless_empty([findings.problems, slow].concat())
}
