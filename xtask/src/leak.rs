//! DELIBERATELY WRONG: features from a buffer of voiced frames that is never cleared.
//!
//! Recordings are taken class by class, and each one's features come from all that the buffer
//! holds. Nothing outside this file works that way.

use anyhow::Result;
use dsp_core::Complex;
use evaluate::{Confusion, Splits, cross_validate};
use features_hos::{Accumulator, FEATURE_NAMES, Region};
use learn_core::{Categories, FeatureTable};
use ndarray::Array2;
use pipeline::Recipe;
use rayon::prelude::*;
use serde::Serialize;

use crate::study::Study;
use crate::{paper, progress_bar};

/// Recordings decoded at a time.
const BATCH: usize = 16;
/// A leak counts as seen when it lifts both accuracy and the neighbours' share by this much.
const CLEAR_GAIN: f64 = 0.1;

#[derive(Serialize)]
pub(crate) struct Experiment {
    warning: &'static str,
    /// The share of the errors in the paper's Table 2 that fall between neighbouring classes.
    pub(crate) paper_neighbour_share: f64,
    /// The share that would fall between neighbouring classes if errors fell evenly.
    pub(crate) chance_neighbour_share: f64,
    pub(crate) buffers: Vec<Outcome>,
}

#[derive(Serialize)]
pub(crate) struct Outcome {
    /// `cleared`, `overwritten` or `accumulated`.
    pub(crate) buffer: &'static str,
    pub(crate) knn_accuracy: f64,
    pub(crate) simple_logistic_accuracy: f64,
    pub(crate) knn_accuracy_speakers_held_out: Option<f64>,
    pub(crate) knn_errors: usize,
    pub(crate) neighbour_share: Option<f64>,
    pub(crate) knn_confusion: Confusion,
}

impl Experiment {
    /// KNN's highest accuracy with a wrong buffer that gives both a jump and errors between neighbours.
    pub(crate) fn telling_accuracy(&self) -> Option<f64> {
        let (cleared, wrong) = self.buffers.split_first()?;
        let shows_both = |leaky: &&Outcome| {
            let shares = leaky.neighbour_share.zip(cleared.neighbour_share);
            leaky.knn_accuracy > cleared.knn_accuracy + CLEAR_GAIN
                && shares.is_some_and(|(leaky, cleared)| leaky > cleared + CLEAR_GAIN)
        };
        wrong.iter().filter(shows_both).map(|leaky| leaky.knn_accuracy).reduce(f64::max)
    }
}

pub(crate) fn run(study: &Study, seed: u64) -> Result<Experiment> {
    let [overwritten, accumulated] = leaky_tables(study)?;
    let tables = [
        ("cleared", &study.voiced.table),
        ("overwritten", &overwritten),
        ("accumulated", &accumulated),
    ];
    let outcome = |(buffer, table): (&'static str, &FeatureTable)| -> Result<Outcome> {
        let score = |classifier: &str, cv: &evaluate::Cv| -> Result<evaluate::Scores> {
            let learner =
                Recipe::built_in("paper-voiced")?.with_classifier(classifier)?.blueprint()?;
            Ok(cross_validate(table, &Splits::new(table, Some(cv.clone()), seed)?, &learner)?
                .scores)
        };
        let protocols = study.protocols();
        let knn = score("knn", &protocols[0])?;
        let held_out = protocols.get(1).map(|cv| score("knn", cv)).transpose()?;
        let (neighbouring, errors) = neighbour_errors(&knn.confusion);
        Ok(Outcome {
            buffer,
            knn_accuracy: knn.accuracy,
            simple_logistic_accuracy: score("simple-logistic", &protocols[0])?.accuracy,
            knn_accuracy_speakers_held_out: held_out.map(|scores| scores.accuracy),
            knn_errors: errors,
            neighbour_share: (errors > 0).then(|| neighbouring as f64 / errors as f64),
            knn_confusion: knn.confusion,
        })
    };
    let (neighbouring, errors) = neighbour_errors(&paper::scores(paper::TABLE_2)?.confusion);
    let classes = evaluate::complete_labels(&study.voiced.table)?.names().len();
    Ok(Experiment {
        warning: "The overwritten and accumulated buffers are deliberately wrong. Their scores are a leak.",
        paper_neighbour_share: neighbouring as f64 / errors as f64,
        chance_neighbour_share: 2.0 / classes as f64,
        buffers: tables.into_iter().map(outcome).collect::<Result<_>>()?,
    })
}

