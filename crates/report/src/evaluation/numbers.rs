//! The scores of predicted numbers, as sentences and tables.

use evaluate::learn_core::FeatureTable;
use evaluate::{Agreement, Evaluation, Interval, Measures, NumberScores, People, PredictedNumber};

use super::WORST_ERRORS;
use super::screening::with_interval;
use super::units::correlation;
use crate::{Document, Table, number, percent};

/// The concordance, and whether the model is of any use.
pub(super) fn headline(scores: &NumberScores) -> String {
    let intervals = scores.intervals.as_ref();
    let verdict = match intervals.map(|intervals| intervals.error_saved) {
        _ if scores.beats_mean => "beats guessing the mean",
        Some(Interval { high, .. }) if high < 0.0 => "is worse than guessing the mean",
        _ if scores.error_saved <= 0.0 => "does not beat guessing the mean",
        _ => "does not clearly beat guessing the mean",
    };
    let interval = intervals.map_or(String::new(), |intervals| {
        format!(" (95% interval {})", between(intervals.measures.ccc, correlation))
    });
    format!("Concordance {}{interval}; the model {verdict}", correlation(scores.measures.ccc))
}

fn between(Interval { low, high }: Interval, format: fn(f64) -> String) -> String {
    format!("{} to {}", format(low), format(high))
}

fn in_order<T: Copy>(measures: &Measures<T>) -> [T; 5] {
    [measures.ccc, measures.pearson, measures.mae, measures.rmse, measures.r2]
}

/// Adds the five scores, and what else bears on all the rows.
pub(super) fn add_scores(document: &mut Document, scores: &NumberScores) {
    let names = ["Concordance (CCC)", "Pearson's r", "MAE", "RMSE", "R²"];
    let formats = [correlation, correlation, number, number, correlation];
    let intervals = scores.intervals.as_ref();
    let row = |index: usize| {
        let format = formats[index];
        [
            names[index].into(),
            format(in_order(&scores.measures)[index]),
            intervals.map_or("–".into(), |intervals| {
                between(in_order(&intervals.measures)[index], format)
            }),
            format(in_order(&scores.guessing_mean)[index]),
        ]
    };
    document.table(
        Table::new(["Score", "Model", "95% interval", "Guessing the mean"])
            .rows((0..names.len()).map(row)),
    );

    let mut sentences = vec![format!(
        "The concordance is 1 only if the predictions equal the labels. On {} rows, the model's squared error is {} of that \
         of guessing the mean{}.",
        scores.n,
        percent(1.0 - scores.error_saved),
        intervals.map_or(String::new(), |intervals| {
            let Interval { low, high } = intervals.error_saved;
            format!(" ({})", between(Interval { low: 1.0 - high, high: 1.0 - low }, percent))
        })
    )];
    sentences.extend(intervals.map(|intervals| {
        format!(
            "The 95% intervals allow for the draw of {} {}.",
            intervals.count, intervals.resampled
        )
    }));
    sentences.extend(scores.weighted_kappa.map(|kappa| {
        format!(
            "With each prediction at its nearest level, κ with quadratic weights is {}.",
            correlation(kappa)
        )
    }));
    if scores.coverage.is_some() {
        let width = number(scores.interval_width);
        let of_rows = with_interval(scores.coverage);
        sentences.push(format!("Each prediction's own 90% interval is {width} wide on average. Those hold {of_rows} of the labels."));
        sentences.extend(scores.people.as_ref().map(|people| {
            format!("With each person counting alike, they hold {}.", percent(people.coverage))
        }));
    }
    document.paragraph(sentences.join(" "));
    if let Some(people) = &scores.people {
        add_people(document, people);
    }
}

fn add_people(document: &mut Document, people: &People) {
    let levels = [
        ("Between people", people.share_between, people.between),
        ("Within a person", 1.0 - people.share_between, people.within),
    ];
    let row = |(name, share, agreement): (&str, f64, Option<Agreement>)| {
        let interval = agreement.and_then(|agreement| agreement.interval);
        [
            name.into(),
            percent(share),
            agreement.map_or("–".into(), |agreement| correlation(agreement.pearson)),
            interval.map_or("–".into(), |interval| between(interval, correlation)),
            agreement.map_or("–".into(), |agreement| correlation(agreement.r2)),
        ]
    };
    let table = Table::new(["Level", "Labels' variance", "Pearson's r", "95% interval", "R²"])
        .rows(levels.map(row));
    document.table(table.caption("Telling people apart, and following each person's changes"));
}

pub(super) fn add_worst_errors(
    document: &mut Document,
    evaluation: &Evaluation,
    numbers: &[PredictedNumber],
    table: &FeatureTable,
) {
    let error = |index: usize| (numbers[index].estimate.value - numbers[index].truth).abs();
    let mut worst = Vec::from_iter(0..numbers.len());
    worst.sort_by(|&a, &b| error(b).total_cmp(&error(a)));
    let row = |&index: &usize| {
        let PredictedNumber { truth, estimate, .. } = numbers[index];
        [
            table.ids().get(evaluation.predictions.rows[index]).cloned().unwrap_or_default(),
            number(truth),
            number(estimate.value),
            between(Interval { low: estimate.low, high: estimate.high }, number),
        ]
    };
    document
        .heading("Worst errors")
        .paragraph("Check these for a wrong label or a bad recording.")
        .table(
            Table::new(["Row", "True", "Predicted", "90% interval"])
                .rows(worst.iter().take(WORST_ERRORS).map(row)),
        );
}
