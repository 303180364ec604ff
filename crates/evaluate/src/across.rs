//! Training on one corpus and testing on another.

use std::collections::BTreeSet;

use learn_core::{Categories, FeatureTable, name_key};

use crate::{Cv, Error, Finding, list};

/// Two corpora as one table, to be scored over the classes that they share.
#[derive(Debug, Clone)]
pub struct Across {
    name: String,
    whole: FeatureTable,
    shared: Vec<bool>,
    training_rows: usize,
    findings: Vec<Finding>,
}

impl Across {
    /// The ids and subjects of `test` are made distinct by its `name`. Columns are matched by theirs.
    pub fn new(training: &FeatureTable, test: &FeatureTable, name: &str) -> Result<Self, Error> {
        let refuse = |cause: String| Error::Across { name: name.into(), cause };
        let (ours, theirs) = training.labels().zip(test.labels()).ok_or(Error::NoLabels)?;
        let (kept, lost): (Vec<_>, Vec<_>) =
            ours.names().iter().partition(|class| theirs.find(class).is_some());
        if kept.len() < 2 {
            let [ours, theirs] = [ours, theirs].map(|labels| labels.names().join(", "));
            return Err(refuse(format!(
                "it has {theirs}, and so shares fewer than two classes with {ours}; name them alike in a manifest"
            )));
        }
        let left_out: Vec<&String> = lost
            .into_iter()
            .chain(theirs.names().iter().filter(|class| ours.find(class).is_none()))
            .collect();

        let (prefix, subjects) =
            (format!("{}/", name.trim_end_matches('/')), test.or_unknown(test.subjects()));
        let marked = subjects
            .iter()
            .map(|own| if own.is_empty() { String::new() } else { format!("{prefix}{own}") });
        let spelled =
            theirs.rows().map(|class| ours.find(class).map_or(class, |code| &ours.names()[code]));
        let tested = test
            .select(training.columns())
            .map_err(|missing| refuse(format!("it lacks the columns {}", list(missing))))?;
        let tested = tested
            .with_id_prefix(&prefix)
            .with_subjects(Categories::new(marked))?
            .with_labels(Categories::new(spelled))?;
        let whole = FeatureTable::concatenate(&[training, &tested])?;
        let shared: Vec<bool> = whole
            .or_unknown(whole.labels())
            .into_iter()
            .map(|class| kept.iter().any(|own| *own == class))
            .collect();
        let training_rows = shared[..training.ids().len()].iter().filter(|&&shared| shared).count();

        let originals = whole.filter(|row| shared[row]).originals();
        let copied: BTreeSet<_> = originals[training_rows..].iter().collect();
        let copies = originals[..training_rows].iter().filter(|row| copied.contains(row)).count();
        if copies == training_rows {
            return Err(refuse(
                "it holds a copy of every training row; test on other recordings".into(),
            ));
        }
        let keys: BTreeSet<String> =
            training.or_unknown(training.subjects()).into_iter().map(name_key).collect();
        let namesakes: BTreeSet<&str> = subjects
            .into_iter()
            .filter(|own| !own.is_empty() && keys.contains(&name_key(own)))
            .collect();

        let mut findings = Vec::new();
        let mut note = |applies: bool, message: String| {
            findings.extend(applies.then_some(Finding { code: "cross-corpus", message }))
        };
        note(
            !left_out.is_empty(),
            format!(
                "Only one corpus has these classes, so they are left out: {}.",
                list(&left_out)
            ),
        );
        note(
            !namesakes.is_empty(),
            format!(
                "Both corpora have subjects called {}. If they are the same people, the score is not one \
             for new people.",
                list(&namesakes)
            ),
        );
        note(copies > 0, format!("Training rows left out because {name} has a copy: {copies}."));
        Ok(Self { name: name.into(), whole, shared, training_rows, findings })
    }

    /// Both corpora, with all their classes. Anything that learns from unlabelled test rows must
    /// see all of these, since it takes the labels to tell which are shared.
    pub fn whole(&self) -> &FeatureTable {
        &self.whole
    }

    /// The rows to score, out of [`whole`](Self::whole) or a transform of it.
    pub fn shared(&self, whole: &FeatureTable) -> FeatureTable {
        whole.filter(|row| self.shared.get(row) == Some(&true))
    }

    /// The split of those rows.
    pub fn cv(&self) -> Cv {
        Cv::Across { name: self.name.clone(), training_rows: self.training_rows }
    }

    /// How the corpora differ or overlap.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}
