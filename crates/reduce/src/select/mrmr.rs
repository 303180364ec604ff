use learn_core::{Error, Fit, Training, Transform, matrix};
use ndarray::Array1;
use serde::{Deserialize, Serialize};

use super::anova::f_statistics;
use super::{KEEP, Selection, check_keep};
use crate::Standard;

/// Keeps an uncorrelated noise column from scoring without limit.
const LEAST_CORRELATION: f64 = 1e-3;
/// A column whose correlation with a pick is above this is a copy of it.
const COPY_CORRELATION: f64 = 1.0 - 1e-12;

/// Minimum redundancy, maximum relevance. Each pick has the highest F statistic divided by its
/// mean absolute correlation with the earlier picks. An exact copy of a pick is taken last.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mrmr {
    /// The number of columns to keep.
    pub keep: usize,
}

impl Default for Mrmr {
    fn default() -> Self {
        Self { keep: KEEP }
    }
}

impl Fit for Mrmr {
    type Fitted = Selection;

    fn check(&self) -> Result<(), Error> {
        check_keep(self.keep)
    }

    fn fit(&self, training: &Training) -> Result<Selection, Error> {
        self.check()?;
        let scores = f_statistics(training);
        let standard = Standard::default().fit(training)?.transform(training.values())?;
        let columns = standard.t().as_standard_layout().into_owned();
        let mut relevance = Array1::from(scores.clone());
        // It starts just above zero, so that relevance alone decides the first pick.
        let mut redundancy = Array1::from_elem(scores.len(), f64::MIN_POSITIVE.sqrt());
        let mut kept = Vec::new();
        while kept.len() < self.keep.min(scores.len()) {
            let pick = matrix::argmax(&relevance / &redundancy);
            kept.push(pick);
            let correlations = columns.dot(&columns.row(pick)) / columns.ncols() as f64;
            for (column, correlation) in correlations.into_iter().enumerate() {
                redundancy[column] += correlation.abs().max(LEAST_CORRELATION);
                if correlation.abs() > COPY_CORRELATION {
                    relevance[column] = relevance[column].min(0.0);
                }
            }
            relevance[pick] = f64::NEG_INFINITY;
        }
        Ok(Selection { kept, scores })
    }
}
