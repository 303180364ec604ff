use anyhow::Result;
use report::Document;

use crate::common::{self, Common};
use crate::output;
use crate::recipes::RecipeArgs;

/// Look for leaks, copies and shortcuts that would make a score mislead
#[derive(clap::Args)]
#[command(
    after_help = "Findings do not change the exit code.\n\nExamples:\n  bispec audit features.csv\n  bispec audit recordings/ --cv kfold:10"
)]
pub(crate) struct Audit {
    #[command(flatten)]
    input: common::Inputs,
    /// Also check this split [default: the one that evaluate would use]
    #[arg(long, value_parser = common::cv_syntax)]
    cv: Option<String>,
    #[command(flatten)]
    recipe: RecipeArgs,
}

impl Audit {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let cv = self.cv.as_deref().map(pipeline::parse_cv).transpose()?;
        let input = common.open_all(&self.input)?;
        let recipe = self.recipe.one(Some(&input))?;
        let dataset = common::dataset(&input, &recipe)?;
        let findings =
            output::with_progress("auditing", |_| dataset.audit(&recipe, cv, common.seed))?;
        if common.json {
            return output::print_json(&serde_json::json!({ "findings": findings }));
        }
        let mut document = Document::new(format!("Audit of {}", self.input));
        report::evaluation::add_audit(&mut document, &findings);
        output::print(&document.to_text())
    }
}
