//! A conversation as a report, and as files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use corpus::Entry;
use delimited::Layout;
use pipeline::prepare::ChannelRequest;
use pipeline::{Followed, Input};
use report::Document;
use report::conversation::{
    MAX_DRAWN, add_limits, add_recordings, add_side_by_side, add_summaries,
};
use report::evaluation::add_findings;
use signal_io::TelephoneWav;
use store::Output;
use talk::{Conversation, Rated};

use crate::predictions::{estimate_cells, exactly};
use crate::{Advise, Error, files};

/// A page holds at most this many hours of sound, which make it about 150 MB.
pub const MAX_SOUND_HOURS: f64 = 4.0;

/// The utterances as CSV. With a model, its label and probabilities, or its numbers, stand in the middle.
const UTTERANCES_CSV: Layout = Layout {
    first: &["recording", "start", "end", "speaker", "pitch", "arousal"],
    last: &["overlap"],
    optional: &[&["unfamiliar"]],
};
const JSON_START: &str = "{\n  \"utterances\": [";

const OUTPUT: Output = Output {
    earlier: "an earlier conversation",
    recognise: |path| {
        store::is_headed_by(path, UTTERANCES_CSV) || store::starts_with(path, JSON_START.as_bytes())
    },
};

/// The summaries, and what a reader must know of them.
pub fn summary(title: &str, conversation: &Conversation) -> Document {
    let mut document = Document::new(title);
    add_limits(&mut document, !conversation.classes.is_empty() || conversation.has_numbers());
    add_summaries(&mut document, conversation);
    document
}

/// A report with each recording over time, and each person's recordings side by side. If the
/// conversation's inputs are given `to_play`, the page holds their sound.
pub fn page(
    title: &str,
    Followed { conversation, findings, .. }: &Followed,
    to_play: Option<&[&Input]>,
    advise: Advise,
) -> Result<Document, Error> {
    let sounds = to_play.map(|inputs| sounds(inputs, conversation)).transpose()?;
    let mut document = summary(title, conversation);
    add_findings(&mut document, &advise(findings));
    if sounds.is_some() {
        document.notice(
            "Private.",
            "This page holds the recordings' sound. Share it only as you would share them.",
        );
    }
    add_side_by_side(&mut document, conversation);
    add_recordings(&mut document, conversation, sounds.unwrap_or_default());
    Ok(document)
}

/// A WAV file for each recording that is drawn, by its id.
fn sounds(
    inputs: &[&Input],
    conversation: &Conversation,
) -> Result<BTreeMap<String, Vec<u8>>, Error> {
    let drawn = BTreeMap::from_iter(conversation.recordings.iter().take(MAX_DRAWN).cloned());
    let hours = drawn.values().map(|span| span.end - span.start).sum::<f64>() / 3600.0;
    if hours > MAX_SOUND_HOURS {
        return Err(Error::TooMuchSound(hours));
    }
    let mut sounds = BTreeMap::new();
    for (id, input, entry) in extract::ids_in_order(inputs) {
        if drawn.contains_key(&id) {
            sounds.insert(id, sound_of(input, entry)?);
        }
    }
    Ok(sounds)
}

fn sound_of(input: &Input, entry: &Entry) -> Result<Vec<u8>, extract::Error> {
    // Every speaker is to be heard, whatever channels and rate were measured.
    let mut input = input.clone();
    input.options.channels.clear();
    input.options.resample = None;
    let request =
        ChannelRequest { rate: Some(TelephoneWav::RATE.into()), ..ChannelRequest::default() };
    let mut wav = TelephoneWav::default();
    input.for_each_excerpt(entry, &request, |_, excerpt| {
        wav.extend(excerpt.samples());
        Ok::<(), extract::Error>(())
    })?;
    Ok(wav.into_bytes())
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(ending))
}

/// Fails before any work is done if a conversation cannot be [written](write()) at `path`.
pub fn check(path: &PathBuf, inputs: &[PathBuf]) -> Result<(), Error> {
    if !has_ending(path, "csv") && !has_ending(path, "json") {
        return Err(Error::ConversationEnding(path.clone()));
    }
    Ok(files::check(OUTPUT, Some(path), inputs)?)
}

/// Writes the utterances as CSV, or everything as JSON, going by the ending of `path`.
pub fn write(path: &Path, conversation: &Conversation) -> Result<(), Error> {
    if has_ending(path, "json") {
        return Ok(store::write_atomically(path, |out| {
            serde_json::to_writer_pretty(&mut *out, conversation)?;
            writeln!(out)
        })?);
    }
    let middle = match &conversation.classes[..] {
        _ if conversation.has_numbers() => ["value", "low", "high"].map(String::from).to_vec(),
        [] => Vec::new(),
        classes => [&["label".into()], classes].concat(),
    };
    let has_model = !middle.is_empty();
    let rows = conversation
        .utterances
        .iter()
        .map(|utterance| cells(utterance, &conversation.classes, has_model));
    Ok(files::write_csv(path, UTTERANCES_CSV.header(&middle, &[has_model]), rows)?)
}

fn cells(utterance: &Rated, classes: &[String], has_model: bool) -> Vec<String> {
    let Rated { recording, start, end, speaker, pitch, arousal, overlap, opinion, .. } = utterance;
    let number = |value: Option<f64>| value.map_or(String::new(), |value| format!("{value:.3}"));
    let mut cells =
        vec![recording.clone(), number(Some(*start)), number(Some(*end)), speaker.clone()];
    cells.extend([*pitch, *arousal].map(number));
    if !has_model {
        cells.push(overlap.to_string());
        return cells;
    }
    let opinion = opinion.as_ref();
    if classes.is_empty() {
        cells.extend(
            utterance
                .estimate()
                .map(|estimate| estimate_cells(estimate, exactly))
                .unwrap_or_default(),
        );
    } else {
        cells.push(opinion.map_or(String::new(), |opinion| opinion.label.clone()));
    }
    for class in classes {
        let probability = opinion.and_then(|opinion| opinion.probabilities.get(class));
        cells.push(probability.map_or(String::new(), |probability| format!("{probability:?}")));
    }
    cells.push(overlap.to_string());
    cells.push(opinion.map_or(String::new(), |opinion| opinion.unfamiliar.to_string()));
    cells
}
