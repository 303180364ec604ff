//! The kinds of degradation, and what each does at a strength from 0 to 1.

use std::fmt;

use dsp_core::Error;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::effect::Effect;
use crate::{filters, is_audio, noise, speed, splice, stretch};
use dsp_core::level::scaled;

/// A way in which a recording can be worse. Degradations are applied in this order, as on the way
/// from a source to a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Degradation {
    /// Pieces of the speech are joined into a shorter or a longer clip.
    Splice,
    /// Reverberation.
    Room,
    /// Synthetic voices in the background.
    Babble,
    /// Noise of any colour from white to brown, steady or swelling.
    Noise,
    /// Mains hum at 50 or 60 Hz, with harmonics.
    Hum,
    /// A wandering baseline.
    Drift,
    /// Short bursts, as from a keyboard or a loose electrode.
    Clicks,
    /// An uneven frequency response.
    Equaliser,
    /// The lowest and the highest frequencies are lost, as on a telephone.
    Band,
    /// The highest frequencies are lost.
    Muffling,
    /// An automatic gain raises the quiet parts.
    Compression,
    /// A noise gate lowers the quiet parts.
    Gate,
    /// The peaks are cut off or flattened.
    Clipping,
    /// Coarse rounding, as in a poor converter or codec.
    Quantising,
    /// The whole channel is stronger or weaker.
    Gain,
    /// Events, such as heartbeats, come more slowly and less evenly. It is done only if it is named.
    Stretch,
    /// The clip is played faster or slower, which is like a smaller or a larger speaker. It is done
    /// only if it is named.
    Speed,
}

use Degradation::{
    Babble, Band, Clicks, Clipping, Compression, Drift, Equaliser, Gain, Gate, Hum, Muffling,
    Noise, Quantising, Room, Speed, Splice, Stretch,
};

const ALL: [(Degradation, &str); 17] = [
    (Splice, "splice"),
    (Room, "room"),
    (Babble, "babble"),
    (Noise, "noise"),
    (Hum, "hum"),
    (Drift, "drift"),
    (Clicks, "clicks"),
    (Equaliser, "equaliser"),
    (Band, "band"),
    (Muffling, "muffling"),
    (Compression, "compression"),
    (Gate, "gate"),
    (Clipping, "clipping"),
    (Quantising, "quantising"),
    (Gain, "gain"),
    (Stretch, "stretch"),
    (Speed, "speed"),
];

impl fmt::Display for Degradation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(ALL[*self as usize].1)
    }
}

impl Degradation {
    /// The frequency above which it leaves nothing at this `strength`, if it cuts the upper band.
    pub(crate) fn upper_edge(self, strength: f64, rate: f64) -> Option<f64> {
        match self {
            Band => Some(band_high_hz(strength, rate)),
            Muffling => Some(muffling_hz(strength, rate)),
            _ => None,
        }
    }

    /// Whether it can befall recordings at `rate`, which are measured whole or cut into segments.
    pub fn suits(self, rate: f64, is_whole: bool) -> bool {
        match self {
            Splice | Speed => is_audio(rate) && is_whole,
            Room | Babble | Compression | Gate => is_audio(rate),
            Drift => !is_audio(rate),
            Stretch => !is_audio(rate) && !is_whole,
            _ => true,
        }
    }

    /// Whether it changes the person, and not the equipment or the place. Such a kind could change a
    /// class, so it is done only if it is named, and then to every copy.
    pub(crate) fn changes_the_person(self) -> bool {
        matches!(self, Stretch | Speed)
    }

    /// All the faults of equipment and place that suit.
    pub(crate) fn all_that_suit(rate: f64, is_whole: bool) -> Vec<Self> {
        let faults = ALL.iter().map(|&(kind, _)| kind).filter(|kind| !kind.changes_the_person());
        faults.filter(|kind| kind.suits(rate, is_whole)).collect()
    }

    /// What it does to one channel at `rate`. What changes its times is not done channel by channel.
    pub(crate) fn effect(
        self,
        strength: f64,
        rate: f64,
        rng: &mut impl Rng,
    ) -> Result<Effect, Error> {
        let added = |samples| Effect::Add(scaled(samples, -self.ratio_db(strength)));
        let decay_in = |seconds: f64| (-1.0 / (seconds * rate)).exp();
        Ok(match self {
            Splice | Stretch | Speed => Effect::Scale(1.0),
            Room => Effect::Filter(filters::room(reverberation_seconds(strength), rate, rng)?),
            Babble => added(noise::babble(rate, rng)),
            Noise => added(noise::coloured(rate, rng)),
            Hum => added(noise::hum(rate, rng)),
            Drift => added(noise::drift(rate, rng)),
            Clicks => added(noise::clicks(rate, rng)),
            Equaliser => Effect::Filter(filters::equaliser(unevenness_db(strength), rng)?),
            Band => Effect::Filter(filters::band(
                band_low_hz(strength, rate),
                band_high_hz(strength, rate),
                rate,
                rng,
            )?),
            Muffling => Effect::Filter(filters::band(0.0, muffling_hz(strength, rate), rate, rng)?),
            Compression => Effect::Follow {
                decay: decay_in(rng.gen_range(0.05..0.5)),
                knee: 1.0,
                power: compression_ratio(strength).recip() - 1.0,
                most: dsp_core::amplitude_of(20.0),
            },
            Gate => Effect::Follow {
                decay: decay_in(rng.gen_range(0.02..0.1)),
                knee: dsp_core::amplitude_of(-gate_db(strength)),
                power: rng.gen_range(1.0..3.0),
                most: 1.0,
            },
            Clipping if rng.gen_bool(0.5) => Effect::Clip(clipping_deviations(strength)),
            Clipping => Effect::Saturate(clipping_deviations(strength)),
            Quantising => Effect::Quantise(quantising_levels(strength).recip()),
            Gain if rng.gen_bool(0.5) => {
                Effect::Scale(dsp_core::amplitude_of(gain_db(strength, rate)))
            }
            Gain => Effect::Scale(dsp_core::amplitude_of(-gain_db(strength, rate))),
        })
    }

