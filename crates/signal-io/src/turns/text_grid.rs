//! Turns in a TextGrid: a tier for each speaker, or one tier of names.

use super::ListedTurn;
use crate::Error;
use crate::annotation_file::text_grid::{Tier, tiers};

/// What a tier is called if its texts are the speakers' names.
const TIERS_OF_NAMES: [&str; 6] = ["speaker", "speakers", "spk", "turn", "turns", "diarization"];
/// What tiers are called that annotate the speech, and are nobody's.
const OTHER_TIERS: [&str; 10] = [
    "words",
    "word",
    "phones",
    "phone",
    "text",
    "transcript",
    "label",
    "emotion",
    "notes",
    "comments",
];

pub(super) fn read(text: &str) -> Result<Vec<ListedTurn>, Error> {
    let is_called =
        |tier: &Tier, names: &[&str]| names.contains(&&*tier.name.trim().to_lowercase());
    let mut tiers = tiers(text)?;
    tiers.retain(|tier| !is_called(tier, &OTHER_TIERS));
    let texts_are_names = tiers.iter().any(|tier| is_called(tier, &TIERS_OF_NAMES));
    if texts_are_names {
        tiers.retain(|tier| is_called(tier, &TIERS_OF_NAMES));
    }
    let mut turns = Vec::new();
    for Tier { name, annotations } in tiers {
        for interval in annotations.into_iter().filter(|interval| interval.duration > 0.0) {
            let span = interval.onset.max(0.0)..interval.onset + interval.duration;
            let speaker = if texts_are_names { interval.text } else { name.trim().into() };
            turns.push(ListedTurn { recording: None, span, speaker });
        }
    }
    Ok(turns)
}
