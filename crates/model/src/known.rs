//! What is known of a new person's rows.

use learn_core::{Categories, Code, Error, FeatureTable, Finding, Task, class_key};

/// What is known of the rows that a model is adapted on. A class is a position among the model's.
#[derive(Debug, Clone, PartialEq)]
pub enum Known {
    /// They have a mix of the classes. This is the class of each row for which that is known.
    Labels(Vec<Option<usize>>),
    /// They are all of this class, such as calm speech.
    Baseline(usize),
    /// They are for a model of numbers. This is each row's, or NaN if that is unknown.
    Numbers(Vec<f64>),
}

impl Known {
    /// The rows of `table` that are of no other class than a model's `classes`, and their labels if it
    /// `uses_labels`. A model's own predictions, which `findings` tell of, are no labels.
    pub fn labels_in(
        table: FeatureTable,
        classes: &[String],
        uses_labels: bool,
        findings: &mut Vec<Finding>,
    ) -> Result<(FeatureTable, Self), Error> {
        let are_predicted = findings.iter().any(|finding| finding.code == Code::PredictedLabels);
        findings.retain(|finding| finding.code != Code::PredictedLabels);
        if uses_labels && are_predicted {
            let message = "Some labels are a model's predictions, so no label was learnt from.";
            findings.push(Finding::new(Code::Adapted, message));
        }
        let are_used = uses_labels && !are_predicted;
        if Task::of_model(classes) == Task::Numbers {
            let labels =
                table.labels().filter(|_| are_used).map(Categories::numbers).transpose()?;
            let numbers = labels.unwrap_or_else(|| vec![f64::NAN; table.ids().len()]);
            return Ok((table, Self::Numbers(numbers)));
        }
        let (table, mut labels) = table.with_labels_among(classes, findings);
        if !are_used {
            labels.fill(None);
        }
        Ok((table, Self::Labels(labels)))
    }

    /// A baseline of `class`, which must be among a model's `classes`.
    pub fn baseline(class: &str, classes: &[String]) -> Result<Self, Error> {
        Task::of_model(classes).check_has_classes("a baseline")?;
        Ok(Self::Baseline(Categories::new(classes).position_of_class(class)?))
    }

    /// The rows of `table` that are labelled as `class`, or not at all.
    pub fn baseline_rows(table: &FeatureTable, class: &str) -> FeatureTable {
        let labels = table.or_unknown(table.labels());
        table.filter(|row| labels[row].is_empty() || class_key(labels[row]) == class_key(class))
    }

    /// The number of rows that have a label of their own.
    pub fn labelled(&self) -> usize {
        match self {
            Self::Labels(labels) => labels.iter().flatten().count(),
            Self::Baseline(_) => 0,
            Self::Numbers(numbers) => numbers.iter().filter(|number| !number.is_nan()).count(),
        }
    }

    pub(crate) fn of_rows(&self, rows: &[usize]) -> Self {
        match self {
            Self::Labels(labels) => Self::Labels(rows.iter().map(|&row| labels[row]).collect()),
            Self::Baseline(_) => self.clone(),
            // A part of a model is only recentred. It is the whole that learns from numbers.
            Self::Numbers(_) => Self::Labels(vec![None; rows.len()]),
        }
    }
}
