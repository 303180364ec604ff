//! Utterances, saved as WAV.

use std::io::Cursor;
use std::ops::Range;
use std::path::Path;

use dsp_core::Signal;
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
    let keys = predicted.decisions.rows.iter().map(|row| &row.key);
    extract::for_each_clip(
        inputs,
        (&model.recipe, model.measured_by()?),
        keys,
        |recording, span, clip| write_clip(folder, recording, span, clip),
    )
}

/// Writes a clip under a name such as `talk.mp3_0012.340-0014.200.wav`.
fn write_clip(
    folder: &Path,
    recording: &str,
    span: &Range<f64>,
    clip: &Signal,
) -> Result<(), Error> {
    let is_safe = |letter: char| letter.is_alphanumeric() || "-.".contains(letter);
    let recording = recording.replace(|letter| !is_safe(letter), "_");
    let recording = recording.trim_start_matches(['_', '.']);
    let stem = format!("{recording}_{:08.3}-{:08.3}", span.start, span.end);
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
