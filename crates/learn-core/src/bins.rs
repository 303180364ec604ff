//! Labels that are measurements, and how to make classes of them.

use std::str::FromStr;

use crate::{Categories, Error};

/// Up to this many different numbers can be a scale's grades, or codes for classes.
const MAX_GRADES: usize = 10;
const MAX_BINS: usize = 100;

/// How to make classes of numbers.
#[derive(Debug, Clone, PartialEq)]
pub enum Bins {
    /// This many, of about equal size.
    Count(usize),
    /// A new class starts at each of these ascending values.
    Edges(Vec<f64>),
}

/// Reads a count such as `3`, or edges such as `at:10,20`.
impl FromStr for Bins {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let wrong = || Error::Bins(text.into());
        let Some(list) = text.strip_prefix("at:") else {
            let count = text.parse().ok().filter(|count| (2..=MAX_BINS).contains(count));
            return count.map(Self::Count).ok_or_else(wrong);
        };
        let edges: Vec<f64> =
            list.split(',').map(number).collect::<Option<_>>().ok_or_else(wrong)?;
        if edges.is_sorted_by(|a, b| a < b) { Ok(Self::Edges(edges)) } else { Err(wrong()) }
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite())
}

impl Categories {
    /// Whether the names are many different numbers, which are either not whole or mostly unshared.
    pub fn are_measurements(&self) -> bool {
        let numbers: Option<Vec<f64>> = self.names().iter().map(|name| number(name)).collect();
        let Some(numbers) = numbers.filter(|numbers| numbers.len() > MAX_GRADES) else {
            return false;
        };
        let rare = self.counts().into_iter().filter(|&count| count < 3).count();
        numbers.iter().any(|value| value.fract() != 0.0) || 2 * rare > numbers.len()
    }

    /// Each number replaced by the name of its bin, such as `10 to under 20`.
    pub fn binned(&self, bins: &Bins) -> Result<Self, Error> {
        let mut values = Vec::new();
        for name in self.rows() {
            let value = number(name);
            if value.is_none() && !name.is_empty() {
                return Err(Error::NotANumber(name.into()));
            }
            values.push(value);
        }
        let edges = match bins {
            Bins::Edges(edges) => edges.clone(),
            Bins::Count(count) => even_edges(values.iter().flatten().copied().collect(), *count),
        };
        let name = |value: f64| {
            let bin = edges.partition_point(|&edge| edge <= value);
            match (bin.checked_sub(1).map(|below| edges[below]), edges.get(bin)) {
                (Some(low), Some(high)) => format!("{low} to under {high}"),
                (Some(low), None) => format!("{low} or more"),
                (None, Some(high)) => format!("under {high}"),
                (None, None) => "all".into(),
            }
        };
        Ok(Self::new(values.into_iter().map(|value| value.map(name).unwrap_or_default())))
    }
}

/// Values that occur, and that cut `values` into about equal parts.
fn even_edges(mut values: Vec<f64>, count: usize) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    let lowest = quantile::linear_of_sorted(&values, 0.0);
    let cuts = (1..count).filter_map(|bin| values.get(bin * values.len() / count).copied());
    let mut edges: Vec<f64> = cuts.filter(|&edge| edge > lowest).collect();
    edges.dedup();
    edges
}
