//! The settings of each feature set. All three share those of the estimate.

use dsp_core::{Voicing, Window};
use serde::{Deserialize, Serialize};

use crate::Normalisation;

/// Which frames are averaged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Frames {
    /// Every frame.
    Entire,
    /// The voiced frames, each as it stands in the signal.
    Voiced,
}

/// What is analysed in each frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Waveform {
    /// The samples as they are.
    Recorded,
    /// The glottal flow, found by inverse filtering.
    Glottal,
}

/// The precision of the FFT and of each triple product. Totals are always `f64`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// About seven digits, at twice the speed.
    F32,
    /// About fifteen digits.
    F64,
}

/// How bands are spaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BandScale {
    /// Evenly in mels, as suits speech.
    Mel,
    /// Evenly in Hz.
    Linear,
}

/// Declares settings with the estimate's fields and some more. Serde's `flatten` would do it, but
/// could not then refuse a misspelt key.
macro_rules! settings {
    (
        $(#[$doc:meta])*
        $name:ident(levelling = $levelling:expr) {
            $($(#[$field_doc:meta])* $field:ident: $type:ty = $default:expr,)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            /// Which frames are averaged.
            pub frames: Frames,
            /// What is analysed in each.
            pub waveform: Waveform,
            /// The length of a frame. It is padded with zeros to the next power of two. At 0, the
            /// default, it [follows the rate](BispectrumSettings::frame_seconds_at).
            pub frame_seconds: f64,
            /// The fraction that one frame shares with the next.
            pub overlap: f64,
            /// The taper, in its symmetric form.
            pub window: Window,
            /// How far each frame is raised towards the level of the loudest, from 0 to 1. At 0,
            /// a few loud frames make up most of the mean. Above 0, frames 50 dB below the loudest
            /// are left out.
            pub levelling: f64,
            /// The lowest that either frequency may be.
            pub min_hz: f64,
            /// The highest that their sum may be. The time taken grows as its square.
            pub max_hz: Option<f64>,
            /// The precision of the arithmetic.
            pub precision: Precision,
            /// How voiced frames are found.
            pub voicing: Voicing,
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    frames: Frames::Entire,
                    waveform: Waveform::Recorded,
                    frame_seconds: 0.0,
                    overlap: 0.5,
                    window: Window::Hamming,
                    levelling: $levelling,
                    min_hz: 0.0,
                    max_hz: None,
                    precision: Precision::F32,
                    voicing: Voicing::default(),
                    $($field: $default,)*
                }
            }
        }

        impl $name {
            /// The settings of the estimate alone.
            pub fn estimate(&self) -> BispectrumSettings {
                BispectrumSettings {
                    frames: self.frames,
                    waveform: self.waveform,
                    frame_seconds: self.frame_seconds,
                    overlap: self.overlap,
                    window: self.window,
                    levelling: self.levelling,
                    min_hz: self.min_hz,
                    max_hz: self.max_hz,
                    precision: self.precision,
                    voicing: self.voicing,
                }
            }
        }
    };
}

settings! {
    /// How to estimate a bispectrum. The defaults are the paper's, on every frame.
    BispectrumSettings(levelling = 0.0) {}
}

settings! {
    /// Summaries of the bicoherence over its whole region.
    BicoherenceSettings(levelling = 0.0) {
        /// What the bispectrum is divided by.
        normalisation: Normalisation = Normalisation::KimPowers,
    }
}

settings! {
    /// Log magnitude, bicoherence and biphase, pooled over pairs of frequency bands.
    BandSettings(levelling = 1.0) {
        /// What the bispectrum is divided by, for the bicoherence.
        normalisation: Normalisation = Normalisation::KimPowers,
        /// The number of bands on each axis.
        bands: usize = 12,
        /// How they are spaced.
        scale: BandScale = BandScale::Mel,
        /// Whether to give the biphase, which depends on the microphone and its polarity.
        biphase: bool = true,
    }
}
