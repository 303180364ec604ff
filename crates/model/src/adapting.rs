//! A model for one person.

use learn_core::{Code, Error, FeatureTable, Finding, Task};
use ndarray::Axis;

use crate::{Branch, Calibration, Decisions, Known, Shift, Top, Trained, Unadapted};

/// A number that is this many times further out than nine tenths of the training labels is of something else.
const MOST_REACHES: f64 = 6.0;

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
    /// Whether any branch knows how people differ, or can be recentred. A model of numbers can always be shifted.
    pub fn can_adapt(&self) -> bool {
        self.task() == Task::Numbers
            || self
                .branches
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
        let is_of_classes = self.task() == Task::Classes;
        let mut model = self.clone();
        let mut outcomes = Vec::new();
        for branch in
            model.branches.iter_mut().filter(|branch| is_of_classes || branch.recentred.is_some())
        {
            let name = branch.modality.name.clone();
            let outcome =
                branch.adapt(values.view(), known).map_err(|cause| cause.in_modality(&name))?;
            outcomes.push((name, outcome));
        }
        if let Top::Concatenation(expert) = &mut model.join.top
            && is_of_classes
        {
            let rows = Branch::rows_with_all(&self.branches, values.view());
            let known = known.of_rows(&rows);
            let mut outcome = Err(Unadapted::NoRows);
            if !rows.is_empty() {
                let personal = expert.adapted(values.select(Axis(0), &rows).view(), &known)?;
                outcome = personal.map(|personal| *expert = personal);
            }
            outcomes.push(("concatenation".into(), outcome));
        }

        if let Known::Numbers(numbers) = known
            && (outcomes.is_empty() || known.labelled() > 0)
        {
            let outcome = model.shift_to(table, numbers)?;
            outcomes.push((String::new(), outcome.map(|shift| model.shift = Some(shift))));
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

    /// The shift for the person who has the rows of `table` and these `numbers`, or the reason that there is none.
    fn shift_to(
        &self,
        table: &FeatureTable,
        numbers: &[f64],
    ) -> Result<Result<Shift, Unadapted>, Error> {
        Error::same_size("labels", table.ids().len(), numbers.len())?;
        let last_word = match &self.join.top {
            Top::Product(Some(calibration)) => Some(calibration),
            Top::Product(None) => self.branches[0].expert.calibration.as_ref(),
            Top::Stacking(expert) | Top::Concatenation(expert) => expert.calibration.as_ref(),
        };
        let Some(margin) =
            last_word.and_then(Calibration::margin).filter(|_| self.trained_on.subjects > 1)
        else {
            return Ok(Err(Unadapted::FewPeople));
        };
        // The training labels' mean, and the reach that holds nine tenths of them.
        let [mean, reach] = [self.join.priors[0], self.join.priors[1]];
        if numbers.iter().any(|number| (number - mean).abs() > MOST_REACHES * reach) {
            return Ok(Err(Unadapted::FarNumbers));
        }
        let earlier_offset = self.shift.map_or(0.0, |shift| shift.offset);
        let outputs = self.judge(table)?.opinion.probabilities;
        let errors = numbers
            .iter()
            .zip(outputs.column(0))
            .map(|(number, value)| number - (value - earlier_offset));
        let errors = Vec::from_iter(errors.filter(|error| !error.is_nan()));
        Ok(if errors.is_empty() {
            Err(Unadapted::NoNumbers)
        } else {
            Ok(margin.shift_for(&errors))
        })
    }
}
