//! The tables and charts of an evaluation.

mod abstention;
mod agreement;
mod components;
mod importance;
mod numbers;
mod parts;
mod screening;
mod units;

use evaluate::learn_core::{FeatureTable, Severity, Task};
use evaluate::{
    ConfidenceBin, Evaluation, Finding, Interval, Rates, Roc, RocPoint, Scores, SubjectScores,
};

pub use agreement::{add_agreement, course};
pub use components::describe_components;
pub use units::{Units, points};

use crate::stress::add_stress;
use crate::{Axis, Chart, Document, Table, number, percent, time};

const MAX_SUBJECT_BARS: usize = 60;

const WORST_ERRORS: usize = 15;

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
        document.notice(finding.code.name(), &finding.message);
    }
}

/// Adds what an audit found, and what it looked for.
pub fn add_audit(document: &mut Document, findings: &[Finding]) {
    add_findings(document, findings);
    document.paragraph(format!(
        "{} The audit looks for features that depend on a row's position, copies and near-copies, \
         subjects on both sides of a split, labels that follow from subject, duration, rate, level, \
         background or time, and a gap between shuffled and held-out scores. Other leaks are possible.",
        if findings.is_empty() { "Nothing was found." } else { "" }
    ));
}

fn p_value(p: f64) -> String {
    if p < 0.001 { format!("{p:.0e}") } else { format!("{p:.3}") }
}

fn between(interval: Interval) -> String {
    format!("{} to {}", percent(interval.low), percent(interval.high))
}

/// Several evaluations on the same folds, best first, each with how far it is behind the best.
pub fn ranking<'a>(task: Task, runs: impl Iterator<Item = (&'a str, &'a Evaluation)>) -> Table {
    let units = Units::of(task);
    let row = |(name, evaluation): (&str, &Evaluation)| {
        let behind = evaluation.behind_best.as_ref();
        [
            name.into(),
            units.score(evaluation.score().value),
            units.between(evaluation.score_interval()),
            behind.map_or(String::new(), points),
            behind.map_or(String::new(), |comparison| format!("{:.3}", comparison.p_value)),
        ]
    };
    Table::new([
        "Ranking",
        units.name,
        "95% interval",
        &format!("{} behind the best", units.step),
        "p",
    ])
    .rows(runs.map(row))
}

/// The score on each of several corpora, by its name.
pub fn by_corpus<'a>(task: Task, runs: impl Iterator<Item = (&'a str, &'a Evaluation)>) -> Table {
    let units = Units::of(task);
    let row = |(name, evaluation): (&str, &Evaluation)| {
        let [third, fourth] = match &evaluation.numbers {
            Some(numbers) => {
                [number(numbers.measures.mae), if numbers.beats_mean { "yes" } else { "no" }.into()]
            }
            None => {
                [percent(evaluation.scores.chance_uar), evaluation.scores.classes.len().to_string()]
            }
        };
        [
            name.into(),
            units.score(evaluation.score().value),
            units.between(evaluation.score_interval()),
            third,
            fourth,
            evaluation.predictions.rows.len().to_string(),
            if evaluation.trustworthy { "" } else { "may be inflated" }.into(),
        ]
    };
    let [third, fourth] = match task {
        Task::Classes => ["Chance", "Classes"],
        Task::Numbers => ["MAE", "Beats the mean"],
    };
    Table::new(["Tested on", units.name, "95% interval", third, fourth, "Rows", "Audit"])
        .rows(runs.map(row))
}

/// For each class, the threshold on its probability that reaches `sensitivity`.
pub fn thresholds(scores: &Scores, sensitivity: f64) -> Table {
    let row = |(class, p): (&str, RocPoint)| {
        [
            class.into(),
            format!("{:.4}", p.threshold),
            percent(p.sensitivity),
            percent(p.specificity),
        ]
    };
    Table::new(["Class", "Probability at least", "Sensitivity", "Specificity"])
        .caption(format!(
            "Thresholds for a sensitivity of {}, chosen on these same predictions",
            percent(sensitivity)
        ))
        .rows(scores.thresholds_for(sensitivity).map(row))
}

