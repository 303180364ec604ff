//! A whole coupling analysis, as the command and Python both ask for it.

use std::collections::BTreeSet;

use dsp_core::Error;

use super::delay::{DelayMethod, DelaySettings};
use super::error::CouplingError;
use super::locking::LockedPhase;
use super::measure::{CouplingValues, Measure};
use super::pac::PacSettings;
use super::peaks::{Peak, find_peaks, ranked};
use super::significance::{Significance, Surrogates};
use super::triples::TripleChoice;
use super::{Epochs, Triple};

/// A remark names at most this many channels.
const NAMED: usize = 5;
/// When only peaks are wanted, about this many values are held at a time.
const VALUES_IN_BATCH: usize = 1 << 22;

/// What to measure between which channels, and whether to test it.
///
/// ```
/// use features_hos::{CouplingRequest, Epochs, TripleChoice, ndarray::Array3};
///
/// // The first channel's phase at 6 Hz sets the second one's amplitude at 40 Hz.
/// let samples = Array3::from_shape_fn((30, 2, 200), |(epoch, channel, n)| {
///     let wave = |hertz: f64| (hertz * (std::f64::consts::TAU * n as f64 / 200.0 + epoch as f64)).cos();
///     if channel == 0 { wave(6.0) } else { (1.0 + wave(6.0)) * wave(40.0) }
/// });
/// let triples = TripleChoice::Named(vec!["slow:fast".into()]);
/// let request = CouplingRequest { triples, raw: true, ..Default::default() }.check()?;
/// let analysis = request.analyse(&Epochs::new(samples, 200.0)?, &["slow".into(), "fast".into()])?;
/// assert_eq!(analysis.peaks[0].f1, Some(6.0));
/// # Ok::<(), features_hos::CouplingError>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CouplingRequest {
    /// What to measure.
    pub measure: Measure,
    /// The channels to measure together.
    pub triples: TripleChoice,
    /// The range of the lower frequency, in Hz; by default 1 to 20. For `delay` it is the band of
    /// both frequencies, and by default all.
    pub f1: Option<[f64; 2]>,
    /// The range of the higher frequency, in Hz; by default 20 to 100, or 1 to 100 for `waveshape`.
    /// `delay` has none.
    pub f2: Option<[f64; 2]>,
    /// Whether `pac` or `waveshape` is left in the signal's unit cubed, and not normalised.
    pub raw: bool,
    /// Whether `pac` or `delay` takes the form that one source in both channels cannot fake.
    pub antisymmetrise: bool,
    /// The method for `delay`; by default the first.
    pub method: Option<DelayMethod>,
    /// The surrogates that `pac` or `waveshape` is tested against, if any.
    pub surrogates: Option<Surrogates>,
}

impl CouplingRequest {
    /// Refuses any option that would do nothing for the measure. This needs no epochs, so it can
    /// come before they are read.
    pub fn check(self) -> Result<CheckedCouplingRequest, CouplingError> {
        let is_delay = self.measure == Measure::Delay;
        let is_waveshape = self.measure == Measure::Waveshape;
        let options = [
            ("f2", is_delay && self.f2.is_some()),
            ("raw", is_delay && self.raw),
            ("surrogates", is_delay && self.surrogates.is_some()),
            ("method", !is_delay && self.method.is_some()),
            ("antisymmetrise", is_waveshape && self.antisymmetrise),
            ("pairs", is_waveshape && matches!(self.triples, TripleChoice::Named(_))),
        ];
        for (option, is_misplaced) in options {
            if is_misplaced {
                return Err(CouplingError::NotApplicable { option, measure: self.measure });
            }
        }
        Ok(CheckedCouplingRequest(self))
    }

    fn pac_settings(&self) -> PacSettings {
        let mut usual = PacSettings::default();
        if self.measure == Measure::Waveshape {
            usual.f2[0] = usual.f1[0];
        }
        PacSettings {
            f1: self.f1.unwrap_or(usual.f1),
            f2: self.f2.unwrap_or(usual.f2),
            normalise: !self.raw,
            antisymmetrise: self.antisymmetrise,
        }
    }

    fn delay_settings(&self) -> DelaySettings {
        DelaySettings {
            method: self.method.unwrap_or_default(),
            band: self.f1,
            antisymmetrise: self.antisymmetrise,
        }
    }
}

/// The peaks in no order, the values, and the outcome of any test.
type Measured = (Vec<Peak>, CouplingValues, Option<Significance>);

/// A [`CouplingRequest`] whose options all apply to its measure.
#[derive(Debug, Clone, PartialEq)]
pub struct CheckedCouplingRequest(CouplingRequest);

impl CheckedCouplingRequest {
    /// The positions among `channels` of those that it measures, in rising order.
    pub fn channels_used(&self, channels: &[String]) -> Result<Vec<usize>, CouplingError> {
        let used = BTreeSet::from_iter(self.triples(channels)?.into_iter().flatten());
        let last = used.last().copied().unwrap_or(0);
        let allowed = format_args!("below {}", channels.len());
        Error::require(last < channels.len(), "a channel's number", last, allowed)?;
        Ok(used.into_iter().collect())
    }

