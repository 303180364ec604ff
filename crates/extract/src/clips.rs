//! Parts of a recording, to listen to or to draw.

use std::collections::BTreeMap;
use std::ops::Range;

use corpus::{Entry, Recordings};
use dsp_core::{ChannelInfo, Multichannel, Piece, Signal};
use learn_core::RowKey;
use prepare::{ChannelPlan, ChannelRequest};
use recipe::{Extraction, Recipe};

use crate::channels::names_in_file;
use crate::measurer::recordings_of;
use crate::{Error, Fault, Input, Options, Purpose};

const EXCERPT_SECONDS: f64 = 600.0;

fn open_pieces(
    recordings: &Recordings,
    entry: &Entry,
    plan: &ChannelPlan,
) -> Result<(Multichannel, Vec<Piece>), Fault> {
    let names = names_in_file(&recordings.channels, plan, Purpose::Describe);
    Ok(recordings.open_pieces(entry, names.as_deref())?)
}

/// Shows `visit` the samples behind each of `keys` that has a span. The keys are those of
/// [rows](crate::rows_of_all) of these `inputs`, each with the position of its speaker's own channel, if
/// any. The samples are of that, or else of the leading modality's first channel. They are at their
/// file's own rate and not cleaned. Each channel is read once.
pub fn for_each_clip<'a, E: From<Error>>(
    inputs: &[&Input],
    (recipe, extraction): (&Recipe, &Extraction),
    keys: impl Iterator<Item = (&'a RowKey, Option<usize>)>,
    mut visit: impl FnMut(&RowKey, &Signal) -> Result<(), E>,
) -> Result<(), E> {
    let lead = extraction.lead();
    let branch = BTreeMap::from_iter(recipe.branches()).remove(&lead.name).unwrap_or_default();
    let mut by_recording: BTreeMap<&String, BTreeMap<Option<usize>, Vec<&RowKey>>> =
        BTreeMap::new();
    for (key, channel) in keys.filter(|(key, _)| key.span.is_some()) {
        by_recording.entry(&key.recording).or_default().entry(channel).or_default().push(key);
    }
    for input in inputs {
        let all = input.recordings().ok_or(Error::NeedsRecordings("saving clips"))?;
        let recordings = recordings_of(&lead.name, &branch, all);
        let prefix = input.id_prefix(inputs.len());
        for entry in &recordings.corpus.entries {
            let id = format!("{prefix}{}", entry.id);
            for (&channel, keys) in by_recording.get(&id).into_iter().flatten() {
                let spans = Vec::from_iter(keys.iter().filter_map(|key| key.span.clone()));
                let clips = clips(&recordings, entry, (&lead.plan.channels, channel), &spans)
                    .map_err(|cause| Error::in_file(entry, cause))?;
                for (key, clip) in keys.iter().zip(clips) {
                    visit(key, &clip.map_err(|cause| Error::in_file(entry, cause))?)?;
                }
            }
        }
    }
    Ok(())
}

/// The spans are on the file's clock, as its rows' are, and in order.
fn clips(
    recordings: &Recordings,
    entry: &Entry,
    (plan, channel): (&ChannelPlan, Option<usize>),
    spans: &[Range<f64>],
) -> Result<impl Iterator<Item = Result<Signal, Fault>> + use<>, Fault> {
    let (mut samples, pieces) = open_pieces(recordings, entry, plan)?;
    if let Some(index) = channel {
        samples = recordings.open_apart(entry)?.and_then(|all| all.only(index)).unwrap_or(samples);
    }
    let stored = |span: &Range<f64>| {
        let start = Piece::offset_of(&pieces, span.start);
        start..start + (span.end - span.start)
    };
    let clips = prepare::clips(&samples, spans.iter().map(stored).collect())?;
    Ok(clips.map(|clip| Ok(clip?.samples.signals()?[0].clone())))
}

impl Input {
    /// The first channel that `request` gives of one of its recordings, from `start` seconds on and at the
    /// working rate. `most` gives the most samples to take at that rate. No more is read.
    /// A gap in the recording is silence, so that the times are those of its rows.
    pub fn excerpt(
        &self,
        entry: &Entry,
        request: &ChannelRequest,
        start: f64,
        most: impl Fn(f64) -> usize,
    ) -> Result<(Signal, ChannelInfo), Error> {
        let recordings = self.recordings().ok_or(Error::NeedsRecordings("an excerpt"))?;
        let options = &self.options;
        let read = || -> Result<_, Fault> {
            let request = options.applied_to(request);
            let mut plan =
                request.resolve(&[(&entry.id, &recordings.header(entry)?)], &mut Vec::new())?;
            plan.channels.truncate(1);
            let seconds = most(plan.channels[0].rate) as f64 / plan.channels[0].rate;
            let bounds = entry.span.as_ref().map_or(0.0..f64::INFINITY, |span| span.stored.clone());
            read_part(
                recordings,
                entry,
                &plan,
                options,
                bounds.start + start..bounds.end.min(bounds.start + start + seconds),
            )
        };
        read().map_err(|cause| Error::in_file(entry, cause))
    }

    /// Shows `visit` a whole recording as [excerpts](Self::excerpt) of some minutes, each with its start.
    pub fn for_each_excerpt<E: From<Error>>(
        &self,
        entry: &Entry,
        request: &ChannelRequest,
        mut visit: impl FnMut(f64, &Signal) -> Result<(), E>,
    ) -> Result<(), E> {
        let length = |rate: f64| (EXCERPT_SECONDS * rate).round() as usize;
        for start in (0..).map(|index| f64::from(index) * EXCERPT_SECONDS) {
            let (excerpt, _) = self.excerpt(entry, request, start, length)?;
            if excerpt.samples().is_empty() {
                break;
            }
            visit(start, &excerpt)?;
        }
        Ok(())
    }
}

fn read_part(
    recordings: &Recordings,
    entry: &Entry,
    plan: &ChannelPlan,
    options: &Options,
    seconds: std::ops::Range<f64>,
) -> Result<(Signal, ChannelInfo), Fault> {
    let (samples, pieces) = open_pieces(recordings, entry, plan)?;
    plan.admit(samples.channels(), options.allow_upsample, &mut Vec::new())?;

    let working_rate = plan.channels[0].rate;
    let mut excerpt = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        let stored = |time: f64| piece.offset + (time - piece.start).max(0.0);
        let piece_end = pieces.get(index + 1).map_or(f64::INFINITY, |next| next.offset);
        let part = stored(seconds.start)..stored(seconds.end).min(piece_end);
        if !part.is_empty() {
            let lead_in = ((piece.start - seconds.start) * working_rate).round() as usize;
            excerpt.resize(lead_in.max(excerpt.len()), 0.0);
            let signals = plan.condition(&samples.part(part)?)?.signals()?;
            excerpt.extend_from_slice(signals[0].samples());
        }
    }
    Ok((Signal::new(excerpt, working_rate)?, samples.channels()[0].clone()))
}
