//! Items that are joined, pair by pair, into sets.

/// The items 0 to n − 1, each in one set.
#[derive(Debug, Clone)]
pub struct Sets {
    /// An earlier item of the same set, or else the item itself.
    parents: Vec<usize>,
}

impl Sets {
    /// Each of `count` items in a set of its own.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count).collect() }
    }

    fn first(&mut self, mut item: usize) -> usize {
        while self.parents[item] != item {
            self.parents[item] = self.parents[self.parents[item]];
            item = self.parents[item];
        }
        item
    }

    /// Makes one set of those of two items. Panics unless both are below the count.
    pub fn join(&mut self, a: usize, b: usize) {
        let firsts = [self.first(a), self.first(b)];
        self.parents[firsts[0].max(firsts[1])] = firsts[0].min(firsts[1]);
    }

    /// Joins the items that have the same key. `keys` has one for each item, if it is known.
    pub fn join_by<K: Ord>(&mut self, keys: impl IntoIterator<Item = Option<K>>) {
        let mut first_with_key = std::collections::BTreeMap::new();
        for (item, key) in keys.into_iter().enumerate() {
            if let Some(key) = key {
                self.join(item, *first_with_key.entry(key).or_insert(item));
            }
        }
    }

    /// For each item, the first of its set.
    pub fn firsts(mut self) -> Vec<usize> {
        (0..self.parents.len()).map(|item| self.first(item)).collect()
    }
}
