use std::path::PathBuf;

use anyhow::Result;
use evaluate::Splits;
use report::Document;

use crate::common::{self, Common, RecipeArgs};
use crate::output;

/// Score a recipe on data that it was not trained on
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bispec evaluate recordings/\n  \
                        bispec evaluate corpus.zip --classifier simple-logistic --cv loso")]
pub(crate) struct Evaluate {
    /// A folder, zip, manifest or feature table
    input: PathBuf,
    /// subjects:K, loso, kfold:K, loo or split:FILE [default: five folds, of subjects if known]
    #[arg(long, value_parser = cv_syntax)]
    cv: Option<String>,
    #[command(flatten)]
    recipe: RecipeArgs,
}

fn cv_syntax(text: &str) -> Result<String, evaluate::Error> {
    if !text.starts_with("split:") {
        text.parse::<evaluate::Cv>()?;
    }
    Ok(text.into())
}

impl Evaluate {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let cv = self.cv.as_deref().map(pipeline::parse_cv).transpose()?;
        let input = common.open(&self.input)?.labelled()?;
        let recipe = self.recipe.load(&input)?;
        let dataset = common::dataset(&input, &recipe)?;
        let run = dataset.evaluate(&recipe, &Splits::new(&dataset.table, cv, common.seed)?)?;
        if common.json {
            return output::print_json(&run);
        }
        let title = format!("{} with {} on {}", run.recipe, run.classifier, self.input.display());
        let mut document = Document::new(title);
        report::evaluation::add_summary(&mut document, &run.evaluation);
        output::print(&document.to_text())
    }
}
