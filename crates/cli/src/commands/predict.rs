use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use learn_core::FeatureTable;
use pipeline::{Input, Model, Options, Prediction};
use report::{Document, Table, percent};
use serde_json::{Value, json};

use crate::common::{self, Common};
use crate::files;
use crate::output::{self, Usage};

/// Classify new recordings with a saved model
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bispec predict model.json new.wav more/\n  \
                        bispec predict model.json interview.flac --timeline -o timeline.csv")]
pub(crate) struct Predict {
    /// A model from `bispec train`
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// Recordings, folders, zips, manifests or feature tables
    #[arg(required = true)]
    input: Vec<PathBuf>,
    /// Classify each recording window by window, in windows as long as the training recordings
    #[arg(long)]
    timeline: bool,
    /// Give a timeline with windows of this length
    #[arg(long, value_name = "SECONDS", value_parser = common::positive)]
    window: Option<f64>,
    /// The step from one window to the next [default: half a window]
    #[arg(long, value_name = "SECONDS", value_parser = common::positive)]
    step: Option<f64>,
    /// Also write the predictions here
    #[arg(short, long, value_name = "FILE.csv", value_parser = files::ending("csv"))]
    output: Option<PathBuf>,
}

impl Predict {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        if let Some(path) = &self.output {
            files::check_output(
                path,
                &[&self.input[..], std::slice::from_ref(&self.model)].concat(),
            )?;
        }
        let model = Model::load(&self.model)?;
        let options =
            Options { timeline: self.windows(&model)?, predicting: true, ..common.options() };
        let mut predictions = Vec::new();
        for path in &self.input {
            let input = Input::open(path, &options)?;
            if options.timeline.is_some() && matches!(input, Input::Table(_)) {
                bail!(Usage(format!(
                    "{} is a feature table, and a timeline needs recordings",
                    path.display()
                )));
            }
            let dataset =
                output::with_progress("reading", |progress| model.dataset(&input, progress))?;
            output::warn_skipped(dataset.skipped());
            output::warn(&Vec::from_iter(
                dataset.notes().into_iter().filter(|note| note.code == "recording"),
            ));
            let qualify = |prediction: Prediction| match self.input.len() {
                1 => prediction,
                _ => Prediction { id: full_id(path, &prediction.id), ..prediction },
            };
            predictions.extend(model.predict(&dataset.table)?.into_iter().map(qualify));
        }

        let row = |p: &Prediction, format: fn(f64) -> String| -> Vec<String> {
            [p.id.clone(), model.classes[p.class].clone()]
                .into_iter()
                .chain(p.probabilities.iter().copied().map(format))
                .collect()
        };
        let header = [&["id".into(), "label".into()], &model.classes[..]].concat();
        if let Some(path) = &self.output {
            let rows = predictions.iter().map(|prediction| row(prediction, |p| format!("{p:?}")));
            files::write_csv(path, [header.clone()].into_iter().chain(rows))?;
        }
        if common.json {
            return output::print_json(
                &predictions.iter().map(|p| to_json(p, &model.classes)).collect::<Vec<_>>(),
            );
        }
        let table =
            Table::new(header).rows(predictions.iter().map(|prediction| row(prediction, percent)));
        output::print(
            &Document::new(format!("Predictions of {}", self.model.display()))
                .table(table)
                .to_text(),
        )
    }

    fn windows(&self, model: &Model) -> Result<Option<(f64, f64)>> {
        if !self.timeline && self.window.is_none() && self.step.is_none() {
            return Ok(None);
        }
        if model.extraction.as_ref().is_some_and(|extraction| extraction.segments.is_some()) {
            let fixed =
                Usage("this model cuts its own windows; leave out --window and --step".into());
            return if self.window.or(self.step).is_some() { Err(fixed.into()) } else { Ok(None) };
        }
        let Some(window) = self.window.or(model.trained_on.median_seconds) else {
            bail!(Usage(
                "this model does not know how long its recordings were; pass --window".into()
            ));
        };
        match self.step.unwrap_or(window / 2.0) {
            step if step > window => bail!(Usage(format!(
                "--step {step} would leave gaps between windows of {window} s"
            ))),
            step => Ok(Some((window, step))),
        }
    }
}

/// With several inputs, ids start with their input, so that none repeats.
fn full_id(input: &Path, id: &str) -> String {
    let is_the_file = input.file_name().is_some_and(|name| name == FeatureTable::split_id(id).0);
    if is_the_file { input.with_file_name(id) } else { input.join(id) }.display().to_string()
}

fn to_json(prediction: &Prediction, classes: &[String]) -> Value {
    let probabilities: Value =
        classes.iter().zip(&prediction.probabilities).map(|(class, &p)| (class, p)).collect();
    let mut entry = json!({ "id": prediction.id, "label": classes[prediction.class], "probabilities": probabilities });
    if let (recording, Some(span)) = FeatureTable::split_id(&prediction.id) {
        (entry["recording"], entry["start"], entry["end"]) =
            (recording.into(), span.start.into(), span.end.into());
    }
    entry
}
