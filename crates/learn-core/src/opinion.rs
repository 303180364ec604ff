use ndarray::{Array2, Axis};

use crate::Error;

/// The probabilities that something gives to some of a table's rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Opinion {
    /// The rows' numbers.
    pub rows: Vec<usize>,
    /// A probability for each of those rows and each class, or [a value and its reach](crate::Predict).
    pub probabilities: Array2<f64>,
}

impl Opinion {
    /// Adds an opinion on other rows, which must be over as many classes.
    pub fn append(&mut self, other: Self) -> Result<(), Error> {
        let wrong_width = Error::Shape {
            what: "classes",
            expected: self.probabilities.ncols(),
            found: other.probabilities.ncols(),
        };
        self.probabilities.append(Axis(0), other.probabilities.view()).map_err(|_| wrong_width)?;
        self.rows.extend(other.rows);
        Ok(())
    }

    /// Takes an opinion on a selection of a table's rows, and numbers its rows as the table does.
    /// Panics unless `selected` has every row that it speaks of.
    pub fn renumbered(mut self, selected: &[usize]) -> Self {
        for row in &mut self.rows {
            *row = selected[*row];
        }
        self
    }
}
