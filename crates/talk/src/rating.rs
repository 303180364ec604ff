//! Each utterance's arousal, against what is usual for its speaker.

use std::collections::BTreeMap;

use crate::arousal::Rise;
use crate::{Heard, People, Prosody};

/// A recording's gain is unknown, so a speaker's level is taken against their usual level in that same
/// recording, provided that they have this many utterances in it. Single clips are taken to share a gain.
const LEAST_FOR_OWN_LEVEL: usize = 2;

/// For each of `recordings`, the arousal of each of its utterances.
pub(crate) fn arousals(recordings: &[Heard], people: &People) -> Vec<Vec<Option<f64>>> {
    let usual = usual_by_person(recordings, people);
    let rises = Vec::from_iter(recordings.iter().map(|heard| rises(heard, &usual, people)));
    let mut by_person: BTreeMap<&str, Vec<Rise>> = BTreeMap::new();
    for (person, rise) in rises.iter().flatten().flatten() {
        by_person.entry(person).or_default().push(*rise);
    }
    let weights = BTreeMap::from_iter(
        by_person.iter().map(|(&person, all)| (person, Rise::level_weight(all))),
    );
    let rate = |rise: &Option<(String, Rise)>| {
        rise.as_ref().map(|(person, rise)| rise.arousal(weights[&**person]))
    };
    rises.iter().map(|of_recording| of_recording.iter().map(rate).collect()).collect()
}

/// How each speaker spoke each of their unmarked utterances.
fn prosodies(heard: &Heard) -> BTreeMap<&str, Vec<Prosody>> {
    let mut all: BTreeMap<&str, Vec<Prosody>> = BTreeMap::new();
    for utterance in heard.talk.utterances.iter().filter(|spoken| spoken.mark.is_none()) {
        all.entry(heard.speaker_of(utterance)).or_default().extend(utterance.prosody);
    }
    all
}

/// Each person's usual speech, over all their recordings. One utterance alone shows nothing usual.
fn usual_by_person(recordings: &[Heard], people: &People) -> BTreeMap<String, Prosody> {
    let mut by_person: BTreeMap<String, Vec<Prosody>> = BTreeMap::new();
    for heard in recordings {
        for (speaker, prosodies) in prosodies(heard) {
            by_person.entry(heard.person(speaker, people)).or_default().extend(prosodies);
        }
    }
    by_person.retain(|_, all| all.len() > 1);
    by_person
        .into_iter()
        .filter_map(|(person, all)| Some((person, Prosody::usual(&all)?)))
        .collect()
}

/// For each utterance, its person and how far it is above their calm or `usual` speech.
fn rises(
    heard: &Heard,
    usual: &BTreeMap<String, Prosody>,
    people: &People,
) -> Vec<Option<(String, Rise)>> {
    let mut references = BTreeMap::new();
    for (speaker, here) in prosodies(heard) {
        let person = heard.person(speaker, people);
        let calm = people.calm.get(&person).or(people.calm.get(speaker));
        if let Some(&reference) = calm.or(usual.get(&person)) {
            references.insert(speaker, (person, at_this_gain(reference, &here)));
        }
    }
    let rise = |utterance| {
        let (person, reference) = references.get(heard.speaker_of(utterance))?;
        Some((person.clone(), Rise::of(utterance.prosody.as_ref()?, reference)))
    };
    heard.talk.utterances.iter().map(rise).collect()
}

/// A person's `usual` speech, at the level of their utterances in one recording if those are enough.
fn at_this_gain(usual: Prosody, here: &[Prosody]) -> Prosody {
    match Prosody::usual(here) {
        Some(Prosody { level, .. }) if here.len() >= LEAST_FOR_OWN_LEVEL => {
            Prosody { level, ..usual }
        }
        _ => usual,
    }
}
