//! What the tests share: a show in a temporary folder, played by the program or by the library.

#[cfg(target_os = "linux")]
pub mod desktop;
mod folder;
mod pixels;
mod rig;
pub mod values;
pub mod w3c;

use std::time::{Duration, Instant};

pub use folder::{Folder, Running};
pub use pixels::*;
pub use rig::{Rig, gpu};

/// Scenes of one colour each, for a show file.
pub fn plain_scenes(names_and_colors: &[(&str, Rgb)]) -> String {
    let scene = |(name, [red, green, blue]): &(&str, Rgb)| {
        format!("[[scene]]\nname = '{name}'\nbackground = '#{red:02x}{green:02x}{blue:02x}'\n")
    };
    names_and_colors.iter().map(scene).collect()
}

/// Waits until `look` gives `expected`, for long enough that a loaded machine gets there too.
#[track_caller]
pub fn eventually<T: PartialEq + std::fmt::Debug>(expected: T, mut look: impl FnMut() -> T) {
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        let seen = look();
        if seen == expected {
            return;
        }
        assert!(Instant::now() < deadline, "waited for {expected:?}, and still see {seen:?}");
        std::thread::sleep(Duration::from_millis(25));
    }
}
