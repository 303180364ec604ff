use dsp_core::{Error, Extractor};
use features_classic::{
    ComplexitySettings, EmgSettings, HrvSettings, ShapeSettings, SpectralSettings, SpeechSettings,
    TimeSettings, WaveletSettings,
};
use features_hos::{BandSettings, BicoherenceSettings, BispectrumSettings};
use features_neural::WhisperSettings;
use serde::{Deserialize, Serialize};

macro_rules! register {
    ($($name:literal: $variant:ident($settings:ty),)*) => {
        /// The settings of any feature set. In a recipe, `kind` says which.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "kind")]
        #[non_exhaustive]
        pub enum FeatureSet {
            $(#[doc = concat!("`", $name, "`")] #[serde(rename = $name)] $variant($settings),)*
        }

        impl FeatureSet {
            /// The set's name in a recipe.
            pub fn kind(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name,)* }
            }

            /// Fails if a setting is wrong at any rate.
            pub fn check(&self) -> Result<(), Error> {
                match self { $(Self::$variant(settings) => settings.check(),)* }
            }

            /// Plans the set for signals at `rate`.
            pub fn plan(&self, rate: f64) -> Result<Box<dyn Extractor>, Error> {
                match self { $(Self::$variant(settings) => Ok(Box::new(settings.plan(rate)?)),)* }
            }
        }
    };
}

register! {
    "bispectrum": Bispectrum(BispectrumSettings),
    "bicoherence": Bicoherence(BicoherenceSettings),
    "bispectrum-bands": BispectrumBands(BandSettings),
    "time": Time(TimeSettings),
    "emg": Emg(EmgSettings),
    "complexity": Complexity(ComplexitySettings),
    "shape": Shape(ShapeSettings),
    "hrv": Hrv(HrvSettings),
    "spectral": Spectral(SpectralSettings),
    "wavelet": Wavelet(WaveletSettings),
    "speech": Speech(SpeechSettings),
    "whisper": Whisper(WhisperSettings),
}