/// Adds the headline, protocol, any ranking and stress test, findings, confusion matrix and per-class scores.
/// `gains` are tables that compare it with simpler models.
pub fn add_summary(
    document: &mut Document,
    evaluation: &Evaluation,
    ranking: Option<Table>,
    gains: Vec<Table>,
) {
    let scores = &evaluation.scores;
    let critical =
        evaluation.findings.iter().filter(|finding| finding.severity == Severity::Critical);
    let doubts: Vec<&str> = critical.map(|finding| finding.code.name()).collect();
    let doubt = if doubts.is_empty() {
        String::new()
    } else {
        format!(". It may be inflated: see {}", doubts.join(", "))
    };
    let headline = evaluation
        .numbers
        .as_ref()
        .map_or_else(|| headline_of_classes(evaluation), numbers::headline);
    document.headline(headline + &doubt);
    document.paragraph(format!("Protocol ({}): {}", evaluation.cv, evaluation.protocol));
    match &evaluation.numbers {
        Some(scores) => numbers::add_scores(document, scores),
        None => _ = document.paragraph(scores_of_classes(evaluation)),
    }
    let further = further_scores(evaluation);
    if !further.is_empty() {
        document.paragraph(further);
    }
    if let Some(ranking) = ranking {
        document.table(ranking).paragraph("The rest of this page is about the best.");
    }
    if let Some(point) = &evaluation.operating_point {
        screening::add_operating_point(document, point);
    }
    if let Some(answered) = &evaluation.abstention {
        abstention::add_scores(document, answered);
    }
    time::add_episodes(document, evaluation);
    for table in gains {
        document.table(table);
    }
    add_stress(document, evaluation);
    document.heading("Audit");
    if evaluation.cv == evaluate::Cv::Saved.to_string() {
        add_findings(document, &evaluation.findings);
        document.paragraph("The audit looks for the model's training rows and people, repeated rows, and labels that follow from \
             subject, duration, rate, level, background or time. Other leaks are possible.");
    } else {
        add_audit(document, &evaluation.findings);
    }
    if !scores.are_empty() {
        document
            .heading("Classes")
            .table(confusion(scores).caption("Confusion matrix"))
            .table(per_class(scores).caption("Scores by class"));
    }
    if let Some(people) = &evaluation.per_person {
        document.table(confusion(people).caption("One decision for each person"));
    }
    for (name, parts) in &evaluation.by {
        parts::add_scores_by(document, name, parts, evaluation.score().task);
    }
}

fn headline_of_classes(Evaluation { scores, intervals, .. }: &Evaluation) -> String {
    let interval = intervals
        .as_ref()
        .map_or(String::new(), |intervals| format!(" (95% interval {})", between(intervals.uar)));
    format!("UAR {}{interval}; chance is {}", percent(scores.uar), percent(scores.chance_uar))
}

fn scores_of_classes(Evaluation { scores, intervals, .. }: &Evaluation) -> String {
    let source = intervals.as_ref().map_or(String::new(), |intervals| {
        format!(
            " The interval allows for the draw of {} {} and of their rows.",
            intervals.count, intervals.resampled
        )
    });
    format!(
        "UAR is the mean of the classes' recalls.{source} Accuracy is {} on {} rows, where always \
         naming the commonest class gives {}. Kappa is {:.3}{}.",
        percent(scores.accuracy),
        scores.n,
        percent(scores.chance_accuracy),
        scores.kappa,
        scores.j_kappa.map_or(String::new(), |index| format!(", and jκ {index:.3}"))
    )
}

fn further_scores(evaluation: &Evaluation) -> String {
    let units = Units::of(evaluation.score().task);
    let mut sentences = Vec::from_iter(evaluation.calibration_error.map(|error| {
        format!(
            "Confidence is {:.1} points from accuracy, on average (the calibration error).",
            100.0 * error
        )
    }));
    sentences.extend(evaluation.time_left_out.map(|share| {
        format!("Of the tested recordings' time, {} is in no scored window.", percent(share))
    }));
    sentences.extend(evaluation.per_person.as_ref().map(|people| {
        format!(
            "With one decision for each of the {} people, the UAR is {}.",
            people.n,
            percent(people.uar)
        )
    }));
    sentences.extend(evaluation.averaged.as_ref().map(|sets| {
        format!(
            "With repetitions averaged into {} decisions, the UAR is {}.",
            sets.n,
            percent(sets.uar)
        )
    }));
    sentences.extend(evaluation.permutations.as_ref().map(|shuffled| {
        format!(
            "With the labels shuffled {} times, the mean {} is {}, and p = {:.3}.",
            shuffled.count,
            units.name,
            units.score(shuffled.mean.value),
            shuffled.p_value
        )
    }));
    sentences.extend(evaluation.components.iter().map(describe_components));
    sentences.join(" ")
}

/// Adds the mistakes that were made with most confidence. `table` is the one that was evaluated.
pub fn add_worst_errors(document: &mut Document, evaluation: &Evaluation, table: &FeatureTable) {
    let Evaluation { predictions: tested, scores, .. } = evaluation;
    if let Some(numbers) = &tested.numbers {
        return numbers::add_worst_errors(document, evaluation, numbers, table);
    }
    let errors = tested.errors();
    let row = |&index: &usize| {
        [
            table.ids().get(tested.rows[index]).cloned().unwrap_or_default(),
            scores.classes[tested.truth[index]].clone(),
            scores.classes[tested.predicted[index]].clone(),
            percent(tested.confidence(index)),
        ]
    };
    if !errors.is_empty() {
        document
            .heading("Worst errors")
            .paragraph("These were wrong with the most confidence. Check them for a wrong label or a bad recording.")
            .table(Table::new(["Row", "True", "Predicted", "Confidence"]).rows(errors.iter().take(WORST_ERRORS).map(row)));
    }
}

