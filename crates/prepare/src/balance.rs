//! How a window's power is spread over its channels, whatever their common gain.

use dsp_core::{Signal, dot, mean};

use crate::statistics::centred;

/// Each channel is compared with this many that follow it, going round, as on an armband.
const REACH: usize = 4;
/// A channel counts as at least this share of the strongest, in power.
const FLOOR: f64 = 1e-8;

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count)
        .flat_map(move |a| (a + 1..count).map(move |b| (a, b)))
        .filter(move |(a, b)| usize::min(b - a, count + a - b) <= REACH)
}

pub(crate) fn columns(channels: &[String]) -> Vec<String> {
    let own = channels.iter().map(|name| format!("balance.{name}"));
    let compared =
        pairs(channels.len()).map(|(a, b)| format!("balance.{}/{}", channels[a], channels[b]));
    ["balance.level".into()].into_iter().chain(own).chain(compared).collect()
}

/// The mean of the channels' log deviations, each one's excess over it, and each pair's difference.
pub(crate) fn values(signals: &[Signal]) -> Vec<f64> {
    let variance = |signal: &Signal| {
        let centred = centred(signal.samples());
        dot(&centred, &centred) / centred.len().max(1) as f64
    };
    let powers: Vec<f64> = signals.iter().map(variance).collect();
    let least = powers.iter().fold(f64::MIN_POSITIVE, |least, power| least.max(FLOOR * power));
    let levels: Vec<f64> = powers.iter().map(|power| power.max(least).ln() / 2.0).collect();
    let common = mean(&levels);
    [common]
        .into_iter()
        .chain(levels.iter().map(|level| level - common))
        .chain(pairs(levels.len()).map(|(a, b)| levels[a] - levels[b]))
        .collect()
}
