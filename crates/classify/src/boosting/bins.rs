//! Columns, with each value replaced by the number of its bin.

use learn_core::map_jobs;
use ndarray::ArrayView2;

/// The most bins of a column, so that a bin's number is one byte.
pub(super) const MAX_BINS: usize = 256;

/// One column.
pub(super) struct Binned {
    /// Bin `b` holds the values above edge `b - 1`, up to edge `b`. The last has no upper edge.
    pub(super) edges: Vec<f64>,
    /// Each row's bin.
    pub(super) bins: Vec<u8>,
}

impl Binned {
    /// Each of the columns, in up to `most` bins that hold about as many rows each.
    pub(super) fn columns(values: ArrayView2<'_, f64>, most: usize) -> Vec<Self> {
        map_jobs(values.ncols(), |column| Self::new(&values.column(column).to_vec(), most))
    }

    fn new(values: &[f64], most: usize) -> Self {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        // The positions at which a new value starts.
        let starts = Vec::from_iter((1..sorted.len()).filter(|&at| sorted[at - 1] < sorted[at]));
        let mut cuts = starts.clone();
        if starts.len() >= most {
            let first_from = |bin: usize| {
                starts[starts
                    .partition_point(|&at| at < bin * sorted.len() / most)
                    .min(starts.len() - 1)]
            };
            cuts = (1..most).map(first_from).collect();
            cuts.dedup();
        }
        // Rounding must not carry an edge up to the higher of its two values.
        let edge = |&at: &usize| sorted[at - 1].midpoint(sorted[at]).min(sorted[at].next_down());
        let edges = Vec::from_iter(cuts.iter().map(edge));
        let bin = |value: &f64| edges.partition_point(|edge| edge < value) as u8;
        Self { bins: values.iter().map(bin).collect(), edges }
    }
}
