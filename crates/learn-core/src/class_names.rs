//! Matching the classes of corpora that name them differently.

use std::collections::BTreeSet;
use std::str::FromStr;

use crate::{Categories, Code, Error, FeatureTable, Finding, name_key};

/// Forms of one word. Words that only come close, such as joy and happiness, are left to the user.
const SYNONYMS: [&[&str]; 15] = [
    &["anger", "angry", "ang"],
    &["anxiety", "anxious"],
    &["boredom", "bored"],
    &["calm", "calmness"],
    &["contempt", "contemptuous"],
    &["disgust", "disgusted", "dis"],
    &["excitement", "excited", "exc"],
    &["fear", "fearful", "afraid", "fea"],
    &["frustration", "frustrated", "fru"],
    &["happiness", "happy", "hap"],
    &["joy", "joyful"],
    &["neutral", "neutrality", "neu"],
    &["sadness", "sad"],
    &["sleepiness", "sleepy"],
    &["surprise", "surprised", "sur"],
];

impl Categories {
    /// The code of the class `name` in any spelling, or failing that, of a plain synonym: `Angry`
    /// finds `anger`.
    pub fn find_class(&self, name: &str) -> Option<usize> {
        let key = class_key(name);
        self.find(name).or_else(|| self.names().iter().position(|class| class_key(class) == key))
    }
}

/// The [`name_key`] that a class shares with its plain synonyms.
pub fn class_key(name: &str) -> String {
    let key = name_key(name);
    SYNONYMS.iter().find(|forms| forms.contains(&key.as_str())).map_or(key, |forms| forms[0].into())
}

/// A class's new name, written `FROM=TO`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Renaming {
    /// The class, in any spelling.
    pub from: String,
    /// What it becomes. That may be another class, which it then joins.
    pub to: String,
}

impl FromStr for Renaming {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (from, to) = text.split_once('=').unwrap_or_default();
        let [from, to] = [from, to].map(str::trim);
        let is_valid = !from.is_empty() && !to.is_empty() && !to.contains('=');
        Error::require(is_valid, "a renaming", text, "FROM=TO, such as calm=neutral")?;
        Ok(Self { from: from.into(), to: to.into() })
    }
}

impl Renaming {
    /// Fails unless each of `map` renames a class that one of `tables` has, and no class is renamed twice.
    pub fn check(map: &[Self], tables: &[&FeatureTable]) -> Result<(), Error> {
        let all = Categories::new(tables.iter().flat_map(|table| table.or_unknown(table.labels())));
        let mut seen = BTreeSet::new();
        for Self { from, .. } in map {
            all.among(std::slice::from_ref(from))?;
            let is_new = seen.insert(class_key(from));
            let allowed = "a class that no other renaming has named";
            Error::require(is_new, "the class to rename", from, allowed)?;
        }
        Ok(())
    }
}

impl FeatureTable {
    /// Each row's class as a position among a model's `classes`, where it has one. Rows of any other
    /// class are left out, unless no label is the model's, since those are then not classes at all.
    pub fn with_labels_among(
        self,
        classes: &[String],
        findings: &mut Vec<Finding>,
    ) -> (Self, Vec<Option<usize>>) {
        let keys = Vec::from_iter(classes.iter().map(|class| class_key(class)));
        let position = |name: &str| {
            let key = class_key(name);
            classes
                .iter()
                .position(|class| class == name)
                .or_else(|| keys.iter().position(|candidate| *candidate == key))
        };
        let names = self.or_unknown(self.labels());
        let labels = Vec::from_iter(names.iter().map(|name| position(name)));
        let is_foreign = |row: usize| labels[row].is_none() && !names[row].is_empty();
        let foreign =
            Categories::new((0..names.len()).filter(|&row| is_foreign(row)).map(|row| names[row]));
        let are_classes = labels.iter().any(Option::is_some);
        if !foreign.names().is_empty() {
            let outcome = if are_classes { "those rows are left out" } else { "they are ignored" };
            let message = format!(
                "These labels are not the model's, so {outcome}: {}.",
                crate::list(foreign.names())
            );
            findings.push(Finding::new(Code::Table, message));
        }
        let is_kept = |row: usize| !(are_classes && is_foreign(row));
        let kept = (0..names.len()).filter(|&row| is_kept(row)).map(|row| labels[row]).collect();
        (self.filter(is_kept), kept)
    }

