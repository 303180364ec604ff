//! Events from a trigger channel or a column of markers, found as MNE's `find_events` finds them.

use std::sync::Arc;

use dsp_core::{Annotation, BlockSource, ChannelInfo, ChannelRole};

use crate::Error;

/// Where a file has a channel of one of these names, that one sums up its other trigger lines.
const COMPOSITE: [&str; 2] = ["STI101", "STI 014"];
/// A code may be this far from a whole number, since EDF stores it on a scale of its own.
const ROUNDING: f64 = 0.1;
const MAX_EVENTS: usize = 1 << 20;
/// Fewer changes than this are too few to tell noise from codes.
const LEAST_NOISY_CHANGES: usize = 20;

/// Follows one channel, and notes each sample at which its code rises.
#[derive(Debug, Clone, Default)]
pub(crate) struct Trigger {
    /// The latest code, and the latest word if the channel holds words.
    code: Option<f64>,
    word: String,
    /// Each event's sample and text.
    events: Vec<(usize, String)>,
    samples: usize,
    /// How often it has gone from one code straight to another, with no 0 between.
    direct_changes: usize,
    /// Whether it has held anything that is no code, or too many events.
    is_unusable: bool,
}

impl Trigger {
    /// A code that is there from the first sample is the line at rest, and no event.
    pub(crate) fn see_code(&mut self, sample: usize, value: f64) {
        let code = if value.is_nan() { 0.0 } else { value };
        self.samples += 1;
        let Some(previous) = self.code.replace(code) else { return };
        if code == previous {
            return;
        }
        self.is_unusable |= (code - code.round()).abs() > ROUNDING;
        // Codes such as 1 and −1 are two classes, where MNE drops the sign.
        let [code, previous] = [code.round(), previous.round()];
        if code != previous && code != 0.0 && previous != 0.0 {
            self.direct_changes += 1;
        }
        if code != previous && code.abs() >= previous.abs() {
            self.add(sample, code.to_string());
        }
    }

    /// A cell of text may hold a code, a word or nothing.
    pub(crate) fn see_cell(&mut self, sample: usize, cell: &str, number: Option<f64>) {
        let word = if number.is_some() { "" } else { cell };
        if word != self.word {
            if !word.is_empty() {
                self.add(sample, word.into());
            }
            self.word = word.into();
        }
        self.see_code(sample, number.unwrap_or(0.0));
    }

    /// A line of codes rests between its events. Sleep-EDF's marker button is a noisy level, in whole
    /// numbers.
    fn holds_a_signal(&self) -> bool {
        self.is_unusable || self.direct_changes > LEAST_NOISY_CHANGES.max(self.samples / 2)
    }

    /// False too if it holds one word throughout, such as a device's `OK`.
    fn has_events(&self) -> bool {
        let is_constant = matches!(self.events[..], [(0, _)]) && !self.word.is_empty();
        !self.events.is_empty() && !is_constant
    }

    fn add(&mut self, sample: usize, text: String) {
        self.is_unusable |= self.events.len() == MAX_EVENTS;
        if !self.is_unusable {
            self.events.push((sample, text));
        }
    }
}

/// The samples and texts of the events that these named `lines` have had since this was last called, in order.
/// A stream cannot know which will have any, so with several lines each text is `CHANNEL/CODE`.
pub(crate) fn take_events<'a>(
    lines: impl ExactSizeIterator<Item = (&'a String, &'a mut Trigger)>,
) -> Vec<(usize, String)> {
    let are_several = lines.len() > 1;
    let mut events = std::collections::BTreeMap::new();
    for (name, trigger) in lines {
        for (sample, code) in trigger.events.drain(..) {
            let text = if are_several { format!("{name}/{code}") } else { code.clone() };
            // One event may be on two lines.
            events.entry((sample, code)).or_insert(text);
        }
    }
    events.into_iter().map(|((sample, _), text)| (sample, text)).collect()
}

/// Finds the events in a live signal's trigger channels, and keeps its time.
#[derive(Debug)]
pub struct LiveTriggers {
    /// Each trigger channel's position in a frame.
    lines: Vec<(usize, Trigger)>,
    names: Vec<String>,
    width: usize,
    rate: f64,
    frames: usize,
    skipped: f64,
}

