//! One copy of each encoder in memory, however many channels, recipes and streams use it.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::SystemTime;

use crate::Precision;

/// What tells one loaded encoder from another of its family.
#[derive(PartialEq)]
pub(crate) struct Key {
    path: PathBuf,
    /// The file's length and when it was last changed.
    version: Option<(u64, Option<SystemTime>)>,
    depth: usize,
    precision: Precision,
}

impl Key {
    pub(crate) fn new(weights: &Path, depth: usize, precision: Precision) -> Self {
        let version = weights.metadata().ok().map(|file| (file.len(), file.modified().ok()));
        Self { path: weights.into(), version, depth, precision }
    }
}

/// The references are weak, so an encoder is freed with its last user.
static IN_USE: Mutex<Vec<(Key, Weak<dyn Any + Send + Sync>)>> = Mutex::new(Vec::new());

/// The encoder that is in use under `key`, or else the one that `load` gives.
pub(crate) fn shared<T: Any + Send + Sync, E>(
    key: Key,
    load: impl FnOnce() -> Result<T, E>,
) -> Result<Arc<T>, E> {
    // The lock is held while loading, so that threads which start together load once.
    let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    in_use.retain(|(_, encoder)| encoder.strong_count() > 0);
    let mut alike = in_use.iter().filter(|(other, _)| *other == key);
    if let Some(found) = alike.find_map(|(_, encoder)| encoder.upgrade()?.downcast().ok()) {
        return Ok(found);
    }
    let loaded = Arc::new(load()?);
    in_use.push((key, Arc::<T>::downgrade(&loaded)));
    Ok(loaded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_loaded_again_only_if_it_differs_or_has_been_freed() {
        let get = |depth: usize, value: u8| {
            let key = Key::new(Path::new("no such file"), depth, Precision::Int8);
            shared(key, || Ok::<_, ()>(value)).unwrap()
        };
        let first = get(3, 1);
        assert_eq!([*get(3, 2), *get(4, 3)], [1, 3]);
        drop(first);
        assert_eq!(*get(3, 4), 4);
    }
}
