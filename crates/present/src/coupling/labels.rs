//! What an analysis, its triples and its peaks are called.

use features_hos::{CouplingAnalysis, Measure, Peak};

/// Says what the analysis's values are.
pub(super) fn description(analysis: &CouplingAnalysis) -> String {
    let form = if analysis.is_antisymmetrised { ", antisymmetrised" } else { "" };
    match (analysis.values.measure(), analysis.is_raw) {
        (Measure::Delay, _) => format!("Delay{form}"),
        (Measure::Pac, false) => format!("Normalised phase–amplitude coupling{form}"),
        (Measure::Pac, true) => format!("Raw phase–amplitude coupling{form}"),
        (Measure::Waveshape, false) => "Waveshape, as bicoherence".into(),
        (Measure::Waveshape, true) => "Waveshape, as the raw bispectrum".into(),
    }
}

/// The names of the seed, the target and the third channel of the triple at this `position`.
pub(super) fn channel_names(analysis: &CouplingAnalysis, position: usize) -> [&str; 3] {
    analysis.triples[position].map(|channel| &*analysis.channels[channel])
}

/// Names a peak after its channels.
pub(super) fn peak_name(analysis: &CouplingAnalysis, peak: &Peak) -> String {
    let [seed, target, third] = channel_names(analysis, peak.position);
    if seed == target && seed == third {
        seed.into()
    } else if third == target || peak.seconds.is_some() {
        format!("{seed} to {target}")
    } else {
        format!("{seed} to {target} and {third}")
    }
}
