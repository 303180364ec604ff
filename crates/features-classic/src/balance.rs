//! How a window's power is spread over its channels, whatever their common gain.

use dsp_core::statistics::centred;
use dsp_core::{ChannelInfo, Error, Segment, SegmentExtractor, Signal, dot, mean};
use serde::{Deserialize, Serialize};

/// Each channel is compared with this many that follow it, going round, as on an armband.
const REACH: usize = 4;
/// A channel counts as at least this share of the strongest, in power.
const FLOOR: f64 = 1e-8;

/// The channels' levels against each other. There is nothing to set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BalanceSettings {}

impl BalanceSettings {
    /// Plans for segments that are cut from these channels.
    pub fn plan(&self, channels: &[ChannelInfo]) -> Balance {
        Balance::new(&Vec::from_iter(channels.iter().map(|channel| channel.name.clone())))
    }
}

/// The mean of the channels' log deviations, each one's excess over that, and the differences
/// between nearby channels.
#[derive(Debug, Clone)]
pub struct Balance {
    channels: Vec<String>,
    pairs: Vec<(usize, usize)>,
}

impl Balance {
    /// Plans for segments whose channels have these names.
    pub fn new(channels: &[String]) -> Self {
        let count = channels.len();
        let all_pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
        let is_near = |&(a, b): &(usize, usize)| usize::min(b - a, count + a - b) <= REACH;
        Self { channels: channels.to_vec(), pairs: all_pairs.filter(is_near).collect() }
    }

    /// Where a table has these columns: the position of the mean level, and those of each channel's excess.
    pub fn levels_among(columns: &[String]) -> Option<(usize, Vec<usize>)> {
        let level = columns.iter().position(|name| name == "balance.level")?;
        let is_excess = |&column: &usize| {
            columns[column].starts_with("balance.") && !columns[column].contains('/')
        };
        Some((level, (level + 1..columns.len()).take_while(is_excess).collect()))
    }
}

fn variance(signal: &Signal) -> f64 {
    let centred = centred(signal.samples());
    dot(&centred, &centred) / centred.len().max(1) as f64
}

impl SegmentExtractor for Balance {
    fn columns(&self) -> Vec<String> {
        let names = &self.channels;
        let mut columns = vec!["balance.level".to_owned()];
        columns.extend(names.iter().map(|name| format!("balance.{name}")));
        columns
            .extend(self.pairs.iter().map(|&(a, b)| format!("balance.{}/{}", names[a], names[b])));
        columns
    }

    fn extract(&self, segment: &Segment) -> Result<Vec<f64>, Error> {
        let signals = segment.samples.signals()?;
        // Any channels after these are what a template leaves of them.
        let signals = signals.get(..self.channels.len()).ok_or(Error::OtherSegment)?;
        let powers: Vec<f64> = signals.iter().map(variance).collect();
        let least = powers.iter().fold(f64::MIN_POSITIVE, |least, power| least.max(FLOOR * power));
        let levels: Vec<f64> = powers.iter().map(|power| power.max(least).ln() / 2.0).collect();
        let common = mean(&levels);

        let mut values = vec![common];
        values.extend(levels.iter().map(|level| level - common));
        values.extend(self.pairs.iter().map(|&(a, b)| levels[a] - levels[b]));
        crate::finite(values)
    }
}
