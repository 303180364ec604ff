//! The paper's four experiments, under its folds and with speakers held out.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail};
use corpus::{Corpus, Layout, Recordings};
use evaluate::Cv;
use features_hos::{BispectrumSettings, BothSettings, FEATURE_NAMES, Frames};
use learn_core::{Skipped, name_key};
use pipeline::{Dataset, FeatureSet, Input, Options, Recipe, Run};
use serde::Serialize;

use crate::{leak, paper, progress_bar};

pub(crate) const FOLDS: usize = 5;

/// A corpus and both of its feature tables.
pub(crate) struct Study {
    pub(crate) name: String,
    pub(crate) synthetic: bool,
    pub(crate) recordings: Recordings,
    /// Classes that the paper does not have.
    pub(crate) left_out: Vec<String>,
    pub(crate) voiced: Dataset,
    entire: Dataset,
    options: Options,
}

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
}

fn as_input(corpus: Corpus, options: &Options) -> Result<Input> {
    let recordings = Recordings::new(corpus, options)?;
    Ok(Input::new(corpus::Input::Recordings(recordings.into()), options))
}

/// The tables of the paper's two recipes, which differ only in their frames and so share one pass.
fn voiced_and_entire(input: &Input, recordings: usize) -> Result<[Dataset; 2]> {
    let mut shared = Recipe::built_in("paper-voiced")?;
    let [FeatureSet::Bispectrum(settings)] = &shared.features[..] else {
        bail!("paper-voiced is not one bispectrum");
    };
    let settings = BispectrumSettings { frames: Frames::Entire, ..settings.clone() };
    shared.features = vec![FeatureSet::BispectrumBoth(BothSettings(settings))];
    let bar = progress_bar("bispectra", recordings)?;
    let both = input.dataset(&shared, &|_, _| bar.inc(1))?;
    let part = |kind: &str| -> Result<Dataset> {
        let recipe = Recipe::built_in(&format!("paper-{kind}"))?;
        let mut own = both.clone();
        let columns = FEATURE_NAMES.map(|name| format!("{kind}.{name}"));
        own.table = own
            .table
            .select(&columns)?
            .with_column_names(FEATURE_NAMES.map(String::from).to_vec())?;
        if let Some(origin) = &mut own.origin {
            origin.recipe = recipe.name;
            origin.extraction.features = recipe.features;
        }
        Ok(own)
    };
    Ok([part("voiced")?, part("entire")?])
}

impl Study {
    pub(crate) fn extract(path: &Path, synthetic: bool, options: Options) -> Result<Self> {
        let corpus::Input::Recordings(listed) = Input::open(path, &options)?.contents else {
            bail!(
                "{}: this is a feature table; give the recordings, or use `bispec evaluate`",
                path.display()
            );
        };
        let mut corpus = listed.corpus;
        let mut left_out = Vec::new();
        if options.classes.is_empty() {
            let is_other = |label: &String| !paper::EMOTIONS.concat().contains(&&*name_key(label));
            let others = corpus.entries.extract_if(.., |e| e.label.as_ref().is_some_and(is_other));
            left_out.extend(others.filter_map(|entry| entry.label));
            left_out.sort();
            left_out.dedup();
        }
        if corpus.entries.is_empty() {
            bail!(
                "{}: none of its classes ({}) is one of the paper's six emotions; name those to \
                 use with --classes",
                path.display(),
                left_out.join(", ")
            );
        }
        let recordings = Recordings::new(corpus, &options)?;
        let input = as_input(recordings.corpus.clone(), &options)?.labelled();
        let [voiced, entire] = voiced_and_entire(&input, recordings.corpus.entries.len())?;
        let name = path.display().to_string();
        Ok(Self { name, synthetic, recordings, left_out, voiced, entire, options })
    }

    pub(crate) fn is_enterface(&self) -> bool {
        self.recordings.corpus.layout == Layout::Enterface
    }

    fn subjects(&self) -> usize {
        self.voiced.table.subjects().map_or(0, |subjects| subjects.names().len())
    }

    /// The paper's split and, if there are speakers to hold out, one that does.
    pub(crate) fn protocols(&self) -> Vec<Cv> {
        let held_out = (self.subjects() > 1).then(|| Cv::Subjects(self.subjects().min(FOLDS)));
        [Cv::KFold(FOLDS)].into_iter().chain(held_out).collect()
    }

    /// The runs stand in the order of the protocols, and within each, of Table 1's columns.
    pub(crate) fn evaluate(&self, seed: u64) -> Result<Results> {
        let bar = progress_bar("classifying", self.protocols().len() * paper::COLUMNS.len())?;
        let mut runs = Vec::new();
        for cv in self.protocols() {
            for (name, classifier) in paper::COLUMNS {
                let dataset = if name == "paper-voiced" { &self.voiced } else { &self.entire };

                runs.push(dataset.evaluate(
                    &Recipe::built_in(name)?.with_classifier(classifier)?,
                    Some(cv.clone()),
                    seed,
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
        })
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
            ..self.options.clone()
        };
        let dataset =
            as_input(corpus, &options)?.labelled().dataset(&recipe, &|_, _| bar.inc(1))?;
        Ok(dataset.evaluate(&recipe, self.protocols().pop(), seed)?)
    }

    /// The signal of a row of the table, as the feature sets saw it.
    pub(crate) fn signal(&self, row: usize) -> Result<dsp_core::Signal> {
        let id = &self.voiced.table.ids()[row];
        let entry = self.recordings.corpus.entries.iter().find(|entry| entry.id == *id);
        let (entry, extraction) =
            entry.zip(self.voiced.extraction()).context("no such recording")?;
        let request = extraction.plan.channels.to_request();
        let (signal, _) =
            self.recordings.excerpt(entry, &request, &self.options, 0.0, |_| usize::MAX)?;
        Ok(signal)
    }

    /// The settings of the paper's voiced bispectrum, and the rate to plan them for.
    pub(crate) fn voiced_settings(&self) -> Result<(&features_hos::BispectrumSettings, f64)> {
        let first = self.voiced.extraction().and_then(|extraction| extraction.features.first());
        match (first, self.voiced.rate()) {
            (Some(FeatureSet::Bispectrum(settings)), Some(rate)) => Ok((settings, rate)),
            _ => bail!("paper-voiced does not start with a bispectrum"),
        }
    }
}
