//! Moving pictures and their sound: movie files, animated images, image sequences and live inputs.
#![cfg_attr(not(feature = "video"), expect(unused, reason = "only FFmpeg makes most of these formats"))]

#[cfg_attr(not(feature = "video"), path = "no_ffmpeg.rs")]
mod ffmpeg;
mod format;
mod frame;
mod sketch;
mod stills;

use std::path::Path;
use std::sync::Arc;

pub use ffmpeg::{MovieWriter, Receiver, Track, cameras};
pub use format::{Abilities, Blocks, Coding, Format, Layout, Light, Matrix, Plane, Texel, Turn};
pub use frame::{FOREVER, Flicks, Frame, Picture, Pixels, Rows, SECOND, Span, flicks, seconds};
pub use sketch::Sketch;
pub use stills::{Numbered, is_animated, may_move};

use super::MediaFile;
use crate::attribute::choices;
use crate::clock::FrameRate;
use crate::problem::Problem;

/// The extensions of the files that FFmpeg is asked to read.
pub const EXTENSIONS: &[&str] = &[
    "mp4", "m4v", "mov", "qt", "mkv", "webm", "avi", "mxf", "mpg", "mpeg", "ts", "mts", "m2ts", "ogv", "flv",
    "wmv", "3gp", "dv", "y4m", "ivf",
];

/// Left and right.
pub type Sample = [f32; 2];

choices! {
    /// What a movie can be written as.
    pub enum Codec {
        H264 = "h264",
        ProRes = "prores",
        Hap = "hap",
        HapQ = "hap-q",
        HapAlpha = "hap-alpha",
    }
}

/// A movie to write.
#[derive(Clone, Copy)]
pub struct MovieSpec {
    pub codec: Codec,
    pub size: glam::UVec2,
    pub rate: FrameRate,
    /// Samples a second, if it has sound.
    pub sound_rate: Option<u32>,
}

/// Where a live picture comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    /// By its name, with the mode to ask it for.
    Camera {
        name: String,
        size: Option<glam::UVec2>,
        rate: Option<FrameRate>,
    },
    Stream {
        url: String,
    },
}

/// Whoever has asked a reader for a frame.
pub trait Audience {
    /// Whether a frame that lies on the way is of use too.
    fn wants(&self, _span: &Span) -> bool {
        false
    }

    fn take(&mut self, _frame: Frame) {}

    /// Whether to give up.
    fn has_left(&self) -> bool {
        false
    }
}

/// Wants only the frame that it asks for.
pub struct Alone;

impl Audience for Alone {}

/// An open clip.
pub trait Reader {
    /// The frame whose span holds `at`. Where that is damaged or missing, a neighbour stands in.
    fn frame_at(&mut self, at: Flicks, audience: &mut dyn Audience) -> Result<Frame, String>;

    /// Whether it gets to `at` without decoding all that lies before it.
    fn jumps_to(&self, at: Flicks) -> bool;

    /// What was wrong with the frames since the last call.
    fn take_fault(&mut self) -> Option<String>;
}

/// What is known of a clip once it has been looked at.
#[derive(Clone, Debug)]
pub struct Facts {
    pub codec: String,
    pub format: Arc<Format>,
    pub duration: Flicks,
    /// The mean, where the rate varies.
    pub frames_per_second: f64,
    /// Whether every frame decodes without the others.
    pub is_intra: bool,
    pub has_sound: bool,
    /// Why it is shorter than it claims.
    pub fault: Option<String>,
}

enum Kind {
    Movie(ffmpeg::Movie),
    Stills(stills::Stills),
}

/// A clip on disk. It holds no file open.
pub struct Clip {
    pub file: MediaFile,
    pub facts: Facts,
    kind: Kind,
}

impl Clip {
    /// Looks at a clip. The reader is the one that did, with the first frame at hand.
    /// `sequence_rate` is for numbered images, which have none of their own.
    pub fn open(
        file: &MediaFile,
        abilities: Abilities,
        sequence_rate: f64,
    ) -> Result<(Self, Box<dyn Reader>), Problem> {
        let extension = super::loader::extension(file.path());
        let opened = if EXTENSIONS.contains(&extension.as_str()) {
            ffmpeg::Movie::open(file.path(), abilities)
                .map(|(movie, facts, reader)| (Kind::Movie(movie), facts, reader))
        } else {
            stills::Stills::open(file.path(), sequence_rate)
                .map(|(stills, facts, reader)| (Kind::Stills(stills), facts, reader))
        };
        let (kind, facts, reader) = opened.map_err(|message| file.place().problem(message))?;
        Ok((Self { file: file.clone(), facts, kind }, reader))
    }

    /// Hardware decoders differ in their last bit, so what must repeat exactly does without.
    pub fn reader(&self, may_use_hardware: bool) -> Result<Box<dyn Reader>, String> {
        match &self.kind {
            Kind::Movie(movie) => movie.reader(may_use_hardware),
            Kind::Stills(stills) => Ok(stills.reader()),
        }
    }

    /// Its sound, at `rate` samples a second.
    pub fn track(&self, rate: u32) -> Result<Track, String> {
        match &self.kind {
            Kind::Movie(movie) => movie.track(rate),
            Kind::Stills(_) => Err("images have no sound".into()),
        }
    }

    /// Reads the whole file.
    pub fn count_frames(&self) -> Result<usize, Problem> {
        match &self.kind {
            Kind::Movie(movie) => movie.count_frames().map_err(|why| self.file.place().problem(why)),
            Kind::Stills(stills) => Ok(stills.count()),
        }
    }

    /// How long a frame lasts, on average.
    pub fn period(&self) -> Flicks {
        flicks(1.0 / self.facts.frames_per_second).clamp(1, self.facts.duration)
    }
}

/// How many frames of this size a waiting clip holds. Those after the first bridge the start of its decoder.
pub fn opening_frames(bytes: usize) -> usize {
    (1 + 1_500_000 / bytes.max(1)).min(3)
}

/// Whether `path` stands for numbered images that are there.
pub fn is_sequence(path: &Path) -> bool {
    Numbered::of(path).is_some_and(|numbered| !numbered.files().is_empty())
}
