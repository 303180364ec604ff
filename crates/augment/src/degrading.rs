//! How many copies are made, and what is drawn for each.

use dsp_core::{Intervals, Multichannel};

use learn_core::rand_chacha::ChaCha8Rng;
use learn_core::seeded;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Degradation, Error, speed, splice, stretch};
use dsp_core::level::Level;

const MAX_COPIES: usize = 20;
/// A copy has about this many kinds of degradation.
const KINDS_IN_A_COPY: f64 = 3.0;
/// The share of copies that are spliced, if that is among their kinds. A corpus has few sentences,
/// and a model is quick to learn their course in place of the voice.
const SPLICED_SHARE: f64 = 0.4;
/// How strong each kind is in a stress test, on the scale of [`Augment::strength`].
const STRESS_STRENGTH: f64 = 0.75;
/// A recording's random choices are seeded by this many of its first samples.
const SEED_SAMPLES: usize = 1 << 16;

/// Degraded copies of each training recording, which teach a model what to ignore.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Augment {
    /// The number of copies of each recording.
    pub copies: usize,
    /// What a copy may suffer. If empty, it is all that [suits](Degradation::suits) the signal.
    pub kinds: Vec<Degradation>,
    /// The most that each kind may do, above 0 and up to 1.
    pub strength: f64,
    /// Another seed gives other copies.
    pub seed: u64,
}

impl Default for Augment {
    fn default() -> Self {
        Self { copies: 2, kinds: Vec::new(), strength: 1.0, seed: 0 }
    }
}

impl Augment {
    /// Whether some copies of audio have no more of the upper band than a recording at `rate` has.
    pub fn reaches_band_of(&self, rate: f64) -> bool {
        let is_used = |kind: &Degradation| self.kinds.is_empty() || self.kinds.contains(kind);
        let cuts_enough = |kind: Degradation| {
            kind.upper_edge(self.strength, rate).is_some_and(|hertz| hertz <= rate / 2.0)
        };
        let kinds = [Degradation::Band, Degradation::Muffling].into_iter();
        self.copies > 0 && rate >= dsp_core::AUDIO_RATE && kinds.filter(is_used).any(cuts_enough)
    }

    /// Fails if a setting is wrong whatever the recordings are.
    pub fn check(&self) -> Result<(), Error> {
        let allowed = format_args!("at most {MAX_COPIES}");
        dsp_core::Error::require(self.copies <= MAX_COPIES, "copies", self.copies, allowed)?;
        let is_valid = self.strength > 0.0 && self.strength <= 1.0;
        Ok(dsp_core::Error::require(is_valid, "strength", self.strength, "above 0 and at most 1")?)
    }

    /// How to make each copy of recordings that are worked on at `rate`, and are either measured
    /// whole or cut into segments. Fails if a kind that was named does not suit them.
    pub fn plan(&self, rate: f64, is_whole: bool) -> Result<Vec<Degrading>, Error> {
        self.check()?;
        if self.copies == 0 {
            return Ok(Vec::new());
        }
        if let Some(&kind) = self.kinds.iter().find(|kind| !kind.suits(rate, is_whole)) {
            return Err(Error::Unsuited(kind));
        }
        let mut kinds = Degradation::all_that_suit(rate, is_whole);
        kinds.retain(|kind| self.kinds.is_empty() || self.kinds.contains(kind));
        kinds.extend(self.kinds.iter().find(|kind| kind.changes_the_person()));
        let copy = |number| Degrading::Copy {
            kinds: kinds.clone(),
            strength: self.strength,
            seed: self.seed,
            number,
        };
        Ok((0..self.copies).map(copy).collect())
    }
}

/// One way to degrade any recording. Its random choices depend on it and on the recording's
/// samples, and not on that recording's name, its gain or the rest of its corpus.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum Degrading {
    /// A few of `kinds`, each at a random strength.
    Copy {
        /// What is drawn from, in the order that they act.
        kinds: Vec<Degradation>,
        /// The most that each may do.
        strength: f64,
        /// The seed of all the copies.
        seed: u64,
        /// Which of the copies this is.
        number: usize,
    },
    /// One kind, always at the same strength.
    Stress(Degradation),
}

impl Degrading {
    /// Every stress that suits recordings at `rate`, which are measured whole or are not.
    pub fn stresses(rate: f64, is_whole: bool) -> Vec<Self> {
        Degradation::all_that_suit(rate, is_whole).into_iter().map(Self::Stress).collect()
    }

