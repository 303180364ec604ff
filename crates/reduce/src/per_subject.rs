use learn_core::{
    Categories, Code, Error, FeatureTable, Finding, Fit, RowKey, Training, Transform,
};
use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::covariance::whiten_matrices;
use crate::{Impute, Standard};

/// With fewer rows than this, a subject's mean and deviation say more about the rows' classes than
/// about the subject.
const LEAST_ROWS_PER_SUBJECT: usize = 8;
/// Windows that share less than this many seconds only touch.
const OVERLAP_SLACK: f64 = 5e-4;

/// What is done to a table before it is split, and so to its test rows too.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Normalise {
    /// Nothing.
    #[default]
    None,
    /// See [`normalise_per_subject`].
    PerSpeaker,
}

impl Normalise {
    /// The notice that every result must carry. Gives `None` if nothing is normalised.
    pub fn notice(self) -> Option<Finding> {
        if self == Self::None {
            return None;
        }
        let message = "Per-speaker normalisation is on: each speaker's features are scaled by the \
                       mean and deviation of all their recordings, test recordings included, though \
                       not their labels. A new speaker must give several recordings with a mix of \
                       classes like that in training. Compare a score only with others that do the \
                       same.";
        Some(Finding::new(Code::PerSpeaker, message))
    }
}

/// Scales each subject's rows to mean 0 and deviation 1 in every column.
///
/// Unlike a [`Step`](crate::Step), this learns from test rows too: from their values, and never
/// their labels. A subject's result depends on that subject's rows alone.
pub fn normalise_per_subject(table: &FeatureTable) -> Result<FeatureTable, Error> {
    normalise(table, &[])
}

/// Like [`normalise_per_subject`], but a covariance matrix stays one. Each subject's are mixed so that their
/// geometric mean is the identity.
pub fn recentre_per_subject(table: &FeatureTable) -> Result<FeatureTable, Error> {
    normalise(table, table.columns())
}

/// Recentres any matrices that the columns' `names` show, and scales the rest.
fn normalise(table: &FeatureTable, names: &[String]) -> Result<FeatureTable, Error> {
    let needed = LEAST_ROWS_PER_SUBJECT;
    let Some(subjects) = table.subjects() else { return Err(Error::NoSubject { needed }) };
    let some_row_has_no_subject = subjects.find("").is_some();
    if some_row_has_no_subject {
        return Err(Error::NoSubject { needed });
    }
    let mut members = vec![Vec::new(); subjects.names().len()];
    for (row, &subject) in subjects.codes().iter().enumerate() {
        members[subject].push(row);
    }
    let keys: Vec<RowKey> = table.keys().collect();
    for (subject, rows) in subjects.names().iter().zip(&members) {
        let found = separate_rows(rows.iter().map(|&row| &keys[row]));
        if found < needed {
            return Err(Error::TooFewRows { subject: subject.clone(), found, needed });
        }
    }
    let mut values = table.values().to_owned();
    let mut degraded = table.degraded().to_vec();
    for rows in &members {
        scale_together(&mut values, rows, names)?;
        // Each version stands for all of a subject's recordings having been made that way.
        for version in &mut degraded {
            let present = Vec::from_iter(rows.iter().copied().filter(|&row| version.has(row)));
            if !present.is_empty() {
                scale_together(&mut version.values, &present, names)?;
            }
        }
    }
    table.clone().with_values(values)?.with_degraded(degraded)
}

/// Scales these `rows` of `values` by their own means and deviations.
fn scale_together(values: &mut Array2<f64>, rows: &[usize], names: &[String]) -> Result<(), Error> {
    // Missing values stand at their median while the scale is found, and then stay missing.
    let raw = values.select(Axis(0), rows);
    let training = Training::with_missing(raw.clone(), &Categories::new(vec![""; rows.len()]))?;
    let filled = training.transformed(&Impute {}.fit(&training)?)?;
    let mut scaled = Standard::default().fit(&filled)?.transform(filled.values())?;
    scaled.zip_mut_with(&raw, |scaled, raw| {
        if raw.is_nan() {
            *scaled = *raw;
        }
    });
    whiten_matrices(names, raw.view(), &mut scaled)?;
    for (&row, scaled) in rows.iter().zip(scaled.rows()) {
        values.row_mut(row).assign(&scaled);
    }
    Ok(())
}

/// The number of rows, without the windows that overlap the last one counted.
fn separate_rows<'a>(keys: impl Iterator<Item = &'a RowKey>) -> usize {
    let mut count = 0;
    let mut last: Option<&RowKey> = None;
    for key in keys {
        if !last.is_some_and(|last| overlap(last, key)) {
            count += 1;
            last = Some(key);
        }
    }
    count
}

fn overlap(earlier: &RowKey, later: &RowKey) -> bool {
    let (Some(first), Some(second)) = (&earlier.span, &later.span) else { return false };
    earlier.recording == later.recording && second.start < first.end - OVERLAP_SLACK
}
