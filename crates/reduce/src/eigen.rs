use learn_core::Error;
use nalgebra::DMatrix;
use ndarray::{Array1, Array2, ArrayView1};

/// The solver gives up after this many iterations for each row of the matrix.
const ITERATIONS_PER_ROW: usize = 1000;

/// The eigenvalues of a symmetric matrix, largest first, and their eigenvectors as columns.
pub(crate) fn symmetric(matrix: &Array2<f64>) -> Result<(Array1<f64>, Array2<f64>), Error> {
    let size = matrix.nrows();
    let eigen = DMatrix::from_iterator(size, size, matrix.iter().copied())
        .try_symmetric_eigen(f64::EPSILON, ITERATIONS_PER_ROW * size)
        .ok_or(Error::Numerical { what: "the eigenvalues", advice: "scale the columns" })?;
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let vectors =
        Array2::from_shape_fn((size, size), |(row, i)| eigen.eigenvectors[(row, order[i])]);
    let values = order.iter().map(|&i| eigen.eigenvalues[i]).collect();
    Ok((values, vectors))
}

/// The sign of the entry of largest magnitude. Multiplying by it fixes an axis's arbitrary sign.
pub(crate) fn sign(vector: ArrayView1<'_, f64>) -> f64 {
    let largest = vector.fold(0.0f64, |top, &x| if x.abs() > top.abs() { x } else { top });
    largest.signum()
}
