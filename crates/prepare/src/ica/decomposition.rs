//! What the step `ica` found in a recording.

use std::collections::BTreeSet;

use learn_core::list;
use ndarray::{ArrayView1, Axis};
use reduce::Unmixing;

/// A recording's independent components, and what became of each.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Decomposition {
    /// The components, largest first. There are none if the step could not run.
    pub components: Vec<Component>,
    /// The names of the channels that they were found in.
    pub channels: Vec<String>,
    /// The names of the channels that they were compared with. If none is known to be near the eyes,
    /// this is empty, and they were compared with all.
    pub guides: Vec<String>,
    /// The rate of each component's `activity`.
    pub rate: f64,
    /// Whether FastICA converged. It need not when several components are much like noise.
    pub converged: bool,
    /// What was removed, or why nothing was.
    pub note: String,
    /// The positions of `channels` in the step's input.
    pub(super) positions: Vec<usize>,
    /// Each channel's mean, about which the components are removed. If `None`, their baselines are
    /// followed through the recording.
    pub(super) means: Option<Vec<f64>>,
}

/// One independent component.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Component {
    /// Its standard deviation in each channel, in that channel's unit and with its sign there.
    pub pattern: Vec<f64>,
    /// Its samples in the part of the recording that was analysed. Their variance is about 1.
    pub activity: Vec<f64>,
    /// Its share of a channel's variance in that part, on average over the channels.
    pub share: f64,
    /// The name of the guide that it is most like.
    pub nearest: String,
    /// Its absolute correlation with that guide.
    pub correlation: f64,
    /// How far it swings to one side only, as its absolute skewness. Only the search for blinks finds this.
    pub skewness: Option<f64>,
    /// Whether it is removed, and why.
    pub verdict: Verdict,
    /// The weight of each channel in it.
    pub(super) weights: Vec<f64>,
}

/// Why a component is removed or kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It holds blinks, and is removed.
    Blinks,
    /// It holds the movements that an EOG shows, and is removed along with the blinks.
    EyeMovements,
    /// It follows the reference channel, and is removed.
    FollowsReference,
    /// It correlates too little with every guide.
    Unrelated,
    /// It swings both ways, as rhythms do, or shows in an EOG and not on the forehead.
    UnlikeBlinks,
    /// Its pulses are briefer than blinks, as those of heartbeats and spikes are.
    TooBrief,
    /// It is stronger away from the eyes.
    Elsewhere,
    /// It shows in one electrode only, as a loose contact does.
    OneElectrode,
    /// It holds blinks or eye movements, but a channel of EEG would go with them.
    Inseparable,
}

impl Verdict {
    /// Whether the component is taken out of the recording.
    pub fn removes(self) -> bool {
        matches!(self, Self::Blinks | Self::EyeMovements | Self::FollowsReference)
    }

    /// The reason in a few words, to follow "it".
    pub fn reason(self) -> &'static str {
        match self {
            Self::Blinks => "holds blinks",
            Self::EyeMovements => "holds eye movements",
            Self::FollowsReference => "follows the reference",
            Self::Unrelated => "correlates too little",
            Self::UnlikeBlinks => "is not like blinks",
            Self::TooBrief => "has briefer pulses than blinks",
            Self::Elsewhere => "is stronger away from the eyes",
            Self::OneElectrode => "shows in one electrode only",
            Self::Inseparable => "would take a channel's EEG with it",
        }
    }
}

impl Component {
    /// The components that `unmixing` gives, not yet judged. It was fitted on channels divided by
    /// these `scales`.
    pub(super) fn all_of(unmixing: &Unmixing, scales: &[f64]) -> Vec<Self> {
        let (mixing, weights) = (unmixing.mixing(), unmixing.unmixing());
        let scales = ArrayView1::from(scales);
        let variances = mixing.map_axis(Axis(1), |row| row.dot(&row).max(f64::MIN_POSITIVE));
        let component = |index: usize| Self {
            pattern: (&mixing.column(index) * &scales).to_vec(),
            weights: (&weights.column(index) / &scales).to_vec(),
            share: (mixing.column(index).pow2() / &variances).mean().unwrap_or(0.0),
            activity: Vec::new(),
            nearest: String::new(),
            correlation: 0.0,
            skewness: None,
            verdict: Verdict::Unrelated,
        };
        let mut components = Vec::from_iter((0..mixing.ncols()).map(component));
        components.sort_by(|a, b| b.share.total_cmp(&a.share));
        components
    }
}

impl Decomposition {
    /// The outcome of a step that could not run, for this `reason`.
    pub(super) fn impossible(reason: &str) -> Self {
        Self { note: format!("`ica` removed nothing, since {reason}"), ..Self::default() }
    }

    /// The components that are removed, each with its number, which counts from 1.
    pub fn removed(&self) -> impl Iterator<Item = (usize, &Component)> {
        (1..).zip(&self.components).filter(|(_, component)| component.verdict.removes())
    }

    /// Says how many components were removed as `what`, and how they were known.
    pub(super) fn describe_removal(&self, what: &str) -> Option<String> {
        let (count, total) = (self.removed().count(), self.components.len());
        let guides =
            list(BTreeSet::from_iter(self.removed().map(|(_, component)| &component.nearest)));
        (count > 0)
            .then(|| format!("`ica` removed {count} of {total} components as {what} {guides}"))
    }
}
