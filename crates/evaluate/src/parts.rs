//! The scores of groups of rows, such as women's and men's, and whether they differ.

use std::collections::BTreeSet;

use learn_core::{Categories, FeatureTable};
use serde::Serialize;

use crate::uncertainty::Designs;
use crate::{Brief, Comparison, Error, Interval, Predictions, Screening, Share};

/// With more values than this, such as ages, each has too few rows for an interval or a test.
const MAX_TESTED_VALUES: usize = 100;

/// How the rows that share a value, such as one site's, fared.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PartScores {
    /// The value. It is empty for the rows that have none.
    pub value: String,
    /// The number of rows that have the value.
    pub n: usize,
    /// The number of people whose rows those are, if subjects are known.
    pub subjects: Option<usize>,
    /// Their scores.
    #[serde(flatten)]
    pub brief: Brief,
    /// The interval for the score, unless the rows are all of one subject or recording.
    pub interval: Option<Interval>,
    /// How far its score is above that of the rows with other values, over the classes that both have. Each
    /// side needs two subjects or recordings.
    pub against_rest: Option<Comparison>,
    /// The sensitivity, if the models have a threshold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sensitivity: Option<Share>,
    /// The specificity, if the models have a threshold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub specificity: Option<Share>,
}

impl PartScores {
    /// The scores for each of `values`, which has one for each row of `table`.
    pub(crate) fn of_each(
        table: &FeatureTable,
        tested: &Predictions,
        values: &Categories,
    ) -> Result<Vec<Self>, Error> {
        let parts = tested.parts(values)?;
        let designs = Designs::new(table, tested);
        let mut all = Vec::new();
        for (value, members) in &parts {
            let count_people = |subjects: &Categories| {
                BTreeSet::from_iter(
                    members.iter().map(|&index| subjects.codes()[tested.rows[index]]),
                )
                .len()
            };
            let mut scores = Self {
                value: (*value).clone(),
                n: members.len(),
                subjects: table.subjects().map(count_people),
                brief: tested.brief_at(members)?,
                interval: None,
                against_rest: None,
                sensitivity: None,
                specificity: None,
            };
            if parts.len() <= MAX_TESTED_VALUES {
                let others = parts.iter().filter(|(other, _)| other != value && !other.is_empty());
                let rest = Vec::from_iter(others.flat_map(|(_, members)| members).copied());
                scores.interval = designs.score_interval(members);
                scores.against_rest =
                    designs.difference(members, &rest).filter(|_| !value.is_empty());
                [scores.sensitivity, scores.specificity] =
                    Screening::rates_among(&designs, tested, members);
            }
            all.push(scores);
        }
        Ok(all)
    }
}
