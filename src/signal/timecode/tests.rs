use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;

use super::TimecodeRate::*;
use super::chase::Position;
use super::*;
use crate::signal::midi::MidiParser;
use crate::signal::tempo::drums::noise;

fn timecode(text: &str) -> Timecode {
    text.parse().unwrap()
}

#[test]
fn timecodes_parse_and_count() {
    assert_eq!(timecode(" 1:02:03;04").to_string(), "01:02:03:04");
    for bad in ["", "01:00:00", "1:0:0:0:0", "24:00:00:00", "0:60:0:0", "0:0:0:30", "0:0:0:+1", "0:0:0:999"] {
        assert!(bad.parse::<Timecode>().is_err(), "{bad}");
    }
    let seconds = [Fps24, Fps25, Fps30].map(|rate| timecode("01:00:00:12").seconds(rate));
    assert_eq!(seconds, [3600.5, 3600.48, 3600.4]);
    assert!((timecode("01:00:00:00").seconds(Fps2997) - 3603.6).abs() < 1e-9);
    let dropped = ["00:00:59;29", "00:01:00;00", "00:01:00;02", "00:10:00;00", "01:00:00;00"];
    assert_eq!(
        dropped.map(|text| timecode(text).frame_number(Fps2997Drop)),
        [1799, 1800, 1800, 17_982, 107_892]
    );
}

struct Libltc(tempfile::TempDir);

impl Libltc {
    fn build() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut compiler = Command::new("cc");
        compiler.args(["-xc", "-", "-lltc", "-o"]).arg(folder.path().join("encode")).stdin(Stdio::piped());
        let mut compiler = compiler.spawn().unwrap();
        compiler.stdin.take().unwrap().write_all(include_bytes!("encode_ltc.c")).unwrap();
        assert!(compiler.wait().unwrap().success(), "this needs libltc: run `scripts/install-packages test`");
        Self(folder)
    }

    /// Ninety frames.
    fn encode(&self, sample_rate: u32, rate: TimecodeRate, start: Timecode) -> Vec<f32> {
        let numbers = [(rate == Fps2997Drop).into(), start.hours, start.minutes, start.seconds, 90];
        let mut encoder = Command::new(self.0.path().join("encode"));
        encoder.arg(sample_rate.to_string()).arg(rate.frames_per_second().to_string());
        let output = encoder.args(numbers.map(|number| number.to_string())).output().unwrap();
        output.stdout.iter().map(|byte| (f32::from(*byte) - 128.0) / 90.0).collect()
    }
}

/// Each reading, with the number of samples fed by then.
fn decode(samples: &[f32], sample_rate: u32) -> Vec<(Reading, f64)> {
    let mut decoder = LtcDecoder::new(sample_rate);
    let blocks = samples.as_chunks::<100>().0.iter().zip(1..);
    blocks.filter_map(|(block, count)| Some((decoder.feed(block)?, f64::from(count * 100)))).collect()
}

#[test]
fn ltc_from_libltc_reads_to_the_millisecond() {
    let (libltc, mut random) = (Libltc::build(), Rng::with_seed(1));
    for (rate, start) in
        [(Fps24, "09:59:58:00"), (Fps25, "01:00:00:00"), (Fps2997Drop, "17:38:58:00"), (Fps30, "22:47:35:00")]
    {
        // The source is sampled at `made` and played at `played`, which changes its speed.
        for (made, played, gain, hiss) in [
            (48_000, 48_000, 1.0, 0.0),
            (44_100, 44_100, -0.002, 0.0),
            (96_000, 96_000, 0.3, 0.7),
            (48_000, 48_000, -0.5, 0.5),
            (46_000, 48_000, 0.5, 0.1),
            (96_000, 48_000, 0.5, 0.1),
            (24_000, 48_000, 0.5, 0.1),
        ] {
            let mut samples = libltc.encode(made, rate, timecode(start));
            for (index, sample) in samples.iter_mut().enumerate() {
                let hum = 0.3 * (index as f32 * 314.0 / played as f32).sin();
                *sample = gain * (*sample + hiss * (noise(&mut random) + hum) + 0.2);
            }
            let (readings, case) =
                (decode(&samples, played), format!("{rate:?}, {made} at {played}, {gain}, {hiss}"));
            assert!(readings.len() >= 86, "{} readings of {case}", readings.len());
            // Off speed, the rate is a guess until a second has turned.
            for (reading, fed) in &readings[if made == played { 0 } else { 30 }..] {
                let error = reading.seconds() - timecode(start).seconds(rate) - fed / f64::from(made);
                assert!(reading.rate == rate && error.abs() < 0.001, "{reading:?} is {error} off in {case}");
            }
        }
    }
    let midnight = decode(&libltc.encode(48_000, Fps25, timecode("23:59:59:00")), 48_000);
    assert!(midnight.iter().any(|(reading, _)| reading.timecode == Timecode::default()));
}

#[test]
fn noise_is_not_ltc() {
    let mut random = Rng::with_seed(2);
    let samples: Vec<f32> = (0..200_000).map(|_| noise(&mut random)).chain([f32::NAN; 200]).collect();
    assert_eq!(decode(&samples, 48_000), []);
}

