//! Plays a show's sound on a device. A thread mixes a little ahead, and the device's callback only copies.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{ErrorKind, FromSample, SampleFormat, SizedSample};

use crate::media::clip::Sample;
use crate::name;
use crate::playback::{Mixer, Soundboard};

/// What is mixed at a time, and what the device is asked to take at a time.
const BLOCK: usize = 256;
/// How far the mix is ahead of the callback, on top of what that takes at once.
const LEAD: Duration = Duration::from_millis(20);
const RETRY: Duration = Duration::from_secs(2);

fn name_of(device: &cpal::Device) -> String {
    device.description().map_or_default(|description| description.name().to_owned())
}

/// The names of the devices that can play sound.
pub fn list_speakers() -> Vec<String> {
    cpal::default_host().output_devices().into_iter().flatten().map(|device| name_of(&device)).collect()
}

fn find(wanted: Option<&str>) -> Result<cpal::Device, String> {
    let host = cpal::default_host();
    let Some(wanted) = wanted else { return host.default_output_device().ok_or("there is no device".into()) };
    let mut devices = host.output_devices().map_err(|error| error.to_string())?;
    let found =
        devices.find(|device| name::fold(&name_of(device)).contains(name::fold(wanted.trim()).as_ref()));
    found.ok_or_else(|| format!("no device is called `{wanted}`; `throwlight devices` lists them"))
}

/// What the callback tells the mixer.
struct Progress {
    opened: Instant,
    /// Nanoseconds after that at which the ring's first sample would have been heard, had none been late.
    origin: AtomicU64,
    /// How many samples it last took.
    appetite: AtomicU64,
    is_lost: AtomicBool,
}

fn start<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
    mut ring: rtrb::Consumer<Sample>,
    progress: &Arc<Progress>,
) -> Result<cpal::Stream, cpal::Error> {
    let (channels, rate) = (usize::from(config.channels), f64::from(config.sample_rate));
    let (own, lost, mut taken) = (progress.clone(), progress.clone(), 0u64);
    let fill = move |data: &mut [T], info: &cpal::OutputCallbackInfo| {
        let latency = info.timestamp().playback.saturating_duration_since(info.timestamp().callback);
        let origin =
            (own.opened.elapsed() + latency).saturating_sub(Duration::from_secs_f64(taken as f64 / rate));
        own.origin.store(origin.as_nanos() as u64, Ordering::Relaxed);
        own.appetite.store((data.len() / channels) as u64, Ordering::Relaxed);
        for speakers in data.chunks_mut(channels) {
            let [left, right] = ring.pop().inspect(|_| taken += 1).unwrap_or_default();
            let sides = if channels == 1 { [(left + right) / 2.0, 0.0] } else { [left, right] };
            let levels = sides.into_iter().chain(std::iter::repeat(0.0));
            speakers.iter_mut().zip(levels).for_each(|(speaker, level)| *speaker = T::from_sample(level));
        }
    };
    let note = move |error: cpal::Error| {
        let is_passing =
            matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied);
        lost.is_lost.fetch_or(!is_passing, Ordering::Relaxed);
    };
    let stream = device.build_output_stream(config, fill, note, None)?;
    stream.play().map(|()| stream)
}

/// Plays until the show is over or the device is lost.
fn play(board: &Weak<Soundboard>, wanted: Option<&str>, is_silent: &mut bool) -> Result<(), String> {
    let device = find(wanted)?;
    let default = device.default_output_config().map_err(|error| error.to_string())?;
    let mut config = default.config();
    if let cpal::SupportedBufferSize::Range { min, max } = *default.buffer_size() {
        config.buffer_size = cpal::BufferSize::Fixed((2 * BLOCK as u32).max(min).min(max));
    }
    let (rate, capacity) = (f64::from(config.sample_rate), config.sample_rate as usize);
    let (mut mixer, (mut ring, consumer)) = (Mixer::new(config.sample_rate), rtrb::RingBuffer::new(capacity));
    let (origin, appetite, is_lost) = Default::default();
    let progress = Arc::new(Progress { opened: Instant::now(), origin, appetite, is_lost });
    let start = match default.sample_format() {
        SampleFormat::I16 => start::<i16>,
        SampleFormat::I24 => start::<cpal::I24>,
        SampleFormat::I32 => start::<i32>,
        _ => start::<f32>,
    };
    let _stream = start(&device, config, consumer, &progress).map_err(|error| error.to_string())?;
    *is_silent = false;
    let (mut mixed, mut origin, mut block) = (0u64, None::<f64>, [[0.0; 2]; BLOCK]);
    while let Some(chorus) = board.upgrade().map(|board| board.chorus()) {
        if progress.is_lost.load(Ordering::Relaxed) {
            return Err("the device is gone".into());
        }
        let ahead = (LEAD.as_secs_f64() * rate) as usize + progress.appetite.load(Ordering::Relaxed) as usize;
        while capacity - ring.slots() < ahead.min(capacity - BLOCK) {
            // Callbacks come unevenly, so small changes are followed slowly.
            let told = progress.origin.load(Ordering::Relaxed) as f64 / 1e9;
            let known = origin.filter(|known| (told - known).abs() < 0.03).unwrap_or(told);
            let heard = *origin.insert(known + (told - known) * 0.02) + mixed as f64 / rate;
            let heard = progress.opened + Duration::from_secs_f64(heard);
            let delay = chorus.due.map_or(0.0, |due| heard.saturating_duration_since(due).as_secs_f64());
            mixer.mix(&chorus.voices, delay, &mut block);
            mixed += block.iter().filter(|sample| ring.push(**sample).is_ok()).count() as u64;
        }
        std::thread::sleep(LEAD / 5);
    }
    Ok(())
}

/// Opens the device once the show has a clip with sound, and again whenever it is lost.
/// `warn` hears once of each time that the show goes without.
pub fn play_sound(board: &Arc<Soundboard>, wanted: Option<Arc<str>>, warn: fn(String)) {
    let board = Arc::downgrade(board);
    let run = move || {
        let mut is_silent = false;
        while let Some(has_sound) = board.upgrade().map(|board| board.has_sound()) {
            let lost = has_sound.then(|| play(&board, wanted.as_deref(), &mut is_silent).err()).flatten();
            if let Some(why) = lost.filter(|_| !std::mem::replace(&mut is_silent, true)) {
                warn(format!("clips play without their sound: {why}"));
            }
            std::thread::sleep(RETRY);
        }
    };
    std::thread::Builder::new().name("sound".into()).spawn(run).map_err(|error| warn(error.to_string())).ok();
}
