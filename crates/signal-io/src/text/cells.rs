//! A line's cells, and the numbers in them.

use crate::Moment;
use crate::decimal::number;

pub(super) fn split(line: &str, delimiter: char) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let cells = line.split(move |c| {
        quoted ^= c == '"';
        c == delimiter && !quoted
    });
    cells
        .filter(move |cell| delimiter != ' ' || !cell.is_empty())
        .map(|cell| cell.trim().trim_matches(['"', '\'']))
}

/// A number, or NaN for one that is missing.
pub(super) fn sample(cell: &str) -> Option<f64> {
    number(cell).or_else(|| delimited::is_missing(cell).then_some(f64::NAN))
}

/// A finite number, or a date and time as seconds.
pub(super) fn stamp(cell: &str) -> Option<f64> {
    let finite = number(cell).filter(|value| value.is_finite());
    finite.or_else(|| Moment::parse(cell).map(Moment::instant))
}

/// Whether it is anything that a row of samples could hold.
pub(super) fn is_numeric(cell: &str) -> bool {
    !cell.is_empty() && sample(cell).or_else(|| stamp(cell)).is_some()
}

/// False for an empty row. pandas writes `""` for a missing sample in a single column.
pub(super) fn is_filled(line: &str) -> bool {
    line.contains(|c: char| !" \t,;\"".contains(c)) || line == "\"\""
}

/// The mark that gives the most numbers. Commas come last in a tie, since they may be decimal ones.
pub(super) fn delimiter_of(line: &str) -> char {
    let present = ",;\t".chars().filter(|&mark| split(line, mark).nth(1).is_some());
    let numbers = |&mark: &char| split(line, mark).filter(|cell| is_numeric(cell)).count();
    present.max_by_key(numbers).unwrap_or(' ')
}
