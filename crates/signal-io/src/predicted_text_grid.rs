//! Decisions over time, as a TextGrid in Praat's full text format.

use std::fmt::Write;
use std::ops::Range;

/// How every [`text_grid`] starts. Praat writes fewer zeros, so a grid that someone has corrected
/// and saved no longer starts this way.
pub const TEXT_GRID_START: &str =
    "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\nxmin = 0.0000000\n";

/// A tier's name, and its spans in order of time, each with its text.
pub type Tier = (String, Vec<(Range<f64>, String)>);

/// A grid of `seconds` with these `tiers`. Neighbours that overlap meet in the middle of their overlap.
pub fn text_grid(seconds: f64, tiers: &[Tier]) -> String {
    let spans = tiers.iter().flat_map(|(_, marks)| marks).map(|(span, _)| span);
    let end = rounded(spans.map(|span| span.end).fold(seconds, f64::max));
    let mut out = String::from(TEXT_GRID_START);
    // Writing to a string cannot fail.
    _ = writeln!(out, "xmax = {end}\ntiers? <exists>\nsize = {}\nitem []:", tiers.len());
    for (tier, (name, marks)) in tiers.iter().enumerate() {
        let intervals = tile(end, &Vec::from_iter(marks.iter().map(|(span, _)| span.clone())));
        _ = writeln!(out, "    item [{}]:", tier + 1);
        _ = writeln!(out, "        class = \"IntervalTier\"");
        _ = writeln!(out, "        name = {}", quoted(name));
        _ = writeln!(out, "        xmin = 0\n        xmax = {end}");
        _ = writeln!(out, "        intervals: size = {}", intervals.len());
        for (number, (span, mark)) in (1..).zip(&intervals) {
            let text = mark.map_or("", |mark| &marks[mark].1);
            _ = writeln!(out, "        intervals [{number}]:");
            _ = writeln!(out, "            xmin = {}", span.start);
            _ = writeln!(out, "            xmax = {}", span.end);
            _ = writeln!(out, "            text = {}", quoted(text));
        }
    }
    out
}

/// Intervals that cover the time once, as Praat requires, each with the span that it stands for.
fn tile(seconds: f64, spans: &[Range<f64>]) -> Vec<(Range<f64>, Option<usize>)> {
    let mut intervals = Vec::new();
    let mut covered = 0.0;
    let mut cover_up_to = |time: f64, span: Option<usize>| {
        if rounded(time) > covered {
            intervals.push((covered..rounded(time), span));
            covered = rounded(time);
        }
    };
    for (index, span) in spans.iter().enumerate() {
        let next_start = spans.get(index + 1).map_or(span.end, |next| next.start);
        cover_up_to(span.start, None);
        cover_up_to(span.end.min(span.end.midpoint(next_start)), Some(index));
    }
    cover_up_to(seconds, None);
    intervals
}

fn rounded(time: f64) -> f64 {
    (time * 1e6).round() / 1e6
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_are_filled_and_overlaps_are_shared() {
        let expected =
            [(0.0..1.0, None), (1.0..2.5, Some(0)), (2.5..4.0, Some(1)), (4.0..5.0, None)];
        assert_eq!(tile(5.0, &[1.0..3.0, 2.0..4.0]), expected);
    }

    #[test]
    fn a_quote_stays_text() {
        let grid = text_grid(1.0, &[("label".into(), vec![(0.0..1.0, "a \"b\"".into())])]);
        assert!(grid.ends_with("text = \"a \"\"b\"\"\"\n"), "{grid}");
    }
}
