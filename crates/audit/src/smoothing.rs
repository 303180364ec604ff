//! What a row's neighbours in time can give away.

use learn_core::{Code, FeatureTable, Finding, Sequences};

/// Checks whether the unscored time tells smoothing where the class changes. It is meant for a
/// score with smoothing.
pub fn runs_of_one_class(table: &FeatureTable) -> Option<Finding> {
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
