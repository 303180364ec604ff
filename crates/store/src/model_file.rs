//! A model as it is saved. These types are what is on users' disks, so they do not change when a
//! working type does. They may gain a field that can be left out. Anything else is a new version.
//!
//! Fitted steps and classifiers save themselves, so that adding one stays a matter of one file. So do the
//! parts that are taken from `model`, such as its guard and calibration: their fields' names are on disk too.

use std::path::Path;

use learn_core::Modality;
use model::evaluate::ComponentTrial;
use model::reduce::Recentring;
use model::{
    Baseline, Branch, Calibration, Expert, Fingerprints, FittedLearner, Guard, Join, Levels,
    OperatingPoint, Population, Ranges, Recentred, Shift, Top, Trained, TrainedOn, Transitions,
    Usual,
};
use recipe::Recipe;
use serde::{Deserialize, Serialize};

use crate::versioned::MODEL;
use crate::{Error, Output, SavedExtraction, StoredModel, v1};

/// The kind of [`Output`] that a model's file is.
pub const MODEL_OUTPUT: Output =
    Output { earlier: "an earlier model", recognise: |path| MODEL.is_format_of(path) };

#[derive(Serialize, Deserialize)]
struct SavedModel {
    recipe_name: String,
    #[serde(deserialize_with = "crate::v1::with_earlier_settings")]
    recipe: Recipe,
    extraction: Option<SavedExtraction>,
    classes: Vec<String>,
    columns: Vec<String>,
    trained_on: TrainedOn,
    parameters: SavedParameters,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fingerprints: Option<Fingerprints>,
}

#[derive(Serialize, Deserialize)]
struct SavedParameters {
    branches: Vec<SavedBranch>,
    priors: Vec<f64>,
    top: SavedTop,
    transitions: Option<Transitions>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    operating_point: Option<OperatingPoint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shift: Option<Shift>,
}

#[derive(Serialize, Deserialize)]
struct SavedBranch {
    modality: String,
    columns: Vec<usize>,
    priors: Vec<f64>,
    expert: SavedExpert,
    guard: Option<Guard>,
    ranges: Ranges,
    levels: Option<Levels>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    recentred: Option<SavedRecentred>,
}

#[derive(Serialize, Deserialize)]
struct SavedRecentred {
    recentring: Recentring,
    expert: SavedExpert,
    guard: Option<Guard>,
}

#[derive(Serialize, Deserialize)]
struct SavedExpert {
    chain: FittedLearner,
    calibration: Option<Calibration>,
    population: Option<Population>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    baseline: Option<Baseline>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    component_trials: Vec<ComponentTrial>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    usual: Option<Usual>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum SavedTop {
    Product(Option<Calibration>),
    Stacking(SavedExpert),
    Concatenation(SavedExpert),
}

impl From<Expert> for SavedExpert {
    fn from(
        Expert { chain, calibration, population, baseline, component_trials, usual }: Expert,
    ) -> Self {
        Self { chain, calibration, population, baseline, component_trials, usual }
    }
}

impl From<SavedExpert> for Expert {
    fn from(
        SavedExpert { chain, calibration, population, baseline, component_trials, usual }: SavedExpert,
    ) -> Self {
        Self { chain, calibration, population, baseline, component_trials, usual }
    }
}

impl From<Branch> for SavedBranch {
    fn from(Branch { modality, priors, expert, guard, ranges, levels, recentred }: Branch) -> Self {
        let recentred = recentred.map(|Recentred { recentring, expert, guard }| SavedRecentred {
            recentring,
            expert: expert.into(),
            guard,
        });
        let Modality { name, columns } = modality;
        Self {
            modality: name,
            columns,
            priors,
            expert: expert.into(),
            guard,
            ranges,
            levels,
            recentred,
        }
    }
}

impl From<SavedBranch> for Branch {
    fn from(
        SavedBranch { modality, columns, priors, expert, guard, ranges, levels, recentred }: SavedBranch,
    ) -> Self {
        let recentred = recentred.map(|SavedRecentred { recentring, expert, guard }| Recentred {
            recentring,
            expert: expert.into(),
            guard,
        });
        let modality = Modality { name: modality, columns };
        Self { modality, priors, expert: expert.into(), guard, ranges, levels, recentred }
    }
}

impl From<StoredModel> for SavedModel {
    fn from(StoredModel { recipe, extraction, trained }: StoredModel) -> Self {
        let Trained {
            classes,
            columns,
            branches,
            join,
            transitions,
            operating_point,
            shift,
            trained_on,
            fingerprints,
        } = trained;
        let top = match join.top {
            Top::Product(calibration) => SavedTop::Product(calibration),
            Top::Stacking(expert) => SavedTop::Stacking(expert.into()),
            Top::Concatenation(expert) => SavedTop::Concatenation(expert.into()),
        };
        let branches = branches.into_iter().map(SavedBranch::from).collect();
        let parameters = SavedParameters {
            branches,
            priors: join.priors,
            top,
            transitions,
            operating_point,
            shift,
        };
        Self {
            recipe_name: recipe.name.clone(),
            recipe,
            extraction: extraction.map(SavedExtraction),
            classes,
            columns,
            trained_on,
            parameters,
            fingerprints,
        }
    }
}

impl From<SavedModel> for StoredModel {
    fn from(saved: SavedModel) -> Self {
        let SavedParameters { branches, priors, top, transitions, operating_point, shift } =
            saved.parameters;
        let top = match top {
            SavedTop::Product(calibration) => Top::Product(calibration),
            SavedTop::Stacking(expert) => Top::Stacking(expert.into()),
            SavedTop::Concatenation(expert) => Top::Concatenation(expert.into()),
        };
        let trained = Trained {
            classes: saved.classes,
            columns: saved.columns,
            branches: branches.into_iter().map(Branch::from).collect(),
            join: Join { priors, top },
            transitions,
            operating_point,
            shift,
            trained_on: saved.trained_on,
            fingerprints: saved.fingerprints,
        };
        Self {
            recipe: Recipe { name: saved.recipe_name, ..saved.recipe },
            extraction: saved.extraction.map(|saved| saved.0),
            trained,
        }
    }
}

/// Writes a model as one JSON file, stamped with its format and version. It replaces only another model.
pub fn write_model(path: impl AsRef<Path>, model: StoredModel) -> Result<(), Error> {
    MODEL_OUTPUT.check(&path, &[])?;
    MODEL.save(path.as_ref(), &SavedModel::from(model))
}

/// Reads a model that this or any earlier release wrote. Every number comes back exactly as it was.
pub fn read_model(path: impl AsRef<Path>) -> Result<StoredModel, Error> {
    MODEL.load(path.as_ref(), |version, text| {
        let model: StoredModel = match version {
            1 => MODEL.parse::<v1::Model>(text)?.upgraded()?,
            _ => MODEL.parse::<SavedModel>(text)?.into(),
        };
        model.trained.check()?;
        Ok(model)
    })
}
