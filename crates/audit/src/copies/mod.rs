//! Families of recordings that are altered copies of each other.
//!
//! A louder, shifted or noisier copy in training gives away the one being tested. Each kind of
//! evidence links pairs of recordings, and what is linked is kept on one side of every split.
//! Linking too much costs a little training data, whereas linking too little inflates a score.

mod contours;
mod features;
mod lengths;
mod modalities;
mod names;
mod overlaps;

use std::collections::{BTreeMap, HashSet};

use learn_core::{Categories, Code, FeatureTable, Finding, Provenance, Sets, list};

use crate::Error;

/// Two recordings, by their codes in the table.
type Link = (usize, usize);

/// Marks the table's families, and adds a finding for each kind of evidence that showed any.
pub fn group(
    table: FeatureTable,
    provenance: &mut Provenance,
    seed: u64,
) -> Result<FeatureTable, Error> {
    let none = Categories::new(table.or_unknown(None));
    let table = table.with_families(none)?;
    let ids = table.recordings().names();
    let classes = classes_of_recordings(&table);
    let neighbours = features::neighbours(&table, seed)?;
    // Weaker evidence counts only within a class, which is where a copy can inflate a score.
    let within_classes = |links: Vec<Link>| {
        Vec::from_iter(links.into_iter().filter(|&(a, b)| classes[a] == classes[b]))
    };
    let evidence = [
        ("their names", within_classes(names::extensions(ids))),
        ("their names", within_classes(names::same_sources(ids, table.labels()))),
        ("their exact lengths", within_classes(lengths::links(ids, provenance, &neighbours))),
        ("their features", features::links(&neighbours, table.columns().len(), features::SMALL)),
        ("their features", features::links(&neighbours, table.columns().len(), features::LARGE)),
        (
            "how they rise and fall",
            within_classes(contours::links(ids, provenance, &neighbours, seed)?),
        ),
        ("one of their modalities", within_classes(modalities::links(&table)?)),
        ("their order, as windows that overlap", overlaps::links(&table, provenance)),
    ];

    provenance.findings.retain(|finding| finding.code != Code::NearDuplicates);
    let mut families = Sets::new(ids.len());
    let mut known_by = Vec::new();
    let exact = exact_copies(&table);
    for (what, links) in evidence {
        let mut links = plausible(links, &classes);
        // Exact copies are kept together anyway, and have a finding of their own.
        links.retain(|&(a, b)| exact[a] != exact[b]);
        if !links.is_empty() && !known_by.contains(&what) {
            known_by.push(what);
        }
        for (a, b) in links {
            families.join(a, b);
        }
    }
    if known_by.is_empty() {
        return Ok(table);
    }
    let firsts = families.firsts();
    let with_copies: HashSet<usize> = (0..ids.len())
        .filter(|&recording| firsts[recording] != recording)
        .map(|recording| firsts[recording])
        .collect();
    provenance.findings.push(describe(ids, &firsts, with_copies.len(), &known_by));
    let family = |&recording: &usize| {
        let first = firsts[recording];
        if with_copies.contains(&first) { &*ids[first] } else { "" }
    };
    let families = Categories::new(table.recordings().codes().iter().map(family));
    table.with_families(families)
}

/// The commonest class among each recording's rows.
fn classes_of_recordings(table: &FeatureTable) -> Vec<usize> {
    let labels = Categories::new(table.or_unknown(table.labels()));
    let mut counts = vec![BTreeMap::new(); table.recordings().names().len()];
    for (&recording, &class) in table.recordings().codes().iter().zip(labels.codes()) {
        *counts[recording].entry(class).or_insert(0) += 1;
    }
    let commonest =
        |by_class: BTreeMap<usize, usize>| by_class.into_iter().max_by_key(|&(_, rows)| rows);
    counts.into_iter().map(|by_class| commonest(by_class).map_or(0, |(class, _)| class)).collect()
}

/// For each recording, a code that it shares with those that have exactly its rows.
fn exact_copies(table: &FeatureTable) -> Vec<usize> {
    let mut codes = vec![0; table.recordings().names().len()];
    for (&recording, code) in table.recordings().codes().iter().zip(table.distinct_recordings()) {
        codes[recording] = code;
    }
    codes
}

/// A family that would take in over half of its class is no family, but what the class looks like.
fn plausible(mut links: Vec<Link>, classes: &[usize]) -> Vec<Link> {
    let mut sets = Sets::new(classes.len());
    for &(a, b) in &links {
        sets.join(a, b);
    }
    let firsts = sets.firsts();
    let mut family_sizes = vec![0; classes.len()];
    let mut class_sizes: BTreeMap<usize, usize> = BTreeMap::new();
    for (&first, &class) in firsts.iter().zip(classes) {
        family_sizes[first] += 1;
        *class_sizes.entry(class).or_default() += 1;
    }
    links.retain(|&(a, _)| 2 * family_sizes[firsts[a]] <= class_sizes[&classes[a]]);
    links
}

fn describe(ids: &[String], firsts: &[usize], families: usize, known_by: &[&str]) -> Finding {
    let pairs: Vec<String> = (0..ids.len())
        .filter(|&recording| firsts[recording] != recording)
        .map(|recording| format!("{} ≈ {}", ids[recording], ids[firsts[recording]]))
        .collect();
    let message = format!(
        "Seeming copies: {}, of originals: {families}, going by {} ({}). These are kept on one side \
         of the split. If you made copies, give each its original's subject, since some may be missed.",
        pairs.len(),
        known_by.join(", and by "),
        list(&pairs),
    );
    Finding::new(Code::NearDuplicates, message)
}
