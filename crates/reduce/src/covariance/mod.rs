//! Steps that work on covariance matrices.

mod csp;
mod layout;
mod positive;
mod recentring;
mod tangent;
mod xdawn;

pub use csp::{Csp, SpatialFilters};
use learn_core::Error;
pub use recentring::Recentring;
pub(crate) use recentring::whiten_matrices;
pub use tangent::{Tangent, TangentSpace};
pub use xdawn::{EvokedFilters, Xdawn};

const DEFAULT_SHRINKAGE: f64 = 0.01;

fn check_shrinkage(shrinkage: f64) -> Result<(), Error> {
    Error::require(shrinkage > 0.0 && shrinkage < 1.0, "shrinkage", shrinkage, "between 0 and 1")
}
