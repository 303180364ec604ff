use std::path::PathBuf;

use anyhow::Result;
use extract::NamedFile;
use pipeline::{ConversationRequest, Input};
use present::{conversation, files};

use crate::common::{self, Common, SpeakerArgs};
use crate::{advice, output};

const TITLE: &str = "Conversation";

/// Follow each speaker's talk time, pitch, arousal and emotions through recordings of talk
#[derive(clap::Args)]
#[command(
    after_help = "Speakers are told by their channels, by --turns or by --voice. A speaker who has a name is one \
                  person in all the recordings. Name the channels with --channels client=ch1,counsellor=ch2.\n\n\
                  Examples:\n  bispec conversation call.wav --report call.html --audio\n  \
                  bispec conversation visits/ --voice client=a.wav --voice counsellor=b.wav --model model.json\n  \
                  bispec conversation interview.mp3 --turns interview.rttm -o utterances.csv"
)]
pub(crate) struct Conversation {
    /// Recordings, folders, zips or manifests, in the order in which they were made
    #[arg(required = true)]
    input: Vec<PathBuf>,
    /// A model of speech from `bispec train`, for each emotion's share
    #[arg(long, value_name = "MODEL.json")]
    model: Option<PathBuf>,
    #[command(flatten)]
    who: SpeakerArgs,
    /// Take ch1, SPEAKER_00 and the like as the same person in every recording
    #[arg(long)]
    same_speakers: bool,
    /// About 10 s of one speaker's calm speech, as the zero of their arousal [default: their usual speech]
    #[arg(long, value_name = "NAME=FILE")]
    calm: Vec<NamedFile>,
    /// Also adapt the model to each --calm speaker, with that speech as this class
    #[arg(long, value_name = "CLASS", requires_all = ["model", "calm"])]
    baseline: Option<String>,
    /// Write a self-contained report, with each recording over time and each person's side by side
    #[arg(long, value_name = "FILE.html", value_parser = common::ending("html"))]
    report: Option<PathBuf>,
    /// Put the sound in the report, so that a click on a moment plays it
    #[arg(long, requires = "report")]
    audio: bool,
    /// Where the encoder's weights are now, for a model that has an encoder
    #[arg(long, value_name = "FOLDER", requires = "model")]
    weights: Option<PathBuf>,
    /// Also write the utterances as CSV, or everything as JSON
    #[arg(short, long, value_name = "FILE.csv|.json")]
    output: Option<PathBuf>,
}

impl Conversation {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let read = self.who.with_paths(&self.input);
        files::check(files::REPORT, self.report.as_ref(), &read)?;
        if let Some(path) = &self.output {
            conversation::check(path, &read)?;
        }
        let load = |path| common::load_model(path, self.weights.as_deref());
        let model = self.model.as_deref().map(load).transpose()?;
        let inputs = common.open_apart(&self.input, self.who.speakers())?;
        let inputs: Vec<&Input> = inputs.iter().collect();
        let Self { same_speakers, calm, baseline, .. } = self;
        let request = ConversationRequest { same_speakers, calm, baseline };
        let followed = output::with_progress("listening", |progress| {
            request.follow(&inputs, model.as_ref(), progress)
        })?;
        output::warn_skipped(&followed.skipped);
        output::warn(&followed.findings);

        // The result is printed even if a file then cannot be written.
        let printed = if common.json {
            output::print_json(&followed.conversation)
        } else {
            output::print(&conversation::summary(TITLE, &followed.conversation).to_text())
        };
        if let Some(path) = &self.output {
            conversation::write(path, &followed.conversation)?;
        }
        if let Some(path) = &self.report {
            let to_play = self.audio.then_some(&inputs[..]);
            let page = conversation::page(TITLE, &followed, to_play, advice::with_options)?;
            files::write_text(path, &page.to_html())?;
        }
        printed
    }
}
