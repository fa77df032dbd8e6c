//! Clips made of images: animated GIF, WebP and PNG, and numbered files.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::UVec2;
use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::{AnimationDecoder, Frames, ImageDecoder, ImageFormat, ImageReader, ImageResult};

use super::{
    Alone, Audience, Facts, Flicks, Format, Frame, Layout, Picture, Reader, SECOND, flicks, seconds,
};
use crate::media::{Image, MediaFile, loader, locate};
use crate::name;

const MOST_FRAMES: usize = 1_000_000;
/// An animation is decoded once from end to end when it loads.
const MOST_ANIMATED_PIXELS: u64 = 1 << 32;

/// A file name with `%d` or `%04d` where its number goes.
#[derive(Clone, Debug)]
pub struct Numbered {
    folder: PathBuf,
    before: String,
    after: String,
}

impl Numbered {
    pub fn of(path: &Path) -> Option<Self> {
        let (before, rest) = path.file_name()?.to_str()?.rsplit_once('%')?;
        let (width, after) = rest.split_once('d')?;
        // `my%20dog.png` is a name from a web address.
        let is_width = width.is_empty() || width.starts_with('0') && width.parse::<u8>().is_ok();
        let [before, after] = [before, after].map(|text| name::fold(text).into_owned());
        is_width.then(|| Self { folder: path.with_file_name(""), before, after })
    }

    /// In the order of their numbers, which may start anywhere and have gaps.
    pub fn files(&self) -> Vec<PathBuf> {
        let numbered = |entry: &String| {
            let number = name::fold(entry).strip_circumfix(&self.before, &self.after)?.parse();
            Some((number.ok()?, self.folder.join(entry)))
        };
        let mut files: Vec<(u64, PathBuf)> =
            locate::entries(&self.folder).iter().filter_map(numbered).collect();
        files.sort();
        files.into_iter().map(|(_, path)| path).collect()
    }
}

/// `None` for a file of a kind that holds one picture.
fn animation(path: &Path) -> ImageResult<Option<Frames<'static>>> {
    fn limited<D: ImageDecoder>(mut decoder: D) -> ImageResult<D> {
        let mut limits = image::Limits::default();
        (limits.max_image_width, limits.max_image_height) = (Some(8192), Some(8192));
        decoder.set_limits(limits).map(|()| decoder)
    }
    let reader = ImageReader::new(BufReader::new(File::open(path)?)).with_guessed_format()?;
    Ok(match (reader.format(), reader.into_inner()) {
        (Some(ImageFormat::Gif), file) => Some(limited(GifDecoder::new(file)?)?.into_frames()),
        (Some(ImageFormat::WebP), file) => Some(limited(WebPDecoder::new(file)?)?)
            .filter(WebPDecoder::has_animation)
            .map(|it| it.into_frames()),
        (Some(ImageFormat::Png), file) => Some(limited(PngDecoder::new(file)?)?.apng()?.into_frames()),
        _ => None,
    })
}

fn has_frames(path: &Path) -> bool {
    ["gif", "webp", "apng"].contains(&loader::extension(path).as_str())
}

/// Whether an image of this name could be a clip.
pub fn may_move(path: &Path) -> bool {
    has_frames(path) || Numbered::of(path).is_some()
}

/// Whether an image file has more than one frame.
pub fn is_animated(path: &Path) -> bool {
    has_frames(path)
        && path.is_file()
        && animation(path).ok().flatten().is_some_and(|frames| frames.map_while(Result::ok).nth(1).is_some())
}

#[derive(Clone)]
enum Origin {
    Animation(PathBuf),
    Files(Arc<[PathBuf]>),
}

#[derive(Clone)]
pub struct Stills {
    origin: Origin,
    /// When each frame ends.
    ends: Arc<[Flicks]>,
    format: Arc<Format>,
}

fn load(path: &Path) -> Result<Image, String> {
    MediaFile::on_disk(path).and_then(|file| loader::load(&file)).map_err(|problem| problem.to_string())
}

impl Stills {
    fn of_files(files: Vec<PathBuf>, rate: f64) -> Result<(Self, Option<String>), String> {
        if !(1..=MOST_FRAMES).contains(&files.len()) {
            return Err(format!("a sequence has 1 to {MOST_FRAMES} images, not {}", files.len()));
        }
        let size = load(&files[0])?.size;
        let may_have_alpha = ImageFormat::from_path(&files[0]).ok() != Some(ImageFormat::Jpeg);
        let ends = (1..=files.len()).map(|count| flicks(count as f64 / rate)).collect();
        let format = Arc::new(Format::plain(size, Layout::Rgba, may_have_alpha));
        Ok((Self { origin: Origin::Files(files.into()), ends, format }, None))
    }

