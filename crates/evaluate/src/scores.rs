use serde::Serialize;

use crate::{Confusion, Rates, Roc, RocPoint};

impl Rates {
    /// The mean of `rates` with the given weights.
    pub fn average(rates: &[Self], weights: &[usize]) -> Self {
        let mean = |rate: fn(&Self) -> Option<f64>| {
            let mut sum = 0.0;
            let mut total_weight = 0.0;
            for (class_rates, &weight) in rates.iter().zip(weights) {
                if let Some(value) = rate(class_rates) {
                    sum += value * weight as f64;
                    total_weight += weight as f64;
                }
            }
            (total_weight > 0.0).then(|| sum / total_weight)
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
    /// The class's number of test rows.
    pub n: usize,
    /// The class's rates against the rest.
    #[serde(flatten)]
    pub rates: Rates,
    /// The area under its curve of precision against recall, if it has a ROC curve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub average_precision: Option<f64>,
    /// The class's ROC curve, if it and another class were both tested.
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
    /// The jκ index, for the heartbeat classes `N`, `S` and `V`: κ/2 plus an eighth of the sum of
    /// the sensitivities and precisions of `S` and `V`.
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
    /// Whether they are of no class, as those of numbers are.
    pub fn are_empty(&self) -> bool {
        self.classes.is_empty()
    }

    /// For each class that has a curve, the threshold that reaches `sensitivity`.
    pub fn thresholds_for(&self, sensitivity: f64) -> impl Iterator<Item = (&str, RocPoint)> {
        self.per_class.iter().filter_map(move |scores| {
            let point = scores.roc.as_ref()?.threshold_for(sensitivity)?;
            Some((scores.class.as_str(), point))
        })
    }

    /// Scores a confusion matrix. `rocs` holds each class's curve, and may be empty.
    pub fn new(classes: &[String], confusion: Confusion, mut rocs: Vec<Option<Roc>>) -> Self {
        let support = confusion.support();
        let mut rates = confusion.class_rates();
        rocs.resize(rates.len(), None);
        let mut per_class = Vec::new();
        for (index, roc) in rocs.into_iter().enumerate() {
            rates[index].roc_area = roc.as_ref().map(Roc::area);
            if let Some(class) = classes.get(index) {
                let class = class.clone();
                per_class.push(ClassScores {
                    class,
                    n: support[index],
                    rates: rates[index],
                    average_precision: roc.as_ref().map(Roc::average_precision),
                    roc,
                });
            }
        }

        let n = confusion.total();
        let kappa = confusion.kappa();
        let one_if_tested: Vec<usize> = support.iter().map(|&rows| rows.min(1)).collect();
        let tested_classes: usize = one_if_tested.iter().sum();
        let largest_class = support.iter().copied().max().unwrap_or(0);
        Self {
            n,
            classes: classes.to_vec(),
            accuracy: confusion.accuracy(),
            uar: confusion.uar(),
            chance_uar: 1.0 / tested_classes.max(1) as f64,
            chance_accuracy: largest_class as f64 / n.max(1) as f64,
            kappa,
            j_kappa: j_kappa(&per_class, kappa),
            weighted: Rates::average(&rates, &support),
            unweighted: Rates::average(&rates, &one_if_tested),
            per_class,
            confusion,
        }
    }
}

/// See [`Scores::j_kappa`]. It is `None` unless all three classes are there.
fn j_kappa(per_class: &[ClassScores], kappa: f64) -> Option<f64> {
    let rates_of = |name: &str| {
        per_class.iter().find(|scores| scores.class == name).map(|scores| scores.rates)
    };
    rates_of("N")?;
    let supraventricular = rates_of("S")?;
    let ventricular = rates_of("V")?;
    let j_index = (supraventricular.recall + supraventricular.precision)
        + (ventricular.recall + ventricular.precision);
    Some(kappa / 2.0 + j_index / 8.0)
}
