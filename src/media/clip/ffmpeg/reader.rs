//! Finds and decodes the frame of a movie that shows at a given time.

use std::collections::{BTreeSet, VecDeque};

use ffmpeg_next::media::Type;
use ffmpeg_next::software::scaling;
use ffmpeg_next::{Discard, Error, Packet, frame};

use super::container::Container;
use super::decoder::{self, Purpose};
use super::movie::{Movie, Pixels, Timeline};
use super::{hap, raw};
use crate::media::clip::{Audience, FOREVER, Flicks, Frame, Reader, SECOND, Span};

/// The furthest that a codec moves a frame out of its order.
const MOST_REORDERED: usize = 16;
/// Damaged packets in a row, after which the stream is taken to have ended.
const MOST_FAULTS: usize = 1000;

enum Content {
    Decoded(frame::Video),
    Hap(Packet),
}

/// A frame that has yet to become a picture.
pub struct Unpacked {
    /// On the file's clock.
    pub time: Option<Flicks>,
    content: Content,
}

impl Unpacked {
    pub fn decoded(&self) -> Option<&frame::Video> {
        if let Content::Decoded(frame) = &self.content { Some(frame) } else { None }
    }
}

/// A stream's frames in the order in which they show.
pub struct Unpacker {
    pub container: Container,
    pub is_intra: bool,
    /// `None` for HAP.
    decoder: Option<ffmpeg_next::decoder::Video>,
    /// Read early, so that a frame's end is known without decoding the next.
    ahead: VecDeque<Packet>,
    /// When the frames of the packets read show. `None` once a packet has not said.
    starts: Option<BTreeSet<Flicks>>,
    is_damaged: bool,
}

impl Unpacker {
    pub fn new(container: Container, is_hap: bool, purpose: Purpose) -> Result<Self, String> {
        let decoder = (!is_hap).then(|| decoder::open(&container.stream(), purpose)).transpose()?;
        let is_intra = is_hap || raw::is_intra(container.stream().parameters().id());
        let (ahead, starts) = (VecDeque::new(), Some(BTreeSet::new()));
        Ok(Self { container, is_intra, decoder, ahead, starts, is_damaged: false })
    }

    fn start_of(&self, packet: &Packet) -> Option<Flicks> {
        packet.pts().map(|ticks| self.container.to_flicks(ticks))
    }

    fn end_of(&self, start: Flicks) -> Option<Flicks> {
        self.starts.as_ref()?.range(start + 1..).next().copied()
    }

    fn queue(&mut self, packet: Packet) {
        match (self.start_of(&packet), &mut self.starts) {
            (Some(start), Some(starts)) => _ = starts.insert(start),
            _ => self.starts = None,
        }
        self.ahead.push_back(packet);
    }

    fn next_packet(&mut self) -> Option<Packet> {
        while self.ahead.len() <= if self.is_intra { 1 } else { MOST_REORDERED } {
            let Some(packet) = self.container.read() else { break };
            self.queue(packet);
        }
        self.ahead.pop_front()
    }

    /// A frame that `is_needed` turns down, by its span on the file's clock, may be left out.
    pub fn next(&mut self, is_needed: &dyn Fn(Span) -> bool) -> Option<Unpacked> {
        let mut faults = 0;
        while faults < MOST_FAULTS {
            let mut frame = frame::Video::empty();
            match self.decoder.as_mut().map(|decoder| decoder.receive_frame(&mut frame)) {
                Some(Ok(())) => {
                    self.is_damaged |= frame.is_corrupt() || frame.has_decode_errors();
                    let time = frame.timestamp().map(|ticks| self.container.to_flicks(ticks));
                    return Some(Unpacked { time, content: Content::Decoded(frame) });
                }
                Some(Err(Error::Eof)) => return None,
                None | Some(Err(Error::Other { errno: ffmpeg_next::error::EAGAIN })) => {}
                Some(Err(_)) => (self.is_damaged, faults) = (true, faults + 1),
            }
            let Some(packet) = self.next_packet() else {
                faults += usize::from(self.decoder.as_mut()?.send_eof().is_err());
                continue;
            };
            let time = self.start_of(&packet);
            let span = time.and_then(|start| Some(start..self.end_of(start)?));
            let is_needed = span.is_none_or(is_needed);
            match &mut self.decoder {
                _ if self.is_intra && !is_needed => {}
                None if raw::is_shown(&packet) => {
                    return Some(Unpacked { time, content: Content::Hap(packet) });
                }
                None => {}
                Some(decoder) => {
                    decoder.skip_frame(if is_needed { Discard::Default } else { Discard::NonReference });
                    if decoder.send_packet(&packet).is_err() {
                        (self.is_damaged, faults) = (true, faults + 1);
                    }
                }
            }
        }
        None
    }

    fn forget(&mut self) {
        self.ahead.clear();
        self.starts.iter_mut().for_each(BTreeSet::clear);
        self.decoder.iter_mut().for_each(|decoder| decoder.flush());
    }