    /// Measures `epochs`, tests the values if that was asked for, and finds their peaks. The epochs
    /// have each of the `channels`, or only those that are [used](Self::channels_used).
    pub fn analyse(
        &self,
        epochs: &Epochs<'_>,
        channels: &[String],
    ) -> Result<CouplingAnalysis, CouplingError> {
        self.analyse_by(epochs, channels, |triples| {
            let significance = self.test(epochs, triples)?;
            let values = self.measure(epochs, triples)?;
            Ok((find_peaks(triples, &values, significance.as_ref()), values, significance))
        })
    }

    /// The same as [`analyse`](Self::analyse), but it may keep no values. Unless there is a test, its
    /// memory then does not grow with the number of pairs.
    pub fn analyse_for_peaks(
        &self,
        epochs: &Epochs<'_>,
        channels: &[String],
    ) -> Result<CouplingAnalysis, CouplingError> {
        if self.0.surrogates.is_some() {
            return self.analyse(epochs, channels);
        }
        self.analyse_by(epochs, channels, |triples| {
            let mut of_first = self.measure(epochs, triples.get(..1).unwrap_or_default())?;
            let batch_size = VALUES_IN_BATCH.div_ceil(of_first.count().max(1));
            of_first.clear();
            let mut peaks = Vec::new();
            for (index, batch) in triples.chunks(batch_size).enumerate() {
                for peak in find_peaks(batch, &self.measure(epochs, batch)?, None) {
                    peaks.push(Peak { position: index * batch_size + peak.position, ..peak });
                }
            }
            Ok((peaks, of_first, None))
        })
    }

    fn triples(&self, channels: &[String]) -> Result<Vec<Triple>, CouplingError> {
        let Self(request) = self;
        request.triples.resolve(request.measure, request.antisymmetrise, channels)
    }

    /// `measure` is given the triples as positions among the epochs' own channels.
    fn analyse_by(
        &self,
        epochs: &Epochs<'_>,
        channels: &[String],
        measure: impl FnOnce(&[Triple]) -> Result<Measured, Error>,
    ) -> Result<CouplingAnalysis, CouplingError> {
        let Self(request) = self;
        let (epoch_count, held_count, length) = epochs.samples().dim();
        let triples = self.triples(channels)?;
        let held = if held_count == channels.len() {
            Vec::from_iter(0..held_count)
        } else {
            self.channels_used(channels)?
        };
        let allowed =
            format_args!("{}, one for each name, or the {} in use", channels.len(), held.len());
        Error::require(held.len() == held_count, "the number of channels", held_count, allowed)?;
        // A number that no channel has stays as it is, and is refused in measuring.
        let position_of = |channel: usize| held.binary_search(&channel).unwrap_or(channel);
        let in_epochs = Vec::from_iter(triples.iter().map(|triple| triple.map(position_of)));

        let (peaks, values, significance) = measure(&in_epochs)?;
        let mut locked = Vec::new();
        if significance.is_some() && request.measure == Measure::Pac {
            locked = epochs.locked_phases(&in_epochs, &request.pac_settings())?;
        }
        for phase in &mut locked {
            phase.seed = held[phase.seed];
        }
        let mut peaks = ranked(peaks, epochs)?;
        for peak in &mut peaks {
            [peak.seed, peak.target, peak.third] = triples[peak.position];
            peak.locked =
                locked.iter().any(|phase| phase.seed == peak.seed && Some(phase.f1) == peak.f1);
        }
        Ok(CouplingAnalysis {
            channels: channels.to_vec(),
            epochs: epoch_count,
            epoch_seconds: length as f64 / epochs.rate(),
            triples,
            is_raw: request.raw,
            is_antisymmetrised: request.antisymmetrise,
            values,
            significance,
            locked,
            peaks,
        })
    }

    fn test(&self, epochs: &Epochs<'_>, triples: &[Triple]) -> Result<Option<Significance>, Error> {
        let Self(request) = self;
        let Some(surrogates) = request.surrogates else { return Ok(None) };
        let settings = request.pac_settings();
        let significance = if request.measure == Measure::Waveshape {
            epochs.waveshape_significance(&seeds(triples), &settings, surrogates)?
        } else {
            epochs.significance(triples, &settings, surrogates)?
        };
        Ok(Some(significance))
    }

    fn measure(&self, epochs: &Epochs<'_>, triples: &[Triple]) -> Result<CouplingValues, Error> {
        let Self(request) = self;
        Ok(match request.measure {
            Measure::Pac => CouplingValues::Pac(epochs.pac(triples, &request.pac_settings())?),
            Measure::Delay => {
                let pairs = Vec::from_iter(triples.iter().map(|&[seed, target, _]| [seed, target]));
                CouplingValues::Delay(epochs.delay(&pairs, &request.delay_settings())?)
            }
            Measure::Waveshape => CouplingValues::Waveshape(
                epochs.waveshape(&seeds(triples), &request.pac_settings())?,
            ),
        })
    }
}

