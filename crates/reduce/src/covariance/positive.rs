//! Functions of covariance matrices.

use learn_core::{Error, map_jobs};
use ndarray::Array2;

use crate::eigen;

/// An eigenvalue counts as at least this share of the largest, so that it has a logarithm.
pub(super) const LEAST_EIGENVALUE: f64 = 1e-12;
const MAX_ITERATIONS: usize = 10;
/// The mean is found once a step moves it by less than this.
const TOLERANCE: f64 = 1e-3;

/// The product `a` × `b`. For matrices of a few channels, plain loops are faster than preparing a blocked product.
pub(super) fn times(a: &Array2<f64>, b: &Array2<f64>) -> Array2<f64> {
    const FEW: usize = 24;
    let (true, Some(left), Some(right)) =
        (a.nrows() <= FEW && !a.is_empty() && !b.is_empty(), a.as_slice(), b.as_slice())
    else {
        return a.dot(b);
    };
    let mut product = vec![0.0; a.nrows() * b.ncols()];
    for (sums, factors) in product.chunks_exact_mut(b.ncols()).zip(left.chunks_exact(a.ncols())) {
        for (factor, row) in factors.iter().zip(right.chunks_exact(b.ncols())) {
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += factor * value);
        }
    }
    Array2::from_shape_vec((a.nrows(), b.ncols()), product).unwrap_or_default()
}

/// The transpose of `rows`, laid out for [`times`].
pub(super) fn transposed(rows: &Array2<f64>) -> Array2<f64> {
    Array2::from_shape_fn((rows.ncols(), rows.nrows()), |(row, column)| rows[[column, row]])
}

/// The symmetric matrix with the same eigenvectors, and with `change` made to each eigenvalue.
fn with_eigenvalues(
    square: &Array2<f64>,
    change: impl Fn(f64) -> f64,
) -> Result<Array2<f64>, Error> {
    let (values, vectors) = eigen::symmetric(square)?;
    let values = values.mapv_into(change);
    let scaled = Array2::from_shape_fn(vectors.dim(), |(axis, channel)| {
        values[axis] * vectors[[channel, axis]]
    });
    Ok(times(&vectors, &scaled))
}

/// Like [`with_eigenvalues`], but first raises a covariance matrix's eigenvalues above 0.
pub(super) fn of_positive(
    square: &Array2<f64>,
    change: impl Fn(f64) -> f64,
) -> Result<Array2<f64>, Error> {
    let least = (LEAST_EIGENVALUE * square.diag().sum()).max(f64::MIN_POSITIVE.sqrt());
    with_eigenvalues(square, |value| change(value.max(least)))
}

/// The inverse square root of `square`. Multiplying `square` by it on both sides gives the
/// identity.
pub(super) fn whitening(square: &Array2<f64>) -> Result<Array2<f64>, Error> {
    of_positive(square, |value| value.sqrt().recip())
}

/// The logarithm of `square`, relative to the matrix that has this `whitening`.
pub(super) fn logarithm(
    whitening: &Array2<f64>,
    square: &Array2<f64>,
) -> Result<Array2<f64>, Error> {
    of_positive(&times(&times(whitening, square), whitening), f64::ln)
}

/// `square`, drawn by `shrinkage` towards a multiple of the identity.
pub(super) fn shrunk(mut square: Array2<f64>, shrinkage: f64) -> Array2<f64> {
    let level = square.diag().sum() / square.nrows() as f64;
    square *= 1.0 - shrinkage;
    square.diag_mut().map_inplace(|variance| *variance += shrinkage * level);
    square
}

/// The matrix that is nearest to all the `squares` by Riemannian distance. The search starts at `mean`.
pub(super) fn geometric_mean(
    squares: &[Array2<f64>],
    mut mean: Array2<f64>,
) -> Result<Array2<f64>, Error> {
    for _ in 0..MAX_ITERATIONS {
        let whitening = whitening(&mean)?;
        let mut step = Array2::zeros(mean.dim());
        for point in map_jobs(squares.len(), |row| logarithm(&whitening, &squares[row])) {
            step.scaled_add(1.0 / squares.len() as f64, &point?);
        }
        let root = of_positive(&mean, f64::sqrt)?;
        mean = root.dot(&with_eigenvalues(&step, f64::exp)?).dot(&root);
        if step.pow2().sum().sqrt() < TOLERANCE {
            break;
        }
    }
    Ok(mean)
}
