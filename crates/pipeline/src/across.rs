//! Training on one corpus and testing on another.

use std::borrow::Cow;
use std::collections::BTreeSet;

use evaluate::{Cv, Finding, list};
use learn_core::{Categories, FeatureTable, name_key};

use crate::{BadFile, Dataset, Error, Normalise, Recipe};

/// How a dataset is made up of two corpora.
#[derive(Debug, Clone)]
pub(crate) struct Across {
    pub(crate) cv: Cv,
    /// Both, with all their classes. Normalising only the shared ones would use the test labels.
    whole: FeatureTable,
    kept: Vec<bool>,
}

impl Dataset {
    /// The table that `recipe`'s steps start from.
    pub(crate) fn normalised(&self, recipe: &Recipe) -> Result<Cow<'_, FeatureTable>, Error> {
        match self.across.as_ref().filter(|_| recipe.normalise != Normalise::None) {
            Some(Across { whole, kept, .. }) => {
                Ok(Cow::Owned(recipe.normalise.apply(whole)?.filter(|row| kept[row])))
            }
            None => recipe.normalise.apply(&self.table),
        }
    }

    /// This dataset's rows and then those of `test`, which is called `name`, in the classes that both have.
    pub fn against(mut self, test: &Self, name: &str) -> Result<Self, Error> {
        let [ours, theirs] = [&self.table, &test.table]
            .map(|table| table.labels().cloned().ok_or(evaluate::Error::NoLabels));
        let (ours, theirs) = (ours?, theirs?);
        let unshared = |own: &Categories, other: &Categories| {
            Vec::from_iter(own.names().iter().filter(|class| other.find(class).is_none()).cloned())
        };
        let left_out = [unshared(&ours, &theirs), unshared(&theirs, &ours)];
        if ours.names().len() - left_out[0].len() < 2 {
            let [ours, theirs] = [ours, theirs].map(|labels| labels.names().join(", "));
            return Err(Error::Mismatch(format!(
                "the corpora share fewer than two classes: one has {ours}, and {name} has {theirs}; name them alike in a manifest"
            )));
        }
        let prefix = format!("{}/", name.trim_end_matches('/'));
        let subjects = test.table.or_unknown(test.table.subjects());
        let marked = Categories::new(
            subjects
                .iter()
                .map(|own| if own.is_empty() { String::new() } else { format!("{prefix}{own}") }),
        );
        let spelled = Categories::new(
            theirs.rows().map(|class| ours.find(class).map_or(class, |code| &ours.names()[code])),
        );
        let tested = test.table.select(self.table.columns()).map_err(|missing| {
            Error::Mismatch(format!("{name} lacks these columns: {}", list(missing)))
        })?;
        let whole = FeatureTable::concatenate(&[
            &self.table,
            &tested.with_id_prefix(&prefix).with_subjects(marked)?.with_labels(spelled)?,
        ])?;
        let sides = [&ours, &theirs].into_iter().zip(&left_out);
        let kept: Vec<bool> = sides
            .flat_map(|(labels, out)| {
                labels.rows().map(|class| !out.iter().any(|own| own == class))
            })
            .collect();

        let keys: BTreeSet<String> =
            self.table.or_unknown(self.table.subjects()).into_iter().map(name_key).collect();
        let namesakes: BTreeSet<&str> = subjects
            .into_iter()
            .filter(|own| !own.is_empty() && keys.contains(&name_key(own)))
            .collect();
        let training_rows = kept[..self.table.ids().len()].iter().filter(|&&kept| kept).count();
        self.table = whole.filter(|row| kept[row]);
        let originals = self.table.originals();
        let copied: BTreeSet<_> = originals[training_rows..].iter().collect();
        let copies = originals[..training_rows].iter().filter(|row| copied.contains(row)).count();
        if copies == training_rows {
            return Err(Error::Mismatch(format!(
                "{name} holds a copy of every training row; test on other recordings"
            )));
        }
        let notes = [
            (!left_out.concat().is_empty()).then(|| format!("Only one corpus has these classes, so they are left out: {}.", left_out.concat().join(", "))),
            (!namesakes.is_empty()).then(|| format!("Both corpora have subjects called {}. If they are the same people, the score is not one for new people.", list(namesakes))),
            (copies > 0).then(|| format!("Training rows left out because {name} has a copy of them: {copies}.")),
        ];
        self.findings.extend(
            notes.into_iter().flatten().map(|message| Finding { code: "cross-corpus", message }),
        );
        self.findings.extend(test.findings.iter().cloned());
        let skipped = test
            .skipped()
            .iter()
            .map(|file| BadFile::new(&format!("{prefix}{}", file.id), &file.cause));
        self.origin.iter_mut().for_each(|origin| origin.skipped.extend(skipped.clone()));
        self.across =
            Some(Across { cv: Cv::Across { name: name.into(), training_rows }, whole, kept });
        Ok(self)
    }
}