    /// What it does to a signal at `rate`, in a few words.
    pub(crate) fn describe(self, strength: f64, rate: f64) -> String {
        let added = |what| format!("{what}, {:.0} dB under the signal", self.ratio_db(strength));
        match self {
            Splice => format!(
                "1 to 3 pieces joined, each {:.0}% of the speech or more",
                100.0 * splice::shortest_share(strength)
            ),
            Room => format!("Reverberation of {:.1} s", reverberation_seconds(strength)),
            Babble => added("Synthetic voices"),
            Noise => added("White to brown noise"),
            Hum => added("Mains hum"),
            Drift => added("A wandering baseline"),
            Clicks => added("Short bursts"),
            Equaliser => format!("A response uneven by {:.0} dB", unevenness_db(strength)),
            Band => format!(
                "Only {} to {} Hz",
                hertz(band_low_hz(strength, rate)),
                hertz(band_high_hz(strength, rate))
            ),
            Muffling => format!("Nothing above {} Hz", hertz(muffling_hz(strength, rate))),
            Compression => format!("Automatic gain, {:.0} to 1", compression_ratio(strength)),
            Gate => format!("A noise gate, {:.0} dB under the signal", gate_db(strength)),
            Clipping => format!("Peaks held to {:.1} deviations", clipping_deviations(strength)),
            Quantising => {
                format!("Rounding to {:.0} steps within a deviation", quantising_levels(strength))
            }
            Stretch => format!(
                "Uneven intervals, up to {:.1} times as long",
                stretch::most_factor(strength)
            ),
            Speed => format!("Up to {}% faster or slower", speed::most_percent(strength)),
            Gain => format!("{:.0} dB stronger or weaker", gain_db(strength, rate)),
        }
    }

    /// The signal's level over the level of what is added, for the kinds that add something.
    fn ratio_db(self, strength: f64) -> f64 {
        let at_full_strength = if self == Drift { -4.0 } else { 5.0 };
        45.0 + (at_full_strength - 45.0) * strength
    }
}

/// A frequency as a whole number, or with two significant digits if it is under 10 Hz.
fn hertz(frequency: f64) -> String {
    let decimals = (1.0 - frequency.log10().floor()).clamp(0.0, 9.0) as usize;
    format!("{frequency:.decimals$}")
}

/// The time in which the echoes fall by 60 dB.
fn reverberation_seconds(strength: f64) -> f64 {
    0.1 + 0.8 * strength
}

/// The root mean square of the response's level.
fn unevenness_db(strength: f64) -> f64 {
    8.0 * strength
}

fn band_low_hz(strength: f64, rate: f64) -> f64 {
    let at_full_strength = if is_audio(rate) { 400.0 } else { f64::min(2.0, rate / 50.0) };
    at_full_strength * strength
}

fn band_high_hz(strength: f64, rate: f64) -> f64 {
    highest_hz(rate) * 0.3195f64.powf(strength)
}

fn muffling_hz(strength: f64, rate: f64) -> f64 {
    highest_hz(rate) * 0.25f64.powf(strength)
}

/// Where the upper edges start from. For audio it is fixed, as the band of speech is.
fn highest_hz(rate: f64) -> f64 {
    if is_audio(rate) { 8000.0 } else { rate / 2.0 }
}

fn compression_ratio(strength: f64) -> f64 {
    1.0 + 4.0 * strength * strength
}

/// How far under the signal's level the gate starts to close.
fn gate_db(strength: f64) -> f64 {
    30.0 - 28.0 * strength
}

fn clipping_deviations(strength: f64) -> f64 {
    8.0 * 0.125f64.powf(strength)
}

fn quantising_levels(strength: f64) -> f64 {
    32.0 * 0.0625f64.powf(strength)
}

fn gain_db(strength: f64, rate: f64) -> f64 {
    strength * if is_audio(rate) { 24.0 } else { 8.0 }
}
