use learn_core::Error;
use nalgebra::DMatrix;
use ndarray::{Array1, Array2};

/// The eigenvalues of a symmetric matrix, largest first, and their eigenvectors as columns.
pub(crate) fn symmetric(matrix: &Array2<f64>) -> Result<(Array1<f64>, Array2<f64>), Error> {
    let size = matrix.nrows();
    let eigen = DMatrix::from_iterator(size, size, matrix.iter().copied())
        .try_symmetric_eigen(f64::EPSILON, 1000 * size)
        .ok_or(Error::Numerical { what: "the eigenvalues", advice: "scale the columns" })?;
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let vectors =
        Array2::from_shape_fn((size, size), |(row, i)| eigen.eigenvectors[(row, order[i])]);
    Ok((order.iter().map(|&i| eigen.eigenvalues[i]).collect(), vectors))
}

/// +1 or −1, whichever makes the largest entry positive. It settles a direction's arbitrary sign.
pub(crate) fn sign(vector: ndarray::ArrayView1<'_, f64>) -> f64 {
    vector.fold(0.0f64, |top, &x| if x.abs() > top.abs() { x } else { top }).signum()
}
