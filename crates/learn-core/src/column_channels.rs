//! Which channels each column was measured on, going by the columns' names.

use std::collections::HashMap;

use ndarray::ArrayView1;

use crate::Modality;

/// The channels of a table's columns. A column of a modality that names no channel has that modality as its own.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ColumnChannels {
    names: Vec<String>,
    /// For each column, the positions of its channels among the names.
    of_columns: Vec<Vec<usize>>,
}

impl ColumnChannels {
    /// Finds `channels` in the names of `columns`, as in `C3.time.rms`, `covariance.C3/C4` and `balance.C3`.
    /// A modality's channels have [its name](Modality::joined_name) before theirs, as its columns do.
    pub fn new(columns: &[String], channels: &[String]) -> Self {
        let modalities = Modality::all_in(columns);
        let mut names = channels.to_vec();
        let positions =
            HashMap::<&str, usize>::from_iter(channels.iter().map(String::as_str).zip(0..));
        let mut of_columns = vec![Vec::new(); columns.len()];
        let whole = [Modality { name: String::new(), columns: (0..columns.len()).collect() }];
        for modality in if modalities.is_empty() { &whole[..] } else { &modalities } {
            let find =
                |name: &str| positions.get(&*Modality::joined_name(&modality.name, name)).copied();
            for (&column, name) in modality.columns.iter().zip(modality.own_names(columns)) {
                of_columns[column] = channels_in(&name, find);
                if of_columns[column].is_empty() && !modality.is_sole() {
                    if names.last() != Some(&modality.name) {
                        names.push(modality.name.clone());
                    }
                    of_columns[column].push(names.len() - 1);
                }
            }
        }
        Self { names, of_columns }
    }

    /// Each channel's sum of `values`, which has one for each column. A pair's is halved between the two.
    /// There are none unless the columns are of several channels.
    pub fn sums(&self, values: ArrayView1<'_, f64>) -> Vec<(&str, f64)> {
        let mut sums = vec![None; self.names.len()];
        for (channels, value) in self.of_columns.iter().zip(values) {
            for &channel in channels {
                *sums[channel].get_or_insert(0.0) += value / channels.len() as f64;
            }
        }
        let named = Vec::from_iter(
            self.names.iter().zip(sums).filter_map(|(name, sum)| Some((&**name, sum?))),
        );
        if named.len() > 1 { named } else { Vec::new() }
    }
}

/// The channels in a `column`'s name. A channel's own name may have dots and slashes, so each place is tried.
fn channels_in(column: &str, find: impl Fn(&str) -> Option<usize>) -> Vec<usize> {
    let dots = Vec::from_iter(column.match_indices('.').map(|(at, _)| at));
    for &end in dots.iter().rev() {
        let name = &column[..end];
        if let Some(channel) = find(name).or_else(|| find(name.strip_suffix("-residual")?)) {
            return vec![channel];
        }
    }
    for &start in &dots {
        let ends = dots.iter().copied().filter(|&end| end > start).chain([column.len()]);
        for names in ends.rev().map(|end| &column[start + 1..end]) {
            let pair = |(slash, _)| Some(vec![find(&names[..slash])?, find(&names[slash + 1..])?]);
            let alone = || {
                find(names).filter(|_| &column[..start] == "balance").map(|channel| vec![channel])
            };
            if let Some(channels) = names.match_indices('/').find_map(pair).or_else(alone) {
                return channels;
            }
        }
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sums(columns: &[&str], channels: &[&str]) -> Vec<(String, f64)> {
        let owned = |names: &[&str]| Vec::from_iter(names.iter().map(|&name| name.to_owned()));
        let values =
            ndarray::Array1::from_iter((0..columns.len()).map(|column| 10f64.powi(column as i32)));
        let found = ColumnChannels::new(&owned(columns), &owned(channels));
        found.sums(values.view()).into_iter().map(|(name, sum)| (name.into(), sum)).collect()
    }

    #[test]
    fn channels_are_found_in_every_form_of_name() {
        let columns = [
            "C3...time.rms",
            "covariance.C3../A/B",
            "balance.A/B",
            "A/B-residual.time.rms",
            "coherence.alpha.A/B/A/B.rolling.2s+0s",
            "intervals.before",
        ];
        assert_eq!(
            sums(&columns, &["C3..", "A/B"]),
            [("C3..".into(), 6.0), ("A/B".into(), 11105.0)]
        );
    }

    #[test]
    fn a_modality_stands_in_where_no_channel_is_named() {
        let found = sums(&["eeg:C3.rms", "voice:pitch", "voice:level"], &["eeg:C3", "voice:mean"]);
        assert_eq!(found, [("eeg:C3".into(), 1.0), ("voice".into(), 110.0)]);
    }
}
