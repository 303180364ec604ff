//! Extracting a corpus in parts, and joining the parts again.

use std::collections::BTreeSet;
use std::path::PathBuf;

use learn_core::{FeatureTable, list};
use serde::{Deserialize, Serialize};

use crate::{Dataset, Error};

/// One of several equal runs of a corpus's recordings, written `I/N`.
///
/// I counts from 1 to N. As job arrays often start at 0, `0/N` is another name for `N/N`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    number: usize,
    pub(crate) count: usize,
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(number, count)| (number.parse(), count.parse())) {
            Some((Ok(0), Ok(count @ 1..))) => Ok(Self { number: count, count }),
            Some((Ok(number), Ok(count @ 1..))) if number <= count => Ok(Self { number, count }),
            _ => Err("a shard is I/N, with I from 1 to N"),
        }
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl Shard {
    pub(crate) fn of<T>(self, items: &[T]) -> Result<&[T], Error> {
        if self.count > items.len() {
            return Err(Error::Mismatch(format!(
                "{} recordings cannot fill {} shards",
                items.len(),
                self.count
            )));
        }
        let edge = |number: usize| number * items.len() / self.count;
        Ok(&items[edge(self.number.saturating_sub(1))..edge(self.number)])
    }
}

/// The table that one extraction would have given, from every one of its shards, in any order.
pub(crate) fn join(mut parts: Vec<(PathBuf, Dataset)>) -> Result<Dataset, Error> {
    let shard = |dataset: &Dataset| dataset.origin.as_ref().and_then(|origin| origin.shard.clone());
    let refuse =
        |path: &PathBuf, cause: &str| Error::Mismatch(format!("{}: {cause}", path.display()));
    parts.sort_by_key(|(_, dataset)| shard(dataset));
    let (first_path, first) = parts.first().ok_or(Error::Mismatch("no input was given".into()))?;
    let unsharded = "several inputs must all be tables from `extract --shard`, each with its .bispec.json beside it";
    let (mut origin, (Shard { count, .. }, corpus)) =
        first.origin.clone().zip(shard(first)).ok_or_else(|| refuse(first_path, unsharded))?;
    let mut seen = BTreeSet::new();
    for (path, dataset) in &parts {
        let (own, (part, own_corpus)) =
            dataset.origin.as_ref().zip(shard(dataset)).ok_or_else(|| refuse(path, unsharded))?;
        let other = first_path.display();
        if own.extraction != origin.extraction {
            return Err(refuse(
                path,
                &format!(
                    "it was extracted with other settings than {other}; extract every shard with one recipe and rate"
                ),
            ));
        } else if (part.count, &own_corpus) != (count, &corpus) {
            return Err(refuse(
                path,
                &format!(
                    "it is cut from other recordings or classes than {other}, or into another number of shards"
                ),
            ));
        } else if !seen.insert(part.number) {
            return Err(refuse(path, &format!("shard {part} is given twice")));
        } else if seen.len() > 1 {
            origin.skipped.extend(own.skipped.iter().cloned());
            origin.recordings.extend(own.recordings.clone());
        }
    }
    if seen.len() < count {
        let missing = (1..=count)
            .filter(|number| !seen.contains(number))
            .take(1000)
            .map(|number| Shard { number, count });
        return Err(Error::Mismatch(format!(
            "these shards are missing: {}; give all {count}",
            list(missing)
        )));
    }
    origin.shard = None;
    let table =
        FeatureTable::concatenate(&Vec::from_iter(parts.iter().map(|(_, part)| &part.table)))?;
    Ok(Dataset {
        origin: Some(origin),
        findings: parts.into_iter().flat_map(|(_, part)| part.findings).collect(),
        ..table.into()
    })
}
