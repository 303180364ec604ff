use std::path::PathBuf;

use anyhow::Result;

use serde_json::json;

use crate::common::{self, Common, SpeakerArgs};
use crate::output::{self, Usage};
use crate::recipes::RecipeArgs;

/// Write a table of features, one row for each recording or segment
#[derive(clap::Args)]
#[command(
    after_help = "The settings are saved beside the table, in TABLE.bispec.json.\n\nExamples:\n  \
                        bispec extract recordings/ -o features.csv\n  \
                        bispec extract corpus.zip --recipe paper-entire --resample 16000 -o weka.arff"
)]
pub(crate) struct Extract {
    /// A recording, folder, zip or manifest; or all the shards of a table, to join them
    #[arg(required = true)]
    input: Vec<PathBuf>,
    /// The table to write: .csv, .arff or .npy
    #[arg(short, long, value_name = "TABLE")]
    output: PathBuf,
    /// Extract only the Ith of N parts, as one job of an array. evaluate, audit, train and cluster take the parts together
    #[arg(long, value_name = "I/N")]
    shard: Option<store::Shard>,
    /// Write a row for each utterance of speech, with its speaker as the subject
    #[arg(long)]
    utterances: bool,
    #[command(flatten)]
    who: SpeakerArgs,
    #[command(flatten)]
    recipe: RecipeArgs,
}

impl Extract {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        store::TableFormat::of(&self.output).map_err(|error| Usage(error.to_string()))?;
        store::check_table_output(&self.output, &self.who.with_paths(&self.input))?;
        let saves_copies = self.recipe.augment.is_some();
        let options = pipeline::Options {
            shard: self.shard,
            saves_copies,
            utterances: self.utterances,
            speakers: self.who.speakers(),
            ..common.options()
        };
        let input = pipeline::Input::open_all(&self.input, &options)?;
        let dataset = common::dataset(&input, &self.recipe.one(Some(&input))?)?;
        dataset.save(&self.output)?;

        let findings =
            [dataset.notes(), Vec::from_iter(evaluate::audit::duplicates(&dataset.table))].concat();
        output::warn(&findings);
        let (rows, columns) = dataset.table.values().dim();
        if common.json {
            return output::print_json(&json!({
                "output": self.output.to_string_lossy(),
                "rows": rows,
                "columns": dataset.table.columns(),
                "rate": dataset.rate(),
                "skipped": dataset.provenance.skipped,
                "findings": findings,
            }));
        }
        output::print(&format!(
            "Wrote {rows} rows of {columns} features to {}\n",
            self.output.display()
        ))
    }
}
