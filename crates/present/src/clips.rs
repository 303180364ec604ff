//! Utterances, saved as WAV.

use std::io::Cursor;
use std::path::Path;

use dsp_core::Signal;
use model::Decision;

use crate::Error;

/// Clips go only where they can replace nothing.
pub fn check_clip_folder(folder: &Path) -> Result<(), Error> {
    if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::FolderInUse(folder.into()));
    }
    Ok(store::check_writable(&folder.join("clip.wav"))?)
}

/// Writes the samples of a decision under a name such as `talk.mp3_0012.340-0014.200.wav`.
pub fn write_clip(folder: &Path, decision: &Decision, clip: &Signal) -> Result<(), Error> {
    let Some(span) = &decision.key.span else { return Ok(()) };
    let is_safe = |letter: char| letter.is_alphanumeric() || "-.".contains(letter);
    let recording = decision.key.recording.replace(|letter| !is_safe(letter), "_");
    let recording = recording.trim_start_matches(['_', '.']);
    let stem = format!("{recording}_{:08.3}-{:08.3}", span.start, span.end);
    let mut path = folder.join(format!("{stem}.wav"));
    let mut copy = 1;
    while path.exists() {
        copy += 1;
        path = folder.join(format!("{stem}_{copy}.wav"));
    }
    let mut bytes = Cursor::new(Vec::new());
    corpus::signal_io::write_wav(clip, &mut bytes)?;
    Ok(store::write_atomically(&path, |out| out.write_all(bytes.get_ref()))?)
}
