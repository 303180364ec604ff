//! What a user can set.

use dsp_core::{Error, Extractor};
use serde::{Deserialize, Serialize};

use crate::embedding::Request;
use crate::hub::Repository;
use crate::w2v_bert::W2vBert;
use crate::whisper::Whisper;
use crate::{Frames, Precision};

/// Which w2v-BERT encoder is run, and what is kept of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct W2vBertSettings {
    /// A folder with `config.json` and `model.safetensors`, or else a name on the hub.
    pub model: String,
    /// The hub's branch or commit. Without one, the default model is taken from a fixed commit, and
    /// any other from `main`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    /// The layers whose outputs are kept, counted from 1. No later one is loaded or run.
    pub layers: Vec<usize>,
    /// Whether to give each unit's standard deviation over time, besides its mean.
    pub spread: bool,
    /// Which frames are averaged, and how.
    pub frames: Frames,
    /// The arithmetic of the large matrix products.
    pub precision: Precision,
}

/// Which Whisper encoder is run, and what is kept of it.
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
    /// The arithmetic of the large matrix products.
    pub precision: Precision,
}

impl Default for W2vBertSettings {
    fn default() -> Self {
        Self {
            model: crate::hub::W2V_BERT.into(),
            revision: None,
            layers: vec![4, 5, 6, 7, 8],
            spread: false,
            frames: Frames::Speech,
            precision: Precision::Int8,
        }
    }
}

impl Default for WhisperSettings {
    fn default() -> Self {
        Self {
            model: "openai/whisper-small".into(),
            revision: "main".into(),
            layers: vec![5, 6, 7],
            spread: false,
            frames: Frames::Entire,
            precision: Precision::F32,
        }
    }
}

impl W2vBertSettings {
    /// Refuses values that are wrong for every model. It looks at no file, so the model may still
    /// turn out to be missing or to have too few layers.
    pub fn check(&self) -> Result<(), Error> {
        self.request().check()
    }

    /// Loads the weights, after downloading them if need be. `rate` must be 16 kHz.
    pub fn plan(&self, rate: f64) -> Result<Box<dyn Extractor>, Error> {
        self.request().plan::<W2vBert>(rate)
    }

    fn request(&self) -> Request<'_> {
        Request {
            repository: Repository::new(&self.model, self.revision.as_deref()),
            layers: &self.layers,
            spread: self.spread,
            frames: self.frames,
            precision: self.precision,
        }
    }
}

impl WhisperSettings {
    /// Refuses values that are wrong for every model. It looks at no file, so the model may still
    /// turn out to be missing or to have too few layers.
    pub fn check(&self) -> Result<(), Error> {
        self.request().check()
    }

    /// Loads the weights, after downloading them if need be. `rate` must be 16 kHz.
    pub fn plan(&self, rate: f64) -> Result<Box<dyn Extractor>, Error> {
        self.request().plan::<Whisper>(rate)
    }

    fn request(&self) -> Request<'_> {
        Request {
            repository: Repository::new(&self.model, Some(&self.revision)),
            layers: &self.layers,
            spread: self.spread,
            frames: self.frames,
            precision: self.precision,
        }
    }
}
