//! Which thread goes first on a busy core.

#[derive(Clone, Copy)]
pub enum Priority {
    /// After the frame thread, as a decoder has frames in hand and that has none.
    Decoder,
    /// After all others.
    Idle,
}

impl Priority {
    /// For the calling thread, and those that FFmpeg starts from it.
    pub fn take(self) {
        #[cfg(target_os = "linux")]
        #[expect(unsafe_code)]
        // SAFETY: both act on the calling thread alone, and the parameter outlives its call.
        unsafe {
            let policy = if let Self::Idle = self { libc::SCHED_IDLE } else { libc::SCHED_BATCH };
            libc::sched_setscheduler(0, policy, &std::mem::zeroed());
            libc::nice(5);
        }
    }
}
