//! Dense layers.

use rten_gemm::{GemmExecutor, GemmInputB, PackedBMatrix};
use serde::{Deserialize, Serialize};

use super::Matrix;
use super::quantised::Quantised;
use crate::Error;
use crate::weights::Weights;

/// The numbers that an encoder's large matrix products are made in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// Bytes, which are several times as fast and take a quarter of the memory.
    Int8,
    /// Single precision, as the model was published.
    F32,
}

/// A dense layer's numbers, as they are stored.
pub(crate) struct LinearWeights {
    /// A row for each output.
    matrix: Matrix,
    biases: Vec<f32>,
}

impl LinearWeights {
    /// `shape` is outputs × inputs, and then × taps for a convolution.
    pub(crate) fn load(weights: &mut Weights, name: &str, shape: &[usize]) -> Result<Self, Error> {
        let unbiased = Self::load_unbiased(weights, name, shape)?;
        Ok(Self { biases: weights.take(&format!("{name}.bias"), &shape[..1])?, ..unbiased })
    }

    /// Works like [`load`](Self::load), for a layer that has no biases.
    pub(crate) fn load_unbiased(
        weights: &mut Weights,
        name: &str,
        shape: &[usize],
    ) -> Result<Self, Error> {
        let values = weights.take(&format!("{name}.weight"), shape)?;
        let matrix = Matrix::new(values, shape[1..].iter().product());
        Ok(Self { biases: vec![0.0; matrix.height()], matrix })
    }

    /// One layer that gives its own outputs, and then those of `other`, which has the same inputs.
    pub(crate) fn followed_by(mut self, other: Self) -> Self {
        self.matrix.append(other.matrix);
        self.biases.extend(other.biases);
        self
    }

    /// Lays the numbers out for fast products.
    pub(crate) fn prepare(self, precision: Precision) -> Linear {
        let Self { matrix, biases } = self;
        match precision {
            Precision::Int8 => Linear::Bytes(Quantised::new(matrix, biases)),
            Precision::F32 => {
                let packed = GemmExecutor::<f32>::new().prepack_b(matrix.view().transposed());
                Linear::Floats { packed, biases }
            }
        }
    }
}

/// A dense layer that is ready to run.
pub(crate) enum Linear {
    Floats { packed: PackedBMatrix<f32>, biases: Vec<f32> },
    Bytes(Quantised),
}

impl Linear {
    pub(crate) fn apply(&self, inputs: Matrix) -> Matrix {
        let (packed, biases) = match self {
            Self::Bytes(layer) => return layer.apply(inputs),
            Self::Floats { packed, biases } => (packed, biases),
        };
        let mut outputs = Matrix::product(inputs.view(), GemmInputB::Packed(packed));
        outputs.change_rows(
            #[inline(always)]
            |_, row| {
                for (output, bias) in row.iter_mut().zip(biases) {
                    *output += bias;
                }
            },
        );
        outputs
    }
}
