//! Remembers compiled shaders, so that reading a show again compiles only those that have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use crate::media::{MediaFile, Shader, Trail};
use crate::problem::Problem;

/// A shader, and the files that it is made from.
pub type Loaded = (Result<Arc<Shader>, Problem>, BTreeSet<PathBuf>);

struct Memo {
    shader: Arc<Shader>,
    /// The bytes that it was compiled from.
    bytes: Vec<u8>,
}

pub fn load(file: &MediaFile) -> Loaded {
    static LATEST: Mutex<BTreeMap<PathBuf, Memo>> = Mutex::new(BTreeMap::new());
    let latest = || LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    let (file, bytes) = (file.on_trail(Trail::default()), file.read(1).ok());
    let known = latest()
        .get(&file.identity())
        .filter(|memo| Some(&memo.bytes) == bytes.as_ref())
        .map(|memo| memo.shader.clone());
    let shader = known.map_or_else(|| Shader::load(&file).map(Arc::new), Ok);
    // One that draws on further files, or was saved again meanwhile, is compiled every time.
    if let (Ok(shader), Some(bytes), 0..=1) =
        (&shader, bytes.filter(|bytes| file.read(1).as_ref() == Ok(bytes)), file.trail().len())
    {
        latest().insert(file.identity(), Memo { shader: shader.clone(), bytes });
    }
    (shader, file.trail().paths())
}
