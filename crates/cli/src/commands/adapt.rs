use std::path::PathBuf;

use anyhow::Result;

use pipeline::{Adapted, Input};
use present::files;
use serde_json::json;

use crate::common::Common;
use crate::output;

/// Make a model for one new person, from a few of their recordings
#[derive(clap::Args)]
#[command(
    after_help = "The recordings need no labels, but should have a mix of the classes, unless they are a baseline. If they do not, the \
                        model is written unchanged, with a warning. `bispec evaluate --adapt` tells what is gained \
                        without labels, and with `--adapt-labels` what is gained with them.\n\n\
                        Examples:\n  bispec adapt model.json first-session.csv -o personal.json\n  \
                        bispec adapt model.json calm.wav --baseline neutral -o personal.json"
)]
pub(crate) struct Adapt {
    /// A model from `bispec train`
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// One person's recordings, folders, zips, manifests or feature tables
    #[arg(required = true)]
    input: Vec<PathBuf>,
    /// The model to write
    #[arg(short, long, value_name = "PERSONAL.json")]
    output: PathBuf,
    /// Do not learn from any labels that the recordings have
    #[arg(long)]
    no_labels: bool,
    /// The recordings are all of this class, such as ten seconds of neutral speech
    #[arg(long, value_name = "CLASS", conflicts_with = "no_labels")]
    baseline: Option<String>,
    /// Where the encoder's weights are now, for a model that has an encoder
    #[arg(long, value_name = "FOLDER")]
    weights: Option<PathBuf>,
}

impl Adapt {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let read = [&self.input[..], std::slice::from_ref(&self.model)].concat();
        files::check(store::MODEL_OUTPUT, Some(&self.output), &read)?;
        let model = crate::common::load_model(&self.model, self.weights.as_deref())?;
        let inputs = Input::open_apart(&self.input, &common.options().for_model(&model.trained))?;
        let inputs: Vec<&Input> = inputs.iter().collect();
        let Adapted { model, is_adapted, rows, labelled, findings, .. } =
            output::with_progress("adapting", |progress| match &self.baseline {
                Some(class) => model.adapt_to_baseline(&inputs, class, progress),
                None => model.adapt(&inputs, !self.no_labels, progress),
            })?;
        model.save(&self.output)?;
        output::warn(&findings);
        if common.json {
            return output::print_json(&json!({
                "output": self.output.to_string_lossy(),
                "adapted": is_adapted,
                "rows": rows,
                "labelled": labelled,
                "findings": findings,
            }));
        }
        let outcome = if let (Some(class), true) = (&self.baseline, is_adapted) {
            format!("adapted on {rows} rows as {class}")
        } else if is_adapted {
            format!("adapted on {rows} rows, of which {labelled} had a label")
        } else {
            format!("which is the same as {}", self.model.display())
        };
        output::print(&format!("Wrote {}, {outcome}\n", self.output.display()))
    }
}
