//! Finds a path as the file system that it was written on would have.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use crate::faults::locked;
use crate::name;

/// The coarsest clock of any file system. Within it, a folder may change and keep its time.
const CLOCK_TICK: Duration = Duration::from_secs(2);
/// Some network drives are late with a folder's time, so no listing is trusted for long.
const LISTING_LIFE: Duration = Duration::from_secs(1);
/// A smaller folder is as quickly listed again.
const LEAST_KEPT: usize = 32;

struct Listing {
    names: Arc<[String]>,
    modified: SystemTime,
    made: Instant,
}

/// The names in `folder`, in the order of their folded forms. Its listing is kept for a moment, as thousands
/// of files may be looked for in a row.
pub fn entries(folder: &Path) -> Arc<[String]> {
    static RECENT: Mutex<BTreeMap<PathBuf, Listing>> = Mutex::new(BTreeMap::new());
    let recent = || {
        let mut recent = locked(&RECENT);
        recent.retain(|_, listing| listing.made.elapsed() < LISTING_LIFE);
        recent
    };
    let folder = Path::new(".").join(folder);
    let modified = folder.metadata().and_then(|facts| facts.modified()).ok();
    let modified = modified.filter(|then| then.elapsed().is_ok_and(|age| age > CLOCK_TICK));
    if let Some(listing) = recent().get(&folder).filter(|listing| Some(listing.modified) == modified) {
        return listing.names.clone();
    }
    let listed = std::fs::read_dir(&folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = listed.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort_by_cached_key(|entry| name::fold(entry).into_owned());
    let names = Arc::<[String]>::from(names);
    if let Some(modified) = modified.filter(|_| names.len() >= LEAST_KEPT) {
        recent().insert(folder, Listing { names: names.clone(), modified, made: Instant::now() });
    }
    names
}

/// The entries of `folder` whose names differ from `wanted` at most in case or accent encoding.
pub fn same_name(folder: &Path, wanted: &str) -> Vec<PathBuf> {
    let (entries, wanted) = (entries(folder), name::fold(wanted));
    let from_first = &entries[entries.partition_point(|entry| name::fold(entry) < wanted)..];
    from_first
        .iter()
        .take_while(|entry| name::fold(entry) == wanted)
        .map(|entry| folder.join(entry))
        .collect()
}

/// Why a path leads nowhere. Displaying it looks for a near name, which takes time.
pub enum Missing {
    /// `folder` has no `wanted`.
    Absent {
        path: PathBuf,
        folder: PathBuf,
        wanted: String,
    },
    Ambiguous {
        wanted: String,
        both: [PathBuf; 2],
    },
}

impl Missing {
    /// The message, with no suggestion.
    pub fn brief(&self) -> String {
        match self {
            Self::Absent { path, .. } => format!("cannot find `{}`", path.display()),
            Self::Ambiguous { wanted, both: [first, second] } => {
                format!("`{wanted}` could be `{}` or `{}`", first.display(), second.display())
            }
        }
    }
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hint = match self {
            Self::Absent { folder, wanted, .. } => name::suggestion(wanted, entries(folder).iter()),
            Self::Ambiguous { .. } => None,
        };
        write!(f, "{}{}", self.brief(), hint.unwrap_or_default())
    }
}

/// Follows `written` from `folder`, whatever its letter case.
pub fn locate(folder: &Path, written: &Path) -> Result<PathBuf, Missing> {
    let mut path = folder.to_path_buf();
    for component in written.components() {
        if path.join(component).exists() || super::clip::is_sequence(&path.join(component)) {
            path.push(component);
            continue;
        }
        let wanted = component.as_os_str().to_string_lossy().into_owned();
        path = match same_name(&path, wanted.trim()).as_slice() {
            [only] => only.clone(),
            [] => return Err(Missing::Absent { path: folder.join(written), folder: path, wanted }),
            [first, second, ..] => {
                return Err(Missing::Ambiguous { wanted, both: [first.clone(), second.clone()] });
            }
        };
    }
    Ok(path)
}

/// For a path with a Windows drive or server in it: the longest end of it that is in `folder`.
fn from_another_machine(folder: &Path, written: &Path) -> Option<PathBuf> {
    let text = written.to_str().filter(|text| text.starts_with("//") || text.get(1..3) == Some(":/"))?;
    let ends =
        text.match_indices('/').map(|(at, _)| Path::new(&text[at + 1..])).filter(|end| end.is_relative());
    ends.filter(|end| end.file_name().is_some()).find_map(|end| locate(folder, end).ok())
}

/// Like `locate`, for a path in a file that may come from another machine.
pub fn locate_written(folder: &Path, written: &Path) -> Result<PathBuf, Missing> {
    locate(folder, written).or_else(|missing| from_another_machine(folder, written).ok_or(missing))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_name_is_found_among_its_neighbours() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(11));
        let letters = ["a", "B", "b", "_", "\u{e9}", "E\u{301}", "z"];
        let mut word =
            || (0..random.usize(1..4)).map(|_| random.choice(letters).unwrap()).collect::<String>();
        (0..150).for_each(|_| std::fs::write(folder.path().join(word()), "").unwrap());
        let all: Vec<_> = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        for wanted in std::iter::repeat_with(word).take(60) {
            let is_same = |path: &&PathBuf| name::same(&path.file_name().unwrap().to_string_lossy(), &wanted);
            let expected: Vec<_> = all.iter().filter(is_same).cloned().collect();
            assert_eq!(same_name(folder.path(), &wanted), expected, "{wanted}");
        }
    }
}
