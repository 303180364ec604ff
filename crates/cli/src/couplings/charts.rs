//! The map of all pairs, and a closer look at the strongest.

use std::collections::{BTreeSet, HashMap};

use features_hos::{Comodulograms, Complex, Delays};
use report::coupling::{channel_map, comodulogram};
use report::{Axis, Chart};

use super::peaks::{CLEAR_PROMINENCE, Peak};
use super::{ALPHA, Found, Measure, Study};

/// This many pairs get charts of their own.
const SHOWN: usize = 3;

impl Study {
    pub(super) fn to_svg(&self) -> String {
        let mut charts = Vec::from_iter((self.triples.len() > 1).then(|| self.overview()));
        for peak in self.peaks.iter().take(SHOWN) {
            match &self.found {
                Found::Pac(found) => charts.extend(self.sizes(peak, found, |&value| value)),
                Found::Waveshape(found) => {
                    charts.extend(self.sizes(peak, found, |value| value.norm()));
                    let highest = self.highest(found, |value| value.norm());
                    let part = |label: &str, of: fn(&Complex<f64>) -> f64| {
                        let scale = Axis::linear(label, -highest, highest);
                        let value = |row, column| of(&found.values[[peak.position, row, column]]);
                        comodulogram(&peak.name(), &found.f1, &found.f2, scale, value)
                    };
                    charts.push(part("Real part", |value| value.re));
                    charts.push(part("Imaginary part", |value| value.im));
                }
                Found::Delay(found) => charts.push(curve(peak, found)),
            }
        }
        Chart::stack(&self.description(), &charts)
    }

    /// The top of the scale that all comodulograms share.
    fn highest<V>(&self, found: &Comodulograms<V>, size: impl Fn(&V) -> f64) -> f64 {
        let of_pair = |peak: &Peak| {
            let (row, column) = found.peak(peak.position, &size)?;
            Some(size(&found.values[[peak.position, row, column]]))
        };
        self.peaks.iter().take(SHOWN).filter_map(of_pair).reduce(f64::max).unwrap_or(1.0)
    }

    fn scale(&self, highest: f64) -> Axis {
        Axis::linear(if self.settings.normalise { "Normalised" } else { "Raw" }, 0.0, highest)
    }

    /// One pair's comodulogram, and then the same with only its findings, if it has any.
    fn sizes<V>(
        &self,
        peak: &Peak,
        found: &Comodulograms<V>,
        size: impl Fn(&V) -> f64,
    ) -> Vec<Chart> {
        let at = peak.position;
        let value = |row, column| size(&found.values[[at, row, column]]);
        let highest = self.highest(found, &size);
        let title = match peak.p_value {
            Some(_) if !peak.is_finding() => format!("{}, which is not significant", peak.name()),
            _ => peak.name(),
        };
        let mut charts =
            vec![comodulogram(&title, &found.f1, &found.f2, self.scale(highest), value)];
        if peak.is_finding() {
            let if_found = |row, column| {
                let is_finding = self.p_value([at, row, column]).is_some_and(|p| p <= ALPHA);
                if is_finding { value(row, column) } else { f64::NAN }
            };
            let title = format!("{}, where the corrected p ≤ {ALPHA}", peak.name());
            charts.push(comodulogram(&title, &found.f1, &found.f2, self.scale(highest), if_found));
        }
        charts
    }

    /// Each pair's peak. After a test only findings are shown, and of delays only clear ones.
    fn overview(&self) -> Chart {
        let is_shown = |peak: &&Peak| match peak.prominence {
            Some(own) => own > CLEAR_PROMINENCE,
            None => self.significance.is_none() || peak.is_finding(),
        };
        let mut values = HashMap::new();
        for peak in self.peaks.iter().rev().filter(is_shown) {
            let [seed, target, _] = self.triples[peak.position];
            values.insert([seed, target], peak.seconds.map_or(peak.value, |own| 1000.0 * own));
        }
        let highest = values.values().fold(0.0, |most: f64, own| most.max(own.abs()));
        let highest = if highest > 0.0 { highest } else { 1.0 };
        let title = match self.significance {
            Some(_) if values.is_empty() => format!("Nothing has a corrected p ≤ {ALPHA}"),
            Some(_) => format!("{}, where the corrected p ≤ {ALPHA}", self.description()),
            None if self.measure == Measure::Delay => {
                format!("{}, where the prominence is over {CLEAR_PROMINENCE}", self.description())
            }
            None => format!("{}, at each one's peak", self.description()),
        };
        let in_role = |role: usize| {
            Vec::from_iter(BTreeSet::from_iter(self.triples.iter().map(|own| own[role])))
        };
        let names =
            |channels: &[usize]| Vec::from_iter(channels.iter().map(|&own| &*self.channels[own]));
        let [seeds, targets] = [0, 1].map(in_role);
        let scale = match self.measure {
            Measure::Pac => self.scale(highest),
            Measure::Delay => Axis::linear("Delay (ms)", -highest, highest),
            Measure::Waveshape => {
                let heights =
                    seeds.iter().map(|&own| values.get(&[own, own]).copied().unwrap_or(0.0));
                let size = ((14.0 * seeds.len() as f64).max(520.0), 160.0);
                let chart =
                    Chart::sized(title, Axis::categories(names(&seeds)), self.scale(highest), size);
                return chart.bars(&[("", heights.collect())]);
            }
        };
        let value = |seed: usize, target: usize| {
            values.get(&[seeds[seed], targets[target]]).copied().unwrap_or(f64::NAN)
        };
        channel_map(&title, &names(&seeds), &names(&targets), scale, value)
    }
}

/// One pair's strength at each delay.
fn curve(peak: &Peak, found: &Delays) -> Chart {
    let reach = 1000.0 * found.seconds.last().copied().unwrap_or(0.0);
    let delays = found.seconds.iter().map(|own| 1000.0 * own);
    let title = format!("{}: {:.1} ms", peak.name(), 1000.0 * peak.seconds.unwrap_or(0.0));
    let time = Axis::linear("Delay (ms)", -reach, reach);
    let strength = Axis::linear("Strength", 0.0, peak.value);
    let chart = Chart::sized(title, time, strength, (520.0, 160.0));
    chart.line("", delays.zip(found.values.row(peak.position).to_vec()))
}
