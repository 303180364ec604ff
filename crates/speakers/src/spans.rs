//! Sets of time, as spans in seconds.

use std::collections::BTreeMap;
use std::ops::Range;

use dsp_core::merged_spans;

/// The time in which at least two speakers have one of these `spans`, in order.
pub(crate) fn shared<K: Ord>(spans: impl Iterator<Item = (K, Range<f64>)>) -> Vec<Range<f64>> {
    let mut by_speaker: BTreeMap<K, Vec<Range<f64>>> = BTreeMap::new();
    for (speaker, span) in spans {
        by_speaker.entry(speaker).or_default().push(span);
    }
    let mut all = Vec::from_iter(by_speaker.into_values().flat_map(merged_spans));
    all.sort_by(|a, b| a.start.total_cmp(&b.start));
    let mut shared = Vec::new();
    let mut reached = f64::MIN;
    for span in all {
        if span.start < reached {
            shared.push(span.start..span.end.min(reached));
        }
        reached = reached.max(span.end);
    }
    merged_spans(shared)
}

/// `spans` in order, each without the time that an earlier one has.
pub(crate) fn in_succession(mut spans: Vec<Range<f64>>) -> Vec<Range<f64>> {
    spans.sort_by(|a, b| a.start.total_cmp(&b.start));
    let mut reached = 0.0;
    for span in &mut spans {
        span.start = span.start.max(reached);
        reached = span.end.max(reached);
    }
    spans.retain(|span| !span.is_empty());
    spans
}

/// What is left of `span` without the `holes`, which are in order and apart.
pub(crate) fn without(span: &Range<f64>, holes: &[Range<f64>]) -> Vec<Range<f64>> {
    let later = &holes[holes.partition_point(|hole| hole.end < span.start)..];
    let mut left = Vec::new();
    let mut start = span.start;
    for hole in later.iter().take_while(|hole| hole.start < span.end) {
        left.push(start..hole.start);
        start = hole.end;
    }
    left.push(start..span.end);
    left.retain(|part| !part.is_empty());
    left
}

/// The seconds that `spans` last together.
pub(crate) fn seconds(spans: &[Range<f64>]) -> f64 {
    spans.iter().fold(0.0, |total, span| total + (span.end - span.start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_is_shared_only_between_different_speakers() {
        let spans = [("a", 0.0..4.0), ("a", 3.0..6.0), ("b", 5.0..9.0), ("c", 7.0..8.0)];
        assert_eq!(shared(spans.into_iter()), [5.0..6.0, 7.0..8.0]);
    }

    #[test]
    fn holes_are_cut_out_and_an_empty_one_divides() {
        let holes = [0.0..2.0, 3.0..4.0, 5.0..5.0, 7.0..9.0];
        assert_eq!(without(&(1.0..8.0), &holes), [2.0..3.0, 4.0..5.0, 5.0..7.0]);
    }
}
