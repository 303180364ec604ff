//! What a column's first cells say that it is.

use super::cells::{split, stamp};
use super::roles::{self, Role};
use crate::Moment;
use crate::decimal::number;
use crate::moment::unix_unit;

/// Fewer rows than this could count or rise by chance.
const LEAST_ROWS: usize = 32;
/// A column that is filled in more separate stretches than this holds occasional values.
const MAX_STRETCHES: usize = 5;

/// The first cells of a column.
pub(super) struct FirstCells<'a>(Vec<&'a str>);

impl<'a> FirstCells<'a> {
    pub(super) fn of(rows: &[(usize, &'a str)], delimiter: char, width: usize) -> Vec<Self> {
        let mut columns: Vec<Self> = (0..width).map(|_| Self(Vec::new())).collect();
        for (_, line) in rows {
            let cells = split(line, delimiter).chain(std::iter::repeat(""));
            for (column, cell) in columns.iter_mut().zip(cells) {
                column.0.push(cell);
            }
        }
        columns
    }

    fn numbers(&self) -> Vec<f64> {
        self.0.iter().filter_map(|cell| number(cell)).collect()
    }

    pub(super) fn has_numbers(&self) -> bool {
        !self.numbers().is_empty()
    }

    /// A coarse clock repeats its stamps, and a board's clock starts again when its port is opened.
    pub(super) fn rises_like_a_clock(&self) -> bool {
        let numbers = self.numbers();
        if numbers.len() < LEAST_ROWS {
            return self.0.len() > 10 && numbers.is_sorted_by(|a, b| a < b);
        }
        let rises = numbers.array_windows().filter(|[a, b]| a < b).count();
        let falls = numbers.array_windows().filter(|[a, b]| a > b).count();
        falls <= 1 && 3 * rises >= numbers.len()
    }

    /// Whether this column and the `next` could be one column of numbers, split at a decimal comma.
    pub(super) fn could_be_before_decimals(&self, next: &Self) -> bool {
        self.0.iter().all(|cell| !cell.contains('.'))
            && next.0.iter().all(|cell| cell.bytes().all(|byte| byte.is_ascii_digit()))
    }

    /// The cell that the column starts with. If the next two agree and it does not, it is garbled.
    fn first(&self) -> Option<&'a str> {
        let are_near = |a: &str, b: &str| {
            stamp(a).zip(stamp(b)).is_some_and(|(a, b)| (a - b).abs() <= 1e-3 * b.abs())
        };
        match self.0[..] {
            [first, second, third, ..] if !are_near(first, second) && are_near(second, third) => {
                Some(second)
            }
            _ => self.0.first().copied(),
        }
    }

    /// The time that the column starts at, if it holds dates, times of day or times since 1970.
    pub(super) fn start(&self) -> Option<Moment> {
        let first = self.first()?;
        if let Some(stamp) = number(first)
            && let Some(unit) = unix_unit(stamp)
        {
            return Some(Moment::of_unix(stamp * unit));
        }
        Moment::parse(first)
    }

    /// The length in seconds of the unit that its stamps plainly have.
    pub(super) fn unit(&self) -> Option<f64> {
        let first = self.first()?;
        if let Some(stamp) = number(first) {
            return unix_unit(stamp);
        }
        Moment::parse(first).is_some().then_some(1.0)
    }

    pub(super) fn stamps(&self) -> Vec<f64> {
        self.0.iter().filter_map(|cell| stamp(cell)).collect()
    }

    /// The role of a column whose `name` does not rule out that it is a channel.
    pub(super) fn role(&self, name: &str) -> Role {
        let numbers = self.numbers();
        let is_long = numbers.len() >= LEAST_ROWS;
        let is_called_time = roles::words(name).iter().any(|word| word == "time");
        let is_dated = self.start().is_some() && (is_long || numbers.is_empty());
        let counted = numbers.array_windows().filter(|[a, b]| b - a == 1.0).count();
        let stretches =
            self.0.array_windows().filter(|[a, b]| a.is_empty() && !b.is_empty()).count();
        let is_rare = 10 * numbers.len() < self.0.len() && stretches == numbers.len();
        // Stamps that jitter or are garbled fall now and then.
        let falls = numbers.array_windows().filter(|[a, b]| a > b).count();
        if 8 * falls <= numbers.len()
            && (falls == 0 || numbers.first() < numbers.last())
            && (is_dated || is_called_time && is_long)
        {
            Role::Time
        } else if is_long && 10 * counted > 9 * numbers.len() {
            Role::Counter
        } else if numbers.is_empty() || stretches > MAX_STRETCHES.max(numbers.len() / 2) || is_rare
        {
            Role::Record
        } else {
            Role::Channel
        }
    }
}
