//! Who was recorded, where annotations give the classes and nothing names the subjects.

use regex_lite::Regex;

use crate::Corpus;

/// BIDS's `sub-01`, and Sleep-EDF's `SC4ssN`, whose two nights are one person's.
const KNOWN: &str = r"(?:^|/)(sub-[A-Za-z0-9]+)[/_]|(?:^|/)((?:SC4|ST7)\d\d)\d[A-Z]\d-PSG";

/// The number of folders that every path starts with.
pub(crate) fn shared_depth(paths: &[Vec<&str>]) -> usize {
    let shared =
        |&depth: &usize| paths.iter().all(|p| p.len() > depth + 1 && p[depth] == paths[0][depth]);
    (0..paths.first().map_or(0, Vec::len)).take_while(shared).count()
}

impl Corpus {
    /// A subject for each entry: the one that a known naming scheme gives, or else the first folder
    /// or file name at which its path parts from the others. Too wide a guess costs training data,
    /// whereas too narrow a one leaks, so this is the widest that tells anything apart.
    pub fn likely_subjects(&self) -> Vec<String> {
        let paths: Vec<Vec<&str>> =
            self.entries.iter().map(|entry| entry.id.split('/').collect()).collect();
        let (depth, known) = (shared_depth(&paths), Regex::new(KNOWN).ok());
        let subject = |(entry, path): (&crate::Entry, &Vec<&str>)| {
            let named = known
                .as_ref()
                .and_then(|known| known.captures(&entry.id)?.iter().skip(1).flatten().next());
            let stem = path[depth]
                .rsplit_once('.')
                .filter(|_| path.len() == depth + 1)
                .map_or(path[depth], |(stem, _)| stem);
            named.map_or(stem, |name| name.as_str()).to_owned()
        };
        self.entries.iter().zip(&paths).map(subject).collect()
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
            assert_eq!(
                Corpus::of_ids(ids.split(' ').map(String::from), None)
                    .unwrap()
                    .likely_subjects()
                    .join(" "),
                subjects
            );
        }
    }
}
