use std::path::Path;

use learn_core::{Calibration, Guard, Levels, Ranges, Trained, Transitions, distinct_names};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::versioned::MODEL;

/// A model file, with a recipe of the type `R`, an extraction `E`, fitted parameters `P` and
/// statistics of people `A`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model<R, E, P, A> {
    /// The recipe's name.
    pub recipe_name: String,
    /// The recipe, with every default spelled out.
    pub recipe: R,
    /// How its features are measured. A model trained on another tool's table has none.
    pub extraction: Option<E>,
    classes: Vec<String>,
    columns: Vec<String>,
    /// What it was trained on.
    pub trained_on: TrainedOn,
    ranges: Ranges,
    guard: Option<Guard>,
    levels: Option<Levels>,
    calibration: Option<Calibration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transitions: Option<Transitions>,
    parameters: P,
    /// How the training people differ, if that could be learnt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub population: Option<A>,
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
    /// The number of one person's rows that it was then adapted on, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adapted_on: Option<usize>,
}

impl<R, E, P, A> Model<R, E, P, A> {
    /// The saved form of these.
    pub fn new(
        recipe_name: String,
        recipe: R,
        extraction: Option<E>,
        trained_on: TrainedOn,
        Trained { classes, columns, ranges, guard, levels, calibration, transitions, parameters }: Trained<P>,
    ) -> Self {
        Self {
            recipe_name,
            recipe,
            extraction,
            classes,
            columns,
            trained_on,
            ranges,
            guard,
            levels,
            calibration,
            transitions,
            parameters,
            population: None,
        }
    }

    /// The fitted part. A file may repeat a column's name, and the repeats are then told apart just
    /// as extraction tells them apart.
    pub fn into_trained(self) -> Trained<P> {
        let Self {
            classes,
            columns,
            ranges,
            guard,
            levels,
            calibration,
            transitions,
            parameters,
            ..
        } = self;
        Trained {
            classes,
            columns: distinct_names(columns),
            ranges,
            guard,
            levels,
            calibration,
            transitions,
            parameters,
        }
    }

    /// Writes it as one JSON file, stamped with its format and version.
    pub fn write(&self, path: &Path) -> Result<(), Error>
    where
        Self: Serialize,
    {
        MODEL.save(path, self)
    }

    /// Reads it. Every number comes back exactly as it was.
    pub fn read(path: &Path) -> Result<Self, Error>
    where
        Self: DeserializeOwned,
    {
        MODEL.load(path)
    }
}
