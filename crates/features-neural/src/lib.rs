//! Speech features from a pretrained Whisper encoder: time averages of its hidden layers.
//!
//! The encoder needs this crate's cargo feature `encoder`. Its weights come from a folder, or by
//! name from the Hugging Face hub, whose usual cache they share.
//!
//! [`dsp_core`] is re-exported, with [`Signal`], [`Source`] and [`Extractor`]. Calls return
//! [`dsp_core::Error`], which wraps this crate's own [`Error`].
//!
//! ```no_run
//! use dsp_core::Signal;
//! use features_neural::WhisperSettings;
//!
//! let settings = WhisperSettings { model: "openai/whisper-tiny".into(), layers: vec![2, 3], ..Default::default() };
//! let signal = Signal::new((0..16_000).map(|n| f64::from(n % 80) / 200.0).collect(), 16_000.0)?;
//! assert_eq!(settings.plan(16_000.0)?.extract(&signal)?.len(), 2 * 384);
//! # Ok::<(), dsp_core::Error>(())
//! ```

#[cfg(feature = "encoder")]
mod whisper;

pub use dsp_core;
pub use dsp_core::{Extractor, Signal, Source};
use serde::{Deserialize, Serialize};

/// The only sample rate that Whisper takes.
const RATE: f64 = 16_000.0;

/// Which encoder is run, and what is kept of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WhisperSettings {
    /// A folder with `config.json` and `model.safetensors`, or else a name on the hub.
    pub model: String,
    /// The hub's branch or commit.
    pub revision: String,
    /// The layers whose outputs are kept, counted from 1. No later one is loaded or run.
    pub layers: Vec<usize>,
    /// Whether to give each unit's standard deviation over time, besides its mean.
    pub spread: bool,
    /// Which frames are averaged, and how.
    pub frames: Frames,
}

/// How a layer's frames become one row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Frames {
    /// Each frame counts alike, so the result follows how much of a clip is silence.
    Entire,
    /// The clip is heard between two short silences. Each frame's units are scaled to a mean of 0
    /// and a deviation of 1, and the frame counts by how loud it is.
    Speech,
}

impl Default for WhisperSettings {
    fn default() -> Self {
        Self {
            model: "openai/whisper-small".into(),
            revision: "main".into(),
            layers: vec![5, 6, 7],
            spread: false,
            frames: Frames::Entire,
        }
    }
}

impl WhisperSettings {
    /// Refuses values that are wrong for every model. It looks at no file, so the model may still
    /// turn out to be missing or to have too few layers.
    pub fn check(&self) -> Result<(), dsp_core::Error> {
        let allowed = "a folder, or a name such as openai/whisper-small";
        dsp_core::Error::require(!self.model.is_empty(), "model", "empty", allowed)?;
        self.check_layers(None)
    }

    /// `depth` is the model's number of layers, once that is known.
    fn check_layers(&self, depth: Option<usize>) -> Result<(), dsp_core::Error> {
        let layers = &self.layers;
        let allowed_layers = 1..=depth.unwrap_or(usize::MAX);
        let valid = !layers.is_empty()
            && layers.is_sorted_by(|a, b| a < b)
            && layers.iter().all(|layer| allowed_layers.contains(layer));
        let allowed = match depth {
            Some(depth) => format!("a rising list within 1 to {depth}"),
            None => "a rising list within 1 to the model's number of layers".into(),
        };
        dsp_core::Error::require(valid, "layers", format_args!("{layers:?}"), allowed)
    }

    /// Loads the weights, after downloading them if need be. `rate` must be 16 kHz.
    pub fn plan(&self, rate: f64) -> Result<Box<dyn Extractor>, dsp_core::Error> {
        self.check()?;
        let allowed = "16000 for Whisper; resample to 16000 Hz";
        dsp_core::Error::require(rate == RATE, "the rate", rate, allowed)?;
        #[cfg(feature = "encoder")]
        return Ok(Box::new(whisper::Whisper::load(self)?));
        #[cfg(not(feature = "encoder"))]
        Err(Error::NotBuilt.into())
    }
}

/// Why an encoder cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The cargo feature is off.
    #[error(
        "this build has no neural encoder; install a released one, or build with `--features neural`"
    )]
    NotBuilt,
    /// The weights could not be fetched.
    #[error(
        "{model} is not a folder, and could not be fetched from the Hugging Face hub \
         ({cause}); check the name and the network, or give a folder with its config.json and \
         model.safetensors"
    )]
    Fetch {
        /// The model's name.
        model: String,
        /// What the hub's client said.
        cause: String,
    },
    /// A file is not part of a Whisper model.
    #[error(
        "{}: {cause}; it must be a Whisper model as the transformers library saves one",
        path.display()
    )]
    Weights {
        /// The file.
        path: std::path::PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

impl From<Error> for dsp_core::Error {
    fn from(error: Error) -> Self {
        Self::Source(Box::new(error))
    }
}
