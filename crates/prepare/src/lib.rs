//! From a recording to labelled segments: cleaning, artefact removal, windows and heartbeats.
//!
//! Every step sees one unbroken [`Stretch`] of one recording, and nothing else.
//!
//! ```
//! use dsp_core::{Annotation, Signal};
//! use prepare::{Cleaning, Segmenting, Stretch, Windows};
//!
//! let signal = Signal::new((0..1000).map(f64::from).collect(), 100.0)?;
//! let mut stretch = Stretch { start: 0.0, names: vec!["Cz".into()], signals: vec![signal] };
//! Cleaning::Detrend {}.apply(&mut stretch)?;
//!
//! let notes = [Annotation { onset: 3.0, duration: 5.0, text: "seizure".into() }];
//! let windows = Segmenting::Windows(Windows { seconds: 2.0, ..Windows::default() });
//! let mut found = Vec::new();
//! windows.cut(&stretch, Some(&notes), &mut |segment| found.push((segment.span, segment.label)))?;
//! assert_eq!(found, [(3.0..5.0, Some("seizure".into())), (5.0..7.0, Some("seizure".into()))]);
//! # Ok::<(), prepare::Error>(())
//! ```

mod artefacts;
mod balance;
mod beats;
mod clean;
mod events;
mod hrv;
mod labelling;
mod rhythm;
mod segment;
mod statistics;
mod template;
mod timeline;
mod windows;

pub use beats::detect_beats;
pub use clean::Cleaning;
use dsp_core::{Signal, Source};
pub use events::{Anchor, Events};
pub use hrv::{Hrv, HrvSettings};
pub use labelling::OwnLabel;
pub use segment::{LabelMap, Segment, Segmenting};
pub use timeline::stream_windows;
pub use windows::{LabelSource, Windows};

/// Channels recorded together with no gap. Each has its own rate.
#[derive(Debug, Clone, PartialEq)]
pub struct Stretch {
    /// When it starts, in seconds from the start of its recording.
    pub start: f64,
    /// The channels' names.
    pub names: Vec<String>,
    /// Their samples.
    pub signals: Vec<Signal>,
}

impl Stretch {
    /// The duration of its shortest channel.
    pub fn seconds(&self) -> f64 {
        self.signals
            .iter()
            .map(|signal| signal.samples().len() as f64 / signal.rate())
            .reduce(f64::min)
            .unwrap_or(0.0)
    }
}

/// Why a recording could not be prepared.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or a signal is unusable.
    #[error(transparent)]
    Signal(#[from] dsp_core::Error),
    /// The class could come from either of two places.
    #[error(
        "both its folder and its annotations could give its class; pass --pattern '{{subject}}/*' if folders are people, or --pattern '{{label}}/*' if they are classes"
    )]
    TwoLabels,
    /// Annotations that should label windows mark only a moment.
    #[error(
        "these annotations have no duration, so no window can lie within them: {0}; give them durations, or use segments of the kind \"events\""
    )]
    NoDuration(String),
    /// The channels could not be separated into sources.
    #[error("ICA failed: {0}")]
    Ica(#[from] learn_core::Error),
}
