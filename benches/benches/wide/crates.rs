//! Each job through the crates, in this process.

use std::path::Path;

use anyhow::{Context, Result};
use features_hos::CouplingRequest;
use learn_core::{Categories, Fit, Predict, Training, Transform};
use ndarray::{Array1, Array2, ArrayView2, s};
use pipeline::{ConversationRequest, Experiment, Input, Model, NO_PROGRESS, Recipe, explore};
use serde_json::{Value, json};

use crate::measure::{Timing, fastest};

const CLASSES: usize = 6;

/// Times the `job`, unless the crates have no such job. The others are as in [`Group`](crate::jobs::Group).
pub(crate) fn time(job: &str, recipe: &str, study: &str) -> Result<Option<Timing>> {
    if let Ok(columns) = study.parse::<usize>() {
        return time_learner(job, &read_table(columns + 1)?).map(Some);
    }
    let mut is_known = true;
    let timing = fastest(|| {
        is_known = if study.is_empty() { run_tool(job)? } else { run_study(job, recipe, study)? };
        Ok(None)
    })?;
    Ok(is_known.then_some(timing))
}

/// Gives whether it knows the job.
fn run_study(job: &str, recipe: &str, study: &str) -> Result<bool> {
    let person = || Input::at(study.replace("study", "person"));
    let model = || Model::load(Path::new("model.json"));
    match job {
        "predict" => _ = model()?.predict(&person()?)?,
        "evaluate a model" => _ = Experiment::new(&[person()?]).validate(&model()?)?,
        "adapt" => model()?.adapt(&[&person()?], true, NO_PROGRESS)?.model.save("crates.json")?,
        _ => return run_recipe(job, recipe, Input::at(study)?),
    }
    Ok(true)
}

fn run_recipe(job: &str, recipe: &str, input: Input) -> Result<bool> {
    let recipe =
        if recipe.is_empty() { input.default_recipe()? } else { Recipe::built_in(recipe)? };
    let experiment = Experiment::new(std::slice::from_ref(&input));
    match job {
        "info" => _ = input.inspect(NO_PROGRESS)?,
        "extract" => input.dataset(&recipe)?.save(Path::new("crates.csv"))?,
        "audit" => _ = experiment.audit(&recipe)?,
        "evaluate" => _ = experiment.evaluate(&[recipe])?,
        "train" => experiment.train(&recipe)?.0.save("crates.json")?,
        "cluster" => {
            let dataset = input.dataset(&recipe)?;
            explore::clusters(&dataset, &recipe, cluster::Method::KMeans, None, 0)?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn run_tool(job: &str) -> Result<bool> {
    match job {
        "conversation" => {
            ConversationRequest::default().follow(&[&Input::at("call.wav")?], None, NO_PROGRESS)?;
        }
        "contours" => {
            let frames =
                present::contours::of(&Input::at("voice.wav")?, &Recipe::built_in("speech")?)?;
            present::contours::write(Path::new("crates.csv"), &frames)?;
        }
        "clean" => {
            let cleaned = Input::at("scalp.edf")?.clean(None)?;
            present::cleaning::write(Path::new("crates.edf"), &cleaned)?;
        }
        "coupling" => {
            let cut = Input::at("scalp.edf")?.epochs(&Recipe::default(), None, NO_PROGRESS)?;
            let found = CouplingRequest::default().check()?.analyse(&cut.epochs, &cut.channels)?;
            present::coupling::CouplingFile::parse("crates.npz")?.write(&found)?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn read_table(columns: usize) -> Result<Array2<f64>> {
    let bytes = std::fs::read("table.f64")?;
    let values = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes));
    Ok(Array2::from_shape_vec((values.len() / columns, columns), values)?)
}

fn settings_of(job: &str) -> Value {
    match job {
        "linear-svm" => json!({ "kind": "svm", "kernel": "linear" }),
        "ica" => json!({ "kind": "ica", "components": 20 }),
        "knn of numbers" => json!({ "kind": "knn", "k": 5 }),
        // With every column tried at each split, a hundred trees would take the peer many minutes.
        "forest of numbers" => json!({ "kind": "forest", "trees": 20 }),
        _ => json!({ "kind": job.split([' ', ',']).next() }),
    }
}

/// Fits five sixths of the rows, and tests on the others. The last column is the number to learn.
fn time_learner(job: &str, table: &Array2<f64>) -> Result<Timing> {
    let rows = table.nrows() / 6 * 5;
    let columns = table.ncols() - 1;
    let labels = Categories::new((0..rows).map(|row| (row % CLASSES).to_string()));
    let numbers = table.column(columns).to_vec();
    let mut training = Training::new(table.slice(s![..rows, ..columns]).to_owned(), &labels)?;
    if job.contains("of numbers") {
        training = training.with_numbers(&numbers[..rows])?;
    }
    let test = table.slice(s![rows.., ..columns]).to_owned();
    fastest(|| learn(job, &training, test.view(), &numbers[rows..]))
}

/// Gives any accuracy or RMSE on the `test` rows, which have these `numbers`.
fn learn(
    job: &str,
    training: &Training,
    test: ArrayView2<'_, f64>,
    numbers: &[f64],
) -> Result<Option<f64>> {
    let rows = training.labels().len();
    let settings = settings_of(job);
    if let Ok(classifier) = serde_json::from_value::<classify::Classifier>(settings.clone()) {
        let model = classifier.fit(training)?;
        if training.numbers().is_some() {
            let errors = Array1::from(model.values(test)?) - ndarray::aview1(numbers);
            return Ok(Some(errors.pow2().mean().context("no rows")?.sqrt()));
        }
        let predicted = model.predict(test)?.into_iter().zip(rows..);
        let hits = predicted.filter(|&(class, row)| class == row % CLASSES).count();
        return Ok(Some(100.0 * hits as f64 / test.nrows() as f64));
    }
    match job {
        "k-means" => _ = cluster::KMeans::new(CLASSES).fit(training)?.assign(test)?,
        "ward" => _ = cluster::Dendrogram::new(training.values(), cluster::Linkage::Ward)?,
        _ => {
            _ = serde_json::from_value::<reduce::Step>(settings)?.fit(training)?.transform(test)?
        }
    }
    Ok(None)
}
