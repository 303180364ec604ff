//! The paper's four experiments, under its folds and with speakers held out.

use std::collections::HashSet;

use anyhow::Result;
use evaluate::Cv;
use learn_core::Skipped;
use pipeline::{Experiment, Input, NO_PROGRESS, Options, Progress, Recipe, Run};
use serde::Serialize;

use crate::study::Study;
use crate::verdict::{Evidence, Source};
use crate::{leak, paper, progress_bar};

/// The contents of `results.json`.
#[derive(Serialize)]
pub(crate) struct Results {
    corpus: String,
    layout: String,
    synthetic: bool,
    pub(crate) recordings: usize,
    pub(crate) subjects: usize,
    skipped: Vec<Skipped>,
    pub(crate) runs: Vec<Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) speech: Option<Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) leak_experiment: Option<leak::Experiment>,
    pub(crate) verdict: String,
}

fn score(
    input: Input,
    recipe: Recipe,
    cv: Option<Cv>,
    seed: u64,
    progress: Progress<'_>,
) -> Result<Run> {
    let inputs = [input];
    let outcomes =
        Experiment { cv, seed, progress, ..Experiment::new(&inputs) }.evaluate(&[recipe])?;
    Ok(outcomes.0[0].best().run.clone())
}

impl Study {
    /// The runs stand in the order of the protocols, and within each, of Table 1's columns.
    pub(crate) fn evaluate(&self, seed: u64) -> Result<Results> {
        let bar = progress_bar("classifying", self.protocols().len() * paper::COLUMNS.len())?;
        let mut runs = Vec::new();
        for cv in self.protocols() {
            for (name, classifier) in paper::COLUMNS {
                let dataset = if name == "paper-voiced" { &self.voiced } else { &self.entire };

                let recipe = Recipe::built_in(name)?.with_classifier(classifier)?;
                runs.push(score(
                    dataset.clone().into(),
                    recipe,
                    Some(cv.clone()),
                    seed,
                    NO_PROGRESS,
                )?);
                bar.inc(1);
            }
        }
        Ok(Results {
            corpus: self.name.clone(),
            layout: self.recordings.corpus.layout.to_string(),
            synthetic: self.synthetic,
            recordings: self.voiced.table.ids().len(),
            subjects: self.subjects(),
            skipped: self.voiced.provenance.skipped.clone(),
            runs,
            speech: None,
            leak_experiment: None,
            verdict: String::new(),
        })
    }

    pub(crate) fn evidence(&self, results: &Results) -> Evidence {
        let source = if self.synthetic {
            Source::Synthetic
        } else if self.is_enterface() {
            Source::Enterface { recordings: results.recordings }
        } else {
            Source::Other
        };
        let recall = |run: &Run| run.assessment.evaluation.scores.weighted.recall;
        Evidence {
            source,
            recall: recall(&results.runs[0]),
            recall_of_new_speakers: results.runs.get(paper::COLUMNS.len()).map(recall),
            with_leak: results
                .leak_experiment
                .as_ref()
                .and_then(leak::Experiment::telling_accuracy),
        }
    }

    /// The `speech` recipe on the same recordings, with speakers held out if they are known.
    pub(crate) fn speech(&self, seed: u64) -> Result<Run> {
        let recipe = Recipe::built_in("speech")?;
        let mut corpus = self.recordings.corpus.clone();
        let used: HashSet<&String> = self.voiced.table.ids().iter().collect();
        corpus.entries.retain(|entry| used.contains(&entry.id));
        let bar = progress_bar("speech", corpus.entries.len())?;
        // A recording that only this recipe refuses is named in its findings, and must not cost the paper's runs.
        let options = Options {
            skip_bad: true,
            resample: self.voiced.rate().map(|rate| rate.min(16_000.0)),
            ..self.input.options.clone()
        };
        score(Input::of_corpus(corpus, &options)?, recipe, self.protocols().pop(), seed, &|_, _| {
            bar.inc(1)
        })
    }
}