#[test]
fn mtc_reads_the_specifications_example() {
    let read = |bytes: &[u8]| {
        let mut decoder = MtcDecoder::default();
        MidiParser::default().feed(bytes).filter_map(|event| decoder.hear(&event)).collect::<Vec<_>>()
    };
    let quarters = [0x00, 0x11, 0x24, 0x33, 0x45, 0x52, 0x61, 0x76].map(|data| [0xf1, data]);
    let expected =
        Reading { timecode: timecode("01:37:52:16"), rate: Fps30, frames_since: 1.75, is_parked: false };
    assert_eq!(read(&[&quarters[3..], &quarters].concat().concat()), [expected]);
    assert_eq!(read(&[&quarters[..3], &quarters[4..]].concat().concat()), []);
    assert_eq!(read(&quarters.into_iter().rev().cycle().take(24).flatten().collect::<Vec<_>>()), []);
    let parked = Reading { rate: Fps25, frames_since: 0.0, is_parked: true, ..expected };
    assert_eq!(read(&[0xf0, 0x7f, 0x7f, 1, 1, 0x21, 37, 52, 16, 0xf7]), [parked]);
    let started = [parked, Reading { is_parked: false, ..parked }];
    assert_eq!(read(&[0xf0, 0x7f, 0x7f, 1, 1, 0x21, 37, 52, 16, 0xf7, 0xf1, 0x00, 0xf1, 0x11]), started);
    assert_eq!(read(&[0xf0, 0x7f, 0x7f, 1, 1, 0x21, 37, 52, 25, 0xf7]), []);
}

fn reading(seconds: f64) -> Reading {
    Reading { timecode: Timecode::default(), rate: Fps25, frames_since: 25.0 * seconds, is_parked: false }
}

/// Ten seconds of positions at 100 a second, from readings at 25 a second that come up to 20 ms late.
fn chase(seed: u64, source: impl Fn(f64) -> Option<f64>) -> Vec<Option<Position>> {
    let (mut random, mut chase) = (Rng::with_seed(seed), Chase::new(2.0));
    let step = |step: u32| {
        let now = f64::from(step) / 100.0;
        if let Some(seconds) = source(now - 0.02 * random.f64()).filter(|_| step.is_multiple_of(4)) {
            chase.hear(&reading(seconds), now);
        }
        chase.position(now)
    };
    (0..1000).map(step).collect()
}

fn assert_at(position: Option<Position>, seconds: f64, lock: Lock) {
    let is_there = |position: Position| (position.seconds - seconds).abs() < 0.03 && position.lock == lock;
    assert!(position.is_some_and(is_there), "{position:?} should be {lock:?} at {seconds}");
}

#[test]
fn two_chasers_run_smoothly_within_a_frame_of_each_other() {
    for (seed, speed) in (0..40).zip([1.0, 0.999, 1.04, 0.5, 2.0].into_iter().cycle()) {
        let [one, other] = [seed, seed + 100].map(|seed| chase(seed, |time| Some(3600.0 + speed * time)));
        for step in if speed == 1.0 { 10 } else { 200 }..1000 {
            let [before, one, other] =
                [one[step - 1], one[step], other[step]].map(|position| position.unwrap().seconds);
            assert!((one - other).abs() < 1.0 / 60.0, "{one} and {other} at {speed}, step {step}");
            assert!(((one - before) / (0.01 * speed) - 1.0).abs() < 0.1, "{before} to {one} at {speed}");
        }
    }
}

#[test]
fn a_bad_reading_is_ignored_and_a_jump_is_followed() {
    let positions = chase(1, |time| match time {
        1.97..2.01 => Some(7777.0),
        ..5.01 => Some(100.0 + time),
        _ => Some(20.0 + time),
    });
    (50..512).for_each(|step| assert_at(positions[step], 100.0 + step as f64 / 100.0, Lock::Locked));
    (512..1000).for_each(|step| assert_at(positions[step], 20.0 + step as f64 / 100.0, Lock::Locked));
}

#[test]
fn it_freewheels_through_a_dropout_and_then_stops() {
    let positions = chase(2, |time| matches!(time, 0.5..2.01 | 3.5..5.01 | 9.0..).then_some(time));
    assert_eq!(positions[40], None);
    assert_at(positions[340], 3.4, Lock::Freewheeling);
    assert_at(positions[360], 3.6, Lock::Locked);
    assert_at(positions[690], 6.9, Lock::Freewheeling);
    assert_at(positions[710], 7.0, Lock::Stopped);
    assert_eq!(positions[710], positions[890]);
    assert_at(positions[920], 9.2, Lock::Locked);
}

#[test]
fn a_full_frame_parks_it_unless_play_goes_on() {
    let (mut chase, parked) = (Chase::new(2.0), |seconds| Reading { is_parked: true, ..reading(seconds) });
    chase.hear(&parked(60.0), 0.0);
    assert_at(chase.position(1.0), 60.0, Lock::Stopped);
    chase.hear(&reading(60.0), 1.0);
    assert_at(chase.position(1.05), 60.05, Lock::Locked);
    [0.08, 0.16].into_iter().for_each(|time| chase.hear(&reading(60.0 + time), 1.0 + time));
    chase.hear(&parked(60.2), 1.2);
    assert_at(chase.position(1.3), 60.3, Lock::Locked);
    assert_at(chase.position(1.5), 60.2, Lock::Stopped);
}
