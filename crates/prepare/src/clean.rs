//! Cleaning a recording. A step that needs all of it first makes a pass to learn what to do.

use dsp_core::statistics::QuantileSearch;
use dsp_core::{AUDIO_RATE, ChannelInfo, EachSample, Filter, Multichannel, Stage, ZeroPhase};
use serde::{Deserialize, Serialize};

use crate::{
    BipolarSettings, EqualiseSettings, Error, IcaSettings, MaskSettings, ReferenceSettings, Stretch,
};
use dsp_core::trimmed_to_speech;

/// A channel's typical peak is this quantile of its magnitude.
const PEAK_QUANTILE: f64 = 0.99;

/// One step in cleaning a recording. In a recipe, `kind` says which.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Cleaning {
    /// A zero-phase Butterworth filter.
    Filter(FilterSettings),
    /// A zero-phase notch, as for mains hum.
    Notch(NotchSettings),
    /// Removes the straight line that fits best.
    Detrend {},
    /// Divides each channel by its own typical peak, the 99th percentile of its size, so that
    /// units and gain no longer matter.
    Normalise {},
    /// Removes the independent components that hold blinks, and then drops any EOG. With a reference
    /// channel, it removes those that follow that, and drops that.
    Ica(IcaSettings),
    /// Takes the mean of all channels, or of some, from each.
    Reference(ReferenceSettings),
    /// Replaces the channels by the differences of some pairs.
    Bipolar(BipolarSettings),
    /// Cuts off what comes before and after the speech. It is for clips that are measured whole.
    Trim {},
    /// Takes a microphone's colour out of speech.
    Equalise(EqualiseSettings),
    /// Hides a faint background under a standard one.
    Mask(MaskSettings),
}

/// A Butterworth filter. An upper edge at or above the Nyquist rate is left open.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FilterSettings {
    /// The pass band's lower edge, in Hz.
    pub low: Option<f64>,
    /// The pass band's upper edge, in Hz.
    pub high: Option<f64>,
    /// The order of each of the two passes.
    pub order: usize,
}

impl Default for FilterSettings {
    fn default() -> Self {
        Self { low: None, high: None, order: 4 }
    }
}

/// A notch. At or above the Nyquist rate it does nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NotchSettings {
    /// The notch's frequency.
    pub hz: f64,
    /// The notch's frequency over its width.
    pub quality: f64,
}

impl Default for NotchSettings {
    fn default() -> Self {
        Self { hz: 50.0, quality: 30.0 }
    }
}

impl Cleaning {
    /// The channels that its settings name.
    pub(crate) fn named_channels(&self) -> &[String] {
        match self {
            Self::Ica(ica) => ica.named_channels(),
            Self::Reference(reference) => &reference.to,
            Self::Bipolar(bipolar) => bipolar.pairs.as_flattened(),
            _ => &[],
        }
    }

    /// Whether it is a step `ica` that looks for blinks.
    pub(crate) fn finds_blinks(&self) -> bool {
        matches!(self, Self::Ica(ica) if ica.finds_blinks())
    }

    /// Fails if a setting is wrong whatever the recording is.
    pub fn check(&self) -> Result<(), Error> {
        match self {
            Self::Filter(filter) => {
                Filter::check_butterworth(filter.order, filter.low, filter.high)?
            }
            Self::Notch(notch) => Filter::check_notch(notch.hz, notch.quality)?,
            Self::Ica(ica) => ica.check()?,
            Self::Equalise(equalise) => equalise.check()?,
            Self::Mask(mask) => mask.check()?,
            Self::Bipolar(bipolar) => bipolar.check()?,
            Self::Detrend {} | Self::Normalise {} | Self::Reference(_) | Self::Trim {} => {}
        }
        Ok(())
    }

    /// The channels that the step leaves of `channels`. Fails if it cannot work on them.
    pub(crate) fn channels_after(
        &self,
        channels: &[ChannelInfo],
    ) -> Result<Vec<ChannelInfo>, Error> {
        self.check()?;
        self.filters(channels)?;
        if matches!(self, Self::Trim {} | Self::Equalise(_)) {
            let allowed = "8 kHz or more for the steps trim and equalise, which are for speech; \
                           use a recipe without them, such as classic";
            for ChannelInfo { rate, .. } in channels {
                dsp_core::Error::require(*rate >= AUDIO_RATE, "the rate", rate, allowed)?;
            }
        }
        let mut remaining = channels.to_vec();
        match self {
            Self::Ica(ica) => {
                remaining =
                    ica.kept(channels)?.into_iter().map(|at| channels[at].clone()).collect();
            }
            Self::Reference(reference) => remaining = reference.montage(channels)?.channels,
            Self::Bipolar(bipolar) => remaining = bipolar.montage(channels)?.channels,
            _ => {}
        }
        Ok(remaining)
    }

