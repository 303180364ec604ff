use learn_core::{Error, Fit, Training};
use serde::{Deserialize, Serialize};

use super::Selection;

/// Keeps columns by name. A pattern is a column's name, or any run of its parts between dots.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Columns {
    /// The columns that any of these fit are kept. If it is empty, all are.
    pub keep: Vec<String>,
    /// The columns that any of these fit are dropped.
    pub drop: Vec<String>,
}

impl Fit for Columns {
    type Fitted = Selection;

    fn fit(&self, training: &Training) -> Result<Selection, Error> {
        let names: Vec<String> =
            training.columns().iter().map(|name| format!(".{name}.")).collect();
        let mut scores = vec![f64::from(self.keep.is_empty()); training.values().ncols()];
        for (pattern, score) in
            self.keep.iter().map(|p| (p, 1.0)).chain(self.drop.iter().map(|p| (p, 0.0)))
        {
            let part = format!(".{pattern}.");
            let fitting = scores.iter_mut().zip(&names).filter(|(_, name)| name.contains(&part));
            let count = fitting.map(|(own, _)| *own = score).count();
            Error::require(
                count > 0,
                "a pattern of the `columns` step",
                pattern,
                "part of some column's name",
            )?;
        }
        let kept: Vec<usize> = (0..scores.len()).filter(|&column| scores[column] > 0.0).collect();
        Error::require(!kept.is_empty(), "the number of columns left", 0, "at least 1")?;
        Ok(Selection { kept, scores })
    }
}
