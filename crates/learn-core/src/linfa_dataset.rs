//! A [`FeatureTable`] as linfa's `Dataset`, and back.

use linfa::Dataset;
use ndarray::{Array1, Ix1};

use crate::{Categories, Error, FeatureTable};

/// The values, the columns' names, and each row's label, which is empty if it is unknown. A
/// `Dataset` has no place for ids and subjects, so linfa's own folds do not hold subjects out.
impl From<&FeatureTable> for Dataset<f64, String, Ix1> {
    fn from(table: &FeatureTable) -> Self {
        let labels = Array1::from(table.label_texts());
        Dataset::new(table.values().to_owned(), labels).with_feature_names(table.columns().to_vec())
    }
}

/// Rows are numbered from 0, and columns that have no names are called `x0`, `x1` and so on.
/// A table has no weights for its rows, so a dataset with unequal ones is refused.
impl<Label: ToString> TryFrom<&Dataset<f64, Label, Ix1>> for FeatureTable {
    type Error = Error;

    fn try_from(dataset: &Dataset<f64, Label, Ix1>) -> Result<Self, Error> {
        let weights = &dataset.weights;
        let are_equal = weights.iter().all(|weight| Some(weight) == weights.first());
        Error::require(are_equal, "the rows' weight", "unequal", "equal; use class weights")?;
        let (rows, width) = dataset.records.dim();
        let mut columns = dataset.feature_names().to_vec();
        if columns.is_empty() {
            columns = (0..width).map(|column| format!("x{column}")).collect();
        }
        let ids = (0..rows).map(|row| row.to_string()).collect();
        let labels = Categories::new(dataset.targets.iter().map(Label::to_string));
        Self::new(ids, columns, dataset.records.clone())?.with_labels(labels)
    }
}
