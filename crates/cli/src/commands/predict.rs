use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use learn_core::FeatureTable;
use pipeline::{BadFile, Input, Model, Options, Prediction};
use report::{Document, Table, percent};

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
    /// Take all the input as one speaker's, for a model that normalises per speaker
    #[arg(long)]
    one_speaker: bool,
    /// Where the encoder's weights are now, for a model that has an encoder
    #[arg(long, value_name = "FOLDER")]
    weights: Option<PathBuf>,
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
        let mut model = Model::load(&self.model)?;
        self.weights.iter().for_each(|folder| model.find_weights_in(folder));
        let options = Options {
            timeline: self.windows(&model)?,
            predicting: true,
            classes: Vec::new(),
            ..common.options()
        };
        let mut predictions =
            model.predict_together(self.tables(&model, &options)?, self.one_speaker)?;
        model.restrict(&mut predictions, &common.options().classes)?;
        output::warn(Prediction::warning(&predictions).as_slice());
        output::warn_normalised(&model.recipe);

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
                &predictions.iter().map(|p| p.to_json(&model.classes)).collect::<Vec<_>>(),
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

    /// Each input's features. All are tried before a failure is reported.
    fn tables(&self, model: &Model, options: &Options) -> Result<Vec<FeatureTable>> {
        let (mut tables, mut bad, mut total) = (Vec::new(), Vec::new(), 0);
        for path in &self.input {
            let input = Input::open(path, options)?;
            if options.timeline.is_some() && matches!(input, Input::Table(_)) {
                bail!(Usage(format!(
                    "{} is a feature table, and a timeline needs recordings",
                    path.display()
                )));
            }
            let prefix = if self.input.len() > 1 { id_prefix(path, &input) } else { String::new() };
            match output::with_progress("reading", |progress| model.dataset(&input, progress)) {
                Ok(dataset) => {
                    output::warn_skipped(dataset.skipped());
                    output::warn(&Vec::from_iter(
                        dataset.notes().into_iter().filter(|note| note.code == "recording"),
                    ));
                    total += dataset.table.recordings().names().len();
                    tables.push(dataset.table.with_id_prefix(&prefix));
                }
                Err(pipeline::Error::BadFiles { files, total: own }) => {
                    total += own;
                    bad.extend(
                        files
                            .into_iter()
                            .map(|file| BadFile { id: prefix.clone() + &file.id, ..file }),
                    );
                }
                Err(other) => bail!(other),
            }
        }
        if !bad.is_empty() && (tables.is_empty() || !options.skip_bad) {
            bail!(pipeline::Error::BadFiles { files: bad, total });
        }
        output::warn_skipped(&bad);
        Ok(tables)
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
fn id_prefix(path: &Path, input: &Input) -> String {
    let is_the_file = matches!(input, Input::Recordings(all) if matches!(&all.corpus.entries[..], [only] if path.file_name() == Some(only.id.as_ref())));
    if is_the_file { path.with_file_name("") } else { path.join("") }.display().to_string()
}
