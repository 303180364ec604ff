//! Training on every row, and predicting new ones.

use std::path::Path;

use learn_core::{Categories, FeatureTable, Finding, Fit, Predict, Ranges, Training, matrix};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Dataset, Error, Extraction, FeatureSet, FittedLearner, Input, Normalise, Progress, Recipe,
};

/// Everything needed to classify a new recording.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The recipe's name.
    pub recipe_name: String,
    /// The recipe, with every default spelled out.
    pub recipe: Recipe,
    /// The rate, channels and feature sets. A model trained on another tool's table has none.
    pub extraction: Option<Extraction>,
    /// The classes, in the order of the probabilities.
    pub classes: Vec<String>,
    /// The features that it takes.
    pub columns: Vec<String>,
    /// What it was trained on.
    pub trained_on: TrainedOn,
    ranges: Ranges,
    parameters: FittedLearner,
}

/// What a model was trained on. It names no recording or person.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TrainedOn {
    /// The number of rows.
    pub rows: usize,
    /// The number of subjects, or 0 if they were unknown.
    pub subjects: usize,
    /// The median duration of the recordings, if it was known.
    pub median_seconds: Option<f64>,
    /// The seed.
    pub seed: u64,
    /// The settings that a search chose, if there was one.
    pub chosen: String,
}

/// What a model says about one row.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// The row's id.
    pub id: String,
    /// The most probable class, as a position among the model's.
    pub class: usize,
    /// The probability of each class.
    pub probabilities: Vec<f64>,
    /// Whether many of its features lie outside their range in training.
    pub unfamiliar: bool,
}

impl Prediction {
    /// Its `id`, `label` and `probabilities` by class; and for a window, its `recording`, `start` and `end`.
    pub fn to_json(&self, classes: &[String]) -> Value {
        let probabilities: Value =
            classes.iter().zip(&self.probabilities).map(|(class, &p)| (class, p)).collect();
        let mut entry = json!({ "id": self.id, "label": classes.get(self.class), "probabilities": probabilities });
        if let (recording, Some(span)) = FeatureTable::split_id(&self.id) {
            (entry["recording"], entry["start"], entry["end"]) =
                (recording.into(), span.start.into(), span.end.into());
        }
        if self.unfamiliar {
            entry["unfamiliar"] = true.into();
        }
        entry
    }

    /// A warning about those of `predictions` that are unfamiliar, if any are.
    pub fn warning(predictions: &[Self]) -> Option<Finding> {
        let ids: Vec<_> = predictions.iter().filter(|p| p.unfamiliar).map(|p| &p.id).collect();
        let message = format!(
            "Unlike the training data, with many features outside its range: {} of {} ({}). Do not trust \
             their labels. Check the level, units and equipment, and that they are not pauses.",
            ids.len(),
            predictions.len(),
            learn_core::list(&ids)
        );
        (!ids.is_empty()).then_some(Finding { code: "unfamiliar", message })
    }
}

impl Model {
    /// Fits `recipe` on all of `dataset`. Any search holds out subjects, if there are several.
    pub fn train(dataset: &Dataset, recipe: &Recipe, seed: u64) -> Result<Self, Error> {
        let (table, search) = (&*recipe.normalise.apply(&dataset.table)?, recipe.learner()?);
        let labels = evaluate::complete_labels(table)?;
        let subjects = table.subjects().map_or(0, |subjects| subjects.names().len());
        let groups = table
            .subjects()
            .filter(|_| subjects > 1)
            .map_or_else(|| table.units(), |s| s.codes().to_vec());
        let training = Training::new(table.values().to_owned(), labels)?
            .with_columns(table.columns())?
            .with_groups(&groups)?;
        let fitted = search.fit(&training.with_seed(seed))?;

        let mut seconds: Vec<f64> =
            dataset.facts(table).iter().flatten().map(|facts| facts.seconds).collect();
        seconds.sort_by(f64::total_cmp);
        Ok(Self {
            recipe_name: recipe.name.clone(),
            recipe: Recipe { name: String::new(), ..recipe.clone() },
            extraction: dataset.origin.as_ref().map(|origin| origin.extraction.clone()),
            classes: labels.names().to_vec(),
            columns: table.columns().to_vec(),
            trained_on: TrainedOn {
                rows: table.ids().len(),
                subjects,
                median_seconds: seconds.get(seconds.len() / 2).copied(),
                seed,
                chosen: search.candidates[fitted.chosen].variant.clone(),
            },
            ranges: Ranges::of(table.values()),
            parameters: fitted.model,
        })
    }

