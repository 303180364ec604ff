//! Labels that are measurements, and how to make classes of them.

use std::str::FromStr;

use crate::task::number;
use crate::{Categories, Error};

const MAX_BINS: usize = 100;
/// The strata of numbers, in order.
const STRATA: [&str; 3] = ["low", "middle", "high"];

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

impl Categories {
    /// Cuts `numbers` into up to three strata of about equal size. NaN gets the empty name.
    pub fn strata_of(numbers: &[f64]) -> Self {
        let mut known = numbers.to_vec();
        known.retain(|value| !value.is_nan());
        known.sort_unstable_by(f64::total_cmp);
        let mut distinct = known.clone();
        distinct.dedup();
        let mut edges = even_edges(known, STRATA.len());
        // Where most rows share the lowest value, the rest are one stratum.
        if distinct.len() <= STRATA.len() || edges.is_empty() {
            let count = if distinct.len() <= STRATA.len() { STRATA.len() } else { 1 };
            edges = distinct.iter().skip(1).take(count).copied().collect();
        }
        let name = |value: &f64| {
            if value.is_nan() { "" } else { STRATA[edges.partition_point(|edge| edge <= value)] }
        };
        Self::new(numbers.iter().map(name))
    }

    /// Each number replaced by the name of its bin, such as `10 to under 20`.
    pub fn binned(&self, bins: &Bins) -> Result<Self, Error> {
        let values = Vec::from_iter(
            self.numbers()?.into_iter().map(|value| (!value.is_nan()).then_some(value)),
        );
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