    /// What a table's rows are for, once they have been measured this way at `rate`.
    pub fn role(&self, rate: f64) -> learn_core::Role {
        match *self {
            Self::Copy { number, .. } => learn_core::Role::Training(number),
            Self::Stress(kind) => learn_core::Role::Stress {
                kind: kind.to_string(),
                description: kind.describe(STRESS_STRENGTH, rate),
            },
        }
    }

    /// `samples`, degraded. Their times stay as they are, unless they are `whole` clips.
    pub fn apply(
        &self,
        samples: &Multichannel,
        whole: bool,
    ) -> Result<Multichannel, dsp_core::Error> {
        let (seed, stream) = match *self {
            Self::Copy { seed, number, .. } => (seed, number as u64),
            Self::Stress(kind) => (0, u64::MAX - kind as u64),
        };
        let mut rng = seeded(seed ^ fingerprint(samples)?, stream);
        let mut samples = samples.clone();
        for (kind, strength) in self.draw(&mut rng) {
            samples = match kind {
                Degradation::Splice | Degradation::Speed if !whole => samples,
                Degradation::Splice => splice::spliced(&samples, strength, &mut rng)?,
                Degradation::Speed => speed::replayed(&samples, strength, &mut rng)?,
                _ => degraded(&samples, kind, strength, &mut rng)?,
            };
        }
        Ok(samples)
    }

    /// The `intervals` between events as this copy has them. Every copy is stretched, if that is among its kinds.
    pub fn retime(&self, intervals: &Intervals) -> Intervals {
        match self {
            Self::Copy { kinds, strength, seed, number }
                if kinds.contains(&Degradation::Stretch) =>
            {
                let of_recording = hash_of_rises(intervals.near(0, SEED_SAMPLES));
                stretch::stretched(
                    intervals,
                    *strength,
                    &mut seeded(seed ^ of_recording, *number as u64),
                )
            }
            _ => intervals.clone(),
        }
    }

    /// Draws at least one of any kinds that change the samples, each with its strength.
    fn draw(&self, rng: &mut ChaCha8Rng) -> Vec<(Degradation, f64)> {
        let (kinds, strongest) = match self {
            Self::Stress(kind) => return vec![(*kind, STRESS_STRENGTH)],
            Self::Copy { kinds, strength, .. } => (kinds, strength),
        };
        let has_speed = kinds.contains(&Degradation::Speed);
        let kinds = Vec::from_iter(kinds.iter().copied().filter(|kind| !kind.changes_the_person()));
        let chance = f64::min(KINDS_IN_A_COPY / kinds.len() as f64, 0.5);
        let mut drawn = Vec::new();
        while drawn.is_empty() && !kinds.is_empty() {
            for &kind in &kinds {
                if rng.gen_bool(if kind == Degradation::Splice { SPLICED_SHARE } else { chance }) {
                    drawn.push((kind, strongest * rng.gen_range(0.1..=1.0)));
                }
            }
        }
        if has_speed {
            drawn.push((Degradation::Speed, *strongest));
        }
        drawn
    }
}

/// Each channel after one kind of degradation, whose details are drawn anew for each.
fn degraded(
    samples: &Multichannel,
    kind: Degradation,
    strength: f64,
    rng: &mut ChaCha8Rng,
) -> Result<Multichannel, dsp_core::Error> {
    let levels = Level::of_each_channel(samples)?;
    let mut effects = Vec::new();
    for channel in samples.channels().iter() {
        effects.push(kind.effect(strength, channel.rate, rng)?);
    }
    samples.through(move |channel| Ok(levels[channel].around(effects[channel].stage())))
}

/// A hash of where the first channel rises and falls, which no gain changes.
fn fingerprint(samples: &Multichannel) -> Result<u64, dsp_core::Error> {
    let mut reader = samples.open(&[0])?;
    let mut start = [Vec::new()];
    while start[0].len() < SEED_SAMPLES && reader.read(&mut start)? {}
    start[0].truncate(SEED_SAMPLES);
    Ok(hash_of_rises(&start[0]))
}

fn hash_of_rises(values: &[f64]) -> u64 {
    // FNV-1a, which is the same on every platform and in every release.
    let mix = |hash: u64, [earlier, later]: &[f64; 2]| {
        (hash ^ u64::from(later > earlier)).wrapping_mul(0x0100_0000_01b3)
    };
    values.array_windows().fold(0xcbf2_9ce4_8422_2325, mix)
}
