//! Ctrl+C, SIGTERM and SIGHUP end the show in good order.

use std::sync::atomic::{AtomicU32, Ordering};

static SIGNALS: AtomicU32 = AtomicU32::new(0);

/// Runs `work`, and then ignores SIGHUP again if `nohup` had it ignored before.
#[cfg(target_os = "linux")]
#[expect(unsafe_code)]
fn keeping_nohup(work: impl FnOnce()) {
    // SAFETY: with no new action, the first call only fills `old`; ignoring a signal runs no code.
    unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut old);
        work();
        if old.sa_sigaction == libc::SIG_IGN {
            libc::signal(libc::SIGHUP, libc::SIG_IGN);
        }
    }
}

pub fn catch_signals() {
    #[cfg(target_os = "linux")]
    keeping_nohup(set_handler);
    #[cfg(not(target_os = "linux"))]
    set_handler();
}

fn set_handler() {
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
