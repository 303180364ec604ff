//! The map of all pairs, and a closer look at the strongest.

use std::collections::{BTreeSet, HashMap};

use features_hos::{
    Comodulograms, Complex, CouplingAnalysis, CouplingValues, Delays, Measure, Peak,
};
use report::coupling::{channel_map, comodulogram};
use report::{Axis, Chart};

use super::labels::{description, peak_name};

/// This many pairs get charts of their own.
const SHOWN: usize = 3;
const ALPHA: f64 = Peak::ALPHA;

/// Draws the map of all pairs, and then the comodulograms or curves of the strongest.
pub fn to_svg(analysis: &CouplingAnalysis) -> String {
    let mut charts = Vec::new();
    if analysis.triples.len() > 1 {
        charts.push(overview(analysis));
    }
    let shown = if analysis.has_values() { SHOWN } else { 0 };
    for peak in analysis.peaks.iter().take(shown) {
        match &analysis.values {
            CouplingValues::Pac(found) => {
                charts.extend(sizes(analysis, peak, found, |&value| value))
            }
            CouplingValues::Waveshape(found) => {
                charts.extend(sizes(analysis, peak, found, |value| value.norm()));
                charts.extend(complex_parts(analysis, peak, found));
            }
            CouplingValues::Delay(found) => charts.push(curve(analysis, peak, found)),
        }
    }
    Chart::stack(&description(analysis), &charts)
}

/// The top of the scale that all comodulograms share.
fn highest<V>(
    analysis: &CouplingAnalysis,
    found: &Comodulograms<V>,
    size: impl Fn(&V) -> f64,
) -> f64 {
    let of_pair = |peak: &Peak| {
        let (row, column) = found.peak(peak.position, &size)?;
        Some(size(&found.values[[peak.position, row, column]]))
    };
    analysis.peaks.iter().take(SHOWN).filter_map(of_pair).reduce(f64::max).unwrap_or(1.0)
}

fn size_scale(analysis: &CouplingAnalysis, highest: f64) -> Axis {
    Axis::linear(if analysis.is_raw { "Raw" } else { "Normalised" }, 0.0, highest)
}

/// Draws one pair's comodulogram. If the pair has findings, a second one shows only those.
fn sizes<V>(
    analysis: &CouplingAnalysis,
    peak: &Peak,
    found: &Comodulograms<V>,
    size: impl Fn(&V) -> f64,
) -> Vec<Chart> {
    let name = peak_name(analysis, peak);
    let value = |row, column| size(&found.values[[peak.position, row, column]]);
    let highest = highest(analysis, found, &size);
    let scale = || size_scale(analysis, highest);
    let Some(significance) = &analysis.significance else {
        return vec![comodulogram(&name, &found.f1, &found.f2, scale(), value)];
    };
    if !peak.is_finding() {
        let title = if analysis.locked.iter().any(|phase| phase.seed == peak.seed) {
            format!("{name}, whose phase is locked to the epochs and not tested")
        } else {
            format!("{name}, which is not significant")
        };
        return vec![comodulogram(&title, &found.f1, &found.f2, scale(), value)];
    }
    let if_significant = |row, column| {
        let p_value = significance.p_values.values[[peak.position, row, column]];
        if p_value <= ALPHA { value(row, column) } else { f64::NAN }
    };
    let title = format!("{name}, where the corrected p ≤ {ALPHA}");
    vec![
        comodulogram(&name, &found.f1, &found.f2, scale(), value),
        comodulogram(&title, &found.f1, &found.f2, scale(), if_significant),
    ]
}

/// Draws the real and the imaginary part of one channel's waveshape.
fn complex_parts(
    analysis: &CouplingAnalysis,
    peak: &Peak,
    found: &Comodulograms<Complex<f64>>,
) -> [Chart; 2] {
    let highest = highest(analysis, found, |value| value.norm());
    let draw = |label: &str, part: fn(&Complex<f64>) -> f64| {
        let scale = Axis::linear(label, -highest, highest);
        let value = |row, column| part(&found.values[[peak.position, row, column]]);
        comodulogram(&peak_name(analysis, peak), &found.f1, &found.f2, scale, value)
    };
    [draw("Real part", |value| value.re), draw("Imaginary part", |value| value.im)]
}

