//! The convolution in a conformer layer.

use crate::layers::{Activation, LayerNorm, Linear, LinearWeights, Matrix, rows};
use crate::weights::Weights;
use crate::{Error, Precision};

/// A gate, a filter over each channel's past, and a dense layer.
pub(super) struct Convolution {
    /// Gives each frame's values, and then their gates.
    gating: Linear,
    /// A row for each delay, from none up, with a weight for each channel.
    filters: Matrix,
    filtered_norm: LayerNorm,
    output: Linear,
}

impl Convolution {
    pub(super) fn load(
        weights: &mut Weights,
        name: &str,
        width: usize,
        taps: usize,
        precision: Precision,
    ) -> Result<Self, Error> {
        let name = |part: &str| format!("{name}.{part}");
        let gating = LinearWeights::load_unbiased(
            weights,
            &name("pointwise_conv1"),
            &[2 * width, width, 1],
        )?;
        let by_channel = weights.take(&name("depthwise_conv.weight"), &[width, 1, taps])?;
        let filtered_norm = LayerNorm::load(weights, &name("depthwise_layer_norm"), width)?;
        let output =
            LinearWeights::load_unbiased(weights, &name("pointwise_conv2"), &[width, width, 1])?;

        let mut filters = Matrix::zeros(taps, width);
        filters.change_rows(|delay, row| {
            for (weight, filter) in row.iter_mut().zip(by_channel.chunks_exact(taps)) {
                *weight = filter[taps - 1 - delay];
            }
        });
        Ok(Self {
            gating: gating.prepare(precision),
            filters,
            filtered_norm,
            output: output.prepare(precision),
        })
    }

    pub(super) fn apply(&self, states: Matrix) -> Matrix {
        let filtered = self.filtered(&gated(&self.gating.apply(states)));
        self.output.apply(Activation::Swish.apply(self.filtered_norm.apply(filtered)))
    }

    fn filtered(&self, states: &Matrix) -> Matrix {
        let mut filtered = Matrix::zeros(states.height(), states.width());
        filtered.change_rows(
            #[inline(always)]
            |frame, sums| {
                for delay in 0..self.filters.height().min(frame + 1) {
                    let terms = states.row(frame - delay).iter().zip(self.filters.row(delay));
                    for (sum, (unit, weight)) in sums.iter_mut().zip(terms) {
                        *sum += unit * weight;
                    }
                }
            },
        );
        filtered
    }
}

/// The first half of each row, times the sigmoid of the second.
fn gated(states: &Matrix) -> Matrix {
    let mut gated = Matrix::zeros(states.height(), states.width() / 2);
    gated.change_rows(
        #[inline(always)]
        |frame, row| {
            let (values, gates) = states.row(frame).split_at(row.len());
            for (unit, (value, &gate)) in row.iter_mut().zip(values.iter().zip(gates)) {
                *unit = value * rows::sigmoid(gate);
            }
        },
    );
    gated
}