    /// Renames the table's classes, all at once, so that two can swap names. The renaming is
    /// reported in `findings`.
    pub fn with_classes_renamed(
        self,
        map: &[Renaming],
        findings: &mut Vec<Finding>,
    ) -> Result<Self, Error> {
        let Some(labels) = self.labels() else { return Ok(self) };
        let mut names = labels.names().to_vec();
        for Renaming { from, to } in map {
            if let Some(code) = labels.find_class(from) {
                names[code]
                    .clone_from(labels.find_class(to).map_or(to, |target| &labels.names()[target]));
            }
        }
        self.with_class_names(&names, "Classes were renamed", findings)
    }

    /// Renames each class that `others` has too, in any spelling or as a plain synonym, to the name
    /// it has there. `corpus` is what `findings` call this table.
    pub fn with_classes_named_as(
        self,
        others: &Categories,
        corpus: &str,
        findings: &mut Vec<Finding>,
    ) -> Result<Self, Error> {
        let (Some(labels), None) = (self.labels(), self.numbers()) else { return Ok(self) };
        let theirs = |name| others.find_class(name).map_or(name, |code| &others.names()[code]);
        let names = Vec::from_iter(labels.names().iter().map(|name| theirs(name).to_owned()));
        self.with_class_names(
            &names,
            &format!("Classes of {corpus} were matched by name"),
            findings,
        )
    }

    /// `names` has the new name of each class.
    fn with_class_names(
        self,
        names: &[String],
        how: &str,
        findings: &mut Vec<Finding>,
    ) -> Result<Self, Error> {
        let Some(labels) = self.labels() else { return Ok(self) };
        let changed = labels.names().iter().zip(names).filter(|(old, new)| old != new);
        let changes = Vec::from_iter(changed.map(|(old, new)| format!("`{old}` as `{new}`")));
        if !changes.is_empty() {
            let message = format!("{how}: {}.", changes.join(", "));
            findings.push(Finding::new(Code::MergedNames, message));
        }
        let renamed = Categories::new(labels.codes().iter().map(|&code| &names[code]));
        self.with_labels(renamed)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    fn table(labels: &[&str]) -> FeatureTable {
        let ids = (0..labels.len()).map(|row| row.to_string()).collect();
        let table = FeatureTable::new(ids, vec!["x".into()], Array2::zeros((labels.len(), 1)));
        table.unwrap().with_labels(Categories::new(labels)).unwrap()
    }

    fn map(texts: &[&str]) -> Vec<Renaming> {
        texts.iter().map(|text| text.parse().unwrap()).collect()
    }

    #[test]
    fn synonyms_match_with_a_note_and_near_words_do_not() {
        let others = Categories::new(["anger", "happiness", "sad", "sadness"]);
        let mut findings = Vec::new();
        let original = table(&["Angry", "joy", "Sadness"]);
        let renamed = original.with_classes_named_as(&others, "b", &mut findings).unwrap();
        assert_eq!(renamed.or_unknown(renamed.labels()), ["anger", "joy", "sadness"]);
        assert!(findings[0].message.contains("`Angry` as `anger`, `Sadness` as `sadness`"));
    }

    #[test]
    fn classes_are_renamed_all_at_once() {
        let renamings = map(&["A=b", "b=a", "calm = NEU"]);
        let original = table(&["a", "b", "calm", "neutral"]);
        let renamed = original.with_classes_renamed(&renamings, &mut Vec::new()).unwrap();
        assert_eq!(renamed.or_unknown(renamed.labels()), ["b", "a", "neutral", "neutral"]);
    }

    #[test]
    fn a_wrong_map_is_refused() {
        let tables = [&table(&["x", "y"]), &table(&["z"])];
        assert!(Renaming::check(&map(&["x=y", "Z=y"]), &tables).is_ok());
        assert!(Renaming::check(&map(&["w=y"]), &tables).is_err());
        assert!(Renaming::check(&map(&["x=y", "X=z"]), &tables).is_err());
        for text in ["x", "x=", "=y", "x=y=z"] {
            assert!(text.parse::<Renaming>().is_err(), "{text}");
        }
    }
}
