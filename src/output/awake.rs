//! Keeps the desktop from blanking the display or sleeping during a show.

use std::sync::mpsc;

/// Dropping it lets the machine sleep again.
pub struct Awake(#[expect(dead_code, reason = "its drop ends the thread")] mpsc::Sender<()>);

impl Awake {
    /// On a thread of its own, since the desktop's services may be slow to answer, or absent.
    pub fn hold() -> Self {
        let (sender, dropped) = mpsc::channel();
        std::thread::spawn(move || {
            // Asked for apart, so that a desktop that lacks one service still grants the other.
            let _held = [true, false].map(|display| {
                let mut request = keepawake::Builder::default();
                request
                    .display(display)
                    .idle(!display)
                    .app_name("Throwlight")
                    .app_reverse_domain("Throwlight");
                request.reason("A show is playing").create()
            });
            dropped.recv().ok();
        });
        Self(sender)
    }
}
