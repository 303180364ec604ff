//! The parts of a recording that lie between its gaps.

use std::ops::Range;

/// Where a part of a recording with no gap in it begins. It lasts until the next one's samples do.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Piece {
    /// When it was recorded, in seconds from the recording's start.
    pub start: f64,
    /// Where its samples start, in seconds of stored samples.
    pub offset: f64,
}

/// A stretch of a recording that has no gap, and no unusable sample.
#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    /// When it was recorded, in seconds from the recording's start.
    pub start: f64,
    /// Where its samples lie, in seconds of stored samples.
    pub stored: Range<f64>,
}

/// Times this close are the same, in seconds.
const SLACK: f64 = 1e-9;

/// Sorts the spans, and joins those that touch or overlap.
pub fn merged_spans(mut spans: Vec<Range<f64>>) -> Vec<Range<f64>> {
    spans.sort_by(|a, b| a.start.total_cmp(&b.start));
    spans.dedup_by(|next, kept| {
        let touches = next.start <= kept.end + SLACK;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    spans
}

impl Piece {
    /// When the stored sample at `offset` was recorded.
    pub fn time_of(pieces: &[Self], offset: f64) -> f64 {
        let begun = &pieces[..pieces.partition_point(|piece| piece.offset <= offset)];
        begun.last().map_or(offset, |piece| piece.start + offset - piece.offset)
    }

    /// Where the sample of this `time` is stored. A time in a gap gives the first sample after it.
    pub fn offset_of(pieces: &[Self], time: f64) -> f64 {
        let (begun, later) = pieces.split_at(pieces.partition_point(|piece| piece.start <= time));
        let offset = begun.last().map_or(0.0, |piece| piece.offset + time - piece.start);
        later.first().map_or(offset, |next| offset.min(next.offset))
    }

    /// What is left of `pieces` without the stored seconds that are `left_out`, which are
    /// [merged](merged_spans).
    pub fn parts(pieces: &[Self], left_out: &[Range<f64>]) -> Vec<Part> {
        let mut parts = Vec::new();
        for (index, piece) in pieces.iter().enumerate() {
            let end = pieces.get(index + 1).map_or(f64::INFINITY, |next| next.offset);
            let later = &left_out[left_out.partition_point(|hole| hole.end <= piece.offset)..];
            let holes = later.iter().take_while(|hole| hole.start < end).cloned();
            let mut from = piece.offset;
            for hole in holes.chain(std::iter::once(end..end)) {
                if hole.start > from + SLACK {
                    parts.push(Part {
                        start: piece.start + from - piece.offset,
                        stored: from..hole.start,
                    });
                }
                from = hole.end;
            }
        }
        parts
    }
}
