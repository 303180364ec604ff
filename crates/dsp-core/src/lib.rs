//! Signals, frames, spectra, filters, resampling, voicing, pitch and wavelets.
//!
//! Everything reads from a [`Source`], which hands out samples a block at a time, so memory does
//! not depend on a recording's length. [`Signal`] is the source for samples already in memory.
//!
//! ```
//! use dsp_core::{Framing, Signal, Voicing};
//!
//! // Half a second of silence, then half a second of a 200 Hz tone.
//! let tone = |n: usize| (std::f64::consts::TAU * 200.0 * n as f64 / 16_000.0).sin();
//! let samples = (0..16_000).map(|n| if n < 8_000 { 0.0 } else { tone(n) }).collect();
//! let signal = Signal::new(samples, 16_000.0)?;
//!
//! let framing = Framing::from_seconds(0.032, 0.5, 16_000.0)?;
//! let spans = Voicing::default().spans(&signal, framing)?;
//! assert_eq!(spans.len(), 1);
//! assert!((spans[0].start - 0.5).abs() < 0.032);
//! # Ok::<(), dsp_core::Error>(())
//! ```

mod annotation;
mod emphasis;
mod error;
mod extractor;
mod filter;
mod frames;
mod glottal;
mod mel;
mod pieces;
mod pitch;
mod polynomial;
mod prediction;
mod resample;
mod signal;
mod spectrogram;
mod spectrum;
mod voicing;
mod wavelet;
mod welch;
mod window;

pub use annotation::Annotation;
pub use emphasis::PreEmphasised;
pub use error::Error;
pub use extractor::Extractor;
pub use filter::Filter;
pub use frames::{FrameReader, Framing};
pub use glottal::InverseFilter;
pub use mel::{MelBank, from_mel, to_mel};
pub use pieces::mean_over_pieces;
pub use pitch::{Pitch, PitchTracker};
pub use polynomial::polynomial_roots;
pub use prediction::{dot, linear_predictor};
pub use resample::Resampled;
pub use rustfft::num_complex::Complex;
pub use signal::{AUDIO_RATE, Reader, Signal, Source};
pub use spectrogram::Spectrogram;
pub use spectrum::{Float, Spectrum, SpectrumScratch};
pub use voicing::{VoicedFrames, Voicing};
pub use wavelet::{Extension, Wavelet};
pub use welch::Welch;
pub use window::{Window, mean};