fn add_reliability(document: &mut Document, bins: &[ConfidenceBin]) {
    let percentages = |label| Axis::linear(label, 0.0, 100.0);
    let points = || bins.iter().map(|bin| (100.0 * bin.confidence, 100.0 * bin.accuracy));
    let size = (320.0, 320.0);
    let curve = Chart::sized(
        "Is the confidence deserved?",
        percentages("Confidence (%)"),
        percentages("Right (%)"),
        size,
    )
    .guide((0.0, 0.0), (100.0, 100.0))
    .line("", points());
    let tenths = Axis::categories((0..10).map(|tenth| (10 * tenth).to_string()));
    let mut counts = vec![0.0; 10];
    for bin in bins {
        counts[((10.0 * bin.confidence) as usize).min(9)] += bin.n as f64;
    }
    let rows = Axis::covering("Rows", counts.iter().copied().chain([0.0]));
    let histogram =
        Chart::sized("Rows from each confidence (%) up", tenths, rows, size).bars(&[("", counts)]);
    let caption = "Below the dashed line, the model is more confident than it is right. Where there \
                   are few rows, the curve is noisy.";
    document.heading("Calibration").figure([curve, histogram], caption);
}

/// Adds the classes over time, the ROC curves, the reliability plot, the subjects' scores and the features' importance.
pub fn add_figures(document: &mut Document, evaluation: &Evaluation) {
    let task = evaluation.score().task;
    match task {
        Task::Classes => add_figures_of_classes(document, evaluation),
        Task::Numbers => add_errors_of_subjects(document, &evaluation.per_subject),
    }
    components::add_figures(document, &evaluation.components, task);
    if !evaluation.importance.is_empty() {
        importance::add_overall(document, &evaluation.importance, Units::of(task));
        importance::add_by_class(document, &evaluation.class_importance);
    }
}

fn add_figures_of_classes(document: &mut Document, evaluation: &Evaluation) {
    time::add_figures(document, evaluation);
    if let Some(area) = evaluation.scores.unweighted.roc_area {
        add_roc_curves(document, &evaluation.scores, area);
        screening::add_precision_and_recall(document, evaluation);
    }
    add_reliability(document, &evaluation.reliability);
    abstention::add_curve(document, evaluation);
    if !evaluation.per_subject.is_empty() {
        add_subjects(document, &evaluation.per_subject, evaluation.scores.uar);
    }
}

fn add_errors_of_subjects(document: &mut Document, subjects: &[SubjectScores]) {
    let row = |SubjectScores { subject, n, brief }: &SubjectScores| {
        [
            subject.clone(),
            n.to_string(),
            Units::second_of(brief),
            brief.bias.map(number).unwrap_or_default(),
        ]
    };
    if subjects.iter().any(|scores| scores.n > 1) {
        document.heading("Subjects").table(
            Table::new(["Subject", "Rows", "MAE", "Mean error"]).rows(subjects.iter().map(row)),
        );
    }
}

fn add_roc_curves(document: &mut Document, scores: &Scores, area: f64) {
    let mut each = roc_axes("Each class against the rest");
    for class in &scores.per_class {
        if let Some(roc) = &class.roc {
            each = each.line(&class.class, roc.curve());
        }
    }
    let mean_curve =
        Roc::mean_curve(scores.per_class.iter().filter_map(|class| class.roc.as_ref()));
    let mean = roc_axes("Mean of the classes").line(&format!("area {area:.2}"), mean_curve);
    let caption = "From the held-out probabilities. The dashed line is chance.";
    document.heading("ROC curves").figure([each, mean], caption);
}

fn add_subjects(document: &mut Document, subjects: &[SubjectScores], overall_uar: f64) {
    document.heading("Subjects");
    if subjects.len() <= MAX_SUBJECT_BARS {
        let names = Axis::categories(subjects.iter().map(|scores| &scores.subject));
        let count = subjects.len() as f64;
        let size = ((count * 40.0).clamp(240.0, 820.0), 180.0);
        let chart = Chart::sized("Each subject", names, Axis::linear("UAR (%)", 0.0, 100.0), size)
            .bars(&[("", subjects.iter().map(|scores| 100.0 * scores.brief.score.value).collect())])
            .guide((-1.0, 100.0 * overall_uar), (count, 100.0 * overall_uar));
        document.figure([chart], "The dashed line is the overall UAR.");
    }
    let row = |scores: &SubjectScores| {
        [
            scores.subject.clone(),
            scores.n.to_string(),
            percent(scores.brief.score.value),
            Units::second_of(&scores.brief),
        ]
    };
    document
        .table(Table::new(["Subject", "Rows", "UAR", "Accuracy"]).rows(subjects.iter().map(row)));
}
