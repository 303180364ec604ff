use std::path::PathBuf;

use anyhow::Result;
use corpus::{Count, Summary};
use learn_core::{Task, list};
use report::{Document, Table};
use serde_json::json;

use crate::common::{self, Common};
use crate::{advice, output};

/// A measurement that is traced over time has an annotation for each value.
const MAX_LISTED: usize = 300;

/// Show what an input holds: classes, subjects, rates, durations and unreadable files
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bispec info recordings/\n  \
                        bispec info study.zip --pattern '{subject}/{label}_*'")]
pub(crate) struct Info {
    /// A recording, folder, zip, manifest, feature table or model
    input: PathBuf,
}

impl Info {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        if common::names_a_model(&self.input) {
            return self.describe_model(common);
        }
        let input = common.open(&self.input)?;
        let summary = output::with_progress("reading", |progress| input.inspect(progress))?;
        if common.json {
            return output::print_json(&summary);
        }
        let mut document = Document::new(self.input.display().to_string());
        document.table(overview(&summary));
        if !summary.classes.is_empty()
            && (summary.numbers.is_none() || common.options().task == Some(Task::Classes))
        {
            let rows =
                summary.classes.iter().map(|class| [class.name.clone(), class.count.to_string()]);
            document.table(Table::new(["Class", "Count"]).rows(rows));
        }
        for (name, counts) in
            [("Channel", &summary.channel_names), ("Annotation", &summary.annotations)]
        {
            if counts
                .iter()
                .any(|count| !count.name.starts_with("ch1 (") && !count.name.starts_with("ch2 ("))
            {
                let rows = counts
                    .iter()
                    .take(MAX_LISTED)
                    .map(|count| [count.name.clone(), count.count.to_string()]);
                let mut table = Table::new([name, "Count"]).rows(rows);
                if counts.len() > MAX_LISTED {
                    table = table.caption(format!(
                        "The first {MAX_LISTED} of {}. --json has all",
                        counts.len()
                    ));
                }
                document.table(table);
            }
        }
        add_problems(&mut document, &summary);
        output::print(&document.to_text())
    }

    fn describe_model(&self, common: &Common) -> Result<()> {
        let model = pipeline::Model::load(&self.input)?;
        if !common.json {
            let title = self.input.display().to_string();
            return output::print(&super::train::describe(&title, &model)?.to_text());
        }
        output::print_json(&json!({
            "recipe": model.recipe,
            "extraction": model.extraction.clone().map(store::SavedExtraction),
            "task": model.trained.task(),
            "classes": model.trained.classes,
            "trained_on": model.trained.trained_on,
            "operating_point": model.trained.operating_point,
            "components": model.trained.components(None)?,
            "live": match pipeline::Predictor::new(&model).delay() {
                Ok(delay) => json!({ "unit": delay.unit, "delay": delay.seconds }),
                Err(refusal) => json!({ "refused": refusal.to_string() }),
            },
            "rules": model.rules()?,
        }))
    }
}

fn overview(summary: &Summary) -> Table {
    let tally = |counts: &[Count], unit: &str| {
        let each = counts.iter().map(|Count { name, count }| format!("{name}{unit} (×{count})"));
        Some(each.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    };
    let subjects = match &summary.subjects[..] {
        [] => "unknown".into(),
        all => format!("{} ({})", all.len(), list(all.iter().map(|subject| &subject.name))),
    };
    let seconds = summary.seconds.as_ref().map(|s| {
        format!(
            "{:.2} s to {:.2} s, median {:.2} s, {:.1} min in all",
            s.min,
            s.max,
            s.median,
            s.total / 60.0
        )
    });
    let rows = [
        ("Recordings", Some(summary.recordings.to_string())),
        ("Table", summary.shape.map(|(rows, columns)| format!("{rows} rows, {columns} features"))),
        ("Classes", summary.numbers.is_none().then(|| summary.classes.len().to_string())),
("Labels", summary.numbers.map(|numbers| { let [lowest, lower, median, upper, highest] = numbers.map(report::number); format!("{} numbers from {lowest} to {highest}, with quartiles {lower}, {median} and {upper}", summary.classes.len()) })),
        ("Subjects", Some(subjects)),
        ("Rates", tally(&summary.rates, " Hz")),
        ("Channels", tally(&summary.channels, "")),
        ("Durations", seconds),
        ("Passed over", Some(list(&summary.passed_over)).filter(|text| !text.is_empty())),
    ];
    Table::facts(("Layout", &summary.layout), rows)
}

fn add_problems(document: &mut Document, summary: &Summary) {
    if !summary.unlabelled.is_empty() {
        let count = summary.unlabelled.len();
        let ids = list(&summary.unlabelled);
        let advice = "Extraction needs none. To evaluate or train, put each class in its own \
                      folder, or use --pattern or a manifest.";
        document.notice("unlabelled", format!("No label for {count}: {ids}. {advice}"));
    }
    if !summary.duplicates.is_empty() {
        let sets = list(summary.duplicates.iter().map(|ids| ids.join(" = ")));
        let count = summary.duplicates.len();
        let advice = "Copies are never split between training and test.";
        document.notice(
            "duplicates",
            format!("Sets of identical recordings: {count} ({sets}). {advice}"),
        );
    }
    for line in learn_core::Skipped::by_cause(&summary.unreadable) {
        document.notice("unreadable", line);
    }
    report::evaluation::add_findings(document, &advice::with_options(&summary.findings));
}
