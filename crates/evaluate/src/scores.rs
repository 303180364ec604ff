use serde::Serialize;

use crate::{Confusion, Roc, RocPoint};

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
    /// The share of other rows that were not.
    pub specificity: f64,
    /// The area under the ROC curve, where there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roc_area: Option<f64>,
}

impl Rates {
    /// The mean of `rates` with the given weights.
    pub fn average(rates: &[Self], weights: &[usize]) -> Self {
        let mean = |rate: fn(&Self) -> Option<f64>| {
            let terms = rates.iter().zip(weights).filter_map(|(r, &w)| Some((rate(r)?, w as f64)));
            let (sum, total) = terms.fold((0.0, 0.0), |(s, t), (r, w)| (s + r * w, t + w));
            (total > 0.0).then(|| sum / total)
        };
        Self {
            recall: mean(|r| Some(r.recall)).unwrap_or(0.0),
            precision: mean(|r| Some(r.precision)).unwrap_or(0.0),
            f_measure: mean(|r| Some(r.f_measure)).unwrap_or(0.0),
            tp_rate: mean(|r| Some(r.tp_rate)).unwrap_or(0.0),
            fp_rate: mean(|r| Some(r.fp_rate)).unwrap_or(0.0),
            specificity: mean(|r| Some(r.specificity)).unwrap_or(0.0),
            roc_area: mean(|r| r.roc_area),
        }
    }
}

/// How one class fared.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ClassScores {
    /// The class.
    pub class: String,
    /// Its number of test rows.
    pub n: usize,
    /// Its rates against the rest.
    #[serde(flatten)]
    pub rates: Rates,
    /// Its ROC curve, if it and another class were both tested.
    #[serde(skip)]
    pub roc: Option<Roc>,
}

/// Scores pooled over every tested row.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Scores {
    /// The number of rows tested.
    pub n: usize,
    /// The classes, in the order of `confusion`.
    pub classes: Vec<String>,
    /// Truth in rows, predictions in columns.
    pub confusion: Confusion,
    /// The share of rows that were right.
    pub accuracy: f64,
    /// Unweighted average recall.
    pub uar: f64,
    /// The UAR of guessing.
    pub chance_uar: f64,
    /// The accuracy of always naming the commonest class.
    pub chance_accuracy: f64,
    /// Cohen's kappa.
    pub kappa: f64,
    /// For heartbeat classes: κ/2 plus an eighth of the sensitivities and precisions of `S` and `V`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub j_kappa: Option<f64>,
    /// Rates averaged by class size, as Weka and the paper give them.
    pub weighted: Rates,
    /// Rates averaged with every tested class counting alike.
    pub unweighted: Rates,
    /// Each class's rates.
    pub per_class: Vec<ClassScores>,
}

impl Scores {
    /// For each class that has a curve, the threshold that reaches `sensitivity`.
    pub fn thresholds_for(&self, sensitivity: f64) -> impl Iterator<Item = (&str, RocPoint)> {
        self.per_class
            .iter()
            .filter_map(move |c| Some((&*c.class, c.roc.as_ref()?.threshold_for(sensitivity)?)))
    }

    /// Scores a confusion matrix. `rocs` holds each class's curve, and may be empty.
    pub fn new(classes: &[String], confusion: Confusion, mut rocs: Vec<Option<Roc>>) -> Self {
        let support = confusion.support();
        let tested: Vec<usize> = support.iter().map(|&n| n.min(1)).collect();
        let mut rates = confusion.class_rates();
        rocs.resize(rates.len(), None);
        rates.iter_mut().zip(&rocs).for_each(|(r, roc)| r.roc_area = roc.as_ref().map(Roc::area));
        let per_class = classes.iter().zip(&support).zip(&rates).zip(rocs);
        let n = confusion.total();
        let both = |name: &str| {
            rates
                .get(classes.iter().position(|class| class == name)?)
                .map(|r| r.recall + r.precision)
        };
        Self {
            n,
            classes: classes.to_vec(),
            accuracy: confusion.accuracy(),
            uar: confusion.uar(),
            chance_uar: 1.0 / tested.iter().sum::<usize>().max(1) as f64,
            chance_accuracy: support.iter().max().map_or(0.0, |&most| most as f64)
                / n.max(1) as f64,
            kappa: confusion.kappa(),
            j_kappa: both("N")
                .and(both("S"))
                .zip(both("V"))
                .map(|(s, v)| confusion.kappa() / 2.0 + (s + v) / 8.0),
            weighted: Rates::average(&rates, &support),
            unweighted: Rates::average(&rates, &tested),
            per_class: per_class
                .map(|(((class, &n), &rates), roc)| ClassScores {
                    class: class.clone(),
                    n,
                    rates,
                    roc,
                })
                .collect(),
            confusion,
        }
    }
}
