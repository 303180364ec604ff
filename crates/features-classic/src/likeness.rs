//! An event against the usual one of its own recording. No label is used.

use dsp_core::statistics::{centred, correlation, log_norm};
use dsp_core::{ChannelInfo, Error, Segment, SegmentExtractor, Template};
use serde::{Deserialize, Serialize};

const COLUMNS: [&str; 9] =
    ["whole", "core", "size", "width", "previous", "next", "odd_before", "odd_core", "odd_after"];

/// Each event against the median of its own recording's. There is nothing to set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TemplateSettings {}

impl TemplateSettings {
    /// Plans for segments that are cut from these channels.
    pub fn plan(&self, channels: &[ChannelInfo]) -> Likeness {
        Likeness::new(&Vec::from_iter(channels.iter().map(|channel| channel.name.clone())))
    }
}

/// How like its recording's [`Template`], and its two neighbours, an event is in each channel.
#[derive(Debug, Clone)]
pub struct Likeness {
    channels: Vec<String>,
}

impl Likeness {
    /// Plans for events whose first channels have these names, and a template each.
    pub fn new(channels: &[String]) -> Self {
        Self { channels: channels.to_vec() }
    }
}

/// The logarithm of a wave's deviation over its slope, which grows with its width.
fn log_width(wave: &[f64]) -> f64 {
    let slope: Vec<f64> = wave.array_windows().map(|[a, b]| b - a).collect();
    log_norm(&centred(wave)) - log_norm(&slope)
}

/// The values of [`COLUMNS`].
fn compare(template: &Template, event: &[f64], previous: &[f64], next: &[f64]) -> [f64; 9] {
    let usual = template.shape();
    let core = event.get(template.core()).unwrap_or_default();
    let usual_core = &usual[template.core()];
    let [odd_before, odd_core, odd_after] = template.oddness(event);
    [
        correlation(event, usual),
        correlation(core, usual_core),
        log_norm(event) - log_norm(usual),
        log_width(core) - log_width(usual_core),
        correlation(event, previous),
        correlation(event, next),
        odd_before,
        odd_core,
        odd_after,
    ]
}

impl SegmentExtractor for Likeness {
    fn columns(&self) -> Vec<String> {
        let of_channel = |channel| COLUMNS.map(|name| format!("{channel}.likeness.{name}"));
        self.channels.iter().flat_map(of_channel).collect()
    }

    fn extract(&self, segment: &Segment) -> Result<Vec<f64>, Error> {
        let event = segment.event.as_ref().ok_or(Error::OtherSegment)?;
        let windows =
            [segment.samples.signals()?, event.previous.signals()?, event.next.signals()?];
        let count = self.channels.len();
        if event.templates.len() != count || windows.iter().any(|window| window.len() < count) {
            return Err(Error::OtherSegment);
        }
        let mut values = Vec::new();
        for (channel, template) in event.templates.iter().enumerate() {
            let [current, previous, next] =
                windows.each_ref().map(|window| window[channel].samples());
            values.extend(compare(template, current, previous, next));
        }
        crate::finite(values)
    }
}
