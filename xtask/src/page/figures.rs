//! The counterparts of the paper's Figures 2, 4, 5 and 6.

use anyhow::Result;
use dsp_core::{Framing, Source};
use evaluate::Scores;
use report::evaluation::roc_axes;
use report::signal::{decibel_scale, decibels, triangle, waveform};
use report::{Axis, Chart, Document};

use crate::paper;
use crate::results::Results;
use crate::study::Study;

pub(super) fn add_figures_2_and_4(page: &mut Document, study: &Study) -> Result<()> {
    let id = &study.voiced.table.ids()[0];
    let signal = study.signal(0)?;
    let (settings, rate) = study.voiced_settings()?;
    let framing = Framing::from_seconds(settings.frame_seconds_at(rate), settings.overlap, rate)?;
    let spans = settings.voicing.spans(&signal, framing)?;

    let samples = signal.samples();
    let is_voiced = |n: usize| spans.iter().any(|span| span.contains(&(n as f64 / signal.rate())));
    let voiced: Vec<f64> =
        (0..samples.len()).filter(|&n| is_voiced(n)).map(|n| samples[n]).collect();
    let entire = waveform("(a) Entire signal", samples, rate, 0.0, &spans);
    let voiced = waveform("(b) Voiced parts", &voiced, rate, 0.0, &[]);
    page.heading("The method on one recording").paragraph(format!(
        "{id} has {} runs of voiced frames. The HTML report draws them (Figure 2) and their \
         bispectrum (Figure 4).",
        spans.len()
    ));
    page.figure(
        [entire, voiced],
        "Figure 2. The parts are joined only for this picture. Features come from whole frames, as \
         they stand in the signal.",
    );

    let bispectrum = settings.plan(rate)?.estimate(&signal)?;
    let peak = bispectrum.bins().map(|(_, _, value)| value.norm()).fold(0.0, f64::max);
    let extent = (bispectrum.region().nfft() / 2, 1.0, "× Nyquist");
    let level = |l, m| Some(decibels(bispectrum.get(l, m)?.norm(), peak));
    let chart = triangle("The non-redundant region", decibel_scale(), extent, level);
    page.figure([chart], "Figure 4. The triangle f2 ≤ f1, f1 + f2 ≤ Nyquist, filled with that recording's bispectrum.");
    Ok(())
}

pub(super) fn add_figure_5(page: &mut Document, results: &Results) {
    let classes = &results.runs[0].assessment.evaluation.scores.classes;
    let class = classes.iter().position(|class| class.starts_with("disgust")).unwrap_or(0);
    let mut chart = roc_axes(&format!("{} against the rest", classes[class]));
    for (name, run) in [("KNN", &results.runs[0]), ("SimpleLogistic", &results.runs[2])] {
        if let Some(roc) = &run.assessment.evaluation.scores.per_class[class].roc {
            chart = chart.line(&format!("{name}, area {:.2}", roc.area()), roc.curve());
        }
    }
    page.figure(
        [chart],
        "Figure 5. ROC curves on voiced frames, with the paper's folds. With one neighbour, KNN \
         gives a single corner. The dashed line is chance.",
    );
}

pub(super) fn add_figure_6(page: &mut Document, study: &Study, results: &Results) -> Result<()> {
    let chart = |title: &str, [voiced, entire]: [&Scores; 2]| {
        let recalls = |s: &Scores| s.per_class.iter().map(|c| 100.0 * c.rates.recall).collect();
        let chance = 100.0 * voiced.chance_uar;
        let end = voiced.classes.len() as f64;
        Chart::new(title, Axis::categories(&voiced.classes), Axis::linear("Recall (%)", 0.0, 100.0))
            .bars(&[("voiced, KNN", recalls(voiced)), ("entire, SimpleLogistic", recalls(entire))])
            .guide((-1.0, chance), (end, chance))
    };
    let mut charts =
        vec![chart("This run", [0, 3].map(|run| &results.runs[run].assessment.evaluation.scores))];
    if study.is_enterface() {
        charts.push(chart(
            "The paper",
            [&paper::scores(paper::TABLE_2)?, &paper::scores(paper::TABLE_3)?],
        ));
    }
    page.figure(charts, "Figure 6. Each class's recall in Tables 2 and 3, with the paper's folds. The dashed line is chance.");
    Ok(())
}
