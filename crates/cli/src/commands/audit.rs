use anyhow::Result;
use pipeline::Experiment;
use report::Document;

use crate::common::{self, Common};
use crate::recipes::RecipeArgs;
use crate::{advice, output};

/// Look for leaks, copies and shortcuts that would make a score mislead
#[derive(clap::Args)]
#[command(
    after_help = "Findings do not change the exit code.\n\nExamples:\n  bispec audit features.csv\n  bispec audit recordings/ --cv kfold:10"
)]
pub(crate) struct Audit {
    #[command(flatten)]
    input: common::Corpora,
    /// Also check this split [default: the one that evaluate would use]
    #[arg(long, value_parser = common::cv_syntax)]
    cv: Option<String>,
    #[command(flatten)]
    recipe: RecipeArgs,
}

impl Audit {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let inputs = common.open_each(&self.input.paths)?;
        let recipe = self.recipe.one(pipeline::Input::leading(&inputs))?;
        let experiment = self.input.experiment(&inputs, common).with_cv(self.cv.as_deref())?;
        let (findings, dataset) = output::with_progress("auditing", |progress| {
            Experiment { progress, ..experiment }.audit(&recipe)
        })?;
        output::warn_skipped(&dataset.provenance.skipped);
        if common.json {
            return output::print_json(&serde_json::json!({ "findings": findings }));
        }
        let mut document = Document::new(format!("Audit of {}", self.input));
        report::evaluation::add_audit(&mut document, &advice::with_options(&findings));
        output::print(&document.to_text())
    }
}
