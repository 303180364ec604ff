use dsp_core::{ChannelInfo, Error, Extractor, Extractors};
use features_classic::{
    BalanceSettings, CoherenceSettings, ComplexitySettings, ContourSettings, CovarianceSettings,
    EdaSettings, EmgSettings, HeartRhythmSettings, HrvSettings, IntervalsSettings, RunsSettings,
    SamplesSettings, ShapeSettings, SleepSettings, SpectralSettings, SpeechSettings, SsvepSettings,
    TemplateSettings, TimeSettings, UsualBeatSettings, VoiceSettings, WaveletSettings,
};
use features_hos::{
    BandSettings, BicoherenceSettings, BispectrumSettings, BothSettings, CouplingSettings,
};
use features_neural::{W2vBertSettings, WhisperSettings};
use serde::{Deserialize, Serialize};

macro_rules! register {
    (
        each channel { $($name:literal: $variant:ident($settings:ty),)* }
        across channels { $($joint_name:literal: $joint:ident($joint_settings:ty),)* }
        whole segment { $($whole_name:literal: $whole:ident($whole_settings:ty),)* }
    ) => {
        /// The settings of any feature set. In a recipe, `kind` says which.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "kind")]
        #[non_exhaustive]
        pub enum FeatureSet {
            $(#[doc = concat!("`", $name, "`")] #[serde(rename = $name)] $variant($settings),)*
            $(#[doc = concat!("`", $joint_name, "`")] #[serde(rename = $joint_name)] $joint($joint_settings),)*
            $(#[doc = concat!("`", $whole_name, "`")] #[serde(rename = $whole_name)] $whole($whole_settings),)*
        }

        impl FeatureSet {
            /// The set's name in a recipe.
            pub fn kind(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $name,)*
                    $(Self::$joint(_) => $joint_name,)*
                    $(Self::$whole(_) => $whole_name,)*
                }
            }

            /// Fails if a setting is wrong at any rate.
            pub fn check(&self) -> Result<(), Error> {
                match self {
                    $(Self::$variant(settings) => settings.check(),)*
                    $(Self::$joint(settings) => settings.check(),)*
                    $(Self::$whole(_) => Ok(()),)*
                }
            }

            /// Plans the set for one channel at `rate`. Fails if it does not measure each channel alone.
            pub fn plan(&self, rate: f64) -> Result<Box<dyn Extractor>, Error> {
                match self {
                    $(Self::$variant(settings) => Ok(Box::new(settings.plan(rate)?)),)*
                    _ => Err(Error::OtherSegment),
                }
            }

            /// Whether it measures each channel alone.
            pub(crate) fn is_for_each_channel(&self) -> bool {
                matches!(self, $(Self::$variant(_))|*)
            }

            /// Whether it describes a segment as a whole: its place among its neighbours, or the levels of its channels.
            pub(crate) fn is_for_whole_segment(&self) -> bool {
                matches!(self, $(Self::$whole(_))|*)
            }

            /// Adds it to `extractors`, if it describes whole segments that are cut from `channels`.
            pub(crate) fn add_whole(&self, channels: &[ChannelInfo], extractors: &mut Extractors) {
                match self {
                    $(Self::$whole(settings) => extractors.add(settings.plan(channels)),)*
                    _ => {}
                }
            }

            /// Adds it to `extractors`, if it is a set that compares `channels`.
            pub(crate) fn add_across(&self, channels: &[ChannelInfo], extractors: &mut Extractors) -> Result<(), Error> {
                match self {
                    $(Self::$joint(settings) => extractors.add(settings.plan(channels)?),)*
                    _ => {}
                }
                Ok(())
            }
        }
    };
}

/// A window must hold this many frames of a length that was not set, or its bicoherence is noise.
const FRAMES_IN_WINDOW: f64 = 4.0;

impl FeatureSet {
    /// Whether it describes an utterance, for a classifier of speech.
    pub fn is_for_speech(&self) -> bool {
        matches!(self, Self::Speech(_) | Self::W2vBert(_) | Self::Whisper(_))
    }

    /// Whether it needs segments that are cut around events.
    pub fn needs_events(&self) -> bool {
        matches!(self, Self::Intervals(_) | Self::Template(_) | Self::Runs(_) | Self::UsualBeat(_))
    }

    /// Its list of frequencies, if it leaves those to the names of the classes.
    pub fn open_frequencies(&mut self) -> Option<&mut Vec<f64>> {
        match self {
            Self::Ssvep(settings) if settings.frequencies.is_empty() => {
                Some(&mut settings.frequencies)
            }
            _ => None,
        }
    }

    /// A copy of the set in which any frame length that follows the rate is written out, for
    /// segments this many `seconds` long.
    pub(crate) fn resolved(&self, rate: f64, seconds: f64) -> Self {
        let mut set = self.clone();
        let frame_seconds = match &mut set {
            Self::Bispectrum(settings) | Self::BispectrumBoth(BothSettings(settings)) => {
                &mut settings.frame_seconds
            }
            Self::Bicoherence(settings) => &mut settings.frame_seconds,
            Self::BispectrumBands(settings) => &mut settings.frame_seconds,
            _ => return set,
        };
        if *frame_seconds == 0.0 {
            let by_rate = BispectrumSettings::default().frame_seconds_at(rate);
            *frame_seconds = by_rate.min(seconds / FRAMES_IN_WINDOW);
        }
        set
    }
}

register! {
    each channel {
        "bispectrum": Bispectrum(BispectrumSettings),
        "bispectrum-both": BispectrumBoth(BothSettings),
        "bicoherence": Bicoherence(BicoherenceSettings),
        "bispectrum-bands": BispectrumBands(BandSettings),
        "time": Time(TimeSettings),
        "emg": Emg(EmgSettings),
        "complexity": Complexity(ComplexitySettings),
        "shape": Shape(ShapeSettings),
        "samples": Samples(SamplesSettings),
        "hrv": Hrv(HrvSettings),
        "rhythm": Rhythm(HeartRhythmSettings),
        "contour": Contour(ContourSettings),
        "eda": Eda(EdaSettings),
        "sleep": Sleep(SleepSettings),
        "spectral": Spectral(SpectralSettings),
        "wavelet": Wavelet(WaveletSettings),
        "speech": Speech(SpeechSettings),
        "voice": Voice(VoiceSettings),
        "w2v-bert": W2vBert(W2vBertSettings),
        "whisper": Whisper(WhisperSettings),
    }
    across channels {
        "covariance": Covariance(CovarianceSettings),
        "coherence": Coherence(CoherenceSettings),
        "coupling": Coupling(CouplingSettings),
        "ssvep": Ssvep(SsvepSettings),
    }
    whole segment {
        "balance": Balance(BalanceSettings),
        "intervals": Intervals(IntervalsSettings),
        "template": Template(TemplateSettings),
        "runs": Runs(RunsSettings),
        "usual-beat": UsualBeat(UsualBeatSettings),
    }
}
