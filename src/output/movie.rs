//! Writes frames to a movie file. They are read back and encoded while the next ones are drawn.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use crossbeam_channel::Sender;

use crate::gpu::{Offscreen, Readback};
use crate::media::clip::{MovieSpec, MovieWriter, Sample};
use crate::playback::{Mixer, Soundboard, Voice};
use crate::problem::{Place, Problem};

/// Samples a second.
pub const MOVIE_SOUND_RATE: u32 = 48_000;

/// With no picture, the last one holds.
type Job = (Option<Readback>, Vec<Voice>);

pub struct MovieFile {
    path: PathBuf,
    /// Where it is written until it is whole.
    draft: PathBuf,
    jobs: Sender<Job>,
    encoder: JoinHandle<Result<(), String>>,
    has_picture: bool,
}

fn encode(path: &Path, spec: MovieSpec, jobs: impl Iterator<Item = Job>) -> Result<(), String> {
    let (mut writer, mut mixer) = (MovieWriter::create(path, spec)?, Mixer::new(MOVIE_SOUND_RATE));
    let rate = f64::from(MOVIE_SOUND_RATE);
    let (first_sample, mut samples) =
        (|frame| (spec.rate.seconds(frame) * rate).round(), Vec::<Sample>::new());
    for (frame, (picture, voices)) in (0..).zip(jobs) {
        if let Some(picture) = picture {
            picture
                .with_rows(|pixels, stride| writer.take_picture(pixels, stride))
                .map_err(|it| it.message)??;
        }
        samples.resize((first_sample(frame + 1) - first_sample(frame)) as usize, [0.0; 2]);
        mixer.mix(&voices, first_sample(frame) / rate - spec.rate.seconds(frame), &mut samples);
        writer.write_frame(&samples)?;
    }
    writer.finish()
}

impl MovieFile {
    pub fn create(path: &Path, spec: MovieSpec) -> Result<Self, Problem> {
        path.parent()
            .map(std::fs::create_dir_all)
            .transpose()
            .map_err(|it| Place::file(path.display()).problem(it))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let draft = path.with_file_name(format!(".{}-{name}", std::process::id()));
        let ((jobs, queue), own) = (crossbeam_channel::bounded(2), draft.clone());
        let encoder = std::thread::spawn(move || encode(&own, spec, queue.into_iter()));
        Ok(Self { path: path.into(), draft, jobs, encoder, has_picture: false })
    }

    /// Adds the frame that has just been played. Says whether all is well; if not, `finish` has the reason.
    pub fn write(&mut self, target: &Offscreen, is_redrawn: bool, board: &Soundboard) -> bool {
        let is_new = !std::mem::replace(&mut self.has_picture, true) || is_redrawn;
        self.jobs.send((is_new.then(|| target.start_read()), board.chorus().voices)).is_ok()
    }

    /// With `is_wanted` the file gets its name; a failure leaves whatever had that name as it was.
    pub fn finish(self, is_wanted: bool) -> Result<(), Problem> {
        drop(self.jobs);
        let mut written = self.encoder.join().unwrap_or_else(|_| Err("the encoder failed".into()));
        if is_wanted && self.has_picture {
            written =
                written.and_then(|()| std::fs::rename(&self.draft, &self.path).map_err(|it| it.to_string()));
        }
        std::fs::remove_file(&self.draft).ok();
        written.map_err(|why| Place::file(self.path.display()).problem(why))
    }
}
