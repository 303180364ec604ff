use std::path::PathBuf;

use anyhow::{Result, bail};

use pipeline::{Input, PredictRequest, Predicted, Predictor};
use present::predictions::{self, add_explanations, add_sleep, add_threshold, header, rows};
use present::{PredictionFile, files};
use report::{Document, Table};

use crate::common::{self, Common, SpeakerArgs};
use crate::output::Usage;
use crate::{advice, live, output};

/// Classify new recordings with a saved model
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bispec predict model.json new.wav more/\n  \
                        bispec predict model.json interview.flac --utterances -o interview.TextGrid\n  \
                        bispec predict model.json interview.flac --timeline -o timeline.csv\n  \
                        bispec predict sleep.json night.edf -o stages.edf --report night.html\n  \
                        arecord -f S16_LE -r 16000 | bispec predict model.json -")]
pub(crate) struct Predict {
    /// A model from `bispec train`
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// Recordings, folders, zips, manifests or feature tables; NAME=FILE for each modality; or - for a live
    /// signal on standard input
    #[arg(required = true)]
    input: Vec<PathBuf>,
    /// The format of raw samples on standard input, and any number of channels, as in s16le or f32le:8
    #[arg(long, value_name = "FORMAT[:CHANNELS]")]
    pcm: Option<corpus::signal_io::RawPcm>,
    /// Find the speech, and classify each utterance [default: for speech far longer than the training clips,
    /// or with a person on each channel]
    #[arg(long)]
    utterances: bool,
    /// Give one decision for each recording, however long it is
    #[arg(long, conflicts_with = "utterances")]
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
    /// Merge neighbouring windows, or a speaker's utterances, of one class into episodes
    #[arg(long)]
    episodes: bool,
    /// Give no class to a row that is unfamiliar, or less sure than this probability
    #[arg(long, value_name = "P", value_parser = common::probability)]
    abstain: Option<f64>,
    /// Give one decision for every N repetitions of each cue, as a speller does
    #[arg(long, value_name = "N")]
    average: Option<usize>,
    /// Name the features and channels that moved each decision most
    #[arg(long)]
    explain: bool,
    /// For a model of sleep stages, print only each night's statistics
    #[arg(long)]
    statistics: bool,
    /// Write a self-contained report, with the classes over time
    #[arg(long, value_name = "FILE.html", value_parser = common::ending("html"))]
    report: Option<PathBuf>,
    /// Where the encoder's weights are now, for a model that has an encoder
    #[arg(long, value_name = "FOLDER")]
    weights: Option<PathBuf>,
    /// Also write the predictions here: as CSV, BIDS events, EDF+ or WFDB annotations, or for Praat
    #[arg(short, long, value_name = "FILE.csv|.tsv|.edf|.atr|.TextGrid", value_parser = PredictionFile::parse)]
    output: Option<PredictionFile>,
    /// Classify each utterance, and save it as WAV in this new folder
    #[arg(long, value_name = "FOLDER")]
    save_utterances: Option<PathBuf>,
    #[command(flatten)]
    who: SpeakerArgs,
}

impl Predict {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let model = common::load_model(&self.model, self.weights.as_deref())?;
        let predictor = Predictor::with(&model, self.request())?;
        if self.is_live()? {
            return live::run(&predictor, self.pcm, common);
        }
        let inputs = common.open_apart(&self.input, self.who.speakers())?;
        let read = self.who.with_paths(&self.input);
        let inputs: Vec<&Input> = inputs.iter().collect();
        if let Some(file) = &self.output {
            file.check(&read, &inputs)?;
        }
        files::check(files::REPORT, self.report.as_ref(), &read)?;
        present::check_clip_folder(&predictor)?;
        let predicted =
            output::with_progress("reading", |progress| predictor.predict(&inputs, progress))?;
        output::warn_skipped(&predicted.skipped);
        output::warn(&predicted.findings);

        let written = match &self.output {
            Some(file) => file.write(&predicted),
            None => Ok(()),
        };
        let saved = present::save_clips(&predictor, &inputs, &predicted);
        let reported = match &self.report {
            Some(path) => {
                let page = predictions::page(&self.title(), &predicted, advice::with_options);
                files::write_text(path, &page.to_html())
            }
            None => Ok(()),
        };
        // The decisions are printed even if a file could not be written.
        let printed = self.print(&predicted, common);
        written?;
        saved?;
        reported?;
        printed
    }

    fn request(&self) -> PredictRequest {
        PredictRequest {
            utterances: (self.utterances || self.whole).then_some(self.utterances),
            timeline: self.timeline,
            window: self.window,
            step: self.step,
            one_speaker: self.one_speaker,
            per_subject: self.per_subject,
            episodes: self.episodes,
            statistics: self.statistics,
            abstain: self.abstain,
            average: self.average,
            explain: self.explain,
            save_utterances: self.save_utterances.clone(),
        }
    }

    /// Whether the input is standard input. Fails if an option does not suit the input.
    fn is_live(&self) -> Result<bool> {
        if !self.input.iter().any(|path| path == "-") {
            if self.pcm.is_some() {
                bail!(Usage("--pcm is for standard input; give - as the input".into()));
            }
            return Ok(false);
        }
        let for_files = [
            ("another input", self.input.len() > 1),
            ("--report", self.report.is_some()),
            ("--turns or --voice", self.who.speakers().are_told()),
            ("--output", self.output.is_some()),
        ];
        if let Some((option, _)) = for_files.into_iter().find(|&(_, is_given)| is_given) {
            bail!(Usage(format!(
                "{option} cannot go with -, which prints each decision as it comes; to keep them, add --json > FILE"
            )));
        }
        Ok(true)
    }

    fn title(&self) -> String {
        format!("Predictions of {}", self.model.display())
    }

    fn print(&self, predicted: &Predicted, common: &Common) -> Result<()> {
        let decisions = &predicted.decisions;
        match (common.json, self.statistics) {
            (true, true) => output::print_json(&predicted.sleep()),
            (true, false) => output::print_json(decisions),
            (false, _) => {
                let mut document = Document::new(self.title());
                if !self.statistics {
                    document.table(Table::new(header(decisions)).rows(rows(decisions)));
                    add_threshold(&mut document, decisions);
                }
                add_explanations(&mut document, &decisions.rows);
                add_sleep(&mut document, predicted);
                output::print(&document.to_text())
            }
        }
    }
}
