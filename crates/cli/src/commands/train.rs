use std::path::PathBuf;

use anyhow::Result;
use pipeline::Model;
use serde_json::json;

use crate::common::{self, Common};
use crate::recipes::RecipeArgs;
use crate::{files, output};

/// Fit a recipe on everything, and save the model
#[derive(clap::Args)]
#[command(
    after_help = "Training gives no score. Use `bispec evaluate` with the same options for that.\n\n\
                        Example:\n  bispec train recordings/ --recipe classic -o model.json"
)]
pub(crate) struct Train {
    #[command(flatten)]
    input: common::Inputs,
    /// The model to write
    #[arg(short, long, value_name = "MODEL.json")]
    output: PathBuf,
    #[command(flatten)]
    recipe: RecipeArgs,
}

impl Train {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let inputs: Vec<_> = self
            .input
            .paths
            .iter()
            .flat_map(|path| [path.clone(), store::companion_path(path)])
            .collect();
        files::check_output(&self.output, &[&inputs[..], &self.recipe.files()].concat())?;
        if self.output.exists()
            && self.output.extension().is_none_or(|ending| ending != "json")
            && Model::load(&self.output).is_err()
        {
            anyhow::bail!(output::Usage(format!(
                "{} exists, and is not a model; choose another name",
                self.output.display()
            )));
        }
        let input = common.open_all(&self.input)?.labelled();
        let recipe = self.recipe.one(Some(&input))?;
        let dataset = common::dataset(&input, &recipe)?;
        common::mention_recipe(&dataset, &recipe);
        let model =
            output::with_progress("training", |_| Model::train(&dataset, &recipe, common.seed))?;
        model.save(&self.output)?;
        output::warn(&dataset.notes());
        if dataset.origin.is_none() {
            output::warn(&evaluate::audit::of_table(
                &dataset.table,
                evaluate::audit::Measurement::Unknown,
                common.seed,
            )?);
        }
        if common.json {
            let (classes, trained_on) = (&model.classes, &model.trained_on);
            let output = self.output.to_string_lossy();
            return output::print_json(
                &json!({ "output": output, "classes": classes, "normalise": recipe.normalise, "trained_on": trained_on, "skipped": dataset.skipped(), "findings": dataset.notes() }),
            );
        }
        output::print(&describe(&format!("Wrote {}", self.output.display()), &model)?.to_text())
    }
}

/// What a model is, with its rules if it is a tree.
pub(super) fn describe(title: &str, model: &Model) -> Result<report::Document> {
    let (on, signal) =
        (&model.trained_on, model.extraction.as_ref().map(|extraction| &extraction.signal));
    let subjects =
        if on.subjects > 0 { format!(" of {} subjects", on.subjects) } else { String::new() };
    let facts = [
        ("Classifier", Some(model.recipe.classifier.kind().to_owned())),
        ("Chosen", Some(on.chosen.clone()).filter(|chosen| !chosen.is_empty())),
        ("Classes", Some(model.classes.join(", "))),
        ("Features", Some(model.columns.len().to_string())),
        ("Rate", signal.and_then(|signal| signal.rate).map(|rate| format!("{rate} Hz"))),
        ("Trained on", Some(format!("{} rows{subjects}, with seed {}", on.rows, on.seed))),
    ];
    let mut document = report::Document::new(title);
    document.table(report::Table::facts(("Recipe", &model.recipe_name), facts));
    if let Some(notice) = model.recipe.normalise.notice() {
        document.notice("per-speaker", notice);
    }
    if let Some(rules) = model.rules()? {
        document.code(rules);
    }
    Ok(document)
}
