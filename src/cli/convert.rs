//! `throwlight convert`

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use glam::Vec4;

use super::terminal::{self, Bar};
use crate::attribute::Declared;
use crate::clock::{FrameRate, Stopwatch, Timebase};
use crate::control::{catch_signals, is_interrupted};
use crate::gpu::{Gpu, Offscreen, Resources};
use crate::media::clip::{self, Codec, MovieSpec};
use crate::media::{MediaFile, MediaKind};
use crate::name;
use crate::output::{MOVIE_SOUND_RATE, MovieFile};
use crate::picture::{Kept, NoDecks, Painter, Stack};
use crate::playback::{Reel, Soundboard};
use crate::problem::{Error, Place, Problem};
use crate::scene::Progress;
use crate::show::{ClipAttributes, StackDocument};

#[derive(clap::Args)]
pub struct Arguments {
    /// Clips, animated images, or numbered images like frames/%04d.png
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The folder to write to; each clip keeps its name, as a .mov
    #[arg(short = 'o', value_name = "DIR")]
    folder: PathBuf,
    /// hap, hap-q (better, and twice the size) or hap-alpha [default: hap-alpha if it has alpha, else hap]
    #[arg(long, value_parser = super::shared::codec)]
    codec: Option<Codec>,
    /// Replace files that are there, though never an input
    #[arg(long)]
    force: bool,
}

/// It is drawn as a layer would be, so that its colours, rotation and timing come out as they play.
fn convert(gpu: &Gpu, file: &MediaFile, to: &Path, codec: Option<Codec>) -> Result<(), Problem> {
    let resources = Resources::new(gpu);
    let reel = Reel::shared(file, &resources, ClipAttributes::defaults().fps)?;
    let facts = &reel.clip().facts;
    let size = (facts.format.shown_size() + 3) / 4 * 4;
    let per_second = facts.frames_per_second * (1.0 / facts.frames_per_second).ceil();
    let rate = FrameRate::from_decimal(per_second).unwrap_or_default();
    let mut document = StackDocument::of_clip(file)?;
    let StackDocument { layers, scope, .. } = &mut document;
    let (mut stack, left_out) = Stack::load(layers, None, Vec4::ZERO, scope, &resources, size)?;
    left_out.into_iter().try_for_each(Err)?;
    scope.begin(0, "", rate.seconds(1));
    let (mut painter, target) = (Painter::new(&resources, size)?, Offscreen::new(gpu, size)?);
    let codec = codec.unwrap_or(if facts.format.has_alpha { Codec::HapAlpha } else { Codec::Hap });
    let sound_rate = facts.has_sound.then_some(MOVIE_SOUND_RATE);
    let mut movie = MovieFile::create(to, MovieSpec { codec, size, rate, sound_rate })?;
    let (board, mut kept, bar) = (Soundboard::shared(&resources), Kept::default(), Bar::new("Converting"));
    let count = (clip::seconds(facts.duration) * rate.per_second()).round().max(1.0) as u64;
    let is_whole = (0..count).all(|frame| {
        let time = Stopwatch::default().read(frame, Timebase { rate, ..Timebase::default() });
        stack.play(scope, Vec4::ZERO, &NoDecks, time);
        board.close_frame(time.seconds);
        let destination = painter.plainly(target.texture());
        stack.draw(&mut painter, &destination, &mut kept, time, scope, &mut NoDecks);
        painter.recorder.submit();
        bar.step(&file.to_string(), count as usize);
        movie.write(&target, true, &board) && !is_interrupted()
    });
    resources.take_warnings().iter().for_each(|warning| terminal::message("warning", warning));
    movie.finish(is_whole)?;
    is_whole.ok_or_else(|| file.place().problem("interrupted"))
}

/// Numbered images are named by what stands before their number, or else by their folder.
fn output_name(file: &MediaFile) -> String {
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let own = stem(file.path());
    let before = own.rsplit_once('%').filter(|_| !file.path().exists()).map(|(before, _)| before);
    match before.map(|before| before.trim_end_matches(['_', '-', '.', ' '])) {
        Some("") => {
            stem(&Path::new(".").join(file.path()).with_file_name("").canonicalize().unwrap_or_default())
        }
        name => name.unwrap_or(&own).into(),
    }
}

impl Arguments {
    /// Each input with its output. Nothing is written unless all of them can be.
    fn plan(&self) -> Result<Vec<(MediaFile, PathBuf)>, Error> {
        let files: Vec<_> = self.files.iter().map(|path| MediaFile::on_disk(path)).collect();
        let inputs: HashSet<_> = files.iter().flatten().map(MediaFile::identity).collect();
        let (mut names, mut jobs, mut problems) = (HashSet::new(), Vec::new(), Vec::new());
        let mut plan = |file: MediaFile| {
            let name = format!("{}.mov", output_name(&file));
            let to = self.folder.join(&name);
            let refuse = |why| Err(Place::file(to.display()).problem(why));
            match MediaKind::of_file(&file) {
                Ok(MediaKind::Clip) if to.canonicalize().is_ok_and(|to| inputs.contains(&to)) => {
                    refuse("this is an input; write to another folder")
                }
                Ok(MediaKind::Clip) if !names.insert(name::fold(&name).into_owned()) => {
                    refuse("two inputs would both be written here")
                }
                Ok(MediaKind::Clip) if to.exists() && !self.force => {
                    refuse("this is there already; --force replaces it")
                }
                Ok(MediaKind::Clip) => Ok((file, to)),
                other => Err(file.place().problem(other.err().unwrap_or("this is not a clip".into()))),
            }
        };
        for planned in files.into_iter().map(|file| file.and_then(&mut plan)) {
            planned.map(|job| jobs.push(job)).unwrap_or_else(|problem| problems.push(problem));
        }
        Error::unless_empty(problems).map(|()| jobs)
    }
}

pub fn run(arguments: &Arguments) -> Result<(), Error> {
    catch_signals();
    let (jobs, gpu, mut problems) = (arguments.plan()?, Gpu::open()?, Vec::new());
    for (file, to) in jobs.iter().take_while(|_| !is_interrupted()) {
        match convert(&gpu, file, to, arguments.codec) {
            Ok(()) => _ = terminal::result(to.display())?,
            Err(problem) => problems.push(problem),
        }
    }
    Error::unless_empty(problems)
}
