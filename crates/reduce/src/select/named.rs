use learn_core::{Error, Fit, Training, is_part_of_name};
use serde::{Deserialize, Serialize};

use super::Selection;

/// Keeps columns by name. A pattern is a column's name, or any run of its parts between dots:
/// `layer1` and `layer1.x` match `a.layer1.x`, but `layer` does not.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Columns {
    /// Columns that match any of these are kept. If it is empty, all are.
    pub keep: Vec<String>,
    /// Columns that match any of these are dropped.
    pub drop: Vec<String>,
}

impl Fit for Columns {
    type Fitted = Selection;

    fn fit(&self, training: &Training) -> Result<Selection, Error> {
        let mut is_kept = vec![self.keep.is_empty(); training.values().ncols()];
        for pattern in &self.keep {
            for column in matching_columns(training.columns(), pattern)? {
                is_kept[column] = true;
            }
        }
        for pattern in &self.drop {
            for column in matching_columns(training.columns(), pattern)? {
                is_kept[column] = false;
            }
        }
        let kept: Vec<usize> = (0..is_kept.len()).filter(|&column| is_kept[column]).collect();
        Error::require(!kept.is_empty(), "the number of columns left", 0, "at least 1")?;
        let scores = is_kept.into_iter().map(f64::from).collect();
        Ok(Selection { kept, scores })
    }
}

/// The positions of the names that `pattern` matches. Fails if there are none.
fn matching_columns(names: &[String], pattern: &str) -> Result<Vec<usize>, Error> {
    let matches = |&column: &usize| is_part_of_name(pattern, &names[column]);
    let columns: Vec<usize> = (0..names.len()).filter(matches).collect();
    let allowed = "part of some column's name";
    Error::require(!columns.is_empty(), "a pattern of the `columns` step", pattern, allowed)?;
    Ok(columns)
}
