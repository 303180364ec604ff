//! The tables of several modalities, as one.

use std::collections::BTreeMap;

use learn_core::{Facts, FeatureTable, JoinPart, Modality, Provenance, Skipped};
use recipe::{Extraction, ModalityPlan};
use store::Origin;

use crate::{Dataset, Error};

/// Files that start closer together than this are on one clock, since no zone is so near to UTC.
const LEAST_ZONE_SECONDS: f64 = 1800.0;

impl Dataset {
    /// The datasets of several modalities, each with its name, [as one](FeatureTable::joined). What is
    /// known of a recording is taken from the first that has it. The result has no origin.
    pub(crate) fn joined(mut parts: Vec<(String, Self)>) -> Result<Self, Error> {
        if matches!(&parts[..], [(name, _)] if name.is_empty()) {
            return Ok(parts.remove(0).1);
        }
        let mut provenance = Provenance {
            is_measured_alone: parts.iter().all(|(_, part)| part.provenance.is_measured_alone),
            ..Provenance::default()
        };
        let mut tables = Vec::new();
        for (name, part) in &parts {
            // A table that names no rows has them numbered, and two such would pair by chance.
            if part.table.ids().first().is_some_and(|id| store::is_first_row_number(id)) {
                return Err(Error::NoIds(name.clone()));
            }
            let delays = add_modality(&mut provenance, name, &part.provenance)?;
            tables.push(JoinPart { name, table: &part.table, delays });
        }
        Ok(Self { table: FeatureTable::joined(&tables)?, provenance, origin: None })
    }

    /// Like [`joined`](Self::joined), for tables that were saved apart. They must have some row in
    /// common.
    pub(crate) fn of_saved_modalities(mut parts: Vec<(String, Self)>) -> Result<Self, Error> {
        // The fastest comes first, so that its times and its outline stand for a recording's.
        parts.sort_by(|(_, a), (_, b)| b.rate().unwrap_or(0.0).total_cmp(&a.rate().unwrap_or(0.0)));
        let origin = origin_of(&parts);
        Ok(Self { origin, ..Self::joined_sharing_rows(parts)? })
    }

    /// As [`joined`](Self::joined), but it fails if several have rows and no row is in two of them.
    pub(crate) fn joined_sharing_rows(parts: Vec<(String, Self)>) -> Result<Self, Error> {
        let example = |(name, part): &(String, Self)| {
            Some(format!("`{}` in {name}", part.table.ids().first()?))
        };
        let examples = Vec::from_iter(parts.iter().filter_map(example));
        let rows: usize = parts.iter().map(|(_, part)| part.table.ids().len()).sum();
        let whole = Self::joined(parts)?;
        if examples.len() > 1 && whole.table.ids().len() == rows {
            return Err(Error::NothingShared(examples));
        }
        Ok(whole)
    }
}

/// How the `parts` were made, if each is a table of one modality that bispec extracted.
fn origin_of(parts: &[(String, Dataset)]) -> Option<Origin> {
    let mut plans = Vec::new();
    let mut augmentation = BTreeMap::new();
    for (name, part) in parts {
        let origin = part.origin.as_ref()?;
        plans.push(ModalityPlan { name: name.clone(), ..origin.extraction.modality("")?.clone() });
        augmentation
            .extend(origin.augmentation.get("").map(|augment| (name.clone(), augment.clone())));
    }
    let mut names = Vec::from_iter(parts.iter().map(|(name, _)| &**name));
    names.sort_unstable();
    let recipe = format!("the recipes of {}", names.join(" and "));
    Some(Origin { recipe, extraction: Extraction::new(plans, None)?, augmentation, shard: None })
}

/// How long after the `first` file of its recording the `other` began, by their clocks. It is 0 if
/// either has no clock, and there is none if the clocks say that they share no time.
pub(crate) fn delay_after(first: &Facts, other: &Facts) -> Option<f64> {
    let Some((start, first_start)) = other.start.zip(first.start) else { return Some(0.0) };
    let between_zones = other.utc_offset.zip(first.utc_offset).map_or(0.0, |(a, b)| a - b);
    let delay = start - first_start - between_zones;
    (-other.seconds..first.seconds).contains(&delay).then_some(delay)
}

/// Whether a `delay` between two files could as well be the difference between UTC and local time.
fn could_be_a_zone(first: &Facts, other: &Facts, delay: f64) -> bool {
    let is_one_utc =
        matches!([first.utc_offset, other.utc_offset], [Some(0.0), None] | [None, Some(0.0)]);
    is_one_utc && delay.abs() >= LEAST_ZONE_SECONDS
}

/// Adds one modality's provenance to `all`. Gives the delay of each of its files that has a known one.
fn add_modality(
    all: &mut Provenance,
    name: &str,
    added: &Provenance,
) -> Result<BTreeMap<String, f64>, Error> {
    let mut delays = BTreeMap::new();
    for (id, facts) in &added.recordings {
        let bare = Facts { notes: Vec::new(), ..facts.clone() };
        if let Some(first) = all.recordings.get_mut(id) {
            first.other_modalities.insert(name.into(), bare.clone());
        }
        let first = all.recordings.entry(id.clone()).or_insert(bare);
        first.notes.extend(facts.notes.iter().map(|note| format!("in `{name}`, {note}")));
        if let Some(delay) = delay_after(first, facts) {
            if could_be_a_zone(first, facts, delay) {
                return Err(Error::UnknownZone {
                    id: id.clone(),
                    modality: name.into(),
                    minutes: delay / 60.0,
                });
            }
            delays.insert(id.clone(), delay);
        } else {
            first.notes.push(format!(
                "by its file's clock `{name}` shares no time with the rest, so they are taken to start together"
            ));
        }
    }
    // What one modality skipped, the others may still have.
    let marked = |skipped: &Skipped| Skipped {
        id: Modality::joined_name(name, &skipped.id),
        ..skipped.clone()
    };
    all.merge(Provenance {
        skipped: added.skipped.iter().map(marked).collect(),
        findings: added.findings.clone(),
        ..Provenance::default()
    });
    Ok(delays)
}
