//! Why a model chose a class over the next most probable one.

mod effects;
mod explanation;
mod usual;

use classify::Explain;
use evaluate::Rivalry;
use learn_core::{ColumnChannels, Error, FeatureTable, map_jobs, matrix};
use ndarray::{Array1, ArrayView1, ArrayView2, Axis};

pub use explanation::{Effect, Explanation, FeatureEffect};
pub use usual::Usual;

use crate::{Decision, Decisions, Trained};

/// An explanation names at most this many features, and as many channels.
const MAX_NAMED: usize = 10;
/// A decision on many rows is explained from at most this many, evenly spaced.
const MAX_ROWS: usize = 32;

/// The largest of the named `effects`, each with its position among them.
fn largest(effects: &[(&str, f64)]) -> Vec<(usize, Effect)> {
    let all_sizes: f64 = effects.iter().map(|(_, effect)| effect.abs()).sum();
    let mut ranked =
        Vec::from_iter(effects.iter().enumerate().filter(|(_, (_, effect))| *effect != 0.0));
    ranked.sort_by(|(_, a), (_, b)| b.1.abs().total_cmp(&a.1.abs()));
    let described = |(position, &(name, effect)): (usize, &(&str, f64))| {
        (position, Effect { name: name.into(), effect, share: effect.abs() / all_sizes })
    };
    ranked.into_iter().take(MAX_NAMED).map(described).collect()
}

impl Trained {
    /// Fails if it cannot explain its decisions.
    pub fn check_explains(&self) -> Result<(), Error> {
        self.check()?;
        self.experts().into_iter().try_for_each(|(_, expert)| expert.usual().map(drop))
    }

    /// Gives each of its `decisions` on the rows of `table` an explanation. They may have been pooled since.
    /// `channels` are those that the [columns' names](ColumnChannels::new) may hold.
    pub fn explain(
        &self,
        decisions: &mut Decisions,
        table: &FeatureTable,
        channels: &[String],
    ) -> Result<(), Error> {
        self.check_explains()?;
        let values = table.values_in(&self.columns)?;
        let channels = ColumnChannels::new(&self.columns, channels);
        let explain =
            |index: usize| self.explanation(&decisions.rows[index], values.view(), &channels);
        let explanations = map_jobs(decisions.rows.len(), explain);
        for (decision, explanation) in decisions.rows.iter_mut().zip(explanations) {
            decision.explanation = Some(Box::new(explanation?));
        }
        Ok(())
    }

    fn explanation(
        &self,
        decision: &Decision,
        values: ArrayView2<'_, f64>,
        channels: &ColumnChannels,
    ) -> Result<Explanation, Error> {
        let Decision { class, probabilities, sources, .. } = decision;
        Error::same_size("classes", self.classes.len(), probabilities.len())?;
        let last = sources.iter().copied().max().unwrap_or(usize::MAX);
        Error::require(last < values.nrows(), "a row number", last, "within the table")?;
        let of_others = probabilities
            .iter()
            .enumerate()
            .map(|(other, &share)| if other == *class { -1.0 } else { share });
        let rivalry = Rivalry { class: *class, rival: matrix::argmax(of_others) };

        let sample =
            Vec::from_iter(sources.iter().copied().step_by(sources.len().div_ceil(MAX_ROWS)));
        let mut effects = Array1::zeros(self.columns.len());
        for &row in &sample {
            effects.scaled_add(
                1.0 / sample.len() as f64,
                &self.effects(values.row(row), None, rivalry)?,
            );
        }
        let rows = values.select(Axis(0), sources);
        let named =
            Vec::from_iter(self.columns.iter().map(String::as_str).zip(effects.iter().copied()));
        let mut features = Vec::new();
        for (column, effect) in largest(&named) {
            features.push(FeatureEffect {
                effect,
                value: known_median(rows.column(column)),
                usual: self.usual_value(column, rivalry.class)?,
                usual_against: self.usual_value(column, rivalry.rival)?,
            });
        }
        let deciders = self.deciders(&[rows.row(0)]);
        Ok(Explanation {
            class: self.classes.get(rivalry.class).map_or("higher", String::as_str).into(),
            against: self.classes.get(rivalry.rival).map_or("lower", String::as_str).into(),
            exact: deciders.iter().all(|(modality, expert)| {
                modality.is_sole()
                    && expert.baseline.is_none()
                    && expert.chain.classifier.is_exact()
            }),
            total: effects.sum(),
            features,
            channels: largest(&channels.sums(effects.view()))
                .into_iter()
                .map(|(_, effect)| effect)
                .collect(),
        })
    }

    fn usual_value(&self, column: usize, class: usize) -> Result<f64, Error> {
        for branch in &self.branches {
            if let Some(position) =
                branch.modality.columns.iter().position(|&other| other == column)
            {
                let usual = branch.expert.usual()?.row(class)?;
                return usual.get(position).copied().ok_or(Error::Damaged("usual values"));
            }
        }
        Err(Error::Damaged("modalities"))
    }
}

fn known_median(values: ArrayView1<'_, f64>) -> Option<f64> {
    values.iter().any(|value| !value.is_nan()).then(|| usual::median(values))
}
