//! The parts that both encoders are built of. A row is a frame throughout.
//!
//! Nothing here depends on another clip or on the number of threads. Sums are made in a fixed order,
//! so processors with vectors of different widths round alike.

mod attention;
mod linear;
mod matrix;
mod quantised;
pub(crate) mod rows;

pub(crate) use attention::{Attention, RelativeKeys};
pub use linear::Precision;
pub(crate) use linear::{Linear, LinearWeights};
pub(crate) use matrix::Matrix;

use crate::Error;
use crate::weights::Weights;

/// Layer normalisation.
pub(crate) struct LayerNorm {
    gains: Vec<f32>,
    biases: Vec<f32>,
}

impl LayerNorm {
    /// Added to the variance, as in PyTorch.
    pub(crate) const EPSILON: f32 = 1e-5;

    pub(crate) fn load(weights: &mut Weights, name: &str, width: usize) -> Result<Self, Error> {
        let gains = weights.take(&format!("{name}.weight"), &[width])?;
        let biases = weights.take(&format!("{name}.bias"), &[width])?;
        Ok(Self { gains, biases })
    }

    pub(crate) fn apply(&self, mut states: Matrix) -> Matrix {
        states.change_rows(
            #[inline(always)]
            |_, row| {
                rows::standardise(row, Self::EPSILON);
                for (unit, (gain, bias)) in row.iter_mut().zip(self.gains.iter().zip(&self.biases))
                {
                    *unit = *unit * gain + bias;
                }
            },
        );
        states
    }
}

/// The function between the two halves of a [`FeedForward`].
#[derive(Clone, Copy)]
pub(crate) enum Activation {
    Gelu,
    Swish,
}

impl Activation {
    pub(crate) fn apply(self, mut states: Matrix) -> Matrix {
        states.change_rows(
            #[inline(always)]
            |_, row| match self {
                Self::Gelu => {
                    for unit in row {
                        *unit = rows::gelu(*unit);
                    }
                }
                Self::Swish => {
                    for unit in row {
                        *unit *= rows::sigmoid(*unit);
                    }
                }
            },
        );
        states
    }
}

/// Two dense layers, which take each frame alone.
pub(crate) struct FeedForward {
    pub(crate) widen: Linear,
    pub(crate) activation: Activation,
    pub(crate) narrow: Linear,
}

impl FeedForward {
    pub(crate) fn apply(&self, states: Matrix) -> Matrix {
        self.narrow.apply(self.activation.apply(self.widen.apply(states)))
    }
}