    /// Writes the model as one JSON file.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Input::protect(path)?;
        Ok(store::write_model(path, self)?)
    }

    /// Reads a model that this or any earlier release wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Ok(store::read_model(path)?)
    }

    /// The rules, if the classifier is a single tree.
    pub fn rules(&self) -> Result<Option<String>, Error> {
        Ok(self.parameters.rules(&self.columns, &self.classes).transpose()?)
    }

    /// The features of `input`, extracted as in training.
    pub fn dataset(&self, input: &Input, progress: Progress<'_>) -> Result<Dataset, Error> {
        input.dataset_as(&self.recipe_name, self.extraction.as_ref(), progress)
    }

    /// Takes the encoder's weights from `folder`. They must still be those that it was trained with.
    pub fn find_weights_in(&mut self, folder: &Path) {
        for set in self.extraction.iter_mut().flat_map(|extraction| &mut extraction.features) {
            if let FeatureSet::Whisper(settings) = set {
                settings.model = folder.display().to_string();
            }
        }
    }

    /// Classifies the rows of several tables, among which one speaker's may be spread. With
    /// `one_speaker`, per-speaker normalisation takes them all as one person's.
    pub fn predict_together(
        &self,
        mut tables: Vec<FeatureTable>,
        one_speaker: bool,
    ) -> Result<Vec<Prediction>, Error> {
        if self.recipe.normalise == Normalise::PerSpeaker {
            let all = FeatureTable::concatenate(&Vec::from_iter(&tables))?;
            let one = Categories::new(vec!["1"; all.ids().len()]);
            tables = vec![if one_speaker { all.with_subjects(one)? } else { all }];
        }
        Ok(tables.iter().map(|table| self.predict(table)).collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Classifies each row. Columns are matched by name, and any others are passed over.
    pub fn predict(&self, table: &FeatureTable) -> Result<Vec<Prediction>, Error> {
        let lacks = |missing: Vec<&String>| {
            Error::Mismatch(format!(
                "the model needs columns that the table lacks: {}. If it is a signal, pass its --rate",
                learn_core::list(missing)
            ))
        };
        let selected = table.select(&self.columns).map_err(lacks)?;
        let table = self.recipe.normalise.apply(&selected)?;
        let probabilities = self.parameters.probabilities(table.values())?;
        let sound = !self.classes.is_empty()
            && matrix::check(probabilities.view(), self.classes.len()).is_ok();
        learn_core::Error::intact(sound, "classes and parameters")?;
        let prediction = |(index, row): (usize, ndarray::ArrayView1<'_, f64>)| Prediction {
            id: table.ids()[index].clone(),
            class: matrix::argmax(row.iter().copied()),
            probabilities: row.to_vec(),
            unfamiliar: self.ranges.excludes(table.values().row(index)),
        };
        Ok(probabilities.rows().into_iter().enumerate().map(prediction).collect())
    }

    /// Leaves only `classes` to choose among, with their probabilities scaled to sum to 1.
    pub fn restrict(
        &self,
        predictions: &mut [Prediction],
        classes: &[String],
    ) -> Result<(), Error> {
        let kept = Categories::new(&self.classes).among(classes)?;
        for Prediction { class, probabilities, .. } in
            predictions.iter_mut().filter(|_| kept.contains(&false))
        {
            probabilities
                .iter_mut()
                .zip(&kept)
                .for_each(|(p, &kept)| *p = if kept { p.max(f64::MIN_POSITIVE) } else { 0.0 });
            let total: f64 = probabilities.iter().sum();
            probabilities.iter_mut().for_each(|p| *p /= total);
            *class = matrix::argmax(probabilities.iter().copied());
        }
        Ok(())
    }
}
