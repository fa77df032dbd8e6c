//! What programs and plugins have added to Throwlight. The built-in loaders are entered the same way.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};

use crate::name;

/// What an entry is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shelf {
    /// Makes that type from files; entries go by extension.
    Loader(TypeId),
    /// A type of node in a 3D world.
    Object,
    /// A type of `[[node]]`.
    Node,
}

type Entries = BTreeMap<(Shelf, String), Arc<dyn Any + Send + Sync>>;

static ENTRIES: RwLock<Entries> = RwLock::new(BTreeMap::new());

/// Replaces any entry of that name.
pub fn add(shelf: Shelf, name: &str, entry: impl Any + Send + Sync) {
    let key = (shelf, name::fold(name).into_owned());
    ENTRIES.write().unwrap_or_else(PoisonError::into_inner).insert(key, Arc::new(entry));
}

pub fn get<T: Any + Send + Sync>(shelf: Shelf, name: &str) -> Option<Arc<T>> {
    let key = (shelf, name::fold(name).into_owned());
    ENTRIES.read().unwrap_or_else(PoisonError::into_inner).get(&key)?.clone().downcast().ok()
}

pub fn names(shelf: Shelf) -> Vec<String> {
    let entries = ENTRIES.read().unwrap_or_else(PoisonError::into_inner);
    entries.keys().filter(|(on, _)| *on == shelf).map(|(_, name)| name.clone()).collect()
}
