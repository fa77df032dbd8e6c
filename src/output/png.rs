//! Writes frames as PNG files while the next ones are drawn.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::thread::JoinHandle;

use crossbeam_channel::Sender;
use image::RgbImage;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use crate::problem::{Place, Problem};

/// A file name, with `%d` or `%04d` where a sequence has its number.
#[derive(Clone, Debug)]
pub struct PngPattern {
    before: String,
    /// The number's least width, and the text after it.
    numbered: Option<(usize, String)>,
}

impl FromStr for PngPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if !text.to_lowercase().ends_with(".png") {
            return Err("expected a name like picture.png or frames/%04d.png".into());
        }
        let split = text.rmatch_indices('%').find_map(|(at, _)| {
            let (digits, after) = text[at + 1..].split_once('d')?;
            let width = if digits.is_empty() { 0 } else { digits.parse::<u8>().ok()? };
            Some(Self { before: text[..at].into(), numbered: Some((width.into(), after.into())) })
        });
        Ok(split.unwrap_or_else(|| Self { before: text.into(), numbered: None }))
    }
}

impl PngPattern {
    pub fn is_sequence(&self) -> bool {
        self.numbered.is_some()
    }

    pub fn path(&self, number: u64) -> PathBuf {
        let rest = self.numbered.as_ref().map(|(width, after)| format!("{number:0width$}{after}"));
        (self.before.clone() + &rest.unwrap_or_default()).into()
    }
}

fn write(path: &Path, picture: &RgbImage) -> Result<(), Box<dyn std::error::Error>> {
    let mut bytes = Vec::new();
    picture.write_with_encoder(PngEncoder::new_with_quality(
        &mut bytes,
        CompressionType::Fast,
        FilterType::Up,
    ))?;
    path.parent().map(std::fs::create_dir_all).transpose()?;
    Ok(std::fs::write(path, bytes)?)
}

type Frame = (PathBuf, std::sync::Arc<RgbImage>);

pub struct PngWriter {
    frames: Sender<Frame>,
    workers: Vec<JoinHandle<Result<(), Problem>>>,
}

impl PngWriter {
    pub fn new() -> Self {
        let (frames, queue) = crossbeam_channel::bounded::<Frame>(1);
        let spawn = |_| {
            let queue = queue.clone();
            let save = |(path, picture): Frame| {
                write(&path, &picture).map_err(|error| Place::file(path.display()).problem(error))
            };
            std::thread::spawn(move || queue.iter().try_for_each(save))
        };
        Self { frames, workers: (0..rayon::current_num_threads().min(8)).map(spawn).collect() }
    }

    /// Says whether all is well so far; if not, `finish` has the reason.
    pub fn write(&self, path: PathBuf, picture: std::sync::Arc<RgbImage>) -> bool {
        self.frames.send((path, picture)).is_ok() && !self.workers.iter().any(JoinHandle::is_finished)
    }

    pub fn finish(self) -> Result<(), Problem> {
        drop(self.frames);
        let outcomes: Vec<_> = self.workers.into_iter().map(JoinHandle::join).collect();
        outcomes
            .into_iter()
            .try_for_each(|outcome| outcome.map_err(|_| Problem::new("a PNG could not be encoded"))?)
    }
}
