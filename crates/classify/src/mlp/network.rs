//! Backpropagation and Adam.

use learn_core::matrix;
use ndarray::{Array2, Axis, Zip, s};
use rand::Rng;

use super::{Mlp, MlpModel};
use crate::LinearModel;

/// The training rows in `f32`, which halves the time and costs nothing that matters.
pub(super) struct Rows<'a> {
    pub(super) values: Array2<f32>,
    pub(super) labels: &'a [usize],
    pub(super) weights: Vec<f64>,
}

/// A layer's weights, with its biases as the last row, and Adam's two running moments of them.
struct Layer {
    weights: Array2<f32>,
    moments: [Array2<f32>; 2],
}

pub(super) struct Network {
    layers: Vec<Layer>,
    steps: i32,
}

impl Network {
    pub(super) fn new(widths: &[usize], rng: &mut impl Rng) -> Self {
        let layer = |pair: &[usize]| {
            let (shape, bound) =
                ((pair[0] + 1, pair[1]), (6.0 / (pair[0] + pair[1]) as f32).sqrt());
            let weights = Array2::from_shape_simple_fn(shape, || rng.gen_range(-bound..bound));
            Layer { weights, moments: [(); 2].map(|()| Array2::zeros(shape)) }
        };
        Self { layers: widths.windows(2).map(layer).collect(), steps: 0 }
    }

    /// Each layer's input, and the final scores.
    fn forward(&self, rows: &Rows<'_>, batch: &[usize]) -> (Vec<Array2<f32>>, Array2<f32>) {
        let (mut inputs, mut values) = (Vec::new(), rows.values.select(Axis(0), batch));
        for (index, Layer { weights, .. }) in self.layers.iter().enumerate() {
            if index > 0 {
                values.mapv_inplace(|x| x.max(0.0));
            }
            let next = values.dot(&weights.slice(s![..-1, ..])) + weights.slice(s![-1, ..]);
            inputs.push(std::mem::replace(&mut values, next));
        }
        (inputs, values)
    }

    pub(super) fn loss(&self, rows: &Rows<'_>, batch: &[usize]) -> f64 {
        let mut scores = self.forward(rows, batch).1.mapv(f64::from);
        let loss = |(scores, &row): (ndarray::ArrayViewMut1<'_, f64>, &usize)| {
            let (class, own_score) = (rows.labels[row], scores[rows.labels[row]]);
            rows.weights[class] * (matrix::softmax(scores) - own_score)
        };
        scores.rows_mut().into_iter().zip(batch).map(loss).sum::<f64>() / batch.len() as f64
    }

    pub(super) fn learn(&mut self, rows: &Rows<'_>, batch: &[usize], settings: &Mlp) {
        let (inputs, scores) = self.forward(rows, batch);
        let mut errors = scores.mapv(f64::from);
        for (mut errors, &row) in errors.rows_mut().into_iter().zip(batch) {
            matrix::softmax(errors.view_mut());
            errors[rows.labels[row]] -= 1.0;
            errors *= rows.weights[rows.labels[row]] / batch.len() as f64;
        }
        let mut errors = errors.mapv(|x| x as f32);
        self.steps = self.steps.saturating_add(1);
        let correction = (1.0 - 0.999f64.powi(self.steps)).sqrt() / (1.0 - 0.9f64.powi(self.steps));
        let (rate, decay) = (
            (settings.learning_rate * correction) as f32,
            (settings.l2 / batch.len() as f64) as f32,
        );

        for (index, (layer, input)) in self.layers.iter_mut().zip(inputs).enumerate().rev() {
            let mut gradient = &layer.weights * decay;
            ndarray::linalg::general_mat_mul(
                1.0,
                &input.t(),
                &errors,
                1.0,
                &mut gradient.slice_mut(s![..-1, ..]),
            );
            gradient.slice_mut(s![-1, ..]).assign(&errors.sum_axis(Axis(0)));
            if index > 0 {
                errors = errors.dot(&layer.weights.slice(s![..-1, ..]).t());
                errors.zip_mut_with(&input, |error, &active| {
                    *error = if active > 0.0 { *error } else { 0.0 }
                });
            }
            let [first, second] = &mut layer.moments;
            Zip::from(&mut layer.weights).and(first).and(second).and(&gradient).for_each(
                |w, m, v, &g| {
                    *m = 0.9 * *m + 0.1 * g;
                    *v = 0.999 * *v + 0.001 * g * g;
                    *w -= rate * *m / (v.sqrt() + 1e-8);
                },
            );
        }
    }

    pub(super) fn model(&self) -> MlpModel {
        let linear = |Layer { weights, .. }: &Layer| LinearModel {
            coefficients: weights.slice(s![..-1, ..]).mapv(f64::from),
            intercepts: weights.slice(s![-1, ..]).mapv(f64::from),
        };
        let last = self.layers.len() - 1;
        MlpModel {
            hidden: self.layers[..last].iter().map(linear).collect(),
            output: linear(&self.layers[last]),
        }
    }
}
