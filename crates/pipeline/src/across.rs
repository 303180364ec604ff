//! Training on one corpus and testing on another.

use std::collections::BTreeSet;

use evaluate::{Cv, Finding, list};
use learn_core::{Categories, FeatureTable, name_key};

use crate::{BadFile, Dataset, Error};

impl Dataset {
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
        let tested = test
            .table
            .clone()
            .with_id_prefix(&prefix)
            .with_subjects(marked)?
            .with_labels(spelled)?;
        let [trained, tested] =
            [(&self.table, &ours, &left_out[0]), (&tested, &theirs, &left_out[1])].map(
                |(table, labels, out)| {
                    table.filter(|row| !out.contains(&labels.names()[labels.codes()[row]]))
                },
            );

        let keys: BTreeSet<String> =
            trained.or_unknown(trained.subjects()).into_iter().map(name_key).collect();
        let namesakes: BTreeSet<&str> = subjects
            .into_iter()
            .filter(|own| !own.is_empty() && keys.contains(&name_key(own)))
            .collect();
        let training_rows = trained.ids().len();
        self.table = FeatureTable::concatenate(&[&trained, &tested])?;
        let copies = self.table.originals()[training_rows..]
            .iter()
            .filter(|&&row| row < training_rows)
            .count();
        let notes = [
            (!left_out.concat().is_empty()).then(|| format!("Only one corpus has these classes, so they are left out: {}.", left_out.concat().join(", "))),
            (!namesakes.is_empty()).then(|| format!("Both corpora have subjects called {}. If they are the same people, the score is not one for new people.", list(namesakes))),
            (copies > 0).then(|| format!("{copies} rows of {name} are copies of training rows, which were therefore not trained on.")),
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
        self.across = Some(Cv::Across { name: name.into(), training_rows });
        Ok(self)
    }
}