    fn of_animation(path: &Path) -> Result<(Self, Option<String>), String> {
        let frames = animation(path).map_err(|error| error.to_string())?.ok_or("this image does not move")?;
        let (mut ends, mut size, mut has_alpha, mut fault) = (Vec::new(), UVec2::ZERO, false, None);
        for frame in frames {
            let Ok(frame) = frame.map_err(|error| fault = Some(error.to_string())) else { break };
            size = frame.buffer().dimensions().into();
            has_alpha = has_alpha || frame.buffer().as_chunks::<4>().0.iter().any(|pixel| pixel[3] < u8::MAX);
            let delay = flicks(std::time::Duration::from(frame.delay()).as_secs_f64());
            // Files that ask for no delay are made for browsers, which give them a tenth of a second.
            ends.push(ends.last().unwrap_or(&0) + if delay <= SECOND / 100 { SECOND / 10 } else { delay });
            if ends.len() > MOST_FRAMES
                || ends.len() as u64 * u64::from(size.x * size.y) > MOST_ANIMATED_PIXELS
            {
                return Err("this animation is over the limit of a million frames or 4 billion pixels".into());
            }
        }
        if ends.is_empty() || size.min_element() == 0 {
            return Err(fault.unwrap_or("this animation has no frames".into()));
        }
        let format = Arc::new(Format::plain(size, Layout::Rgba, has_alpha));
        let fault = fault.map(|why| format!("damaged after frame {}: {why}", ends.len()));
        Ok((Self { origin: Origin::Animation(path.into()), ends: ends.into(), format }, fault))
    }

    pub fn open(path: &Path, rate: f64) -> Result<(Self, Facts, Box<dyn Reader>), String> {
        let (stills, fault) = match Numbered::of(path).filter(|_| !path.exists()) {
            Some(numbered) => Self::of_files(numbered.files(), rate),
            None => Self::of_animation(path),
        }?;
        let duration = stills.ends[stills.count() - 1];
        let facts = Facts {
            codec: loader::extension(path),
            format: stills.format.clone(),
            duration,
            frames_per_second: stills.count() as f64 / seconds(duration),
            is_intra: matches!(stills.origin, Origin::Files(_)),
            has_sound: false,
            fault,
        };
        let mut reader = stills.reader();
        reader.frame_at(0, &mut Alone)?;
        Ok((stills, facts, reader))
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn reader(&self) -> Box<dyn Reader> {
        Box::new(StillsReader { stills: self.clone(), frames: None, next: 0, last: None, fault: None })
    }

    fn span(&self, index: usize) -> super::Span {
        index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]
    }

    fn frame(&self, index: usize, image: Image) -> Result<Frame, String> {
        let (found, wanted) = (image.size, self.format.size);
        if found != wanted {
            return Err(format!(
                "image {} is {}x{}, and the first {}x{}",
                index + 1,
                found.x,
                found.y,
                wanted.x,
                wanted.y
            ));
        }
        Ok(Frame { span: self.span(index), picture: Picture::new(&self.format, vec![image.pixels]) })
    }
}

struct StillsReader {
    stills: Stills,
    frames: Option<Frames<'static>>,
    /// The index of the next of `frames`.
    next: usize,
    last: Option<Frame>,
    fault: Option<String>,
}

impl StillsReader {
    fn play_to(&mut self, path: &Path, index: usize, audience: &mut dyn Audience) -> Result<Frame, String> {
        if self.frames.is_none() || index < self.next {
            (self.frames, self.next) = (animation(path).map_err(|error| error.to_string())?, 0);
        }
        while !audience.has_left() {
            let Some(decoded) = self.frames.as_mut().and_then(Iterator::next) else { break };
            let (at, pixels) = (self.next, decoded.map_err(|error| error.to_string())?.into_buffer());
            self.next += 1;
            if at == index || audience.wants(&self.stills.span(at)) {
                let image = Image::from_straight(pixels.dimensions().into(), pixels.into_raw());
                let frame = self.stills.frame(at, image)?;
                if at == index {
                    return Ok(frame);
                }
                audience.take(frame);
            }
        }
        Err("the animation ends early".into())
    }
}

impl Reader for StillsReader {
    fn frame_at(&mut self, at: Flicks, audience: &mut dyn Audience) -> Result<Frame, String> {
        if let Some(last) = self.last.as_ref().filter(|last| last.span.contains(&at)) {
            return Ok(last.clone());
        }
        let index = self.stills.ends.partition_point(|end| *end <= at).min(self.stills.count() - 1);
        let read = match self.stills.origin.clone() {
            Origin::Files(files) => load(&files[index]).and_then(|image| self.stills.frame(index, image)),
            Origin::Animation(path) => self.play_to(&path, index, audience),
        };
        let frame = read.or_else(|why| {
            let picture = self.last.as_ref().ok_or(why.clone())?.picture.clone();
            self.fault = Some(why);
            Ok::<_, String>(Frame { span: self.stills.span(index), picture })
        })?;
        Ok(self.last.insert(frame).reaching(at))
    }

    fn jumps_to(&self, _: Flicks) -> bool {
        matches!(self.stills.origin, Origin::Files(_))
    }

    fn take_fault(&mut self) -> Option<String> {
        self.fault.take()
    }
}
