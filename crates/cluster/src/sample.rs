use learn_core::seeded;
use ndarray::{Array2, ArrayView2, Axis};

/// Some of the rows, drawn at random.
pub(crate) struct RowSample {
    /// Their positions among all rows.
    pub(crate) rows: Vec<usize>,
    pub(crate) values: Array2<f64>,
}

impl RowSample {
    pub(crate) fn draw(all: ArrayView2<'_, f64>, most: usize, seed: u64) -> Self {
        let mut rng = seeded(seed, 0);
        let size = all.nrows().min(most);
        let rows = rand::seq::index::sample(&mut rng, all.nrows(), size).into_vec();
        let values = all.select(Axis(0), &rows);
        Self { rows, values }
    }
}
