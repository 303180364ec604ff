//! The stretches of a biosignal that hold no signal: missing, flat, or stuck at the rails.

use std::ops::Range;

use dsp_core::{AUDIO_RATE, Error, Multichannel, merged_spans};

use crate::{OwnLabel, Recorded};

/// A slower channel, such as a temperature, may well keep one value. So may sound, in a pause.
pub(crate) const JUDGED_RATES: Range<f64> = 50.0..AUDIO_RATE;
/// A channel is stuck if it keeps to one value, or to the two rails, for this many seconds,
pub(crate) const STUCK_SECONDS: f64 = 1.0;
/// and stays at each for this many at a time.
const HOLD_SECONDS: f64 = 0.1;
/// A recording that is measured whole is not divided by a dropout as short as this, in seconds.
const BRIDGED_SECONDS: f64 = 0.05;

pub(crate) const MOSTLY_DEAD: &str =
    "holds no signal for most of the time; to keep that time, choose the other channels";

/// The stored seconds in which any channel has no signal, merged. They are counted in `notes`.
///
/// A channel that has not yet moved is taken to be unconnected, as a stream has to take it, and costs
/// the others nothing. Rows to learn from start only once every channel that ever moves has done so.
/// If the measurement `needs_all` the channels, none may be flat for most of the time.
pub(crate) fn dropouts(
    recording: &Recorded<'_>,
    is_measured_whole: bool,
    needs_all: bool,
    notes: &mut Vec<String>,
) -> Result<Vec<Range<f64>>, crate::Error> {
    let samples = recording.samples;
    let stuck = stuck_stretches(samples)?;
    if stuck.iter().chain(recording.missing).all(Vec::is_empty) {
        return Ok(Vec::new());
    }
    let seconds = samples.seconds()?;

    let is_dead = |spans: &[Range<f64>]| 2.0 * total(spans) > seconds;
    if needs_all
        && !stuck.iter().all(|spans| is_dead(spans))
        && let Some(dead) = stuck.iter().position(|spans| is_dead(spans))
    {
        return Err(crate::Error::DeadChannel(samples.channels()[dead].name.clone()));
    }

    let mut by_channel = stuck;
    for (spans, missing) in by_channel.iter_mut().zip(recording.missing) {
        *spans = merged_spans([&spans[..], missing].concat());
    }
    // An unconnected input may twitch as its device starts.
    let is_from_the_start = |span: &&Range<f64>| {
        span.start == 0.0 || span.start < STUCK_SECONDS && span.end - span.start >= STUCK_SECONDS
    };
    let connects_at = |spans: &[Range<f64>]| {
        spans.first().filter(is_from_the_start).map_or(0.0, |first| first.end)
    };
    let first_connection =
        by_channel.iter().map(|spans| connects_at(spans)).fold(seconds, f64::min);
    let may_go_without =
        recording.own_label == OwnLabel::Sought && !needs_all && !is_measured_whole;
    for (spans, channel) in by_channel.iter_mut().zip(samples.channels().iter()) {
        let time = connects_at(spans);
        if time > first_connection && (time >= seconds || may_go_without) {
            spans[0].end = first_connection;
            spans.retain(|span| !span.is_empty());
            if time < seconds {
                notes.push(format!("the channel `{}` holds no signal until {time:.1} s, and the decisions do not wait for it", channel.name));
            }
        } else if is_dead(spans) {
            notes.push(format!("the channel `{}` {MOSTLY_DEAD}", channel.name));
        }
    }
    let mut all = merged_spans(by_channel.concat());
    let count = all.len();
    all.retain(|span| !is_measured_whole || span.end - span.start > BRIDGED_SECONDS);
    if let bridged @ 1.. = count - all.len() {
        notes.push(format!(
            "its last sample is repeated across dropouts of up to {BRIDGED_SECONDS} s: {bridged}"
        ));
    }
    if !all.is_empty() {
        notes.push(format!(
            "{:.3} s of its {seconds:.0} s are missing, marked as bad, flat or railed, and are left out (stretches: {})",
            total(&all),
            all.len()
        ));
    }
    // Nothing is left after one that reaches the end.
    if let Some(last) = all.last_mut().filter(|last| last.end >= seconds) {
        last.end = f64::INFINITY;
    }
    Ok(all)
}

