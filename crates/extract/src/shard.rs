//! Extracting a corpus in parts, and joining the parts again.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use corpus::Entry;
use learn_core::FeatureTable;
use store::{Origin, Shard};

use crate::{Dataset, Error, ShardProblem};

/// The recordings of one shard.
pub(crate) struct Share {
    positions: HashSet<usize>,
    /// The shard, and a checksum of the whole that it is cut from.
    pub(crate) mark: (Shard, String),
}

impl Share {
    /// The part of `entries`, which were chosen for these `classes`, that `shard` has.
    pub(crate) fn new(shard: Shard, entries: &[&Entry], classes: &[String]) -> Result<Self, Error> {
        let Shard { number, count } = shard;
        learn_core::Error::require_count("the shard's number", number, count)?;
        if count > entries.len() {
            return Err(Error::EmptyShards { recordings: entries.len(), count });
        }
        let edge = |number: usize| number * entries.len() / count;
        let positions =
            entries[edge(number - 1)..edge(number)].iter().map(|entry| entry.position).collect();
        let ids = entries.iter().map(|entry| &*entry.id);
        let listing = Vec::from_iter(ids.chain(classes.iter().map(String::as_str))).join("\n");
        Ok(Self { positions, mark: (shard, blake3::hash(listing.as_bytes()).to_string()) })
    }

    pub(crate) fn has(&self, entry: &Entry) -> bool {
        self.positions.contains(&entry.position)
    }
}

/// A table's origin, shard and corpus.
fn as_shard<'a>(path: &Path, dataset: &'a Dataset) -> Result<(&'a Origin, Shard, &'a str), Error> {
    match &dataset.origin {
        Some(origin @ Origin { shard: Some((shard, corpus)), .. }) => Ok((origin, *shard, corpus)),
        _ => Err(ShardProblem::NotAShard.at(path)),
    }
}

/// The table that one extraction would have given, from every one of its shards, in any order, and
/// the name of the first. A table that is given alone stays as it is.
pub(crate) fn join(mut parts: Vec<(PathBuf, Dataset)>) -> Result<(PathBuf, Dataset), Error> {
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

fn check_complete(parts: &[(PathBuf, Dataset)]) -> Result<(), Error> {
    let (first_path, first) = parts.first().ok_or(Error::NoInput)?;
    let (first_origin, Shard { count, .. }, corpus) = as_shard(first_path, first)?;
    let mut seen = BTreeSet::new();
    for (path, part) in parts {
        let (origin, shard, its_corpus) = as_shard(path, part)?;
        if origin.extraction != first_origin.extraction
            || origin.augmentation != first_origin.augmentation
        {
            return Err(ShardProblem::OtherSettings(first_path.clone()).at(path));
        }
        if shard.count != count || its_corpus != corpus {
            return Err(ShardProblem::OtherCorpus(first_path.clone()).at(path));
        }
        if !seen.insert(shard) {
            return Err(ShardProblem::Repeated(shard).at(path));
        }
    }
    let all = (1..=count).map(|number| Shard { number, count });
    let missing: Vec<Shard> = all.filter(|shard| !seen.contains(shard)).take(1000).collect();
    if missing.is_empty() { Ok(()) } else { Err(Error::MissingShards { missing, count }) }
}
