//! Overlapping windows in another tool's table, which names no recording for them.
//!
//! Of three such windows in a row, the middle one lies between the others, since it shares samples
//! with both. Separate recordings do that a third of the time, or at most half if they come in like pairs.

use learn_core::{Categories, FeatureTable, Provenance};

use super::Link;
use crate::sampling::ranks;

/// The share of triples that must be in order, over and above three standard errors.
const ORDERED_SHARE: f64 = 0.5;
/// Runs are cut until none holds more than one in this many of its kind's rows.
const LEAST_BLOCKS: usize = 4;

pub(super) fn links(table: &FeatureTable, provenance: &Provenance) -> Vec<Link> {
    let recordings = table.recordings();
    let names_its_recordings = 2 * recordings.names().len() < table.ids().len();
    if provenance.is_measured_alone || names_its_recordings {
        return Vec::new();
    }
    // Each class of each subject is a kind of its own.
    let names =
        table.or_unknown(table.labels()).into_iter().zip(table.or_unknown(table.subjects()));
    let kinds = Categories::new(names.map(|(label, subject)| format!("{label}\n{subject}")));
    let rows = Vec::from_iter(0..table.ids().len());
    let mut runs: Vec<&[usize]> =
        rows.chunk_by(|&a, &b| kinds.codes()[a] == kinds.codes()[b]).collect();
    let values = ranks(table);
    let distance = |a: usize, b: usize| (&values.row(a) - &values.row(b)).powi(2).sum();
    let steps: Vec<f64> = rows.array_windows().map(|&[a, b]| distance(a, b)).collect();

    let is_ordered = |&[a, b, c]: &[usize; 3]| distance(a, c) > steps[a].max(steps[b]);
    let triples: Vec<bool> =
        runs.iter().flat_map(|run| run.array_windows().map(is_ordered)).collect();
    let count = triples.len() as f64;
    let ordered = triples.into_iter().filter(|&is| is).count() as f64;
    if ordered <= ORDERED_SHARE * count + 1.5 * count.sqrt() {
        return Vec::new();
    }

    // The largest steps are where one recording most likely ends and the next begins.
    let kind_sizes = kinds.counts();
    let mut links = Vec::new();
    while let Some(run) = runs.pop() {
        if run.len() == 1 || run.len() * LEAST_BLOCKS <= kind_sizes[kinds.codes()[run[0]]] {
            links.extend(
                run.iter().map(|&row| (recordings.codes()[row], recordings.codes()[run[0]])),
            );
            continue;
        }
        // A cut is kept away from the ends, so that the work stays near linear.
        let margin = run.len() / 20;
        let inner = &run[margin..run.len() - 1 - margin];
        let largest = learn_core::matrix::argmax(inner.iter().map(|&row| steps[row]));
        let (before, after) = run.split_at(margin + largest + 1);
        runs.extend([before, after]);
    }
    links
}
