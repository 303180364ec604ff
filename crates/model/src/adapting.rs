//! A model for one person.

use learn_core::{Code, Error, FeatureTable, Finding};
use ndarray::Axis;

use crate::{Branch, Top, Trained, Unadapted};

/// What [`Trained::adapted`] gives.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct AdaptedModel {
    /// The personal model, or the one that was given if no part of that could be adapted.
    pub model: Trained,
    /// Whether any part was adapted.
    pub is_adapted: bool,
    /// For each part that was left as it is, why.
    pub findings: Vec<Finding>,
}

impl Trained {
    /// Whether any branch knows how people differ.
    pub fn can_adapt(&self) -> bool {
        self.branches.iter().any(|branch| branch.expert.population.is_some())
    }

    /// Adapts each branch to the one person who has the rows of `table`. `labels` has the class of
    /// each row for which that is known, as a position among the model's.
    ///
    /// A concatenation is adapted as a branch is. A product or a stacking stays as it is, since it
    /// takes calibrated probabilities, and the adapted branches still give those.
    pub fn adapted(
        &self,
        table: &FeatureTable,
        labels: &[Option<usize>],
    ) -> Result<AdaptedModel, Error> {
        self.check()?;
        let values = table.values_in(&self.columns)?;
        Error::same_size("labels", values.nrows(), labels.len())?;
        let mut model = self.clone();
        let mut outcomes = Vec::new();
        for branch in &mut model.branches {
            let name = branch.modality.name.clone();
            let outcome =
                branch.adapt(values.view(), labels).map_err(|cause| cause.in_modality(&name))?;
            outcomes.push((name, outcome));
        }
        if let Top::Concatenation(expert) = &mut model.join.top {
            let rows = Branch::rows_with_all(&self.branches, values.view());
            let labels = Vec::from_iter(rows.iter().map(|&row| labels[row]));
            let mut outcome = Err(Unadapted::NoRows);
            if !rows.is_empty() {
                let personal = expert.adapted(values.select(Axis(0), &rows).view(), &labels)?;
                outcome = personal.map(|personal| *expert = personal);
            }
            outcomes.push(("concatenation".into(), outcome));
        }

        let is_adapted = outcomes.iter().any(|(_, outcome)| outcome.is_ok());
        if is_adapted {
            model.trained_on.adapted_on = Some(labels.len());
        }
        let mut findings = Vec::new();
        for (name, outcome) in outcomes {
            if let Err(cause) = outcome {
                let message = format!("The model was left as it is, since {cause}.");
                findings.push(Finding::new(Code::Adapted, message).of_modality(&name));
            }
        }
        Ok(AdaptedModel { model, is_adapted, findings })
    }
}
