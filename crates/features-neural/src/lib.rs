//! Speech features from a pretrained encoder: time averages of its hidden layers.
//!
//! There are two encoders, [w2v-BERT](W2vBertSettings) and [Whisper](WhisperSettings). Their weights
//! come from a folder, or by name from the Hugging Face hub, whose usual cache they share.
//!
//! [`dsp_core`] is re-exported, with [`Signal`], [`Source`] and [`Extractor`]. Calls return
//! [`dsp_core::Error`], which wraps this crate's own [`Error`].
//!
//! ```no_run
//! use dsp_core::Signal;
//! use features_neural::{W2vBertSettings, WhisperSettings};
//!
//! let signal = Signal::new((0..16_000).map(|n| f64::from(n % 80) / 200.0).collect(), 16_000.0)?;
//!
//! let settings = W2vBertSettings { layers: vec![4, 5], ..Default::default() };
//! assert_eq!(settings.plan(16_000.0)?.extract(&signal)?.len(), 2 * 1024);
//!
//! let settings = WhisperSettings { model: "openai/whisper-tiny".into(), layers: vec![2, 3], ..Default::default() };
//! assert_eq!(settings.plan(16_000.0)?.extract(&signal)?.len(), 2 * 384);
//! # Ok::<(), dsp_core::Error>(())
//! ```

mod embedding;
mod error;
mod hub;
mod layers;
mod loaded;
mod pooling;
mod settings;
mod w2v_bert;
mod weights;
mod whisper;

pub use dsp_core;
pub use dsp_core::{Extractor, Signal, Source};
pub use error::Error;
pub use layers::Precision;
pub use pooling::Frames;
pub use settings::{W2vBertSettings, WhisperSettings};

/// The only sample rate that the encoders take.
const RATE: f64 = 16_000.0;
