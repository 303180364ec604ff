//! Who was recorded, and how that is known.

mod paths;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use learn_core::Sets;
pub(crate) use paths::{occasions, shared_depth};

use crate::{Corpus, Entry};

/// Who was recorded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subject {
    /// What to call them.
    pub name: String,
    /// How that is known.
    pub evidence: Evidence,
}

/// How a recording's subject is known, from the surest way down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Evidence {
    /// A manifest, a pattern, or a standard or a known corpus's way of naming files names them.
    Listed,
    /// The file itself names them.
    InFile,
    /// Nothing names them, and the path suggests who it is.
    Assumed,
}

/// Tells who each recording of a corpus is of.
///
/// Too wide a guess costs training data, whereas too narrow a one leaks, so recordings go together
/// if any evidence says so.
#[derive(Debug, Clone)]
pub struct Subjects<'a> {
    /// By the recording's id, for when its class is its own.
    if_labelled: HashMap<&'a str, Subject>,
    /// The same, for when annotations give the classes, so that no part of a path is one.
    if_annotated: HashMap<&'a str, Subject>,
}

impl<'a> Subjects<'a> {
    /// `patients` has, for each recording, any checksum of its header's patient.
    pub fn new(corpus: &'a Corpus, patients: &[Option<u64>]) -> Self {
        let ids: Vec<&str> = corpus.entries.iter().map(|entry| &*entry.id).collect();
        let labels: Vec<Option<&str>> =
            corpus.entries.iter().map(|entry| entry.label.as_deref()).collect();
        let by_id = |subjects: Vec<Subject>| ids.iter().copied().zip(subjects).collect();
        if let Some(names) = paths::by_scheme(&ids) {
            let listed: HashMap<_, _> = by_id(all(names, Evidence::Listed));
            return Self { if_labelled: listed.clone(), if_annotated: listed };
        }
        let any_is_listed = corpus.entries.iter().any(|entry| entry.subject.is_some());
        let if_labelled = guess(&ids, &labels, patients).filter(|_| !any_is_listed);
        let if_annotated = guess(&ids, &vec![None; ids.len()], patients)
            .unwrap_or_else(|| all(paths::by_place(&ids), Evidence::Assumed));
        Self {
            if_labelled: by_id(if_labelled.unwrap_or_default()),
            if_annotated: by_id(if_annotated),
        }
    }

    /// The subject of a recording whose file may name one.
    pub fn of(&self, entry: &Entry, in_file: Option<&str>, is_annotated: bool) -> Option<Subject> {
        let named = [(entry.subject.as_deref(), Evidence::Listed), (in_file, Evidence::InFile)];
        let named = named
            .into_iter()
            .find_map(|(name, evidence)| Some(Subject { name: name?.into(), evidence }));
        let guesses = if is_annotated { &self.if_annotated } else { &self.if_labelled };
        named.or_else(|| guesses.get(&*entry.id).cloned())
    }
}

fn all(names: Vec<String>, evidence: Evidence) -> Vec<Subject> {
    names.into_iter().map(|name| Subject { name, evidence }).collect()
}

/// Whether `keys` could be people: some recur, and no class lies within one. That rules out the
/// classes themselves, their subclasses, and placeholders such as `Anonymous`. Among many people, a
/// rare class may well have only one.
fn could_be_people<K: Ord>(keys: &[K], labels: &[Option<&str>]) -> bool {
    let mut by_class: BTreeMap<_, BTreeSet<&K>> = BTreeMap::new();
    for (key, label) in keys.iter().zip(labels) {
        by_class.entry(label).or_default().insert(key);
    }
    let with_several = by_class.values().filter(|people| people.len() > 1).count();
    let people = BTreeSet::from_iter(keys).len();
    let are_many = people >= 3 * by_class.len() && 2 * with_several >= by_class.len();
    people < keys.len() && (with_several == by_class.len() || are_many)
}

/// For each recording, the first that has the same key. One with no key is alone.
fn firsts<K: Ord>(keys: impl ExactSizeIterator<Item = Option<K>>) -> Vec<usize> {
    let mut sets = Sets::new(keys.len());
    sets.join_by(keys);
    sets.firsts()
}

fn guess(ids: &[&str], labels: &[Option<&str>], patients: &[Option<u64>]) -> Option<Vec<Subject>> {
    let by_path = paths::guesses(ids).find(|names| could_be_people(names, labels));
    let by_header = firsts((0..ids.len()).map(|own| patients.get(own).copied().flatten()));
    if !could_be_people(&by_header, labels) {
        return Some(all(by_path?, Evidence::Assumed));
    }
    let mut sets = Sets::new(ids.len());
    sets.join_by(by_header.iter().map(Some));
    sets.join_by(by_path.iter().flatten().map(Some));
    let together = Some(sets.firsts()).filter(|together| could_be_people(together, labels));
    let together = together.unwrap_or(by_header);
    // A header may hold the patient's name, so they are called after a file instead.
    let names = together.iter().map(|&first| format!("patient of {}", ids[first])).collect();
    let evidence = if patients.contains(&None) { Evidence::Assumed } else { Evidence::InFile };
    Some(all(names, evidence))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn subjects(ids: &str, is_annotated: bool) -> String {
        let corpus = Corpus::of_ids(ids.split(' ').map(String::from), None).unwrap();
        let known = Subjects::new(&corpus, &[]);
        let name = |entry| known.of(entry, None, is_annotated).map_or("?".into(), |own| own.name);
        Vec::from_iter(corpus.entries.iter().map(name)).join(" ")
    }

    #[test]
    fn one_person_is_never_two_subjects() {
        let cases = [
            ("db/100.hea db/101.hea", "100 101"),
            ("study/p1/night1/r.edf study/p1/night2/r.edf study/p2/r.edf", "p1 p1 p2"),
            (
                "sub-01_ses-1_eeg.edf sub-01_ses-2_eeg.edf x/sub-02/ses-1/a.edf",
                "sub-01 sub-01 sub-02",
            ),
            ("SC4001E0-PSG.edf SC4002E0-PSG.edf SC4011E0-PSG.edf", "SC400 SC400 SC401"),
            ("chb01_01.edf chb21_03.edf chb17a_03.edf chb17b_57.edf", "chb01 chb01 chb17 chb17"),
            ("visit0/p00.edf visit0/p01.edf visit1/p00.edf", "p0 p1 p0"),
            ("day1/ann.edf day1/bob.edf day2/ann.edf", "ann bob ann"),
            ("S001R03.edf S001R04.edf S002R03.edf", "s1 s1 s2"),
            ("ann_1.edf ann_2.edf bob_1.edf", "ann ann bob"),
        ];
        for (ids, expected) in cases {
            assert_eq!(subjects(ids, true), expected);
        }
    }

    #[test]
    fn classes_and_counters_are_not_people() {
        let nested = "ill/ann/1.edf ill/ann/2.edf ill/bob/1.edf well/cy/1.edf well/di/1.edf";
        assert_eq!(subjects(nested, false), "ann ann bob cy di");
        for ids in [
            "a/1.wav a/2.wav b/1.wav b/2.wav",
            "a/a_1.wav a/a_2.wav b/b_1.wav b/b_2.wav",
            "a/clip1.wav a/clip2.wav b/clip1.wav b/clip2.wav",
        ] {
            assert_eq!(subjects(ids, false), "? ? ? ?");
        }
    }
}
