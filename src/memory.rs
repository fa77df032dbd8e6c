//! How much memory there is, how much has been taken, and when it is given back.

use std::path::Path;

pub const MEGABYTE: u64 = 1 << 20;
/// Left for the driver, the decoders and the rest of the system.
const RESERVE: u64 = 192 * MEGABYTE;

/// The number after `key` in one of the kernel's files.
fn figure(file: impl AsRef<Path>, key: &str) -> Option<u64> {
    let text = std::fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}

/// What the tightest of this process's control groups has left. Its file cache can be given up.
fn left_in_groups() -> Option<u64> {
    let groups = std::fs::read_to_string("/proc/self/cgroup").ok()?;
    let own = Path::new("/sys/fs/cgroup").join(groups.lines().find_map(|line| line.strip_prefix("0::/"))?);
    let left = |group: &Path| {
        let held = ["anon ", "shmem "].iter().map(|key| figure(group.join("memory.stat"), key));
        Some(figure(group.join("memory.max"), "")?.saturating_sub(held.sum::<Option<u64>>()?))
    };
    own.ancestors().filter_map(left).min()
}

/// The bytes that a show may still take. `None` on a system that does not say.
pub fn available() -> Option<u64> {
    let free = figure("/proc/meminfo", "MemAvailable:").map(|kilobytes| kilobytes << 10);
    let left_of = |limit, used| {
        Some(figure("/proc/self/limits", limit)?.saturating_sub(figure("/proc/self/status", used)? << 10))
    };
    let limits = [
        free,
        left_in_groups(),
        left_of("Max address space", "VmSize:"),
        left_of("Max data size", "VmData:"),
    ];
    limits.into_iter().flatten().min().map(|left| left.saturating_sub(RESERVE))
}

/// The most that this process has held.
pub fn peak() -> Option<u64> {
    figure("/proc/self/status", "VmHWM:").map(|kilobytes| kilobytes << 10)
}

/// Loading frees far more than it keeps, and glibc would hold on to that for as long as the show runs.
pub fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code)]
    // SAFETY: it takes no pointers, and may be called from any thread.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// A software GPU frees its scratch memory after each frame. If glibc hands that back, faulting it in again
/// takes a third of a large world's time.
pub fn keep_scratch() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code)]
    // SAFETY: each sets one word of tuning, and other threads are right with the old value or the new.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 64 << 20);
        // That stops this from rising by itself, so it is put where it would end up.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
    }
}
