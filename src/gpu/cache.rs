//! Makes each thing once, however many threads ask for it.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::problem::Problem;

type Cell<V> = Arc<OnceLock<Result<V, Problem>>>;

pub struct Cache<K, V> {
    cells: Mutex<HashMap<K, Cell<V>>>,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { cells: Mutex::default() }
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    /// Other keys load meanwhile. `make` must not wait for rayon, whose threads may be waiting here.
    pub fn get(&self, key: K, make: impl FnOnce() -> Result<V, Problem>) -> Result<V, Problem> {
        let cell = self.cells.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_init(make).clone()
    }

    pub fn contains(&self, key: &K) -> bool {
        self.cells.lock().unwrap_or_else(PoisonError::into_inner).contains_key(key)
    }

    /// How many distinct things were made under keys that `matches`.
    pub fn count(&self, matches: impl Fn(&K) -> bool) -> usize {
        let cells = self.cells.lock().unwrap_or_else(PoisonError::into_inner);
        cells.iter().filter(|(key, cell)| matches(key) && cell.get().is_some_and(Result::is_ok)).count()
    }
}
