//! A build without the `audio` feature has no sound devices.

use std::sync::Arc;

use crate::playback::Soundboard;

pub fn list_speakers() -> Vec<String> {
    Vec::new()
}

pub fn play_sound(board: &Arc<Soundboard>, _: Option<Arc<str>>, warn: fn(String)) {
    if board.has_sound() {
        warn("clips play without their sound: this build lacks the `audio` feature".into());
    }
}
