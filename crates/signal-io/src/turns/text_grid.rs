//! Turns in a TextGrid: a tier for each speaker, or one tier of names.

use std::collections::BTreeSet;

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
    let of_names = tiers.iter().filter(|tier| is_called(tier, &TIERS_OF_NAMES));
    let names = BTreeSet::from_iter(
        of_names.flat_map(|tier| &tier.annotations).map(|said| said.text.clone()),
    );
    // One tier cannot hold two people at once, so their own tiers are better if all have one.
    let all_have_tiers = names.iter().all(|name| tiers.iter().any(|tier| tier.name == *name));
    let texts_are_names = !all_have_tiers;
    if texts_are_names {
        tiers.retain(|tier| is_called(tier, &TIERS_OF_NAMES));
    } else if !names.is_empty() {
        tiers.retain(|tier| names.contains(&tier.name));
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