/// The stored seconds in which a channel that mostly works has no signal, merged.
pub(crate) fn dropouts_of_working_channels(
    recording: &Recorded<'_>,
) -> Result<Vec<Range<f64>>, Error> {
    let seconds = recording.samples.seconds()?;
    let mut all = Vec::new();
    for (stuck, missing) in stuck_stretches(recording.samples)?.into_iter().zip(recording.missing) {
        if 2.0 * total(&stuck) <= seconds {
            all.extend(stuck);
        }
        all.extend_from_slice(missing);
    }
    Ok(merged_spans(all))
}

fn total(spans: &[Range<f64>]) -> f64 {
    spans.iter().map(|span| span.end - span.start).sum()
}

fn stuck_stretches(samples: &Multichannel) -> Result<Vec<Vec<Range<f64>>>, Error> {
    let channels = samples.channels();
    let judged =
        Vec::from_iter((0..channels.len()).filter(|&at| JUDGED_RATES.contains(&channels[at].rate)));
    let mut found = vec![Vec::new(); channels.len()];
    if judged.is_empty() {
        return Ok(found);
    }
    let mut watchers: Vec<Watcher> =
        judged.iter().map(|&at| Watcher::new(channels[at].rate)).collect();
    let mut reader = samples.open(&judged)?;
    let mut block = vec![Vec::new(); judged.len()];
    while reader.read(&mut block)? {
        for (watcher, samples) in watchers.iter_mut().zip(&mut block) {
            watcher.push(samples);
            samples.clear();
        }
    }
    for (at, watcher) in judged.into_iter().zip(watchers) {
        found[at] = watcher.finish();
    }
    Ok(found)
}

/// Is pushed one channel's samples, and finds where it is stuck. Positions count samples.
#[derive(Debug, Default)]
pub(crate) struct Watcher {
    rate: f64,
    least_hold: usize,
    position: usize,
    /// The latest value, and since when it has been held.
    value: f64,
    held_since: usize,
    /// The holds that have followed each other without a break, and the last two values among them.
    stretch: Range<usize>,
    rails: [Option<f64>; 2],
    found: Vec<Range<f64>>,
}

impl Watcher {
    pub(crate) fn new(rate: f64) -> Self {
        Self { rate, least_hold: (HOLD_SECONDS * rate) as usize, ..Self::default() }
    }

    fn push(&mut self, samples: &[f64]) {
        for piece in samples.chunks((self.least_hold / 2).max(1)) {
            // Nearly always no hold is long enough to end here, and only the last change matters.
            let may_end_hold = self.position + piece.len() - self.held_since > self.least_hold;
            let last = piece[piece.len() - 1];
            match piece.iter().rposition(|&sample| sample != last) {
                Some(before_change) if !may_end_hold => {
                    self.value = last;
                    self.held_since = self.position + before_change + 1;
                    self.position += piece.len();
                }
                _ => self.push_each(piece),
            }
        }
    }

    /// Takes one sample, and gives the position since which the channel seems stuck, if it does.
    /// It keeps no list of stretches.
    pub(crate) fn follow(&mut self, sample: f64) -> Option<usize> {
        self.push_each(&[sample]);
        self.found.clear();
        let start = if self.goes_on() { self.stretch.start } else { self.held_since };
        (self.position - self.held_since >= self.least_hold).then_some(start)
    }

    /// Whether the latest hold is part of the stretch before it.
    fn goes_on(&self) -> bool {
        self.stretch.end == self.held_since && self.rails[0].is_none_or(|rail| rail == self.value)
    }

    fn push_each(&mut self, samples: &[f64]) {
        for &sample in samples {
            if sample != self.value {
                if self.position - self.held_since >= self.least_hold {
                    self.end_hold();
                }
                self.value = sample;
                self.held_since = self.position;
            }
            self.position += 1;
        }
    }

    /// Holds of 5, −5 and 5 make one stretch. A third value, or a break between them, starts another.
    fn end_hold(&mut self) {
        if !self.goes_on() {
            self.end_stretch();
            self.stretch.start = self.held_since;
            self.rails = [None, Some(self.value)];
        } else {
            self.rails = [self.rails[1], Some(self.value)];
        }
        self.stretch.end = self.position;
    }

    fn end_stretch(&mut self) {
        let seconds = self.stretch.start as f64 / self.rate..self.stretch.end as f64 / self.rate;
        if seconds.end - seconds.start >= STUCK_SECONDS {
            self.found.push(seconds);
        }
    }

    fn finish(mut self) -> Vec<Range<f64>> {
        if self.position - self.held_since >= self.least_hold {
            self.end_hold();
        }
        self.end_stretch();
        self.found
    }
}
