//! From a recording to labelled segments: cleaning, artefact removal, windows and heartbeats.
//!
//! A [`ChannelRequest`] is resolved against a corpus's headers into a [`ChannelPlan`]. With the
//! cleaning and the segmenting that makes a [`Plan`], whose [`measure`](Plan::measure) serves
//! training, evaluation and prediction alike. A long recording is never held whole.
//!
//! Every step sees one unbroken stretch of one recording, but for the search for blinks, which sees all
//! of that recording's. Each can also be used alone, on a [`Stretch`] that is in memory:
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

mod channel_plan;
mod clean;
mod cleaner;
mod context;
mod cutting;
mod electrode;
mod error;
mod events;
mod feed;
mod ica;
mod label_map;
mod labelling;
mod live;
mod measure;
mod measured;
mod mending;
mod montage;
mod outline;
mod plan;
mod quality;
mod recorded;
mod rejection;
mod request;
mod retiming;
mod scorer;
mod segment;
mod segmenting;
mod speech;
mod stages;
mod stretch;
mod trace;
mod whole;
mod windows;

pub use channel_plan::ChannelPlan;
pub use clean::{Cleaning, FilterSettings, NotchSettings};
pub use context::{Context, PerRecording, Rolling};
pub use cutting::{Cutting, SlidingWindows, Utterances, clips};

pub use dsp_core::{
    self, Annotation, ChannelInfo, Event, Header, Multichannel, Part, Piece, Segment,
    SegmentExtractor, Signal,
};
pub use electrode::Electrode;
pub use error::{Difference, Error};
pub use events::{Anchor, Events, UsualEvent};
pub use ica::{Component, Decomposition, IcaSettings, Verdict};
pub use label_map::{LabelMap, LabelSource};
pub use learn_core::{self, Finding};
pub use live::{Delay, Live};
pub use measure::{Degrade, Handling};
pub use measured::{Measured, Row};
pub use montage::{BipolarSettings, ReferenceSettings};
pub use plan::Plan;
pub use recorded::{OwnLabel, Recorded};
pub use request::{ChannelChoice, ChannelRequest, ChannelRule};
pub use retiming::Retime;
pub use segment::{LabelledSegment, Segments};
pub use segmenting::Segmenting;
pub use speech::{EqualiseSettings, MaskSettings};
pub use stretch::Stretch;
pub use whole::CleanedWhole;
pub use windows::{Mixed, Windows};
