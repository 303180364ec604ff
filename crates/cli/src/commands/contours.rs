use std::path::PathBuf;

use anyhow::Result;
use present::{contours, files};
use serde_json::json;

use crate::common::{self, Common};
use crate::output;
use crate::recipes::RecipeArgs;

/// Write a voice's loudness, pitch, formants and quality as CSV, with a row for every 10 ms
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bispec contours vowel.wav -o vowel.csv\n  \
                  bispec contours call.wav --channels ch2 --features voice:pitch_floor=100 -o caller.csv")]
pub(crate) struct Contours {
    /// A recording of speech
    file: PathBuf,
    /// The table to write
    #[arg(short, long, value_name = "FILE.csv", value_parser = common::ending("csv"))]
    output: PathBuf,
    #[command(flatten)]
    recipe: RecipeArgs,
}

impl Contours {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        files::check(contours::CONTOURS, Some(&self.output), std::slice::from_ref(&self.file))?;
        let input = common.open(&self.file)?;
        let frames = contours::of(&input, &self.recipe.one(Some(&input))?)?;
        contours::write(&self.output, &frames)?;
        if common.json {
            return output::print_json(
                &json!({ "output": self.output.to_string_lossy(), "rows": frames.len() }),
            );
        }
        output::print(&format!("Wrote {} frames to {}\n", frames.len(), self.output.display()))
    }
}
