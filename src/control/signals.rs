//! Ctrl+C, SIGTERM and SIGHUP end the show in good order.

use std::sync::atomic::{AtomicU32, Ordering};

static SIGNALS: AtomicU32 = AtomicU32::new(0);

pub fn catch_signals() {
    // This fails only if the program has set a handler already, which then stays in charge.
    ctrlc::set_handler(|| {
        // Tools such as `timeout` signal twice; a third means that something is stuck.
        if SIGNALS.fetch_add(1, Ordering::Relaxed) >= 2 {
            std::process::exit(1);
        }
    })
    .ok();
}

/// Ends the show as a signal would.
pub fn interrupt() {
    SIGNALS.fetch_max(1, Ordering::Relaxed);
}

pub fn is_interrupted() -> bool {
    SIGNALS.load(Ordering::Relaxed) > 0
}
