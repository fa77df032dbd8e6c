//! Finds nodes by a key in constant time, however many share it.

use hashbrown::HashTable;

#[derive(Clone, Copy, Default)]
struct Ring {
    previous: u32,
    next: u32,
}

/// Holds only hashes and node numbers; the caller compares the keys.
#[derive(Default)]
pub struct NameIndex {
    /// For each key, its hash and the first of the ring of nodes that have it.
    firsts: HashTable<(u32, u32)>,
    rings: Vec<Ring>,
}

/// The table reads both ends of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}

impl NameIndex {
    pub fn find(&self, hash: u32, has_key: impl Fn(u32) -> bool) -> Option<u32> {
        self.firsts.find(widen(hash), |(own, node)| *own == hash && has_key(*node)).map(|(_, node)| *node)
    }

    pub fn insert(&mut self, hash: u32, node: u32, has_key: impl Fn(u32) -> bool) {
        self.rings.resize(self.rings.len().max(node as usize + 1), Ring::default());
        let Some(next) = self.find(hash, has_key) else {
            self.rings[node as usize] = Ring { previous: node, next: node };
            self.firsts.insert_unique(widen(hash), (hash, node), |(hash, _)| widen(*hash));
            return;
        };
        let previous = std::mem::replace(&mut self.rings[next as usize].previous, node);
        self.rings[previous as usize].next = node;
        self.rings[node as usize] = Ring { previous, next };
    }

    pub fn remove(&mut self, hash: u32, node: u32) {
        let Ring { previous, next } = self.rings[node as usize];
        self.rings[previous as usize].next = next;
        self.rings[next as usize].previous = previous;
        match self.firsts.find_entry(widen(hash), |(_, first)| *first == node) {
            Ok(entry) if next == node => drop(entry.remove()),
            Ok(mut entry) => entry.get_mut().1 = next,
            Err(_) => {}
        }
    }
}
