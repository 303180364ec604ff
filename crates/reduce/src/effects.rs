//! Passing the effects of the columns that a classifier sees back to those of the table.

use learn_core::{Error, Transform};
use ndarray::{Array1, ArrayView1, ArrayView2, Axis};

use crate::FittedStep;
use crate::tracing::{ColumnValue, Trace};

/// One row as it is before each step, and after the last.
#[derive(Debug, Clone, PartialEq)]
pub struct Passage(Vec<Array1<f64>>);

impl Passage {
    /// Takes `row` through `steps`. If `from_covariances` is given, it stands for what a step that
    /// [works on covariances](FittedStep::works_on_covariances) gives.
    pub fn of(
        steps: &[FittedStep],
        row: ArrayView1<'_, f64>,
        from_covariances: Option<ArrayView1<'_, f64>>,
    ) -> Result<Self, Error> {
        let mut stages = vec![row.to_owned()];
        for (position, step) in steps.iter().enumerate() {
            stages.push(match from_covariances {
                Some(given) if step.works_on_covariances() => given.to_owned(),
                _ => step
                    .transform(stages[position].view().insert_axis(Axis(0)))?
                    .remove_axis(Axis(0)),
            });
        }
        Ok(Self(stages))
    }

    /// The row after all the steps.
    pub fn last(&self) -> ArrayView1<'_, f64> {
        self.0[self.0.len() - 1].view()
    }

    /// Takes the `effects` that the last columns have in the change from `reference` to this row, and gives those of
    /// the first. Their sum stays the same. Both rows must have gone through these `steps`.
    pub fn effects_of_inputs(
        &self,
        reference: &Self,
        steps: &[FittedStep],
        mut effects: Array1<f64>,
    ) -> Result<Array1<f64>, Error> {
        let widths = |passage: &Self| Vec::from_iter(passage.0.iter().map(Array1::len));
        let agree = self.0.len() == steps.len() + 1
            && widths(self) == widths(reference)
            && effects.len() == self.last().len();
        Error::intact(agree, "steps")?;
        let change = |stage: usize| &self.0[stage] - &reference.0[stage];
        for (position, step) in steps.iter().enumerate().rev() {
            let through = |weights: ArrayView2<'_, f64>| {
                through_mixture(weights, &change(position), &effects)
            };
            let input = self.0[position].view();
            let passed_on = || one_to_one(step, input.len(), &effects);
            effects = match step {
                FittedStep::Pca(components) => through(components.axes()),
                FittedStep::Ica(sources) => through(sources.unmixing()),
                FittedStep::Tangent(space) => {
                    passed_on()
                        + space.effects_of_variances(
                            &change(position + 1),
                            &slopes(change(position + 1), &effects),
                        )?
                }
                FittedStep::Csp(filters) => {
                    passed_on() + filters.effects_of_variances(input, effects.view())
                }
                FittedStep::Xdawn(filters) => {
                    let rows = [input, reference.0[position].view()];
                    filters.effects_of_points(
                        rows,
                        &effects,
                        &slopes(change(position + 1), &effects),
                    )
                }
                _ => passed_on(),
            };
        }
        Ok(effects)
    }
}

impl FittedStep {
    /// Whether it works on covariances. A row of medians is no such matrix, and a median wave has too little variance.
    pub fn works_on_covariances(&self) -> bool {
        matches!(self, Self::Tangent(_) | Self::Csp(_) | Self::Xdawn(_))
    }
}

/// Shares each mixture's effect among the inputs, as each one's `change` moved it.
fn through_mixture(
    weights: ArrayView2<'_, f64>,
    change: &Array1<f64>,
    effects: &Array1<f64>,
) -> Array1<f64> {
    weights.dot(&slopes(change.dot(&weights), effects)) * change
}

/// Each column's effect for a unit of its `change`.
fn slopes(mut change: Array1<f64>, effects: &Array1<f64>) -> Array1<f64> {
    change.zip_mut_with(effects, |moved, &effect| {
        *moved = if *moved == 0.0 { 0.0 } else { effect / *moved }
    });
    change
}

/// Gives each effect to the one input that its column comes from, if it has one.
fn one_to_one(step: &FittedStep, inputs: usize, effects: &Array1<f64>) -> Array1<f64> {
    let mut of_inputs = Array1::zeros(inputs);
    for (column, effect) in effects.iter().enumerate() {
        if let Some(source) = step.source_of(ColumnValue { column, value: 0.0 }) {
            of_inputs[source.column] += effect;
        }
    }
    of_inputs
}
