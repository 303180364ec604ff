//! What a row's neighbours in time can give away.

use std::collections::BTreeSet;

use learn_core::{Code, FeatureTable, Sequences, list};

use crate::{Finding, Splits};

/// For a table with rolling columns: the recordings that some fold both learns from and tests.
pub(super) fn shared_recordings(table: &FeatureTable, splits: &Splits) -> Option<Finding> {
    let recordings = table.recordings();
    let among =
        |rows: &[usize]| BTreeSet::from_iter(rows.iter().map(|&row| recordings.codes()[row]));
    let mut shared = BTreeSet::new();
    for fold in (0..splits.count()).map(|index| splits.fold(index)) {
        shared.extend(among(&fold.train).intersection(&among(&fold.test)).copied());
    }
    let message = format!(
        "Rolling columns make neighbouring rows nearly the same, and these recordings have rows on \
         both sides of the split: {}. Hold out whole recordings, or take out the rolling context.",
        list(shared.iter().map(|&code| &recordings.names()[code]))
    );
    (!shared.is_empty()).then(|| Finding::new(Code::ContextOverlap, message))
}

/// For a score with smoothing: whether the unscored time tells it where the class changes.
pub(crate) fn runs_of_one_class(table: &FeatureTable) -> Option<Finding> {
    let labels = table.labels()?.codes();
    let recordings = table.recordings().codes();
    let mut runs = Sequences::of(table).runs();
    runs.retain(|run| run.len() > 1);
    let start = |run: &[usize]| table.spans()[run[0]].as_ref().map_or(0.0, |span| span.start);
    runs.sort_by(|a, b| {
        recordings[a[0]].cmp(&recordings[b[0]]).then(start(a).total_cmp(&start(b)))
    });
    let pairs = runs.iter().flat_map(|run| run.array_windows());
    let within_runs = pairs.filter(|&&[row, next]| labels[row] != labels[next]).count();
    let changes_between = |[run, next]: &&[Vec<usize>; 2]| {
        recordings[run[0]] == recordings[next[0]] && labels[run[run.len() - 1]] != labels[next[0]]
    };
    let between_runs = runs.array_windows().filter(changes_between).count();
    let message = format!(
        "Of {} changes of class, {between_runs} fall in time that is not scored. Smoothing stops \
         there, so it is told where the changes are, which it will not be on a new recording. Give \
         that time a class with `background`, or set smoothing = 0.",
        within_runs + between_runs
    );
    (4 * between_runs > within_runs).then(|| Finding::new(Code::SmoothedWithinLabels, message))
}
