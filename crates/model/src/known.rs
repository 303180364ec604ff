//! What is known of a new person's rows.

use learn_core::{Categories, Code, Error, FeatureTable, Finding, class_key};

/// What is known of the rows that a model is adapted on. A class is a position among the model's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Known {
    /// They have a mix of the classes. This is the class of each row for which that is known.
    Labels(Vec<Option<usize>>),
    /// They are all of this class, such as calm speech.
    Baseline(usize),
}

impl Known {
    /// The rows of `table` that are of no other class than a model's `classes`, and their labels if it
    /// `uses_labels`. A model's own predictions, which `findings` tell of, are no labels.
    pub fn labels_in(
        table: FeatureTable,
        classes: &[String],
        uses_labels: bool,
        findings: &mut Vec<Finding>,
    ) -> (FeatureTable, Self) {
        let (table, mut labels) = table.with_labels_among(classes, findings);
        let are_predicted = findings.iter().any(|finding| finding.code == Code::PredictedLabels);
        findings.retain(|finding| finding.code != Code::PredictedLabels);
        if uses_labels && are_predicted {
            let message = "Some labels are a model's predictions, so no label was learnt from.";
            findings.push(Finding::new(Code::Adapted, message));
        }
        if !uses_labels || are_predicted {
            labels.fill(None);
        }
        (table, Self::Labels(labels))
    }

    /// A baseline of `class`, which must be among a model's `classes`.
    pub fn baseline(class: &str, classes: &[String]) -> Result<Self, Error> {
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
        }
    }

    pub(crate) fn of_rows(&self, rows: &[usize]) -> Self {
        match self {
            Self::Labels(labels) => Self::Labels(rows.iter().map(|&row| labels[row]).collect()),
            Self::Baseline(_) => self.clone(),
        }
    }
}
