//! The talk of several inputs, where no model needs features.

use std::collections::BTreeMap;

use corpus::{Entry, Layout, Progress, Recordings};
use learn_core::{Facts, Provenance, Skipped};
use prepare::{Measured, Utterances};
use talk::{Heard, Prosody};

use super::listener::{Hearing, Listener};
use crate::selection::Selection;
use crate::{BadFile, Error, Fault, Input, Purpose};

/// Who speaks when in all the recordings of `inputs`, with no features measured. Each recording's
/// [facts](learn_core::Facts::talk) hold its talk. Ids and failures are as in [`rows_of_all`](crate::rows_of_all).
pub fn hear_all(inputs: &[&Input], progress: Progress<'_>) -> Result<Provenance, Error> {
    let listener = Input::listener(inputs)?;
    let mut all = Provenance::default();
    let mut bad_files = Vec::new();
    for input in inputs {
        let recordings = input.recordings().ok_or(Error::NeedsRecordings("a conversation"))?;
        let selection = Selection::new(recordings, &input.options, Purpose::Predict, None)?;
        let prefix = input.id_prefix(inputs.len());
        let heard = |entry: &Entry| hear(&listener, recordings, entry);
        match selection.tabulate(vec!["none".into()], Vec::new(), progress, heard) {
            Ok(dataset) => all.merge(dataset.provenance.with_id_prefix(&prefix)),
            Err(Error::BadFiles { files, .. }) => {
                bad_files.extend(BadFile::prefixed(files, &prefix))
            }
            Err(other) => return Err(other),
        }
    }
    if !bad_files.is_empty() && (all.recordings.is_empty() || !inputs[0].options.skip_bad) {
        let total = Input::count_recordings(inputs);
        return Err(Error::BadFiles { files: bad_files, total });
    }
    all.skipped.extend(bad_files.into_iter().map(Skipped::from));
    all.findings.extend(all.recording_notes());
    Ok(all)
}

/// A recording's talk and no rows, with any subject that its file names.
fn hear(
    listener: &Listener,
    recordings: &Recordings,
    entry: &Entry,
) -> Result<(Measured, Option<String>), Fault> {
    let only = match &recordings.channels[..] {
        [only] => Some([corpus::ChannelName::in_file(&only.ours, &recordings.channels)]),
        _ => None,
    };
    let recording = recordings.open(entry, only.as_ref().map(|name| &name[..]), false)?;
    let rate = recording.samples.channels()[0].rate;
    if rate < dsp_core::AUDIO_RATE {
        return Err(Fault::NotAudio(rate));
    }
    let Hearing { talk, notes, .. } =
        listener.hear((recordings, entry), &recording, true, Utterances::USUAL_LONGEST)?;
    if talk.utterances.is_empty() && talk.marks.is_empty() {
        return Err(prepare::Error::NoSpeech.into());
    }
    let mut measured = Measured::default();
    measured.seconds = entry.duration_of(&recording)?;
    measured.rate = rate;
    measured.notes = [notes, recording.notes].concat();
    measured.talk = Some(talk);
    Ok((measured, recording.subject))
}

/// The ids of the recordings of `inputs` in the order in which they were made: as they were given, as a
/// manifest lists them, and in a folder by name, with `2` before `10`.
pub fn ids_in_order<'a>(inputs: &[&'a Input]) -> Vec<(String, &'a Input, &'a Entry)> {
    let mut all = Vec::new();
    for &input in inputs {
        let Some(Recordings { corpus, .. }) = input.recordings() else { continue };
        let mut entries = Vec::from_iter(&corpus.entries);
        if corpus.layout != Layout::Manifest {
            entries.sort_by_cached_key(|entry| with_padded_numbers(&entry.id));
        }
        let prefix = input.id_prefix(inputs.len());
        all.extend(
            entries.into_iter().map(|entry| (format!("{prefix}{}", entry.id), input, entry)),
        );
    }
    all
}

fn with_padded_numbers(id: &str) -> Vec<u8> {
    let mut padded = Vec::new();
    for run in id.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            padded.resize(padded.len() + 20usize.saturating_sub(run.len()), b'0');
        }
        padded.extend(run);
    }
    padded
}

/// The talk of each of the `recordings` of `inputs` that has any, [in order](ids_in_order).
pub fn heard_in_order(inputs: &[&Input], recordings: &BTreeMap<String, Facts>) -> Vec<Heard> {
    let heard = |(recording, ..): (String, _, _)| {
        let Facts { offset, seconds, talk, .. } = recordings.get(&recording)?;
        let start = offset.unwrap_or(0.0);
        Some(Heard {
            span: start..start + seconds,
            talk: talk.clone()?,
            recording,
            opinions: Vec::new(),
        })
    };
    ids_in_order(inputs).into_iter().filter_map(heard).collect()
}

/// How the person with this `name` sounds in `inputs`, in which only they may speak.
pub fn calm_speech(name: &str, inputs: &[&Input]) -> Result<Prosody, Error> {
    let heard = hear_all(inputs, corpus::NO_PROGRESS)?;
    let talks = heard.recordings.values().filter_map(|facts| facts.talk.as_ref());
    let are_alone = talks.clone().all(|talk| talk.speakers().len() < 2);
    let utterances = talks.flat_map(|talk| &talk.utterances).filter(|spoken| spoken.mark.is_none());
    let usual = Prosody::usual(&Vec::from_iter(utterances.filter_map(|spoken| spoken.prosody)));
    usual.filter(|_| are_alone).ok_or_else(|| Error::NoCalmSpeech(name.into()))
}
