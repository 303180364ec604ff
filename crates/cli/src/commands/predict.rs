use std::path::PathBuf;

use anyhow::Result;
use pipeline::{Input, Model, Predictor};
use report::{Document, Table, percent};

use crate::common::{self, Common};
use crate::output;
use crate::predictions::{self, header, rows};

/// Classify new recordings with a saved model
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bispec predict model.json new.wav more/\n  \
                        bispec predict model.json interview.flac --utterances -o interview.TextGrid\n  \
                        bispec predict model.json interview.flac --timeline -o timeline.csv")]
pub(crate) struct Predict {
    /// A model from `bispec train`
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// Recordings, folders, zips, manifests or feature tables; or NAME=FILE for each modality
    #[arg(required = true)]
    input: Vec<PathBuf>,
    /// Find the speech, and classify each utterance [default: for speech far longer than the training clips]
    #[arg(long, conflicts_with_all = ["timeline", "window", "step"])]
    utterances: bool,
    /// Give one decision for each recording, however long it is
    #[arg(long, conflicts_with_all = ["utterances", "timeline", "window", "step"])]
    whole: bool,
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
    /// Give one decision for each person, from all their recordings
    #[arg(long)]
    per_subject: bool,
    /// Where the encoder's weights are now, for a model that has an encoder
    #[arg(long, value_name = "FOLDER")]
    weights: Option<PathBuf>,
    /// Also write the predictions here, as CSV or for Praat
    #[arg(short, long, value_name = "FILE.csv|.TextGrid", value_parser = predictions::File::parse)]
    output: Option<predictions::File>,
    /// Classify each utterance, and save it as WAV in this new folder
    #[arg(long, value_name = "FOLDER")]
    #[arg(conflicts_with_all = ["whole", "timeline", "window", "step", "per_subject"])]
    save_utterances: Option<PathBuf>,
}

impl Predict {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let mut model = Model::load(&self.model)?;
        if let Some(folder) = &self.weights {
            model.find_weights_in(folder);
        }
        let mut predictor = Predictor::new(&model);
        predictor.one_speaker = self.one_speaker;
        predictor.per_subject = self.per_subject;
        if self.timeline || self.window.or(self.step).is_some() {
            predictor = predictor.with_timeline(self.window, self.step)?;
        } else if self.utterances || self.save_utterances.is_some() {
            predictor = predictor.with_utterances()?;
        } else if self.whole {
            predictor = predictor.whole();
        }
        let inputs = common.open_apart(&self.input)?;
        let inputs: Vec<&Input> = inputs.iter().collect();
        if let Some(file) = &self.output {
            file.check(&self.input, &inputs)?;
        }
        if let Some(folder) = &self.save_utterances {
            predictions::check_clip_folder(folder)?;
        }
        let predicted =
            output::with_progress("reading", |progress| predictor.predict(&inputs, progress))?;
        output::warn_skipped(&predicted.skipped);
        output::warn(&predicted.findings);

        let decisions = &predicted.decisions;
        let written = self.output.as_ref().map_or(Ok(()), |file| file.write(&predicted));
        let saved = self.save_utterances.as_ref().map_or(Ok(()), |folder| {
            let write = |row: &_, clip: &_| predictions::write_clip(folder, row, clip);
            model.for_each_clip(&inputs, decisions, write)
        });
        let printed = if common.json {
            output::print_json(decisions)
        } else {
            let mut document = Document::new(format!("Predictions of {}", self.model.display()));
            document.table(Table::new(header(decisions)).rows(rows(decisions, percent)));
            output::print(&document.to_text())
        };
        written.and(saved).and(printed)
    }
}
