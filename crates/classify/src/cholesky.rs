//! Solving with a symmetric, positive definite matrix, by its Cholesky factor.

use nalgebra::DMatrix;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, s};

/// nalgebra factors squares of this side. The rest of the work is matrix products, which run several times as fast.
const BLOCK: usize = 32;

/// The lower triangular L for which L Lᵀ is a given square.
pub(crate) struct Cholesky {
    /// Only what lies below the diagonal's blocks has meaning.
    lower: Array2<f64>,
    /// The inverse of each block on the diagonal of L.
    inverses: Vec<Array2<f64>>,
}

impl Cholesky {
    /// Gives `None` unless the `square` is positive definite.
    pub(crate) fn new(square: Array2<f64>) -> Option<Self> {
        let size = square.nrows();
        let mut lower = square;
        let mut inverses = Vec::new();
        for start in (0..size).step_by(BLOCK) {
            let end = size.min(start + BLOCK);
            let (done, mut strip) =
                lower.multi_slice_mut((s![start.., ..start], s![start.., start..end]));
            general_mat_mul(-1.0, &done, &done.slice(s![..end - start, ..]).t(), 1.0, &mut strip);
            let inverse = inverse_of_factor(strip.slice(s![..end - start, ..]))?;
            strip.assign(&strip.dot(&inverse.t()));
            inverses.push(inverse);
        }
        Some(Self { lower, inverses })
    }

    /// L⁻¹ `targets`.
    pub(crate) fn divide(&self, mut targets: Array2<f64>) -> Array2<f64> {
        for (index, inverse) in self.inverses.iter().enumerate() {
            let start = index * BLOCK;
            let end = start + inverse.nrows();
            let (solved, mut block) =
                targets.multi_slice_mut((s![..start, ..], s![start..end, ..]));
            general_mat_mul(
                -1.0,
                &self.lower.slice(s![start..end, ..start]),
                &solved,
                1.0,
                &mut block,
            );
            block.assign(&inverse.dot(&block));
        }
        targets
    }

    /// (L Lᵀ)⁻¹ `targets`.
    pub(crate) fn solve(&self, targets: Array2<f64>) -> Array2<f64> {
        let mut targets = self.divide(targets);
        for (index, inverse) in self.inverses.iter().enumerate().rev() {
            let start = index * BLOCK;
            let end = start + inverse.nrows();
            let (mut block, solved) = targets.multi_slice_mut((s![start..end, ..], s![end.., ..]));
            general_mat_mul(
                -1.0,
                &self.lower.slice(s![end.., start..end]).t(),
                &solved,
                1.0,
                &mut block,
            );
            block.assign(&inverse.t().dot(&block));
        }
        targets
    }
}

fn inverse_of_factor(square: ArrayView2<'_, f64>) -> Option<Array2<f64>> {
    let size = square.nrows();
    let factor = DMatrix::from_fn(size, size, |row, column| square[[row, column]]).cholesky()?;
    let inverse = factor.l_dirty().solve_lower_triangular(&DMatrix::identity(size, size))?;
    Some(Array2::from_shape_fn((size, size), |at| inverse[at]))
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn it_solves_and_whitens_across_blocks() {
        let mut rng = learn_core::seeded(0, 0);
        for size in [1, BLOCK, 2 * BLOCK + 7] {
            let rows = Array2::from_shape_fn((size + 3, size), |_| rng.gen_range(-1.0..1.0));
            let square = rows.t().dot(&rows);
            let factor = Cholesky::new(square.clone()).unwrap();
            let targets = rows.t().to_owned();
            let solved = factor.solve(targets.clone());
            assert!((square.dot(&solved) - &targets).iter().all(|gap| gap.abs() < 1e-9));
            let white = factor.divide(targets);
            let gaps = white.dot(&white.t()) - Array2::<f64>::eye(size);
            assert!(gaps.iter().all(|gap| gap.abs() < 1e-9));
        }
    }

    #[test]
    fn a_negative_direction_in_a_later_block_is_refused() {
        let mut square = Array2::eye(BLOCK + 2);
        square[[BLOCK + 1, 0]] = 2.0;
        square[[0, BLOCK + 1]] = 2.0;
        assert!(Cholesky::new(square).is_none());
    }
}
