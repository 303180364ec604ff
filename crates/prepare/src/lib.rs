//! From a recording to labelled segments: cleaning, artefact removal, windows and heartbeats.
//!
//! A [`ChannelRequest`] is resolved against a corpus's headers into a [`ChannelPlan`]. With the
//! cleaning and the segmenting that makes a [`Plan`], whose [`segments`](Plan::segments) serve
//! training, evaluation and prediction alike. A long recording is never held whole.
//!
//! Every step sees one unbroken stretch of one recording, and nothing else. Each can also be used
//! alone, on a [`Stretch`] that is in memory:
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
mod channel_plan;
mod clean;
mod context;
mod cutting;
mod degrade;
mod error;
mod events;
mod feed;
mod labelling;
mod level;
mod live;
mod measure;
mod montage;
mod outline;
mod plan;
mod quality;
mod rejection;
mod request;
mod segmenting;
mod speech;
mod stages;
mod stretch;
mod windows;

pub use artefacts::IcaSettings;
pub use channel_plan::ChannelPlan;
pub use clean::{Cleaning, FilterSettings, NotchSettings};
pub use context::{Context, PerRecording, Rolling};
pub use cutting::{Cutting, Timeline, Utterances, clips};
pub use degrade::{Augment, Degradation, Degrading};
pub use dsp_core::{
    self, Annotation, ChannelInfo, Event, Header, Multichannel, Part, Piece, Segment,
    SegmentExtractor, Signal,
};
pub use error::{Difference, Error};
pub use events::{Anchor, Events};
pub use labelling::{LabelMap, LabelSource, OwnLabel};
pub use learn_core::{self, Finding};
pub use live::{Delay, Live};
pub use measure::{Measured, Row};
pub use montage::{BipolarSettings, ReferenceSettings};
pub use plan::{Handling, Plan, Recorded};
pub use request::{ChannelChoice, ChannelRequest, ChannelRule};
pub use segmenting::{LabelledSegment, Segmenting, Segments};
pub use speech::{EqualiseSettings, MaskSettings};
pub use stretch::Stretch;
pub use windows::{Mixed, Windows};