impl LiveTriggers {
    /// Each frame has a sample for every one of `channels`. Those that are triggers are followed.
    pub fn new(channels: &[ChannelInfo]) -> Self {
        let mut positions = Vec::from_iter(
            (0..channels.len()).filter(|&at| channels[at].role == ChannelRole::Trigger),
        );
        let is_composite = |&at: &usize| COMPOSITE.contains(&&*channels[at].name);
        if positions.iter().any(is_composite) {
            positions.retain(is_composite);
        }
        let names = positions.iter().map(|&at| channels[at].name.clone()).collect();
        let lines = positions.into_iter().map(|position| (position, Trigger::default())).collect();
        let rate = channels.first().map_or(1.0, |first| first.rate);
        Self { lines, names, width: channels.len().max(1), rate, frames: 0, skipped: 0.0 }
    }

    /// The time of the next frame, in seconds from the first.
    pub fn seconds(&self) -> f64 {
        self.time_of(self.frames)
    }

    fn time_of(&self, frame: usize) -> f64 {
        frame as f64 / self.rate + self.skipped
    }

    /// Passes over `seconds` for which no frames came.
    pub fn skip(&mut self, seconds: f64) {
        self.skipped += seconds;
    }

    /// The events in these whole `frames`.
    pub fn follow(&mut self, frames: &[f64]) -> Vec<Annotation> {
        for (position, trigger) in &mut self.lines {
            for (frame, &value) in
                (self.frames..).zip(frames.iter().skip(*position).step_by(self.width))
            {
                trigger.see_code(frame, value);
            }
        }
        self.frames += frames.len() / self.width;
        take_events(self.names.iter().zip(self.lines.iter_mut().map(|(_, trigger)| trigger)))
            .into_iter()
            .map(|(frame, text)| Annotation { onset: self.time_of(frame), duration: 0.0, text })
            .collect()
    }
}

/// Follows each of the `channels` of `source`. It takes a pass.
pub(crate) fn follow(source: Arc<dyn BlockSource>, channels: usize) -> Result<Vec<Trigger>, Error> {
    let mut reader = source.open(&Vec::from_iter(0..channels))?;
    let mut triggers = vec![Trigger::default(); channels];
    let mut block = vec![Vec::new(); channels];
    let mut positions = vec![0; channels];
    while reader.read(&mut block)? {
        for ((trigger, samples), position) in
            triggers.iter_mut().zip(&mut block).zip(&mut positions)
        {
            for value in samples.drain(..) {
                trigger.see_code(*position, value);
                *position += 1;
            }
        }
    }
    Ok(triggers)
}

/// The events of these channels, in time order. `time_of` gives the time of a channel's sample.
///
/// An event's text is its code. Where several channels have events, it is `CHANNEL/CODE`.
pub(crate) fn events(
    mut triggers: Vec<(ChannelInfo, Trigger)>,
    time_of: impl Fn(&ChannelInfo, usize) -> f64,
    notes: &mut Vec<String>,
) -> Vec<Annotation> {
    for (channel, _) in triggers.extract_if(.., |(_, trigger)| trigger.holds_a_signal()) {
        notes.push(format!(
            "`{}` holds a signal and not codes, so it gives no events",
            channel.name
        ));
    }
    triggers.retain(|(_, trigger)| trigger.has_events());
    let is_composite = |(channel, _): &(ChannelInfo, Trigger)| COMPOSITE.contains(&&*channel.name);
    if triggers.iter().any(is_composite) {
        triggers.retain(is_composite);
    }
    triggers.dedup_by(|a, b| a.1.events == b.1.events);
    let are_several = triggers.len() > 1;
    let mut events = Vec::new();
    for (channel, trigger) in triggers {
        for (sample, code) in trigger.events {
            let text = if are_several { format!("{}/{code}", channel.name) } else { code };
            events.push(Annotation { onset: time_of(&channel, sample), duration: 0.0, text });
        }
    }
    events.sort_by(|a, b| a.onset.total_cmp(&b.onset));
    events
}

#[cfg(test)]
mod tests {
    use super::*;

    fn events_of(codes: impl Iterator<Item = u16>) -> (Vec<Annotation>, Vec<String>) {
        let mut trigger = Trigger::default();
        for (sample, code) in codes.enumerate() {
            trigger.see_code(sample, code.into());
        }
        let mut notes = Vec::new();
        let channel = ChannelInfo::new("Event marker", 1.0);
        (events(vec![(channel, trigger)], |_, sample| sample as f64, &mut notes), notes)
    }

    #[test]
    fn a_noisy_level_gives_no_events_but_codes_in_every_other_sample_do() {
        let (events, notes) = events_of((0..300).map(|n| 900 + n * 37 % 41));
        assert!(events.is_empty() && notes[0].contains("holds a signal"));
        assert_eq!(events_of((0..300).map(|n| n % 2 * (1 + n % 3))).0.len(), 150);
    }
}
