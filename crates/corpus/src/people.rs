//! Who was recorded, and how that is known.

use std::collections::HashMap;

use regex_lite::Regex;

use crate::{Corpus, Entry};

/// BIDS's `sub-01`, and Sleep-EDF's `SC4ssN`, whose two nights are one person's.
const KNOWN: &str = r"(?:^|/)(sub-[A-Za-z0-9]+)[/_]|(?:^|/)((?:SC4|ST7)\d\d)\d[A-Z]\d-PSG";

/// The number of folders that every path starts with.
pub(crate) fn shared_depth(paths: &[Vec<&str>]) -> usize {
    let shared =
        |&depth: &usize| paths.iter().all(|p| p.len() > depth + 1 && p[depth] == paths[0][depth]);
    (0..paths.first().map_or(0, Vec::len)).take_while(shared).count()
}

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
    /// A manifest, a pattern or a known corpus's layout names them.
    Listed,
    /// The file itself names them.
    InFile,
    /// Nothing names them, and the path suggests who it is.
    Assumed,
}

/// Tells who each recording of a corpus is of.
#[derive(Debug, Clone)]
pub struct Subjects<'a> {
    /// By the recording's id.
    likely: HashMap<&'a str, &'a str>,
}

impl<'a> Subjects<'a> {
    /// A likely subject is the one that a known naming scheme gives, or else the first folder or
    /// file name at which a path parts from the others. Too wide a guess costs training data,
    /// whereas too narrow a one leaks, so this is the widest that tells anything apart.
    pub fn new(corpus: &'a Corpus) -> Self {
        let paths: Vec<Vec<&str>> =
            corpus.entries.iter().map(|e| e.id.split('/').collect()).collect();
        let depth = shared_depth(&paths);
        let schemes = Regex::new(KNOWN).ok();
        let mut likely = HashMap::new();
        for (entry, path) in corpus.entries.iter().zip(&paths) {
            let captures = schemes.as_ref().and_then(|schemes| schemes.captures(&entry.id));
            let by_scheme = captures.and_then(|found| found.iter().skip(1).flatten().next());
            let is_file = path.len() == depth + 1;
            let by_place = match path[depth].rsplit_once('.') {
                Some((stem, _)) if is_file => stem,
                _ => path[depth],
            };
            likely.insert(&*entry.id, by_scheme.map_or(by_place, |name| name.as_str()));
        }
        Self { likely }
    }

    /// The subject of a recording whose file may name one. A path is taken to tell only if
    /// annotations give the classes, since it would otherwise tell the class.
    pub fn of(&self, entry: &Entry, in_file: Option<&str>, is_annotated: bool) -> Option<Subject> {
        let likely = self.likely.get(&*entry.id).copied().filter(|_| is_annotated);
        let candidates = [
            (entry.subject.as_deref(), Evidence::Listed),
            (in_file, Evidence::InFile),
            (likely, Evidence::Assumed),
        ];
        candidates
            .into_iter()
            .find_map(|(name, evidence)| Some(Subject { name: name?.into(), evidence }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        ];
        for (ids, subjects) in cases {
            let corpus = Corpus::of_ids(ids.split(' ').map(String::from), None).unwrap();
            let known = Subjects::new(&corpus);
            let found = corpus.entries.iter().map(|e| known.of(e, None, true).unwrap().name);
            assert_eq!(Vec::from_iter(found).join(" "), subjects);
        }
    }
}
