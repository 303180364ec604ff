//! Each tested recording's true and predicted classes over time.

use std::collections::BTreeMap;

use learn_core::{Categories, Episode, FeatureTable, Provenance};

use crate::Predictions;

/// One tested recording whose rows are windows.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Timeline {
    /// The recording's id.
    pub recording: String,
    /// The classes of its tested windows.
    pub labelled: Vec<Episode>,
    /// The episodes at the annotations' own times, where those are known, and otherwise the same as
    /// `labelled`. They include those that are too brief to be any window's class.
    pub annotated: Vec<Episode>,
    /// What the held-out model said of those windows.
    pub predicted: Vec<Episode>,
}

impl Timeline {
    /// Gives a timeline for each recording of `table` that has windows among the `tested` rows.
    pub(crate) fn of_each(
        table: &FeatureTable,
        provenance: &Provenance,
        tested: &Predictions,
        classes: &[String],
    ) -> Vec<Self> {
        let mut windows: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        for (index, &row) in tested.rows.iter().enumerate() {
            if let Some(span) = &table.spans()[row] {
                windows.entry(table.recordings().codes()[row]).or_default().push((index, span));
            }
        }
        let mut row_counts = vec![0; table.recordings().names().len()];
        for &code in table.recordings().codes() {
            row_counts[code] += 1;
        }
        let known = Categories::new(classes);
        let named_as_scored = |episode: &Episode| {
            let class = known.names()[known.find_class(&episode.class)?].clone();
            Some(Episode { span: episode.span.clone(), class })
        };
        let mut timelines = Vec::new();
        for (code, windows) in windows {
            let recording = table.recordings().names()[code].clone();
            let merged = |codes: &[usize]| {
                Episode::merged(
                    windows.iter().map(|&(index, span)| (span.clone(), &*classes[codes[index]])),
                )
            };
            let labelled = merged(&tested.truth);
            let mut annotated = match provenance.recordings.get(&recording) {
                Some(facts) if !facts.episodes.is_empty() => {
                    facts.episodes.iter().filter_map(named_as_scored).collect()
                }
                _ => labelled.clone(),
            };
            // What lies in rows that were only learnt from cannot be found.
            if windows.len() < row_counts[code] {
                annotated.retain(|episode| {
                    let next =
                        labelled.partition_point(|tested| tested.span.end <= episode.span.start);
                    labelled.get(next).is_some_and(|tested| tested.span.start < episode.span.end)
                });
            }
            timelines.push(Self {
                recording,
                labelled,
                annotated,
                predicted: merged(&tested.predicted),
            });
        }
        timelines
    }
}
