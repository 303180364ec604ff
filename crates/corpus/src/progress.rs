//! Working through recordings in parallel.

use std::sync::atomic::{AtomicUsize, Ordering};

use learn_core::map_jobs;

use crate::Entry;

/// A callback that is given how many of a job's items are done, and how many there are. Any thread
/// may call it.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// The [`Progress`] of a caller who does not want to be told.
pub const NO_PROGRESS: Progress<'static> = &|_, _| {};

/// Some recordings, each with what a job gave for it.
pub type ByEntry<'a, T> = Vec<(&'a Entry, T)>;

/// Runs `job` on each recording in parallel. Gives the results, and the recordings that failed.
pub fn try_each<'a, T: Send, E: Send>(
    entries: &[&'a Entry],
    progress: Progress<'_>,
    job: impl Fn(&Entry) -> Result<T, E> + Sync,
) -> (ByEntry<'a, T>, ByEntry<'a, E>) {
    let done = AtomicUsize::new(0);
    let run = |index: usize| {
        let result = job(entries[index]);
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, entries.len());
        (index, result)
    };
    // The spans of one file are done together, so that few files are open at once.
    let file = |&index: &usize| entries[index].span.as_ref().map(|span| &span.file_id);
    let mut order = Vec::from_iter(0..entries.len());
    order.sort_by_key(file);
    let by_file: Vec<&[usize]> =
        order.chunk_by(|a, b| file(a).is_some() && file(a) == file(b)).collect();
    let results = map_jobs(by_file.len(), |group| {
        let indices = by_file[group];
        let results = map_jobs(indices.len(), |member| run(indices[member]));
        for span in indices.iter().filter_map(|&index| entries[index].span.as_ref()) {
            span.file.close();
        }
        results
    });
    let mut results: Vec<_> = results.into_iter().flatten().collect();
    results.sort_by_key(|&(index, _)| index);
    let mut good = Vec::new();
    let mut bad = Vec::new();
    for (&entry, (_, result)) in entries.iter().zip(results) {
        match result {
            Ok(value) => good.push((entry, value)),
            Err(cause) => bad.push((entry, cause)),
        }
    }
    (good, bad)
}
