//! Where `throwlight render` writes: PNG files or a movie.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use crate::engine::Engine;
use crate::gpu::Offscreen;
use crate::media::clip::{Codec, MovieSpec};
use crate::output::{MOVIE_SOUND_RATE, MovieFile, PngPattern, PngWriter};
use crate::problem::{Place, Problem};

#[derive(Clone)]
pub enum Outfile {
    Png(PngPattern),
    /// With the codec that its extension stands for.
    Movie(PathBuf, Codec),
}

impl FromStr for Outfile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).as_deref() {
            Some("mp4") => Ok(Self::Movie(text.into(), Codec::H264)),
            Some("mov") => Ok(Self::Movie(text.into(), Codec::ProRes)),
            _ => text.parse().map(Self::Png).map_err(|why| format!("{why}, or movie.mp4 or movie.mov")),
        }
    }
}

impl Outfile {
    pub fn is_picture(&self) -> bool {
        matches!(self, Self::Png(pattern) if !pattern.is_sequence())
    }

    pub fn takes(&self, codec: Codec) -> bool {
        matches!(self, Self::Movie(_, own) if *own == Codec::ProRes || *own == codec)
    }
}

pub enum Writer {
    Png { pattern: PngPattern, writer: PngWriter, last: Option<Arc<image::RgbImage>> },
    Movie(MovieFile),
}

fn check_unplayed(engine: &Engine, path: &Path) -> Result<(), Problem> {
    let is_played = engine.resources().reads_file(path);
    (!is_played)
        .ok_or_else(|| Place::file(path.display()).problem("the show plays this file; write to another"))
}

impl Writer {
    pub fn open(
        target: &Outfile,
        codec: Option<Codec>,
        engine: &Engine,
        from: &Offscreen,
    ) -> Result<Self, Problem> {
        Ok(match target {
            Outfile::Png(pattern) => {
                Self::Png { pattern: pattern.clone(), writer: PngWriter::new(), last: None }
            }
            Outfile::Movie(path, own) => {
                check_unplayed(engine, path)?;
                let (codec, size, rate) =
                    (codec.unwrap_or(*own), from.texture().size, engine.settings().rate);
                let sound_rate = engine.stage.soundboard.has_sound().then_some(MOVIE_SOUND_RATE);
                Self::Movie(MovieFile::create(path, MovieSpec { codec, size, rate, sound_rate })?)
            }
        })
    }

    /// Writes the frame that has just been played. Says whether all is well; if not, `finish` has the reason.
    pub fn write(
        &mut self,
        number: u64,
        engine: &Engine,
        from: &Offscreen,
        is_redrawn: bool,
    ) -> Result<bool, Problem> {
        match self {
            Self::Png { pattern, writer, last } => {
                let path = pattern.path(number);
                check_unplayed(engine, &path)?;
                // The first may be a still picture that was drawn on the way here.
                let picture =
                    last.take().filter(|_| !is_redrawn).map_or_else(|| from.read().map(Arc::new), Ok)?;
                Ok(writer.write(path, last.insert(picture).clone()))
            }
            Self::Movie(movie) => Ok(movie.write(from, is_redrawn, &engine.stage.soundboard)),
        }
    }

    /// A movie that was interrupted is kept, and plays as far as it got.
    pub fn finish(self) -> Result<(), Problem> {
        match self {
            Self::Png { writer, .. } => writer.finish(),
            Self::Movie(movie) => movie.finish(true),
        }
    }
}
