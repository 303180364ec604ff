//! The tables and charts of an evaluation.

use evaluate::{Evaluation, Finding, Rates, Scores};

use crate::{Axis, Chart, Document, Table, percent};

/// The confusion matrix, shaded by each row's shares.
pub fn confusion(scores: &Scores) -> Table {
    let header = ["True \\ predicted"].into_iter().chain(scores.classes.iter().map(String::as_str));
    let rows = scores.classes.iter().zip(scores.confusion.rows());
    rows.fold(Table::new(header), |table, (class, counts)| {
        let total = counts.iter().sum::<usize>().max(1) as f64;
        let cells = counts.iter().map(|&count| (count.to_string(), count as f64 / total));
        table.shaded_row([(class.clone(), 0.0)].into_iter().chain(cells))
    })
}

/// Each class's rates, and their averages.
pub fn per_class(scores: &Scores) -> Table {
    let row = |name: &str, n: usize, rates: &Rates| {
        let shares = [rates.recall, rates.specificity, rates.precision, rates.f_measure];
        let area = rates.roc_area.map_or("–".into(), percent);
        [name.into(), n.to_string()].into_iter().chain(shares.map(percent)).chain([area])
    };
    Table::new(["Class", "Rows", "Recall", "Specificity", "Precision", "F1", "ROC area"])
        .rows(scores.per_class.iter().map(|class| row(&class.class, class.n, &class.rates)))
        .row(row("(mean)", scores.n, &scores.unweighted))
        .row(row("(mean by size)", scores.n, &scores.weighted))
}

/// Empty axes for ROC curves, with the diagonal of chance.
pub fn roc_axes(title: &str) -> Chart {
    let [x, y] = ["False-positive rate", "True-positive rate"].map(|l| Axis::linear(l, 0.0, 1.0));
    Chart::sized(title, x, y, (320.0, 320.0)).guide((0.0, 0.0), (1.0, 1.0))
}

/// Adds a notice for each finding.
pub fn add_findings(document: &mut Document, findings: &[Finding]) {
    for finding in findings {
        document.notice(finding.code, &finding.message);
    }
}

/// Adds the headline, protocol, findings, confusion matrix and per-class scores.
pub fn add_summary(document: &mut Document, evaluation: &Evaluation) {
    let scores = &evaluation.scores;
    document
        .headline(format!("UAR {}; chance is {}", percent(scores.uar), percent(scores.chance_uar)))
        .paragraph(format!(
            "UAR is the mean of the classes' recalls. Accuracy is {} on {} rows, where always \
             naming the commonest class gives {}. Kappa is {:.3}.",
            percent(scores.accuracy),
            scores.n,
            percent(scores.chance_accuracy),
            scores.kappa,
        ))
        .paragraph(format!("Protocol ({}): {}", evaluation.cv, evaluation.protocol));
    add_findings(document, &evaluation.findings);
    document.heading("Classes").table(confusion(scores)).table(per_class(scores));
}
