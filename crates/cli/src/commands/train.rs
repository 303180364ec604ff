use std::path::PathBuf;

use anyhow::Result;
use learn_core::Task;
use model::OperatingPoint;
use pipeline::prepare::Delay;
use pipeline::{Experiment, Model};
use present::files;
use serde_json::json;

use crate::common::{self, Common};
use crate::output;
use crate::recipes::RecipeArgs;

/// Fit a recipe on everything, and save the model
#[derive(clap::Args)]
#[command(
    after_help = "Training gives no score. Use `bispec evaluate` with the same options for that.\n\n\
                        Examples:\n  bispec train recordings/ --recipe classic -o model.json\n  \
                        bispec train strips.csv --recipe rhythm --positive A --sensitivity 0.95 -o screen.json\n  \
                  bispec train ravdess/ emodb/ --map calm=neutral -o model.json"
)]
pub(crate) struct Train {
    #[command(flatten)]
    input: common::Corpora,
    /// The model to write
    #[arg(short, long, value_name = "MODEL.json")]
    output: PathBuf,
    /// Train even if a feature looks like the label in another form
    #[arg(long)]
    trust_features: bool,
    #[command(flatten)]
    goal: common::GoalArgs,
    #[command(flatten)]
    recipe: RecipeArgs,
}

impl Train {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let goal = self.goal.goal()?;
        files::check(store::MODEL_OUTPUT, Some(&self.output), &self.input.paths)?;
        let inputs = common.open_each(&self.input.paths)?;
        let recipe = self.recipe.one(pipeline::Input::leading(&inputs))?;
        let experiment = self.input.experiment(&inputs, common);
        let (model, findings, dataset) = output::with_progress("training", |progress| {
            Experiment { progress, goal, trusts_features: self.trust_features, ..experiment }
                .train(&recipe)
        })?;
        model.save(&self.output)?;
        output::warn_skipped(&dataset.provenance.skipped);
        self.recipe.mention_tables_own(&inputs, &dataset);
        output::warn(&findings);
        if common.json {
            return output::print_json(&json!({
                "output": self.output.to_string_lossy(),
                "task": model.trained.task(),
                "classes": model.trained.classes,
                "normalise": recipe.normalise,
                "trained_on": model.trained.trained_on,
                "operating_point": model.trained.operating_point,
                "components": model.trained.components(None)?,
                "skipped": dataset.provenance.skipped,
                "findings": findings,
            }));
        }
        output::print(&describe(&format!("Wrote {}", self.output.display()), &model)?.to_text())
    }
}

fn threshold(point: OperatingPoint, classes: &[String]) -> String {
    format!(
        "{} from a probability of {:.4}, for {}. On held-out training rows, the sensitivity was {} and the specificity {}",
        classes[point.threshold.class],
        point.threshold.at_least,
        point.goal,
        report::percent(point.sensitivity),
        report::percent(point.specificity)
    )
}

/// What a model is, with its rules if it is a tree.
pub(super) fn describe(title: &str, model: &Model) -> Result<report::Document> {
    let on = &model.trained.trained_on;
    let planned = model.extraction.as_ref().map(|extraction| &extraction.lead().plan.channels);
    let rate = planned.map(|planned| planned.rate);
    let names = planned.and_then(|planned| planned.wanted_names());
    let channels =
        names.map(|all| learn_core::list(all.iter().filter_map(|name| name.split('|').next())));
    let subjects =
        if on.subjects > 0 { format!(" of {} subjects", on.subjects) } else { String::new() };
    let described =
        |(name, branch): (&String, &pipeline::Recipe)| format!("{name} ({})", branch.decider());
    let modalities = Vec::from_iter(model.recipe.modalities.iter().map(described));
    let is_fused = !modalities.is_empty();
    let live = match pipeline::Predictor::new(model).delay() {
        Ok(Delay { unit, seconds: 0.0, .. }) => {
            format!("Each {unit} is decided as soon as it ends")
        }
        Ok(Delay { unit, seconds, .. }) => {
            format!("Each {unit} is decided within {seconds:.2} s of signal after it")
        }
        Err(refusal) => format!("No: {refusal}"),
    };
    let has_baseline = model.trained.branches.iter().any(|branch| branch.expert.baseline.is_some());
    let manner = match model.trained.shift {
        Some(shift) => format!("by adding {}", report::number(shift.offset)),
        None if has_baseline => "as a baseline".into(),
        None => "by a linear classifier in its place".into(),
    };
    let decider = match model.trained.task() {
        _ if is_fused => "Fusion",
        Task::Classes => "Classifier",
        Task::Numbers => "Learner",
    };
    let facts = [
        ("Modalities", is_fused.then(|| modalities.join(", "))),
        (decider, Some(model.recipe.decider().to_owned())),
        ("Adapted", on.adapted_on.map(|rows| format!("To one person, on {rows} rows, {manner}"))),
        ("Chosen", Some(on.chosen.clone()).filter(|chosen| !chosen.is_empty())),
        match model.trained.task() {
            Task::Classes => ("Classes", Some(model.trained.classes.join(", "))),
            Task::Numbers => (
                "Predicts",
                Some(format!(
                    "{}, with a 90% interval",
                    on.target.as_deref().unwrap_or("A number")
                )),
            ),
        },
        (
            "Threshold",
            model.trained.operating_point.map(|point| threshold(point, &model.trained.classes)),
        ),
        ("Features", Some(model.trained.columns.len().to_string())),
        ("Channels", if is_fused { None } else { channels }),
        ("Rate", if is_fused { None } else { rate.map(|rate| format!("{rate} Hz")) }),
        ("Live", Some(live)),
        ("Trained on", Some(format!("{} rows{subjects}, with seed {}", on.rows, on.seed))),
        (
            "Degraded copies",
            model.recipe.augment.as_ref().map(|augment| format!("{} of each row", augment.copies)),
        ),
    ];
    let mut document = report::Document::new(title);
    document.table(report::Table::facts(("Recipe", &model.recipe.name), facts));
    for summary in model.trained.components(None)? {
        document.paragraph(report::evaluation::describe_components(&summary));
    }
    if let Some(notice) = model.recipe.normalise.notice() {
        report::evaluation::add_findings(&mut document, &[notice]);
    }
    if let Some(rules) = model.rules()? {
        document.code(rules);
    }
    Ok(document)
}
