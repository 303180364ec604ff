//! Training on one corpus and testing on another.

use std::collections::BTreeSet;

use learn_core::{Code, FeatureTable};

use crate::pool::{marked, namesakes};
use crate::{Cv, Error, Finding, list};

/// Two corpora as one table, to be scored over the classes that they share.
#[derive(Debug, Clone)]
pub struct Across {
    name: String,
    whole: FeatureTable,
    /// For each of its rows, whether both corpora have its class.
    is_shared: Vec<bool>,
    training_rows: usize,
    findings: Vec<Finding>,
}

impl Across {
    /// The classes of `training` that `test`, which is called `name`, has too. There must be two,
    /// unless the labels are numbers, which have none.
    pub fn shared_classes<'a>(
        training: &'a FeatureTable,
        test: &FeatureTable,
        name: &str,
    ) -> Result<Vec<&'a str>, Error> {
        let ours = training.labels().ok_or(Error::NoLabels)?;
        let theirs = test.labels().ok_or(Error::NoLabels)?;
        if training.numbers().is_some() && test.numbers().is_some() {
            return Ok(Vec::new());
        }
        let codes =
            BTreeSet::from_iter(theirs.names().iter().filter_map(|class| ours.find_class(class)));
        let shared = Vec::from_iter(codes.into_iter().map(|code| &*ours.names()[code]));
        if shared.len() < 2 {
            let [training, test] = [ours, theirs].map(|labels| labels.names().to_vec());
            return Err(Error::FewSharedClasses { name: name.into(), training, test });
        }
        Ok(shared)
    }

    /// The ids and subjects of `test` are made distinct by its `name`. Columns are matched by theirs.
    pub fn new(training: &FeatureTable, test: &FeatureTable, name: &str) -> Result<Self, Error> {
        let shared_classes = Self::shared_classes(training, test, name)?;
        let mut findings = Vec::from_iter(namesakes([training, test]));
        let classes = training.labels().ok_or(Error::NoLabels)?;
        let whole =
            FeatureTable::concatenate(&[training, &marked(test, name, classes, &mut findings)?])
                .map_err(|cause| Error::OtherColumns { name: name.into(), cause })?;
        let labels = whole.or_unknown(whole.labels());
        let is_scored = |class: &&str| whole.numbers().is_some() || shared_classes.contains(class);
        let is_shared: Vec<bool> = labels.iter().map(is_scored).collect();
        let training_rows = is_shared[..training.ids().len()].iter().filter(|&&is| is).count();

        let originals = whole.filter(|row| is_shared[row]).originals();
        let (trained, tested) = originals.split_at(training_rows);
        let tested: BTreeSet<_> = tested.iter().collect();
        let copies = trained.iter().filter(|row| tested.contains(row)).count();
        if copies == training_rows || training.values() == test.values() {
            return Err(Error::CopyOfTraining { name: name.into() });
        }

        let mut notes = Vec::new();
        let unshared: BTreeSet<_> = labels.iter().filter(|class| !is_scored(class)).collect();
        if !unshared.is_empty() {
            let classes = list(unshared);
            notes.push(format!(
                "Only one corpus has these classes, so they are left out: {classes}."
            ));
        }
        if copies > 0 {
            notes.push(format!("Training rows left out because {name} has a copy: {copies}."));
        }
        findings.extend(notes.into_iter().map(|note| Finding::new(Code::CrossCorpus, note)));
        Ok(Self { name: name.into(), whole, is_shared, training_rows, findings })
    }

    /// Both corpora, with all their classes. Anything that learns from unlabelled test rows must
    /// see all of these, since it takes the labels to tell which are shared.
    pub fn whole(&self) -> &FeatureTable {
        &self.whole
    }

    /// The rows to score, out of [`whole`](Self::whole) or a transform of it.
    pub fn shared(&self, whole: &FeatureTable) -> FeatureTable {
        whole.filter(|row| self.is_shared.get(row) == Some(&true))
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