/// The errors between classes that are next to each other, and all errors.
fn neighbour_errors(confusion: &Confusion) -> (usize, usize) {
    let mut neighbouring = 0;
    let mut errors = 0;
    for (truth, row) in confusion.rows().iter().enumerate() {
        for (predicted, count) in row.iter().enumerate().filter(|&(class, _)| class != truth) {
            errors += count;
            neighbouring += if truth.abs_diff(predicted) == 1 { *count } else { 0 };
        }
    }
    (neighbouring, errors)
}

/// The tables from the overwritten and the accumulated buffer, in the order of processing.
fn leaky_tables(study: &Study) -> Result<[FeatureTable; 2]> {
    let honest = &study.voiced.table;
    let labels = evaluate::complete_labels(honest)?;
    let mut order: Vec<usize> = (0..honest.ids().len()).collect();
    order.sort_by_key(|&row| (labels.codes()[row], &honest.ids()[row]));

    let (settings, rate) = study.voiced_settings()?;
    let estimator = settings.plan(rate)?;
    let mut overwritten = Overwritten::new(estimator.region());
    let mut accumulated = Accumulator::new(estimator.region());
    let mut values = [Vec::new(), Vec::new()];
    let bar = progress_bar("leak experiment", order.len())?;
    for batch in order.chunks(BATCH) {
        let spectra =
            batch.par_iter().map(|&row| Ok(estimator.spectra::<f32>(&study.signal(row)?)?));
        for spectra in spectra.collect::<Result<Vec<_>>>()? {
            accumulated.add(&spectra)?;
            values[0].extend(overwritten.write(spectra)?);
            values[1].extend(accumulated.bispectrum().features()?);
            bar.inc(1);
        }
    }

    let in_order = |names: &Categories| {
        Categories::new(order.iter().map(|&row| &names.names()[names.codes()[row]]))
    };
    let table = |values: Vec<f64>| -> Result<FeatureTable> {
        let ids = order.iter().map(|&row| honest.ids()[row].clone()).collect();
        let values = Array2::from_shape_vec((order.len(), FEATURE_NAMES.len()), values)?;
        let table = FeatureTable::new(ids, honest.columns().to_vec(), values)?;
        let table = table.with_labels(in_order(labels))?;
        Ok(match honest.subjects() {
            Some(subjects) => table.with_subjects(in_order(subjects))?,
            None => table,
        })
    };
    let [first, second] = values;
    Ok([table(first)?, table(second)?])
}

/// A buffer that each recording overwrites from its start, leaving the tails of longer ones.
///
/// Each surviving tail keeps the sum of itself and all behind it, so only one is ever recomputed.
struct Overwritten {
    empty: Accumulator<f32>,
    /// The surviving tails, from the back of the buffer to its front.
    tails: Vec<(Vec<Complex<f32>>, Accumulator<f32>)>,
}

impl Overwritten {
    fn new(region: Region) -> Self {
        Self { empty: Accumulator::new(region), tails: Vec::new() }
    }

    fn write(&mut self, spectra: Vec<Complex<f32>>) -> Result<[f64; 13]> {
        let mut covering = spectra.len();
        while covering > 0
            && let Some((tail, _)) = self.tails.pop()
        {
            if tail.len() > covering {
                self.push(tail[covering..].to_vec())?;
            }
            covering = covering.saturating_sub(tail.len());
        }
        Ok(self.push(spectra)?.features()?)
    }

    fn push(&mut self, spectra: Vec<Complex<f32>>) -> Result<&features_hos::Bispectrum> {
        let mut sum = self.tails.last().map_or(&self.empty, |(_, sum)| sum).clone();
        sum.add(&spectra)?;
        Ok(self.tails.push_mut((spectra, sum)).1.bispectrum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_papers_errors_are_mostly_between_neighbours() {
        assert_eq!(neighbour_errors(&paper::scores(paper::TABLE_2).unwrap().confusion), (152, 195));
    }

    #[test]
    fn running_sums_equal_recomputing_the_buffer() {
        let region = Region::new(16).unwrap();
        let mut fast = Overwritten::new(region);
        let mut buffer = Vec::new();
        for (take, frames) in [5, 2, 3, 1, 4, 4, 9, 2].into_iter().enumerate() {
            let value = |i: usize| Complex::new((i * i + take) as f32 % 7.0 + 1.0, (i % 3) as f32);
            let spectra: Vec<_> = (0..frames * 9).map(value).collect();
            buffer.splice(..spectra.len().min(buffer.len()), spectra.iter().copied());
            let mut slow = Accumulator::new(region);
            slow.add(&buffer).unwrap();
            let expected = slow.bispectrum().features().unwrap();
            for (actual, expected) in fast.write(spectra).unwrap().into_iter().zip(expected) {
                assert!((actual / expected - 1.0).abs() < 1e-6);
            }
        }
    }
}
