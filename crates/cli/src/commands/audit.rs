use std::path::PathBuf;

use anyhow::Result;
use evaluate::Splits;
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
    /// A folder, zip, manifest or feature table
    input: PathBuf,
    /// Also check this split [default: the one that evaluate would use]
    #[arg(long, value_parser = common::cv_syntax)]
    cv: Option<String>,
    #[command(flatten)]
    recipe: RecipeArgs,
}

impl Audit {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let cv = self.cv.as_deref().map(pipeline::parse_cv).transpose()?;
        let input = common.open(&self.input)?;
        let recipe = self.recipe.one(Some(&input))?;
        let dataset = common::dataset(&input, &recipe)?;
        let (splits, unsplit) = match Splits::new(&dataset.table, cv, common.seed) {
            Err(error) if self.cv.is_none() => (None, Some(error)),
            other => (Some(other?), None),
        };
        let mut findings = output::with_progress("auditing", |_| {
            dataset.audit(&recipe, splits.as_ref(), common.seed)
        })?;
        findings.extend(unsplit.map(|error| evaluate::Finding {
            code: "not-checked",
            message: format!(
                "The rows cannot be split, so the checks that need a split were left out: {error}."
            ),
        }));
        if common.json {
            return output::print_json(&serde_json::json!({ "findings": findings }));
        }
        let mut document = Document::new(format!("Audit of {}", self.input.display()));
        report::evaluation::add_audit(&mut document, &findings);
        output::print(&document.to_text())
    }
}
