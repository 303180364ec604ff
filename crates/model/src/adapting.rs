//! A model for one person.

use learn_core::{Code, Error, FeatureTable, Finding};
use ndarray::Axis;

use crate::{Branch, Decisions, Known, Top, Trained, Unadapted};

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

impl Decisions {
    /// A warning for the person whose rows these are, if most of them are unfamiliar.
    pub fn too_unfamiliar_to_adapt_on(&self) -> Option<Finding> {
        let unfamiliar = self.rows.iter().filter(|row| row.unfamiliar).count();
        let message = "Most of these rows are unlike the training data. If that is from their \
                       equipment or gain, the personal model will suit only the same.";
        (2 * unfamiliar > self.rows.len()).then(|| Finding::new(Code::Unfamiliar, message))
    }
}

impl Trained {
    /// Whether any branch knows how people differ, or can be recentred.
    pub fn can_adapt(&self) -> bool {
        self.branches
            .iter()
            .any(|branch| branch.expert.population.is_some() || branch.recentred.is_some())
    }

    /// Adapts each branch to the one person who has the rows of `table`.
    ///
    /// A concatenation is adapted as a branch is. A product or a stacking stays as it is, since it
    /// takes calibrated probabilities, and the adapted branches still give those.
    pub fn adapted(&self, table: &FeatureTable, known: &Known) -> Result<AdaptedModel, Error> {
        self.check()?;
        let values = table.values_in(&self.columns)?;
        if let Known::Labels(labels) = known {
            Error::same_size("labels", values.nrows(), labels.len())?;
        }
        let mut model = self.clone();
        let mut outcomes = Vec::new();
        for branch in &mut model.branches {
            let name = branch.modality.name.clone();
            let outcome =
                branch.adapt(values.view(), known).map_err(|cause| cause.in_modality(&name))?;
            outcomes.push((name, outcome));
        }
        if let Top::Concatenation(expert) = &mut model.join.top {
            let rows = Branch::rows_with_all(&self.branches, values.view());
            let known = known.of_rows(&rows);
            let mut outcome = Err(Unadapted::NoRows);
            if !rows.is_empty() {
                let personal = expert.adapted(values.select(Axis(0), &rows).view(), &known)?;
                outcome = personal.map(|personal| *expert = personal);
            }
            outcomes.push(("concatenation".into(), outcome));
        }

        let is_adapted = outcomes.iter().any(|(_, outcome)| outcome.is_ok());
        if is_adapted {
            model.trained_on.adapted_on = Some(values.nrows());
            if let Some(prints) = &mut model.fingerprints {
                prints.add_rows(values.view());
            }
        }
        let mut findings = Vec::new();
        for (name, outcome) in outcomes {
            if let Err(cause) = outcome {
                let message = format!("The model was left as it is, since {cause}.");
                findings.push(Finding::new(Code::Adapted, message).of_modality(&name));
            }
        }
        if let (true, Some(point)) = (is_adapted, self.operating_point) {
            let message = format!(
                "The threshold is kept. It was chosen for {} before adapting, so evaluate with adaptation \
                 to see what it gives after.",
                point.goal
            );
            findings.push(Finding::new(Code::Threshold, message));
        }
        Ok(AdaptedModel { model, is_adapted, findings })
    }
}
