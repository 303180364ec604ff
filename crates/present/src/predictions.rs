//! Predictions as a table, and as a report.

use learn_core::Episode;
use model::{Decision, Decisions};
use pipeline::Predicted;
use report::evaluation::add_findings;
use report::{Document, Table, percent};

use signal_io::PREDICTIONS_CSV;

use crate::Advise;

const MAX_REPORTED_ROWS: usize = 200;

/// A report with the classes over time.
pub fn page(title: &str, predicted: &Predicted, advise: Advise) -> Document {
    let decisions = &predicted.decisions;
    let mut document = Document::new(title);
    add_findings(&mut document, &advise(&predicted.findings));
    add_sleep(&mut document, predicted);
    let episodes = decisions.episodes();
    let recordings =
        Vec::from_iter(episodes.iter().map(|(id, episodes)| (*id, vec![("", &episodes[..])])));
    report::time::add_timelines(&mut document, &decisions.classes, &recordings);

    let mut listed =
        Table::new(header(decisions)).rows(rows(decisions, percent).take(MAX_REPORTED_ROWS));
    if decisions.rows.len() > MAX_REPORTED_ROWS {
        listed =
            listed.caption(format!("The first {MAX_REPORTED_ROWS}. For all, save them as CSV"));
    }
    document.heading("Decisions").table(totals(decisions, &episodes)).table(listed);
    document
}

/// The names of the cells of [`rows`].
pub fn header(decisions: &Decisions) -> Vec<String> {
    PREDICTIONS_CSV.header(&decisions.classes, &[any_lacks_a_modality(decisions)])
}

pub(crate) fn any_lacks_a_modality(decisions: &Decisions) -> bool {
    decisions.rows.iter().any(|row| !row.lacking.is_empty())
}

/// The cells of each decision, with its probabilities in this `format`.
pub fn rows(decisions: &Decisions, format: fn(f64) -> String) -> impl Iterator<Item = Vec<String>> {
    let tells_lacking = any_lacks_a_modality(decisions);
    decisions.rows.iter().map(
        move |Decision { id, class, probabilities, unfamiliar, lacking, .. }| {
            let mut row = vec![id.clone(), decisions.classes[*class].clone()];
            row.extend(probabilities.iter().copied().map(format));
            row.push(unfamiliar.to_string());
            row.extend(tells_lacking.then(|| lacking.join(" ")));
            row
        },
    )
}

/// Adds each night's statistics, if the classes are stages of sleep.
pub fn add_sleep(document: &mut Document, predicted: &Predicted) {
    let nights = predicted.sleep();
    if !nights.is_empty() {
        document.table(report::time::sleep(
            nights.iter().map(|(&id, statistics)| (id.into(), statistics)),
        ));
        document.paragraph("All of a recording counts as time in bed. Cut it to the lights for a true latency and efficiency.");
    }
}

/// How much of each class there is: by time for windows, and otherwise by count.
fn totals(decisions: &Decisions, episodes: &[(&str, Vec<Episode>)]) -> Table {
    let is_by_time = decisions.rows.iter().all(|row| row.key.span.is_some() && row.time.is_none());
    let amount = |(class, name): (usize, &String)| {
        if !is_by_time {
            return decisions.rows.iter().filter(|row| row.class == class).count() as f64;
        }
        let all = episodes.iter().flat_map(|(_, episodes)| episodes);
        let of_class = all.filter(|episode| episode.class == *name);
        of_class.fold(0.0, |minutes, episode| minutes + episode.seconds() / 60.0)
    };
    let amounts = Vec::from_iter(decisions.classes.iter().enumerate().map(amount));
    let total = amounts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let decimals = usize::from(is_by_time);
    let row = |(name, amount): (&String, f64)| {
        [name.clone(), format!("{amount:.decimals$}"), percent(amount / total)]
    };
    Table::new(["Class", if is_by_time { "Minutes" } else { "Decisions" }, "Share"])
        .rows(decisions.classes.iter().zip(amounts).map(row))
}
