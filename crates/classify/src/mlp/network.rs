//! Backpropagation and Adam.

use learn_core::matrix;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1, Axis, Zip, s};
use rand::Rng;

use super::{Mlp, MlpModel};
use crate::LinearModel;

/// Adam's β₁: how much of the gradient's running mean is kept at each step.
const BETA_1: f64 = 0.9;
/// Adam's β₂: the same for the running mean of its square.
const BETA_2: f64 = 0.999;
/// Adam's ε, which keeps a step finite where the gradient is zero.
const EPSILON: f32 = 1e-8;

/// The training rows in `f32`, which halves the time and costs nothing that matters.
pub(super) struct Rows<'a> {
    pub(super) values: Array2<f32>,
    pub(super) labels: &'a [usize],
    pub(super) class_weights: Vec<f64>,
}

struct Layer {
    /// A row for each input, and then a row of biases.
    parameters: Array2<f32>,
    /// Adam's running mean of the gradient.
    first_moment: Array2<f32>,
    /// Adam's running mean of the gradient's square.
    second_moment: Array2<f32>,
}

impl Layer {
    /// Starts from Glorot's uniform initialisation.
    fn new(inputs: usize, outputs: usize, rng: &mut impl Rng) -> Self {
        let shape = (inputs + 1, outputs);
        let bound = (6.0 / (inputs + outputs) as f32).sqrt();
        Self {
            parameters: Array2::from_shape_simple_fn(shape, || rng.gen_range(-bound..bound)),
            first_moment: Array2::zeros(shape),
            second_moment: Array2::zeros(shape),
        }
    }

    fn weights(&self) -> ArrayView2<'_, f32> {
        self.parameters.slice(s![..-1, ..])
    }

    fn biases(&self) -> ArrayView1<'_, f32> {
        self.parameters.slice(s![-1, ..])
    }

    /// The gradient of the parameters, given `errors`, that of the outputs. Biases do not decay.
    fn gradient(&self, input: &Array2<f32>, errors: &Array2<f32>, decay: f32) -> Array2<f32> {
        let mut gradient = &self.parameters * decay;
        general_mat_mul(1.0, &input.t(), errors, 1.0, &mut gradient.slice_mut(s![..-1, ..]));
        gradient.slice_mut(s![-1, ..]).assign(&errors.sum_axis(Axis(0)));
        gradient
    }

    fn adam_step(&mut self, gradient: &Array2<f32>, rate: f32) {
        let moments = Zip::from(&mut self.first_moment).and(&mut self.second_moment);
        moments.and(&mut self.parameters).and(gradient).for_each(|first, second, parameter, &g| {
            *first = BETA_1 as f32 * *first + (1.0 - BETA_1) as f32 * g;
            *second = BETA_2 as f32 * *second + (1.0 - BETA_2) as f32 * g * g;
            *parameter -= rate * *first / (second.sqrt() + EPSILON);
        });
    }

    fn model(&self) -> LinearModel {
        LinearModel {
            coefficients: self.weights().mapv(f64::from),
            intercepts: self.biases().mapv(f64::from),
        }
    }
}

pub(super) struct Network {
    layers: Vec<Layer>,
    steps: i32,
}

impl Network {
    pub(super) fn new(widths: &[usize], rng: &mut impl Rng) -> Self {
        let layers = widths.windows(2).map(|pair| Layer::new(pair[0], pair[1], rng)).collect();
        Self { layers, steps: 0 }
    }

    /// Each layer's input, and the final scores.
    fn forward(&self, rows: &Rows<'_>, batch: &[usize]) -> (Vec<Array2<f32>>, Array2<f32>) {
        let mut inputs = Vec::new();
        let mut values = rows.values.select(Axis(0), batch);
        for (index, layer) in self.layers.iter().enumerate() {
            if index > 0 {
                values.mapv_inplace(|x| x.max(0.0));
            }
            let output = values.dot(&layer.weights()) + layer.biases();
            inputs.push(values);
            values = output;
        }
        (inputs, values)
    }

    /// The mean weighted cross-entropy of the rows in `batch`.
    pub(super) fn loss(&self, rows: &Rows<'_>, batch: &[usize]) -> f64 {
        let (_, scores) = self.forward(rows, batch);
        let mut scores = scores.mapv(f64::from);
        let row_loss = |(scores, &row): (ArrayViewMut1<'_, f64>, &usize)| {
            let class = rows.labels[row];
            let true_class_score = scores[class];
            rows.class_weights[class] * (matrix::softmax(scores) - true_class_score)
        };
        let total: f64 = scores.rows_mut().into_iter().zip(batch).map(row_loss).sum();
        total / batch.len() as f64
    }

    /// Takes one step of Adam on the rows in `batch`.
    pub(super) fn learn(&mut self, rows: &Rows<'_>, batch: &[usize], settings: &Mlp) {
        let (inputs, scores) = self.forward(rows, batch);
        let mut errors = output_errors(&scores, rows, batch);
        self.steps = self.steps.saturating_add(1);
        let bias_correction =
            (1.0 - BETA_2.powi(self.steps)).sqrt() / (1.0 - BETA_1.powi(self.steps));
        let rate = (settings.learning_rate * bias_correction) as f32;
        let decay = (settings.l2 / batch.len() as f64) as f32;

        for (index, (layer, input)) in self.layers.iter_mut().zip(inputs).enumerate().rev() {
            let gradient = layer.gradient(&input, &errors, decay);
            if index > 0 {
                // Errors pass back through the weights, and then through the active ReLU units.
                errors = errors.dot(&layer.weights().t());
                errors.zip_mut_with(&input, |error, &activation| {
                    *error = if activation > 0.0 { *error } else { 0.0 }
                });
            }
            layer.adam_step(&gradient, rate);
        }
    }

    pub(super) fn model(&self) -> MlpModel {
        let last = self.layers.len() - 1;
        MlpModel {
            hidden: self.layers[..last].iter().map(Layer::model).collect(),
            output: self.layers[last].model(),
        }
    }
}

/// The derivative of the batch's mean loss by each score.
fn output_errors(scores: &Array2<f32>, rows: &Rows<'_>, batch: &[usize]) -> Array2<f32> {
    let mut errors = scores.mapv(f64::from);
    for (mut errors, &row) in errors.rows_mut().into_iter().zip(batch) {
        let class = rows.labels[row];
        matrix::softmax(errors.view_mut());
        errors[class] -= 1.0;
        errors *= rows.class_weights[class] / batch.len() as f64;
    }
    errors.mapv(|x| x as f32)
}