    /// Says whether seeking to `aim` leads to a key frame that shows by the clip's time `at`.
    fn lands(&mut self, aim: Flicks, at: Flicks, timeline: Timeline) -> bool {
        let is_there = self.container.seek(aim).is_ok();
        let is_intra = self.is_intra;
        let mut packets = std::iter::from_fn(|| self.container.read()).take_while(|_| is_there);
        let key = packets.find(|packet| is_intra || packet.is_key());
        let is_early = |key: &Packet| {
            key.pts().or(key.dts()).is_some_and(|it| timeline.clip_time(self.container.to_flicks(it)) <= at)
        };
        key.filter(is_early).map(|key| self.queue(key)).is_some()
    }
}

pub struct MovieReader {
    movie: Movie,
    unpacker: Unpacker,
    /// Decoded already, when the movie was looked at.
    first: Option<Unpacked>,
    /// When the last frame that was decoded ends.
    position: Flicks,
    last: Option<Frame>,
    scaler: Option<scaling::Context>,
}

impl MovieReader {
    pub fn new(movie: Movie, unpacker: Unpacker, first: Option<Unpacked>) -> Self {
        Self { movie, unpacker, first, position: 0, last: None, scaler: None }
    }

    /// Indexes go by the time of decoding, and some files have none, so a seek is checked and tried again.
    fn seek(&mut self, at: Flicks) -> Result<(), String> {
        let timeline = self.movie.timeline;
        self.unpacker.forget();
        (self.first, self.position) = (None, 0);
        let (latest, mut back) = (timeline.origin + at + timeline.tick.min(timeline.period / 8), 0);
        while !self.unpacker.lands(latest - back, at, timeline) {
            if back > at {
                self.unpacker.container = Container::open(&self.movie.path, Type::Video)?;
                break;
            }
            back = 2 * back + 2 * timeline.period;
        }
        Ok(())
    }

    fn span_of(&mut self, unpacked: &Unpacked) -> Span {
        let timeline = self.movie.timeline;
        let start = unpacked.time.map_or(self.position, |time| timeline.clip_time(time));
        let end =
            unpacked.time.and_then(|time| self.unpacker.end_of(time)).map(|end| timeline.clip_time(end));
        if let Some((time, starts)) = unpacked.time.zip(self.unpacker.starts.as_mut()) {
            *starts = starts.split_off(&time);
        }
        start..end.unwrap_or(start + timeline.period)
    }

    fn frame(&mut self, unpacked: Unpacked, span: Span) -> Option<Frame> {
        let picture = match (unpacked.content, &self.movie.pixels) {
            (Content::Hap(packet), Pixels::Hap(format)) => {
                packet.data().and_then(|data| hap::decode(data, format))
            }
            (Content::Decoded(frame), Pixels::Decoded(target)) => {
                target.picture(frame, &mut self.scaler).ok()
            }
            _ => None,
        };
        self.unpacker.is_damaged |= picture.is_none();
        Some(Frame { span, picture: picture? })
    }
}

impl Reader for MovieReader {
    fn frame_at(&mut self, at: Flicks, audience: &mut dyn Audience) -> Result<Frame, String> {
        if let Some(last) = self.last.as_ref().filter(|last| last.span.contains(&at)) {
            return Ok(last.clone());
        }
        if at < self.position || self.jumps_to(at) {
            self.seek(at)?;
        }
        let timeline = self.movie.timeline;
        while !audience.has_left() {
            let is_needed = |span: Span| {
                let span = timeline.clip_time(span.start)..timeline.clip_time(span.end);
                span.end > at || audience.wants(&span)
            };
            let Some(unpacked) = self.first.take().or_else(|| self.unpacker.next(&is_needed)) else { break };
            let span = self.span_of(&unpacked);
            self.position = span.end;
            let is_reached = span.end > at;
            // The last frame of all has no known end, and is kept in case it must last.
            let is_last = self.unpacker.ahead.is_empty();
            if !(is_reached || is_last || audience.wants(&span)) {
                continue;
            }
            let Some(frame) = self.frame(unpacked, span) else { continue };
            let before = self.last.replace(frame.clone()).filter(|before| before.span.end <= at);
            match before {
                // In a gap the frame before it stays.
                Some(before) if frame.span.start > at => {
                    return Ok(Frame { span: at..frame.span.start, ..before });
                }
                _ if is_reached => return Ok(frame.reaching(at)),
                _ => audience.take(frame),
            }
        }
        let last = self.last.as_mut().ok_or("no frame can be decoded there")?;
        last.span = at.min(self.position.max(last.span.start))..FOREVER;
        Ok(last.clone())
    }

    fn jumps_to(&self, at: Flicks) -> bool {
        let (container, timeline) = (&self.unpacker.container, self.movie.timeline);
        // A key frame shows a little after it is decoded, and a seek empties the decoder.
        let margin = if self.unpacker.is_intra { timeline.period } else { 4 * timeline.period };
        let key = raw::key_before(&container.stream(), container.to_ticks(timeline.origin + at - margin));
        let is_past_key =
            key.is_some_and(|key| timeline.clip_time(container.to_flicks(key)) > self.position + margin);
        is_past_key || at - self.position > if key.is_some() { 10 * SECOND } else { 2 * SECOND }
    }

    fn take_fault(&mut self) -> Option<String> {
        std::mem::take(&mut self.unpacker.is_damaged).then(|| "some frames are damaged; the rest play".into())
    }
}