    /// Every channel, cleaned. If the recording is long, this is done again for each pass over the result.
    pub fn clean(&self, samples: &Multichannel) -> Result<Multichannel, Error> {
        self.check()?;
        match self {
            Self::Filter(_) | Self::Notch(_) => {
                filtered(samples, self.filters(samples.channels())?)
            }
            Self::Detrend {} => detrended(samples),
            Self::Normalise {} => normalised(samples),
            Self::Ica(ica) => ica.remove(&ica.decompose(samples)?, samples),
            Self::Reference(reference) => {
                Ok(reference.montage(samples.channels())?.apply(samples)?)
            }
            Self::Bipolar(bipolar) => Ok(bipolar.montage(samples.channels())?.apply(samples)?),
            Self::Trim {} => Ok(trimmed_to_speech(samples)?),
            Self::Equalise(equalise) => Ok(equalise.apply(samples)?),
            Self::Mask(mask) => Ok(mask.apply(samples)?),
        }
    }

    /// Cleans samples that are in memory.
    pub fn apply(&self, stretch: &mut Stretch) -> Result<(), Error> {
        *stretch = Stretch::collect(stretch.start, &self.clean(&stretch.to_multichannel()?)?)?;
        Ok(())
    }

    /// Each channel's filter, unless it has nothing that the step would filter out.
    pub(crate) fn filters(&self, channels: &[ChannelInfo]) -> Result<Vec<Option<Filter>>, Error> {
        let filter = |rate: f64| match *self {
            Self::Filter(FilterSettings { low, high, order }) => {
                let high = high.filter(|&high| high < rate / 2.0);
                low.or(high).map(|_| Filter::butterworth(order, low, high, rate))
            }
            Self::Notch(NotchSettings { hz, quality }) if hz < rate / 2.0 => {
                Some(Filter::notch(hz, quality, rate))
            }
            _ => None,
        };
        channels.iter().map(|channel| Ok(filter(channel.rate).transpose()?)).collect()
    }
}

fn filtered(samples: &Multichannel, filters: Vec<Option<Filter>>) -> Result<Multichannel, Error> {
    Ok(samples.through(move |channel| {
        let stage: Box<dyn Stage> = match &filters[channel] {
            Some(filter) => Box::new(ZeroPhase::new(filter)),
            None => Box::new(EachSample(|sample| sample)),
        };
        Ok(stage)
    })?)
}

/// The sums that give the best straight line through a channel.
#[derive(Clone, Copy, Default)]
struct LineFit {
    /// Samples are counted from the first, so that an offset costs no precision.
    first: Option<f64>,
    count: f64,
    sum: f64,
    /// The sum of each sample times its position.
    weighted_sum: f64,
}

impl LineFit {
    fn add(&mut self, samples: &[f64]) {
        let Some(&head) = samples.first() else { return };
        let first = *self.first.get_or_insert(head);
        let mut sum = 0.0;
        let mut weighted_sum = 0.0;
        for (position, sample) in samples.iter().enumerate() {
            sum += sample - first;
            weighted_sum += (sample - first) * position as f64;
        }
        self.weighted_sum += weighted_sum + self.count * sum;
        self.sum += sum;
        self.count += samples.len() as f64;
    }

    /// A stage that takes the line away.
    fn remover(self) -> impl Stage {
        let middle = (self.count - 1.0) / 2.0;
        let spread = self.count * (self.count * self.count - 1.0) / 12.0;
        let centre = self.first.unwrap_or(0.0) + self.sum / self.count.max(1.0);
        let slope = (self.weighted_sum - middle * self.sum) / spread.max(f64::MIN_POSITIVE);
        let mut from_middle = -middle - 1.0;
        EachSample(move |sample| {
            from_middle += 1.0;
            sample - centre - slope * from_middle
        })
    }
}

fn detrended(samples: &Multichannel) -> Result<Multichannel, Error> {
    let mut fits = vec![LineFit::default(); samples.channels().len()];
    samples.for_each_block(|block| {
        for (fit, samples) in fits.iter_mut().zip(block) {
            fit.add(samples);
        }
    })?;
    Ok(samples.through(move |channel| Ok(Box::new(fits[channel].remover())))?)
}

fn normalised(samples: &Multichannel) -> Result<Multichannel, Error> {
    let mut searches = vec![QuantileSearch::new(PEAK_QUANTILE); samples.channels().len()];
    let peaks = loop {
        samples.for_each_block(|block| {
            for (search, samples) in searches.iter_mut().zip(block) {
                search.see(samples);
            }
        })?;
        let found: Vec<Option<f64>> = searches.iter_mut().map(QuantileSearch::end_pass).collect();
        if let Some(peaks) = found.into_iter().collect::<Option<Vec<f64>>>() {
            break peaks;
        }
    };
    Ok(samples.through(move |channel| {
        // A channel that is nearly always zero stays as it is.
        let peak = if peaks[channel].is_normal() { peaks[channel] } else { 1.0 };
        Ok(Box::new(EachSample(move |sample| sample / peak)))
    })?)
}