/// Draws each pair's peak. After a test only findings are shown, and of delays only clear ones.
fn overview(analysis: &CouplingAnalysis) -> Chart {
    let is_shown = |peak: &&Peak| match peak.prominence {
        Some(prominence) => prominence > Peak::CLEAR_PROMINENCE,
        None => analysis.significance.is_none() || peak.is_finding(),
    };
    let mut values = HashMap::new();
    for peak in analysis.peaks.iter().rev().filter(is_shown) {
        let value = match peak.seconds {
            Some(seconds) => 1000.0 * seconds,
            None => peak.value,
        };
        values.insert([peak.seed, peak.target], value);
    }
    let highest = values.values().fold(0.0, |most: f64, value| most.max(value.abs()));
    let highest = if highest > 0.0 { highest } else { 1.0 };
    let title = overview_title(analysis, values.is_empty());
    let in_role = |role: usize| {
        Vec::from_iter(BTreeSet::from_iter(analysis.triples.iter().map(|triple| triple[role])))
    };
    let names = |channels: &[usize]| {
        Vec::from_iter(channels.iter().map(|&channel| &*analysis.channels[channel]))
    };
    let [seeds, targets] = [0, 1].map(in_role);
    let scale = match analysis.values.measure() {
        Measure::Pac => size_scale(analysis, highest),
        Measure::Delay => Axis::linear("Delay (ms)", -highest, highest),
        Measure::Waveshape => {
            let heights =
                seeds.iter().map(|&seed| values.get(&[seed, seed]).copied().unwrap_or(0.0));
            let size = ((14.0 * seeds.len() as f64).max(520.0), 160.0);
            let scale = size_scale(analysis, highest);
            let chart = Chart::sized(title, Axis::categories(names(&seeds)), scale, size);
            return chart.bars(&[("", heights.collect())]);
        }
    };
    let value = |seed: usize, target: usize| {
        values.get(&[seeds[seed], targets[target]]).copied().unwrap_or(f64::NAN)
    };
    channel_map(&title, &names(&seeds), &names(&targets), scale, value)
}

fn overview_title(analysis: &CouplingAnalysis, shows_nothing: bool) -> String {
    let description = description(analysis);
    let is_tested = analysis.significance.is_some();
    if shows_nothing && !analysis.locked.is_empty() {
        format!("Nothing has a corrected p ≤ {ALPHA}, but locked phases are not tested")
    } else if is_tested && shows_nothing {
        format!("Nothing has a corrected p ≤ {ALPHA}")
    } else if is_tested {
        format!("{description}, where the corrected p ≤ {ALPHA}")
    } else if analysis.values.measure() == Measure::Delay {
        format!("{description}, where the prominence is over {}", Peak::CLEAR_PROMINENCE)
    } else {
        format!("{description}, at each one's peak")
    }
}

/// Draws one pair's strength at each delay.
fn curve(analysis: &CouplingAnalysis, peak: &Peak, found: &Delays) -> Chart {
    let reach = 1000.0 * found.seconds.last().copied().unwrap_or(0.0);
    let delays = found.seconds.iter().map(|seconds| 1000.0 * seconds);
    let title =
        format!("{}: {:.1} ms", peak_name(analysis, peak), 1000.0 * peak.seconds.unwrap_or(0.0));
    let time = Axis::linear("Delay (ms)", -reach, reach);
    let strength = Axis::linear("Strength", 0.0, peak.value);
    let chart = Chart::sized(title, time, strength, (520.0, 160.0));
    chart.line("", delays.zip(found.values.row(peak.position).to_vec()))
}
