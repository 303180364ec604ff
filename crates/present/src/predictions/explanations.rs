//! Why each decision was made, as tables and in a line.

use model::{Decision, Effect, Explanation, FeatureEffect};
use report::{Document, Table, number, percent};

/// The features and the channels that a table shows.
const SHOWN: usize = 5;
/// The number of features and channels in a one-line explanation.
const SHOWN_IN_BRIEF: usize = 3;

fn favoured<'a>(explanation: &'a Explanation, effect: &Effect) -> &'a str {
    if effect.effect > 0.0 { &explanation.class } else { &explanation.against }
}

/// Such as `C3 for left (62.0%)`, for the first few of these `effects`.
fn listed<'a>(
    explanation: &Explanation,
    effects: impl Iterator<Item = &'a Effect>,
    count: usize,
) -> String {
    let told = |effect: &Effect| {
        format!("{} for {} ({})", effect.name, favoured(explanation, effect), percent(effect.share))
    };
    Vec::from_iter(effects.take(count).map(told)).join("; ")
}

/// The features that moved a decision most, in one line.
pub fn in_brief(explanation: &Explanation) -> String {
    listed(explanation, explanation.features.iter().map(|feature| &feature.effect), SHOWN_IN_BRIEF)
}

/// Adds a table for each of `decisions` that has an explanation.
pub fn add_explanations(document: &mut Document, decisions: &[Decision]) {
    let explained =
        Vec::from_iter(decisions.iter().filter_map(|row| Some((row, row.explanation.as_deref()?))));
    if explained.is_empty() {
        return;
    }
    let are_exact = explained.iter().all(|(_, explanation)| explanation.exact);
    if decisions.iter().any(|row| row.estimate.is_some()) {
        return add_for_numbers(document, &explained, are_exact);
    }
    document.heading("Why").paragraph(format!(
        "Each decision is set against a usual row of the next most probable class. A share is that of all the \
         features' effects on the model, which are {}. A usual value is a class's median in training. This \
         says what the model used, and not what caused the class.",
        if are_exact { "exact" } else { "estimates" }
    ));
    for (decision, explanation) in explained {
        let Explanation { class, against, features, channels, .. } = explanation;
        let row = |FeatureEffect { effect, value, usual, usual_against, .. }: &FeatureEffect| {
            [
                effect.name.clone(),
                favoured(explanation, effect).into(),
                percent(effect.share),
                value.map_or("–".into(), number),
                number(*usual),
                number(*usual_against),
            ]
        };
        let header = [
            "Feature",
            "Speaks for",
            "Share",
            "Value",
            &format!("Usual in {class}"),
            &format!("Usual in {against}"),
        ]
        .map(String::from);
        let manner = if decision.abstained { "no class, though nearer to " } else { "" };
        let caption = format!("{}: {manner}{class} rather than {against}", decision.id);
        document
            .table(Table::new(header).rows(features.iter().take(SHOWN).map(row)).caption(caption));
        if !channels.is_empty() {
            document
                .paragraph(format!("By channel: {}.", listed(explanation, channels.iter(), SHOWN)));
        }
    }
}

fn add_for_numbers(
    document: &mut Document,
    explained: &[(&Decision, &Explanation)],
    are_exact: bool,
) {
    document.heading("Why").paragraph(format!("Each value is set against that of a usual row, which has the training rows' medians. The effects are {}. \
         This says what the model used, and not what caused the label.", if are_exact { "exact" } else { "estimates" }));
    for (decision, explanation) in explained {
        let row = |FeatureEffect { effect, value, usual, .. }: &FeatureEffect| {
            [
                effect.name.clone(),
                number(effect.effect),
                percent(effect.share),
                value.map_or("–".into(), number),
                number(*usual),
            ]
        };
        let table = Table::new(["Feature", "Effect", "Share", "Value", "Usual"])
            .rows(explanation.features.iter().take(SHOWN).map(row));
        document.table(table.caption(format!(
            "{}: {} from a usual row's value",
            decision.id,
            number(explanation.total)
        )));
        if !explanation.channels.is_empty() {
            document.paragraph(format!(
                "By channel: {}.",
                listed(explanation, explanation.channels.iter(), SHOWN)
            ));
        }
    }
}
