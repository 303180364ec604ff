//! A voice's measures, frame by frame.

use std::path::Path;

use delimited::Layout;
use features_classic::{VoiceFrame, VoiceSettings};
use pipeline::{FeatureSet, Input, Recipe};
use store::Output;

use crate::{Error, files};

/// The names of a frame's values.
pub const COLUMNS: [&str; 9] = VoiceFrame::COLUMNS;
const CONTOURS_CSV: Layout = Layout { first: &COLUMNS, last: &[], optional: &[] };

/// The kind of output that a file of contours is.
pub const CONTOURS: Output = Output {
    earlier: "an earlier file of contours",
    recognise: |path| store::is_headed_by(path, CONTOURS_CSV),
};

/// The frames of the one recording in `input`, at the rate and with any range of pitch that `recipe` has.
pub fn of(input: &Input, recipe: &Recipe) -> Result<Vec<VoiceFrame>, Error> {
    let recordings = input.recordings().ok_or(extract::Error::NeedsRecordings("a contour"))?;
    let [entry] = &recordings.corpus.entries[..] else { return Err(Error::SeveralRecordings) };
    let of_set = |set: &FeatureSet| match set {
        FeatureSet::Speech(settings) => Some(VoiceSettings(settings.clone())),
        FeatureSet::Voice(settings) => Some(settings.clone()),
        _ => None,
    };
    let settings = recipe.features.iter().find_map(of_set).unwrap_or_default();
    let mut frames = Vec::new();
    input.for_each_excerpt(entry, &recipe.signal, |start, excerpt| {
        let measured =
            settings.plan(dsp_core::Source::rate(excerpt)).and_then(|voice| voice.frames(excerpt));
        let measured = measured.map_err(|cause| extract::Error::in_file(entry, cause.into()))?;
        frames.extend(
            measured.into_iter().map(|frame| VoiceFrame { time: start + frame.time, ..frame }),
        );
        Ok::<(), extract::Error>(())
    })?;
    Ok(frames)
}

/// Writes `frames` as CSV. A measure that a frame lacks is an empty cell.
pub fn write(path: &Path, frames: &[VoiceFrame]) -> Result<(), Error> {
    let cell = |value: Option<f64>| value.map_or(String::new(), |value| format!("{value:.3}"));
    let rows = frames.iter().map(|frame| frame.values().map(cell).to_vec());
    Ok(files::write_csv(path, CONTOURS_CSV.header(&[], &[]), rows)?)
}
