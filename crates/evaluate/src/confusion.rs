use learn_core::Error;
use serde::Serialize;

/// Counts of true class (rows) against predicted class (columns).
///
/// A ratio with nothing to divide by is 0, so no score is ever NaN.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Confusion(Vec<Vec<usize>>);

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl Confusion {
    /// Takes a square matrix of counts.
    pub fn new(counts: Vec<Vec<usize>>) -> Result<Self, Error> {
        for row in &counts {
            Error::same_size("columns", counts.len(), row.len())?;
        }
        Ok(Self(counts))
    }

    /// Counts pairs of true and predicted class, each below `classes`.
    pub fn tally(
        classes: usize,
        pairs: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self, Error> {
        let mut counts = vec![vec![0; classes]; classes];
        for (truth, predicted) in pairs {
            let class = truth.max(predicted);
            Error::require(class < classes, "a class", class, format_args!("below {classes}"))?;
            counts[truth][predicted] += 1;
        }
        Ok(Self(counts))
    }

    /// The counts, a row for each true class.
    pub fn rows(&self) -> &[Vec<usize>] {
        &self.0
    }

    /// The number of predictions.
    pub fn total(&self) -> usize {
        self.0.iter().flatten().sum()
    }

    /// The number of rows of each true class.
    pub fn support(&self) -> Vec<usize> {
        self.0.iter().map(|row| row.iter().sum()).collect()
    }

    /// The number of rows that were predicted to be of `class`.
    fn predicted(&self, class: usize) -> usize {
        self.0.iter().map(|row| row[class]).sum()
    }

    /// The share of predictions that are right.
    pub fn accuracy(&self) -> f64 {
        let hits = self.0.iter().enumerate().map(|(class, row)| row[class]).sum();
        ratio(hits, self.total())
    }

    /// Unweighted average recall, over the classes that occur.
    pub fn uar(&self) -> f64 {
        let mut recalls = Vec::new();
        for (class, support) in self.support().into_iter().enumerate() {
            if support > 0 {
                recalls.push(ratio(self.0[class][class], support));
            }
        }
        recalls.iter().sum::<f64>() / recalls.len().max(1) as f64
    }

    /// Cohen's kappa: agreement beyond what the class sizes alone would give.
    pub fn kappa(&self) -> f64 {
        let total = self.total();
        let mut chance = 0.0;
        for (class, support) in self.support().into_iter().enumerate() {
            chance += ratio(support, total) * ratio(self.predicted(class), total);
        }
        if chance < 1.0 { (self.accuracy() - chance) / (1.0 - chance) } else { 0.0 }
    }

    /// Each class against the rest. A matrix holds no ROC areas, so those are left out.
    pub(crate) fn class_rates(&self) -> Vec<Rates> {
        let total = self.total();
        let rates = |(class, support): (usize, usize)| {
            let hits = self.0[class][class];
            let predicted = self.predicted(class);
            let recall = ratio(hits, support);
            let fp_rate = ratio(predicted - hits, total - support);
            Rates {
                recall,
                precision: ratio(hits, predicted),
                f_measure: ratio(2 * hits, support + predicted),
                tp_rate: recall,
                fp_rate,
                specificity: 1.0 - fp_rate,
                roc_area: None,
            }
        };
        self.support().into_iter().enumerate().map(rates).collect()
    }
}

/// The rates of one class against the rest, or an average of them. All are fractions.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Rates {
    /// The share of the class that was found, also called sensitivity.
    pub recall: f64,
    /// The share of the class's predictions that were right.
    pub precision: f64,
    /// The harmonic mean of precision and recall, also called F1.
    pub f_measure: f64,
    /// The same as recall.
    pub tp_rate: f64,
    /// The share of other rows that were taken for the class.
    pub fp_rate: f64,
    /// The share of other rows that were not taken for the class.
    pub specificity: f64,
    /// The area under the ROC curve, where there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roc_area: Option<f64>,
}
