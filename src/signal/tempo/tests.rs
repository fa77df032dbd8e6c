use fastrand::Rng;

use super::drums::{HOUSE, PATTERNS, RATE, noise, play};
use super::*;
use crate::signal::midi::Transport;
use crate::signal::sound::Analyser;

fn estimate(samples: &[f32]) -> Option<f64> {
    let mut estimator = Estimator::new(RATE);
    estimator.feed(samples);
    estimator.bpm()
}

fn is_near(found: f64, bpm: f64) -> bool {
    [0.5, 1.0, 2.0].iter().any(|factor| (found - bpm * factor).abs() < 1.0)
}

#[test]
fn loops_and_excerpts_give_their_tempo() {
    let mut random = Rng::with_seed(1);
    for pattern in PATTERNS {
        for beats in [4.0, 8.0, 18.7] {
            let bpm = 75.0 + 100.0 * random.f64();
            let found = estimate(&play(pattern, bpm, beats, &mut random));
            assert!(
                found.is_some_and(|found| is_near(found, bpm)),
                "{found:?} for {beats} of {pattern:?} at {bpm}"
            );
        }
    }
}

#[test]
fn a_bar_with_silence_around_it_gives_its_tempo() {
    let mut random = Rng::with_seed(6);
    for pattern in PATTERNS {
        let bpm = 85.0 + 60.0 * random.f64();
        let mut bar = play(pattern, bpm, 8.0, &mut random);
        bar.truncate(bar.len() / 2 - 400);
        let [before, after] = [2000..4000, 5000..40_000].map(|samples| vec![0.0; random.usize(samples)]);
        let found = estimate(&[before, bar, after].concat());
        assert!(found.is_some_and(|found| is_near(found, bpm)), "{found:?} for {pattern:?} at {bpm}");
    }
}

#[test]
fn what_has_no_beat_has_no_tempo() {
    let mut random = Rng::with_seed(2);
    let hiss: Vec<f32> = (0..10 * RATE).map(|_| 0.3 * noise(&mut random)).collect();
    let tone: Vec<f32> = (0..5 * RATE).map(|index| (f64::from(index) * 0.06).sin() as f32).collect();
    for samples in [&hiss[..], &tone, &[0.0; 200_000], &[0.5], &[]] {
        assert_eq!(estimate(samples), None);
        let mut analyser = Analyser::new(RATE);
        analyser.feed(samples);
        assert_eq!(analyser.pulse(), None);
    }
}

#[test]
fn the_live_beat_locks_on_follows_a_change_and_runs_through_a_pause() {
    let (mut random, mut analyser, mut last) = (Rng::with_seed(3), Analyser::new(RATE), 0.0);
    for (bpm, settling_seconds) in [(128.0, 4.0), (104.0, 8.0)] {
        for (frame, samples) in play(HOUSE, bpm, 20.0, &mut random).as_chunks::<735>().0.iter().enumerate() {
            analyser.feed(samples);
            let (seconds, beat) =
                ((frame + 1) as f64 / 60.0, analyser.pulse().map_or(0.0, |pulse| pulse.beat));
            assert!(beat >= std::mem::replace(&mut last, beat), "the count never turns back");
            if seconds > settling_seconds {
                let (pulse, error) = (analyser.pulse().unwrap(), beat - seconds * bpm / 60.0);
                assert!((pulse.bpm - bpm).abs() < 0.5 && pulse.confidence > 0.5, "{pulse:?} at {seconds}");
                assert!((error - error.round()).abs() * 60.0 / bpm < 0.02, "{error} beats off at {seconds}");
            }
        }
    }
    analyser.feed(&vec![0.0; 4 * RATE as usize]);
    let pulse = analyser.pulse().unwrap();
    assert!(pulse.confidence < 0.1 && (pulse.beat - last - 4.0 * 104.0 / 60.0).abs() < 0.1, "{pulse:?}");
}

#[test]
fn taps_average_out_and_start_afresh() {
    let (mut random, mut taps) = (Rng::with_seed(4), Taps::default());
    let tempos: Vec<_> = (0..16).map(|beat| taps.tap(f64::from(beat) / 2.0 + 0.04 * random.f64())).collect();
    assert!(tempos[0].is_none() && (tempos[15].unwrap() - 120.0).abs() < 0.5, "{tempos:?}");
    // A pause, a bounce, a missed beat, and a clock that went back.
    let heard = [20.0, 20.01, 20.75, 22.25, 23.25, 1.0, 1.25].map(|at| taps.tap(at));
    assert_eq!(heard, [None, None, Some(80.0), None, Some(60.0), None, Some(240.0)]);
}

#[test]
fn jittery_midi_clock_gives_a_steady_tempo_and_follows_a_change() {
    let (mut random, mut clock, mut time) = (Rng::with_seed(5), MidiClock::default(), 1000.0);
    clock.hear(Transport::Start, time);
    for tick in 0..960 {
        let bpm = if tick < 480 { 120.0 } else { 140.0 };
        time += 2.5 / bpm;
        clock.hear(Transport::Tick, time + 0.003 * f64::from(noise(&mut random)));
        if tick % 480 > 96 {
            let pulse = clock.pulse(time + 1.25 / bpm).unwrap();
            assert!((pulse.bpm - bpm).abs() < 0.3, "{pulse:?} at {tick}");
            assert!((pulse.beat - (f64::from(tick) + 0.5) / 24.0).abs() < 0.01, "{pulse:?} at {tick}");
        }
    }
    assert_eq!(clock.pulse(time + 1.0), None);
}

#[test]
fn a_clock_that_starts_again_out_of_step_keeps_its_tempo() {
    for pause in [0.005, 0.035, 0.3] {
        let mut clock = MidiClock::default();
        (0..=100).for_each(|tick| clock.hear(Transport::Tick, f64::from(tick) * 0.02));
        clock.hear(Transport::Start, 2.001);
        for tick in 0..48 {
            let time = 2.0 + pause + f64::from(tick) * 0.02;
            clock.hear(Transport::Tick, time);
            let Pulse { bpm, beat, .. } = clock.pulse(time).unwrap();
            assert!((bpm - 125.0).abs() < 0.01, "{bpm} after {pause}");
            assert!((beat * 24.0 - f64::from(tick)).abs() < 0.01, "{beat} at {tick} after {pause}");
        }
    }
}

#[test]
fn midi_transport_moves_the_song_position() {
    let (mut clock, mut time) = (MidiClock::default(), 0.0);
    let mut after = |message, ticks| {
        clock.hear(message, time);
        for _ in 0..ticks {
            time += 0.02;
            clock.hear(Transport::Tick, time);
        }
        ((clock.pulse(time).unwrap().beat * 24.0).round(), clock.is_playing())
    };
    assert_eq!(after(Transport::Start, 25), (24.0, true));
    assert_eq!(after(Transport::Stop, 10), (25.0, false));
    assert_eq!(after(Transport::Continue, 2), (26.0, true));
    assert_eq!(after(Transport::Stop, 0), (27.0, false));
    assert_eq!(after(Transport::SongPosition { sixteenths: 16 }, 5), (96.0, false));
    assert_eq!(after(Transport::Continue, 1), (96.0, true));
    assert_eq!(after(Transport::Start, 0), (0.0, false));
}
