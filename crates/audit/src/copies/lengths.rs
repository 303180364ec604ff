//! Sounds that are near in features and exactly as long as each other.
//!
//! Most alterations keep the number of samples, even those that blur all fine detail, such as
//! reverberation. Separate recordings seldom have the same number.

use std::collections::HashMap;

use learn_core::Provenance;
use learn_core::neighbours::Neighbour;

use super::Link;

const NEIGHBOURS: usize = 12;
/// Lengths are evidence only if neighbours share one this many times as often as any two sounds do.
const LEAST_EXCESS: f64 = 5.0;
/// Lengths are evidence only if there are also this many such pairs for each recording.
const LEAST_PAIRS: f64 = 0.1;

pub(super) fn links(
    ids: &[String],
    provenance: &Provenance,
    neighbours: &[Vec<Neighbour>],
) -> Vec<Link> {
    let length = |id: &String| {
        let facts = provenance.recordings.get(id)?;
        facts.outline.as_ref()?.is_sound.then(|| facts.seconds.to_bits())
    };
    let lengths: Vec<Option<u64>> = ids.iter().map(length).collect();
    let mut counts: HashMap<u64, usize> = HashMap::new();
    for &length in lengths.iter().flatten() {
        *counts.entry(length).or_default() += 1;
    }
    let mut links = Vec::new();
    let mut by_luck = 0.0;
    for (recording, near) in neighbours.iter().enumerate() {
        // A length that many share is a setting of the recorder.
        let Some(length) = lengths[recording].filter(|length| counts[length] <= NEIGHBOURS) else {
            continue;
        };
        for other in near.iter().take(NEIGHBOURS) {
            by_luck += (counts[&length] - 1) as f64 / ids.len() as f64;
            if lengths[other.row] == Some(length) {
                links.push((recording, other.row));
            }
        }
    }
    let needed = f64::max(LEAST_EXCESS * by_luck, LEAST_PAIRS * ids.len() as f64);
    if links.len() as f64 >= needed { links } else { Vec::new() }
}
