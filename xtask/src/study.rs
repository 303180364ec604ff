//! A corpus, measured as the paper measures it.

use std::path::Path;

use anyhow::{Context, Result, bail};
use corpus::{Layout, Recordings};
use evaluate::Cv;
use features_hos::{BispectrumSettings, BothSettings, FEATURE_NAMES, Frames};
use learn_core::name_key;
use pipeline::extract::{Contents, Purpose};
use pipeline::{Dataset, FeatureSet, Input, Options, Recipe};

use crate::{paper, progress_bar};

pub(crate) const FOLDS: usize = 5;

/// A corpus and both of its feature tables.
pub(crate) struct Study {
    pub(crate) name: String,
    pub(crate) synthetic: bool,
    pub(crate) recordings: Recordings,
    /// Classes that the paper does not have.
    pub(crate) left_out: Vec<String>,
    pub(crate) voiced: Dataset,
    pub(crate) entire: Dataset,
    pub(crate) input: Input,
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
    let both = input.dataset_for(Purpose::Learn, &shared, &|_, _| bar.inc(1))?;
    let part = |kind: &str| -> Result<Dataset> {
        let recipe = Recipe::built_in(&format!("paper-{kind}"))?;
        let mut dataset = both.clone();
        let columns = FEATURE_NAMES.map(|name| format!("{kind}.{name}"));
        dataset.table = dataset
            .table
            .select(&columns)?
            .with_column_names(FEATURE_NAMES.map(String::from).to_vec())?;
        if let Some(origin) = &mut dataset.origin {
            origin.recipe = recipe.name;
            for (set, wanted) in origin.extraction.features_mut().zip(recipe.features) {
                *set = wanted;
            }
        }
        Ok(dataset)
    };
    Ok([part("voiced")?, part("entire")?])
}

/// The recordings at `path`, and the classes that were left out of them because the paper lacks them.
pub(crate) fn open(path: &Path, options: Options) -> Result<(Input, Vec<String>)> {
    let Contents::Recordings(listed) = Input::open(path, &options)?.contents else {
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
    Ok((Input::of_corpus(corpus, &options)?, left_out))
}

impl Study {
    pub(crate) fn extract(
        path: &Path,
        synthetic: bool,
        input: Input,
        left_out: Vec<String>,
    ) -> Result<Self> {
        let recordings = input.recordings().context("no recordings")?.clone();
        let [voiced, entire] = voiced_and_entire(&input, recordings.corpus.entries.len())?;
        let name = path.display().to_string();
        Ok(Self { name, synthetic, recordings, left_out, voiced, entire, input })
    }

    pub(crate) fn is_enterface(&self) -> bool {
        self.recordings.corpus.layout == Layout::Enterface
    }

    pub(crate) fn subjects(&self) -> usize {
        self.voiced.table.subjects().map_or(0, |subjects| subjects.names().len())
    }

    /// The paper's split and, if there are speakers to hold out, one that does.
    pub(crate) fn protocols(&self) -> Vec<Cv> {
        let held_out = (self.subjects() > 1).then(|| Cv::Subjects(self.subjects().min(FOLDS)));
        [Cv::KFold(FOLDS)].into_iter().chain(held_out).collect()
    }

    /// The signal of a row of the table, as the feature sets saw it.
    pub(crate) fn signal(&self, row: usize) -> Result<dsp_core::Signal> {
        let id = &self.voiced.table.ids()[row];
        let entry = self.recordings.corpus.entries.iter().find(|entry| entry.id == *id);
        let (entry, extraction) =
            entry.zip(self.voiced.extraction()).context("no such recording")?;
        let request = extraction.lead().plan.channels.to_request();
        let (signal, _) = self.input.excerpt(entry, &request, 0.0, |_| usize::MAX)?;
        Ok(signal)
    }

    /// The settings of the paper's voiced bispectrum, and the rate to plan them for.
    pub(crate) fn voiced_settings(&self) -> Result<(&features_hos::BispectrumSettings, f64)> {
        let first =
            self.voiced.extraction().and_then(|extraction| extraction.lead().features.first());
        match (first, self.voiced.rate()) {
            (Some(FeatureSet::Bispectrum(settings)), Some(rate)) => Ok((settings, rate)),
            _ => bail!("paper-voiced does not start with a bispectrum"),
        }
    }
}
