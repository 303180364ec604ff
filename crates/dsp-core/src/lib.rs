//! Signals, frames, spectra, filters, resampling, voicing, pitch, heartbeats and wavelets.
//!
//! Everything reads from a [`Source`], which hands out samples a block at a time, so memory does
//! not depend on a recording's length. [`Signal`] is the source for samples already in memory.
//! Several channels that are read together are a [`Multichannel`]. A [`Windower`] cuts those into
//! the [`Segment`]s that a [`SegmentExtractor`] measures.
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
mod beats;
mod convolver;
mod decibels;
mod emphasis;
mod error;
mod events;
mod extractor;
mod filter;
mod float;
mod frames;
mod gaps;
mod glottal;
mod header;
mod intervals;
mod lead;
pub mod level;
mod mel;
mod multichannel;
mod pieces;
mod pitch;
mod plans;
mod polynomial;
mod prediction;
mod resample;
mod role;
mod segment;
mod signal;
mod spectrogram;
mod spectrum;
mod stage;
pub mod statistics;
mod sums;
mod tape;
mod template;
mod trim;
mod utterances;
mod voicing;
mod wavelet;
mod welch;
mod wild;
mod window;
mod windower;
mod zero_phase;

pub use annotation::Annotation;
pub use beats::{
    BeatDetector, BeatShape, Beats, Runs, align_beats, delay_to_r_peak, detect_beats,
    detect_clean_beats,
};
pub use convolver::Convolver;
pub use decibels::{amplitude_of, decibels};
pub use emphasis::PreEmphasis;
pub use error::Error;
pub use events::Event;
pub use extractor::Extractor;
pub use filter::Filter;
pub use float::Float;
pub use frames::{FrameReader, Framing};
pub use gaps::{Part, Piece, merged_spans};
pub use glottal::InverseFilter;
pub use halt;
pub use header::{ChannelInfo, Epoch, Header, Patient};
pub use intervals::Intervals;
pub use lead::Lead;
pub use mel::{MelBank, from_mel, to_mel};
pub use multichannel::{BlockReader, BlockSource, Channel, Multichannel};
pub use pieces::mean_over_pieces;
pub use pitch::{Pitch, PitchTracker};
pub use polynomial::{polynomial_roots, polynomial_roots_near};
pub use prediction::linear_predictor;
pub use resample::Resampler;
pub use role::ChannelRole;
pub use rustfft::num_complex::Complex;
pub use segment::{Extractors, Segment, SegmentExtractor};
pub use signal::{AUDIO_RATE, Reader, Signal, Source};
pub use spectrogram::Spectrogram;
pub use spectrum::{Spectrum, SpectrumScratch, from_spectrum, inverse_transform};
pub use stage::{EachSample, Stage};
pub use sums::{dot, mean};
pub use template::Template;
pub use trim::trimmed_to_speech;
pub use utterances::{Sound, SoundFinder, find_sounds};
pub use voicing::{VoicedFrames, Voicing};
pub use wavelet::{Extension, Wavelet};
pub use welch::Welch;
pub use wild::WildSampleMender;
pub use window::Window;
pub use windower::Windower;
pub use zero_phase::ZeroPhase;