fn seeds(triples: &[Triple]) -> Vec<usize> {
    triples.iter().map(|&[seed, ..]| seed).collect()
}

/// What a [`CouplingRequest`] found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CouplingAnalysis {
    /// The channels' names.
    pub channels: Vec<String>,
    /// The number of epochs.
    pub epochs: usize,
    /// The length of an epoch.
    pub epoch_seconds: f64,
    /// The triples that were measured, in the order of the values' first axis.
    pub triples: Vec<Triple>,
    /// Whether the bispectrum was left in the signal's unit cubed.
    pub is_raw: bool,
    /// Whether the values are antisymmetrised.
    pub is_antisymmetrised: bool,
    /// The values. After [`analyse_for_peaks`](CheckedCouplingRequest::analyse_for_peaks) there may be none.
    pub values: CouplingValues,
    /// The outcome of the test, if there was one.
    pub significance: Option<Significance>,
    /// The phases that a test of `pac` passed over because they are locked to the epochs, seed by
    /// seed. A seed's largest wave comes first.
    pub locked: Vec<LockedPhase>,
    /// A peak for each triple that has a value. Findings come first, and then the strongest.
    pub peaks: Vec<Peak>,
}

impl CouplingAnalysis {
    /// Whether it holds its values, and not only their peaks.
    pub fn has_values(&self) -> bool {
        self.values.count() > 0
    }

    /// What a reader must know of the [`locked`](Self::locked) phases, if there are any.
    pub fn remark_on_locking(&self) -> Option<String> {
        let first = self.locked.first()?;
        let by_seed = Vec::from_iter(self.locked.chunk_by(|a, b| a.seed == b.seed));
        let named = |phases: &&[LockedPhase]| {
            format!("{} at {:.2} Hz", self.channels[phases[0].seed], phases[0].f1)
        };
        let mut waves = Vec::from_iter(by_seed.iter().take(NAMED).map(named)).join(", ");
        if by_seed.len() > NAMED {
            waves += &format!(" and {} more", by_seed.len() - NAMED);
        }
        // A quarter of a cycle more turns the phase by a right angle from each epoch to the next.
        let seconds = self.epoch_seconds + 0.25 / first.f1;
        Some(format!(
            "The phase is locked to the epochs in channel {waves}. No shuffle of the epochs changes such \
             a phase, so its coupling is not tested, and a high p says nothing about it. If the wave \
             is steady, cut epochs that hold no whole number of its cycles, such as {seconds:.3} s."
        ))
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array3, Axis};
    use rand::{Rng, SeedableRng};

    use super::*;

    fn noise(channels: usize) -> (Array3<f64>, Vec<String>) {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let samples = Array3::from_shape_simple_fn((8, channels, 512), || rng.gen_range(-1.0..1.0));
        (samples, (0..channels).map(|channel| format!("E{channel}")).collect())
    }

    #[test]
    fn batches_find_the_same_peaks() {
        let (samples, names) = noise(28);
        let epochs = Epochs::new(samples, 256.0).unwrap();
        let request = CouplingRequest::default().check().unwrap();
        let whole = request.analyse(&epochs, &names).unwrap();
        assert!(whole.values.count() > VALUES_IN_BATCH);
        let in_batches = request.analyse_for_peaks(&epochs, &names).unwrap();
        assert_eq!(in_batches.peaks, whole.peaks);
        assert!(!in_batches.has_values());
    }

    #[test]
    fn epochs_of_only_the_used_channels_give_the_same_analysis() {
        let (mut samples, names) = noise(6);
        let steady = |(_, n): (usize, usize)| 5.0 * (std::f64::consts::TAU * n as f64 / 32.0).sin();
        samples
            .index_axis_mut(Axis(1), 4)
            .scaled_add(1.0, &ndarray::Array2::from_shape_fn((8, 512), steady));
        let triples = TripleChoice::Named(vec!["E4:E1".into(), "E1:E4:E3".into()]);
        let surrogates = Some(Surrogates { count: 19, seed: 0 });
        let request =
            CouplingRequest { triples, surrogates, ..Default::default() }.check().unwrap();
        let used = request.channels_used(&names).unwrap();
        assert_eq!(used, [1, 3, 4]);
        let [of_all, of_used] = [samples.clone(), samples.select(Axis(1), &used)]
            .map(|held| request.analyse(&Epochs::new(held, 256.0).unwrap(), &names).unwrap());
        // NaN is not equal to itself, but prints alike.
        assert_eq!(format!("{of_used:#?}"), format!("{of_all:#?}"));
        let two = Epochs::new(samples.select(Axis(1), &[1, 4]), 256.0).unwrap();
        assert!(request.analyse(&two, &names).is_err());
    }
}
