//! The results of an evaluation: each recipe's scores, ranked, for each corpus that was tested.
//!
//! They serialise as what `bispec evaluate --json` prints.
//!
//! ```
//! /// Each recipe's name and UAR, the best first.
//! fn ranking(outcome: &outcome::Outcome) -> Vec<(&str, f64)> {
//!     let runs = outcome.ranked.iter().map(|result| &result.run);
//!     runs.map(|run| (&*run.recipe, run.assessment.evaluation.scores.uar)).collect()
//! }
//! ```

use evaluate::Score;
use evaluate::learn_core::Task;
use extract::Dataset;
use model::Assessment;
use recipe::{Extraction, Recipe};
use reduce::Normalise;
use serde::{Serialize, Serializer};

pub use {evaluate, extract, model, recipe, reduce};

/// An evaluation, with what was evaluated.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The recipe's name.
    pub recipe: String,
    /// The table that it learnt from, if several of the same rows were ranked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// The classifier's kind, or how the modalities were fused.
    pub classifier: &'static str,
    /// Whether each speaker's rows were scaled by their own statistics.
    pub normalise: Normalise,
    /// The working rate, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<f64>,
    /// The number of features.
    pub features: usize,
    /// The scores and findings.
    #[serde(flatten)]
    pub assessment: Assessment,
}

impl Run {
    /// The `assessment` of a model of `recipe`, which takes this many `features`.
    pub fn new(
        recipe: &Recipe,
        extraction: Option<&Extraction>,
        features: usize,
        mut assessment: Assessment,
    ) -> Self {
        if recipe.normalise == Normalise::PerSpeaker {
            assessment.evaluation.protocol += " Features were normalised per speaker.";
        }
        Self {
            recipe: recipe.name.clone(),
            table: None,
            classifier: recipe.for_task(assessment.evaluation.score().task).decider(),
            normalise: recipe.normalise,
            rate: extraction.map(|extraction| extraction.lead().plan.channels.rate),
            features,
            assessment,
        }
    }
}

/// One recipe's result.
#[derive(Debug, Clone)]
pub struct Ranked {
    /// The recipe's position among those given.
    pub position: usize,
    /// The recipe's scores.
    pub run: Run,
    /// The recipe's rows. With a test corpus, the table has both the training and the test rows.
    pub dataset: Dataset,
}

impl Ranked {
    fn score(&self) -> Score {
        self.run.assessment.evaluation.score()
    }
}

/// The results on one test corpus, or on the folds of one split. Saved, it is the best run, with the
/// `ranking` of all if there are several.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Outcome {
    /// The name of the corpus that was tested, unless the rows were split into folds.
    pub test: Option<String>,
    /// Each recipe's result, from best to worst. There is at least one.
    pub ranked: Vec<Ranked>,
}

impl Outcome {
    /// Ranks results on the same folds, and compares each with the best. There must be one.
    pub fn new(test: Option<String>, mut ranked: Vec<Ranked>) -> Result<Self, evaluate::Error> {
        ranked.sort_by(|a, b| b.score().value.total_cmp(&a.score().value));
        let [best, others @ ..] = &mut ranked[..] else { return Err(evaluate::Error::Unpaired) };
        let others = others.iter_mut().map(|other| &mut other.run.assessment.evaluation);
        evaluate::compare_with_best(
            &best.dataset.table,
            &mut best.run.assessment.evaluation,
            others,
        )?;
        Ok(Self { test, ranked })
    }

    /// The result with the highest score.
    pub fn best(&self) -> &Ranked {
        &self.ranked[0]
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Saved<'a> {
            #[serde(skip_serializing_if = "Option::is_none")]
            test: Option<&'a str>,
            #[serde(flatten)]
            best: &'a Run,
            #[serde(skip_serializing_if = "Option::is_none")]
            ranking: Option<Vec<&'a Run>>,
        }
        let runs = Vec::from_iter(self.ranked.iter().map(|result| &result.run));
        let saved = Saved {
            test: self.test.as_deref(),
            best: runs[0],
            ranking: (runs.len() > 1).then_some(runs),
        };
        saved.serialize(serializer)
    }
}

/// An [`Outcome`] for each corpus that was tested, or else one alone. Saved, a lone one stands for
/// the whole, and several are listed as `tests` beside their mean `uar` or `ccc`.
#[derive(Debug, Clone)]
pub struct Outcomes(pub Vec<Outcome>);

impl Outcomes {
    /// The mean over the test corpora of the best score on each.
    pub fn mean_score(&self) -> Score {
        let scores = || self.0.iter().map(|outcome| outcome.best().score());
        Score {
            task: scores().next().map_or(Task::Classes, |score| score.task),
            value: scores().map(|score| score.value).sum::<f64>() / self.0.len() as f64,
        }
    }

    /// The value of that [mean](Self::mean_score), which is a UAR if the labels are classes.
    pub fn mean_uar(&self) -> f64 {
        self.mean_score().value
    }
}

impl Serialize for Outcomes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Several<'a> {
            #[serde(flatten)]
            score: Score,
            trustworthy: bool,
            tests: &'a [Outcome],
        }
        if let [only] = &self.0[..] {
            return only.serialize(serializer);
        }
        let trustworthy =
            self.0.iter().all(|outcome| outcome.best().run.assessment.evaluation.trustworthy);
        Several { score: self.mean_score(), trustworthy, tests: &self.0 }.serialize(serializer)
    }
}
