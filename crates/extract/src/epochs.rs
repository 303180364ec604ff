//! Recordings cut into epochs, for an analysis of coupling.

use corpus::Progress;
use dsp_core::Extractors;
use features_classic::{Samples, SamplesSettings};
use features_hos::Epochs;
use learn_core::{Code, Finding, Skipped};
use ndarray::Array3;
use prepare::{ChannelChoice, ChannelRule, LabelSource, Mixed, Segmenting, Windows};
use recipe::{FeatureSet, Recipe};

use crate::{Error, Featuriser, Input, Purpose};

/// The length of an epoch, in seconds, unless another is asked for.
const USUAL_SECONDS: f64 = 2.0;

/// The epochs of all the recordings of an input.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Epoched {
    /// The epochs' samples.
    pub epochs: Epochs<'static>,
    /// The names of all the channels, of which the epochs may have only [some](EpochPlan::read).
    pub channels: Vec<String>,
    /// What the user should know of the recordings.
    pub findings: Vec<Finding>,
    /// The recordings and epochs that were left out.
    pub skipped: Vec<Skipped>,
}

/// How an input will be cut into epochs.
#[derive(Debug)]
pub struct EpochPlan<'a> {
    /// The channels' names.
    pub channels: Vec<String>,
    input: &'a Input,
    featuriser: Featuriser,
    samples: Samples,
    rate: f64,
}

impl Input {
    /// Cuts the recordings into epochs, after choosing and cleaning their channels as `recipe` does.
    ///
    /// Epochs are the recipe's segments, unless it has none or `seconds` is given. They then lie end
    /// to end: within the annotations of any classes that were asked for, or else everywhere. Short
    /// trials of one length are kept whole. An epoch that overlaps or copies another is left out.
    pub fn epochs(
        &self,
        recipe: &Recipe,
        seconds: Option<f64>,
        progress: Progress<'_>,
    ) -> Result<Epoched, Error> {
        let plan = self.plan_epochs(recipe, seconds)?;
        plan.read(&Vec::from_iter(0..plan.channels.len()), progress)
    }

    /// Settles the channels of those [`epochs`](Self::epochs), so that only some need be kept.
    pub fn plan_epochs(
        &self,
        recipe: &Recipe,
        seconds: Option<f64>,
    ) -> Result<EpochPlan<'_>, Error> {
        let recordings = self.recordings().ok_or(Error::NeedsRecordings("coupling"))?;
        if !recipe.modalities.is_empty() {
            return Err(Error::NotForFusion("coupling"));
        }
        let end_to_end = Windows {
            seconds: seconds.or(recordings.corpus.trial_seconds()).unwrap_or(USUAL_SECONDS),
            label_from: if self.options.classes.is_empty() {
                LabelSource::Recording
            } else {
                LabelSource::Auto
            },
            mixed: Mixed::LeaveOut,
            ..Windows::default()
        };
        let segments = match (&recipe.segments, seconds) {
            (Some(segments), None) => segments.clone(),
            _ => Segmenting::Windows(end_to_end),
        };
        if !segments.gives_separate_epochs() {
            return Err(Error::NotEpochs);
        }
        let settings = SamplesSettings { seconds: segments.seconds() };
        let mut cutting = Recipe {
            name: recipe.name.clone(),
            signal: recipe.signal.clone(),
            prepare: recipe.prepare.clone(),
            features: vec![FeatureSet::Samples(settings.clone())],
            segments: Some(segments),
            ..Recipe::default()
        };
        if cutting.signal.channels == ChannelChoice::default() {
            cutting.signal.channels = ChannelChoice::Rule(ChannelRule::Separate);
        }

        let featuriser =
            Self::plan_together(&[self], &cutting, Purpose::Describe)?.ok_or(Error::NeedsTable)?;
        let channels = featuriser.extraction().lead().plan.cleaned_channels()?;
        let rate = channels.first().map_or(0.0, |first| first.rate);
        if let Some(other) = channels.iter().find(|channel| channel.rate != rate) {
            return Err(Error::SlowerChannel(other.name.clone()));
        }
        Ok(EpochPlan {
            channels: channels.into_iter().map(|channel| channel.name).collect(),
            input: self,
            featuriser,
            samples: settings.plan(rate).map_err(prepare::Error::from)?,
            rate,
        })
    }
}

impl EpochPlan<'_> {
    /// Cuts the epochs, and holds only the channels at these `positions`. The others still take
    /// part in cleaning, and their gaps still count. An epoch is a copy if it is one in the channels held.
    pub fn read(&self, positions: &[usize], progress: Progress<'_>) -> Result<Epoched, Error> {
        let mut extractors = Extractors::default();
        for &position in positions {
            extractors.add_for_channel(
                position,
                &format!("{position}."),
                vec![Box::new(self.samples.clone())],
            );
        }
        let featuriser = self.featuriser.clone().with_extractors(extractors);
        let dataset = self.input.rows(Some(&featuriser), Purpose::Describe, progress)?;

        let values = dataset.table.values();
        let length = values.ncols() / positions.len().max(1);
        let (kept, dependent) = dataset.table.independent_rows();
        let shape = (kept.len(), positions.len(), length);
        let sample =
            |(epoch, channel, n): (usize, _, _)| values[[kept[epoch], channel * length + n]];
        let samples = Array3::from_shape_fn(shape, sample);
        let mut findings = dataset.notes();
        findings.retain(|finding| finding.code != Code::AssumedSubjects);
        Ok(Epoched {
            epochs: Epochs::new(samples, self.rate).map_err(prepare::Error::from)?,
            channels: self.channels.clone(),
            findings,
            skipped: [dataset.provenance.skipped, dependent].concat(),
        })
    }
}
