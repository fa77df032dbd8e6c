//! What a clip holds of the place where a layer starts, so that a cut has pictures before it has a decoder.
//!
//! That is the first few frames and, in a show too large for every scene to stand by, a bridge: sketches
//! of the frames after them. Those are made while the show plays, in time that nothing else wants.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use crossbeam_channel::Sender;

use super::priority::Priority;
use super::reel::Shelf;
use crate::media::clip::{self, Alone, Clip, Flicks, Frame, Reader, SECOND, Sketch};
use crate::memory::{self, MEGABYTE};

/// What an opening may hold besides its first frame.
const MOST_BYTES: usize = 3_400_000;
/// Sketches are made small enough to reach this far from the first frame. Four decoders that start at once
/// on two cores take about that long to catch up.
const REACH: Flicks = SECOND * 3 / 5;
/// Of a faster clip, only some frames are sketched.
const MOST_SKETCHES_A_SECOND: Flicks = 32;
/// No bridge is made once less than this is free.
const SPARE_MEMORY: u64 = 1024 * MEGABYTE;

pub struct Opening {
    pub frames: Vec<Frame>,
    bridge: OnceLock<Vec<Sketch>>,
    wants_bridge: AtomicBool,
}

impl From<Vec<Frame>> for Opening {
    fn from(frames: Vec<Frame>) -> Self {
        Self { frames, bridge: OnceLock::new(), wants_bridge: false.into() }
    }
}

impl Opening {
    pub fn read(clip: &Clip, reader: &mut dyn Reader, at: Flicks) -> Result<Arc<Self>, String> {
        let mut frames = vec![reader.frame_at(at, &mut Alone)?];
        for _ in 1..clip::opening_frames(clip.facts.format.bytes()) {
            let next = frames.last().map(|last| last.span.end).filter(|end| *end < clip.facts.duration);
            frames.extend(next.and_then(|at| reader.frame_at(at, &mut Alone).ok()));
        }
        Ok(Arc::new(frames.into()))
    }

    /// Empty until it has been made.
    pub fn bridge(&self) -> &[Sketch] {
        self.bridge.get().map_or_default(Vec::as_slice)
    }

    /// `period` is that of the clip's frames, and `end` is where it ends.
    pub(super) fn make_bridge(&self, reader: &mut dyn Reader, period: Flicks, end: Flicks) -> Option<()> {
        let (first, mut at) = (self.frames.first()?, self.frames.last()?.span.end);
        let format = &first.picture.format;
        let room = MOST_BYTES.checked_sub((self.frames.len() - 1) * format.bytes())?;
        let frames_apart = (SECOND / MOST_SKETCHES_A_SECOND - 1) / period + 1;
        let count = usize::try_from((first.span.start + REACH - at) / (frames_apart * period)).ok()?;
        let shrink = (1..=16).find(|shrink| count * Sketch::bytes(format, *shrink) <= room)?;
        let mut bridge = Vec::new();
        while at < end && bridge.len() < (room / Sketch::bytes(format, shrink)).min(count + count / 2) {
            let frame = reader.frame_at(at, &mut Alone).ok()?;
            let span = at..frame.span.end + (frames_apart - 1) * period;
            at = span.end;
            bridge.push(Sketch::of(&Frame { span, ..frame }, shrink)?);
        }
        self.bridge.set(bridge).ok()
    }
}

/// Holds nothing alive, as a reload may drop the clip first.
struct Order {
    shelf: Weak<Shelf>,
    opening: Weak<Opening>,
}

impl Order {
    /// A clip that cannot be read goes without. Its decoder reports that, if it is ever played.
    fn fill(self) -> Option<()> {
        let (clip, opening) = (&self.shelf.upgrade()?.clip, self.opening.upgrade()?);
        memory::available().is_none_or(|free| free > SPARE_MEMORY).then_some(())?;
        opening.make_bridge(clip.reader(false).ok()?.as_mut(), clip.period(), clip.facts.duration)
    }
}

/// Makes a show's bridges one after another, on a thread that starts with the first.
#[derive(Default)]
pub struct Bridger(OnceLock<Sender<Order>>);

impl Bridger {
    pub fn order(&self, shelf: &Arc<Shelf>, opening: &Arc<Opening>) {
        // Without key frames, a decoder goes straight to the frame that is due.
        if shelf.clip.facts.is_intra || opening.wants_bridge.swap(true, Ordering::Relaxed) {
            return;
        }
        let start = || {
            let (orders, queue) = crossbeam_channel::unbounded::<Order>();
            let work = move || {
                Priority::Idle.take();
                queue.into_iter().for_each(|order| _ = order.fill());
            };
            std::thread::Builder::new().name("bridger".into()).spawn(work).ok();
            orders
        };
        let order = Order { shelf: Arc::downgrade(shelf), opening: Arc::downgrade(opening) };
        self.0.get_or_init(start).send(order).ok();
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::media::clip::{Audience, Format, Layout, Picture};

    /// An endless clip of one picture.
    pub struct Blank {
        picture: Arc<Picture>,
        period: Flicks,
    }

    impl Blank {
        pub fn new(size: [u32; 2], rate: Flicks) -> Self {
            let format = Arc::new(Format::plain(size.into(), Layout::Rgba, false));
            Self { picture: Picture::new(&format, vec![vec![0; format.bytes()]]), period: SECOND / rate }
        }

        pub fn frame(&self, number: Flicks) -> Frame {
            Frame { span: number * self.period..(number + 1) * self.period, picture: self.picture.clone() }
        }
    }

    impl Reader for Blank {
        fn frame_at(&mut self, at: Flicks, _: &mut dyn Audience) -> Result<Frame, String> {
            Ok(self.frame(at / self.period))
        }

        fn jumps_to(&self, _: Flicks) -> bool {
            true
        }

        fn take_fault(&mut self) -> Option<String> {
            None
        }
    }

    #[test]
    fn a_bridge_joins_the_first_frames_with_no_gap_and_reaches_over_half_a_second() {
        for (size, rate, held) in [([64, 64], 25, 3), ([640, 540], 30, 2), ([960, 810], 60, 1)] {
            let mut clip = Blank::new(size, rate);
            let opening = Opening::from((7..7 + held).map(|number| clip.frame(number)).collect::<Vec<_>>());
            opening.make_bridge(&mut clip, SECOND / rate, 9 * SECOND).unwrap();
            let join = |end, sketch: &Sketch| (sketch.span.start == end).then_some(sketch.span.end);
            let end = opening.bridge().iter().try_fold((7 + held) * SECOND / rate, join).unwrap();
            assert!((0.55..0.95).contains(&clip::seconds(end - 7 * SECOND / rate)), "{size:?}");
        }
    }
}
