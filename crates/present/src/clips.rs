//! Utterances, saved as WAV.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use dsp_core::Signal;
use learn_core::RowKey;
use pipeline::{Input, Predicted, Predictor};

use crate::Error;

/// Fails before any work is done unless clips would replace nothing in the folder that was asked for.
pub fn check_clip_folder(predictor: &Predictor<'_>) -> Result<(), Error> {
    let Some(folder) = &predictor.request().save_utterances else { return Ok(()) };
    if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::FolderInUse(folder.into()));
    }
    Ok(store::check_writable(folder.join("clip.wav"))?)
}

/// Saves the utterances that `predictor` found in `inputs`, if its request names a folder for them.
pub fn save_clips(
    predictor: &Predictor<'_>,
    inputs: &[&Input],
    predicted: &Predicted,
) -> Result<(), Error> {
    let Some(folder) = &predictor.request().save_utterances else { return Ok(()) };
    let model = predictor.model();
    let rows = &predicted.decisions.rows;
    let keys = rows.iter().map(|row| (&row.key, row.utterance.as_ref().and_then(|it| it.channel)));
    let speakers = BTreeMap::from_iter(rows.iter().map(|row| (&row.id, row.own_speaker())));
    extract::for_each_clip(inputs, (&model.recipe, model.measured_by()?), keys, |key, clip| {
        write_clip(folder, key, speakers.get(&key.id()).copied().flatten(), clip)
    })
}

/// Writes a clip under a name such as `talk.mp3_0012.340-0014.200.wav`. Any speaker follows the times.
fn write_clip(
    folder: &Path,
    key: &RowKey,
    speaker: Option<&str>,
    clip: &Signal,
) -> Result<(), Error> {
    let is_safe = |letter: char| letter.is_alphanumeric() || "-.".contains(letter);
    let safe = |name: &str| name.replace(|letter| !is_safe(letter), "_");
    let recording = safe(&key.recording);
    let recording = recording.trim_start_matches(['_', '.']);
    let span = key.span.clone().unwrap_or_default();
    let mut stem = format!("{recording}_{:08.3}-{:08.3}", span.start, span.end);
    if let Some(speaker) = speaker {
        stem += &format!("_{}", safe(speaker));
    }
    let mut path = folder.join(format!("{stem}.wav"));
    let mut copy = 1;
    while path.exists() {
        copy += 1;
        path = folder.join(format!("{stem}_{copy}.wav"));
    }
    let mut bytes = Cursor::new(Vec::new());
    signal_io::write_wav(clip, &mut bytes)?;
    Ok(store::write_atomically(&path, |out| out.write_all(bytes.get_ref()))?)
}
