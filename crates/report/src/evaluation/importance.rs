//! What a model's score rests on.

use evaluate::{ClassImportance, Importance, Weight};

use crate::{Axis, Chart, Document};

const MAX_BARS: usize = 20;
const MAX_BARS_OF_A_CLASS: usize = 10;
const MAX_CLASSES: usize = 24;

/// A bar for each name and value, the first at the top.
fn bar_chart(title: &str, label: &str, width: f64, bars: &[(&str, f64)]) -> Chart {
    let values = || bars.iter().rev().map(|&(_, value)| value);
    let names = Axis::long_categories(bars.iter().rev().map(|&(name, _)| name));
    let size = (width, 18.0 * bars.len() as f64);
    Chart::sized(title, Axis::covering(label, values().chain([0.0])), names, size)
        .horizontal_bars(values())
}

pub(super) fn add_overall(document: &mut Document, importance: &[Importance], units: super::Units) {
    let bars = Vec::from_iter(
        importance
            .iter()
            .take(MAX_BARS)
            .map(|feature| (&*feature.name, units.scale * feature.drop.value)),
    );
    let label = if units.scale == 1.0 {
        format!("Fall in {}", units.name)
    } else {
        format!("Fall in {} (points)", units.name)
    };
    let chart = bar_chart("Scrambling each in turn", &label, 380.0, &bars);
    let caption = "How far the held-out score falls when a feature's values are taken from other \
                   rows. A name that ends in * is a family of columns, and one such as \
                   covariance.C3/* is what an electrode adds to the others. Features that repeat \
                   each other can all look unimportant.";
    document.heading("Feature importance").figure([chart], caption);
}

pub(super) fn add_by_class(document: &mut Document, classes: &[ClassImportance]) {
    if classes.is_empty() {
        return;
    }
    document.heading("What tells each class apart").paragraph(
        "Each held-out row was set against one of another class. A bar is a feature's or a channel's share of \
         what moved the model the right way. The shares add up to 100% even for a model that has learnt \
         nothing, so read them only for a class whose recall is above chance.",
    );
    for ClassImportance { class, features, channels, .. } in classes.iter().take(MAX_CLASSES) {
        let chart = |(kind, weights): (&str, &Vec<Weight>)| {
            let shown = weights.iter().take(MAX_BARS_OF_A_CLASS);
            let bars = Vec::from_iter(shown.map(|weight| (&*weight.name, 100.0 * weight.share)));
            (!bars.is_empty())
                .then(|| bar_chart(&format!("{kind} for {class}"), "Share (%)", 220.0, &bars))
        };
        document.figure(
            [("Features", features), ("Channels", channels)].into_iter().filter_map(chart),
            "",
        );
    }
    if classes.len() > MAX_CLASSES {
        document.paragraph(format!(
            "These are the first {MAX_CLASSES} classes. The JSON result has them all."
        ));
    }
}
