//! Extracting a corpus in parts, and joining the parts again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use learn_core::FeatureTable;
use store::v1;

use crate::{InputError, Origin, Table};

/// One of several equal runs of a corpus's recordings, written `I/N`.
///
/// I counts from 1 to N. As job arrays often start at 0, `0/N` is another name for `N/N`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    number: usize,
    count: usize,
}

/// What can be wrong with a shard.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ShardProblem {
    /// The text does not name one.
    #[error("a shard is I/N, with I from 1 to N")]
    Syntax,
    /// One of several inputs is a corpus or a recording.
    #[error(
        "it is not a feature table, and only shards can be given together; list recordings in a \
         manifest"
    )]
    NotATable,
    /// One of several tables is not a shard.
    #[error("several inputs must all be shards of one table, each with its .bispec.json beside it")]
    NotAShard,
    /// Its features differ from those of this other shard.
    #[error(
        "it was extracted with other settings than {}; extract every shard with one recipe and rate",
        .0.display()
    )]
    OtherSettings(PathBuf),
    /// It is not part of the same whole as this other shard.
    #[error(
        "it is cut from other recordings or classes than {}, or into another number of shards",
        .0.display()
    )]
    OtherCorpus(PathBuf),
    /// An earlier input is the same shard.
    #[error("shard {0} is given twice")]
    Repeated(Shard),
}

impl ShardProblem {
    pub(crate) fn at(self, path: &Path) -> InputError {
        InputError::Shard { path: path.into(), problem: self }
    }
}

impl std::str::FromStr for Shard {
    type Err = ShardProblem;

    fn from_str(text: &str) -> Result<Self, ShardProblem> {
        match text.split_once('/').map(|(number, count)| (number.parse(), count.parse())) {
            Some((Ok(0), Ok(count @ 1..))) => Ok(Self { number: count, count }),
            Some((Ok(number), Ok(count @ 1..))) if number <= count => Ok(Self { number, count }),
            _ => Err(ShardProblem::Syntax),
        }
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl From<v1::Shard> for Shard {
    fn from(v1::Shard { number, count }: v1::Shard) -> Self {
        Self { number, count }
    }
}

impl From<Shard> for v1::Shard {
    fn from(Shard { number, count }: Shard) -> Self {
        Self { number, count }
    }
}

impl Shard {
    /// This shard's part of `recordings`.
    pub(crate) fn of<T>(self, recordings: &[T]) -> Result<&[T], InputError> {
        if self.count > recordings.len() {
            return Err(InputError::EmptyShards {
                recordings: recordings.len(),
                count: self.count,
            });
        }
        let edge = |number: usize| number * recordings.len() / self.count;
        Ok(&recordings[edge(self.number.saturating_sub(1))..edge(self.number)])
    }
}

/// A table's extraction, shard and corpus.
fn as_shard<'a, E>(
    path: &Path,
    table: &'a Table<E>,
) -> Result<(&'a E, Shard, &'a str), InputError> {
    match &table.origin {
        Some(Origin { extraction, shard: Some((shard, corpus)), .. }) => {
            Ok((extraction, *shard, corpus))
        }
        _ => Err(ShardProblem::NotAShard.at(path)),
    }
}

/// The table that one extraction would have given, from every one of its shards, in any order, and
/// the name of the first. A table that is given alone stays as it is.
pub(crate) fn join<E: PartialEq>(
    mut parts: Vec<(PathBuf, Table<E>)>,
) -> Result<(PathBuf, Table<E>), InputError> {
    if let [(path, only)] = &mut parts[..] {
        if let Ok((_, shard @ Shard { count: 2.., .. }, _)) = as_shard(path, only) {
            only.note(format!(
                "This is only shard {shard} of its corpus. Give the others beside it to use them all."
            ));
        }
        return Ok(parts.remove(0));
    }
    parts.sort_by_key(|(path, part)| as_shard(path, part).ok().map(|(_, shard, _)| shard));
    check_complete(&parts)?;
    let table =
        FeatureTable::concatenate(&Vec::from_iter(parts.iter().map(|(_, part)| &part.table)))?;
    let (name, mut whole) = parts.remove(0);
    for (_, part) in parts {
        whole.provenance.merge(part.provenance);
    }
    whole.table = table;
    whole.origin = whole.origin.map(|origin| Origin { shard: None, ..origin });
    Ok((name, whole))
}

fn check_complete<E: PartialEq>(parts: &[(PathBuf, Table<E>)]) -> Result<(), InputError> {
    let (first_path, first) = parts.first().ok_or(InputError::NoInput)?;
    let (extraction, Shard { count, .. }, corpus) = as_shard(first_path, first)?;
    let mut seen = BTreeSet::new();
    for (path, part) in parts {
        let (own_extraction, shard, own_corpus) = as_shard(path, part)?;
        if own_extraction != extraction {
            return Err(ShardProblem::OtherSettings(first_path.clone()).at(path));
        }
        if shard.count != count || own_corpus != corpus {
            return Err(ShardProblem::OtherCorpus(first_path.clone()).at(path));
        }
        if !seen.insert(shard) {
            return Err(ShardProblem::Repeated(shard).at(path));
        }
    }
    let all = (1..=count).map(|number| Shard { number, count });
    let missing: Vec<Shard> = all.filter(|shard| !seen.contains(shard)).take(1000).collect();
    if missing.is_empty() { Ok(()) } else { Err(InputError::MissingShards { missing, count }) }
}
