//! Which channels are measured with which.

use dsp_core::{ChannelInfo, Error, Header};

use super::error::CouplingError;
use super::measure::Measure;
use super::{Triple, pair};

/// The channels that a coupling analysis measures together.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum TripleChoice {
    /// Every ordered pair for `pac`, each pair once for `delay`, and each channel for `waveshape`.
    #[default]
    All,
    /// Pairs written as `SEED:TARGET`, or for `pac` also triples as `A:B:C`. Names are matched as
    /// [`Header::find`] does. When antisymmetrising, a channel that is paired with itself is refused.
    Named(Vec<String>),
    /// Channels counted from 0: one at a time for `waveshape`, two for `delay`, and two or three
    /// for `pac`. When antisymmetrising, a channel that is paired with itself keeps its place in
    /// the result but has no peak, so that a whole square of pairs can be asked for.
    Numbered(Vec<Vec<usize>>),
}

impl TripleChoice {
    /// The triples whose bispectra are measured, among `channels` with these names.
    pub(super) fn resolve(
        &self,
        measure: Measure,
        antisymmetrise: bool,
        channels: &[String],
    ) -> Result<Vec<Triple>, CouplingError> {
        match self {
            Self::All => all_triples(measure, antisymmetrise, channels.len()),
            Self::Named(texts) => {
                let infos = channels.iter().map(|name| ChannelInfo::new(name, 0.0));
                let header = Header { channels: infos.collect(), ..Header::default() };
                texts
                    .iter()
                    .map(|text| named_triple(text, measure, antisymmetrise, &header))
                    .collect()
            }
            Self::Numbered(lists) => {
                lists.iter().map(|numbers| numbered_triple(numbers, measure)).collect()
            }
        }
    }
}

/// The triple that `measure` makes of these channels. Gives `None` if it takes more or fewer.
fn triple_of(measure: Measure, channels: &[usize]) -> Option<Triple> {
    match (measure, channels) {
        (Measure::Pac, &[seed, target]) => Some(pair(seed, target)),
        (Measure::Pac, &[seed, target, third]) => Some([seed, target, third]),
        // Delay rests on the bispectrum of the seed, the target and the seed again.
        (Measure::Delay, &[seed, target]) => Some([seed, target, seed]),
        (Measure::Waveshape, &[channel]) => Some([channel; 3]),
        _ => None,
    }
}

fn all_triples(
    measure: Measure,
    antisymmetrise: bool,
    channels: usize,
) -> Result<Vec<Triple>, CouplingError> {
    let mut triples = Vec::new();
    for seed in 0..channels {
        for target in 0..channels {
            let is_wanted = match measure {
                Measure::Pac => seed != target || !antisymmetrise,
                Measure::Delay => seed < target,
                Measure::Waveshape => seed == target,
            };
            if is_wanted {
                let roles = if measure == Measure::Waveshape { 1 } else { 2 };
                triples.extend(triple_of(measure, &[seed, target][..roles]));
            }
        }
    }
    if triples.is_empty() && channels == 1 {
        return Err(CouplingError::OneChannel);
    }
    Ok(triples)
}

fn named_triple(
    text: &str,
    measure: Measure,
    antisymmetrise: bool,
    header: &Header,
) -> Result<Triple, CouplingError> {
    let mut positions = Vec::new();
    for name in text.split(':') {
        let Some(position) = header.find(name) else {
            let known = header.channels.iter().map(|channel| channel.name.clone()).collect();
            return Err(CouplingError::UnknownChannel { name: name.into(), known });
        };
        positions.push(position);
    }
    if antisymmetrise && positions.len() >= 2 && positions[0] == positions[1] {
        return Err(CouplingError::NoAntisymmetricPart(text.into()));
    }
    triple_of(measure, &positions).ok_or_else(|| CouplingError::NotAPair(text.into()))
}

fn numbered_triple(numbers: &[usize], measure: Measure) -> Result<Triple, CouplingError> {
    if let Some(triple) = triple_of(measure, numbers) {
        return Ok(triple);
    }
    let allowed = match measure {
        Measure::Pac => "(seed, target), or three channels",
        Measure::Delay => "(seed, target)",
        Measure::Waveshape => "one channel",
    };
    let value = format!("{numbers:?}");
    Err(Error::Setting { name: "a choice of channels", value, allowed: allowed.into() }.into())
}
