//! Which speakers, in different recordings, are one person.

use std::collections::BTreeMap;

use crate::Prosody;

/// In a subject's name, what follows this is one of several people who speak.
const SPEAKER_MARK: &str = "#speaker=";

/// What is known of the people who speak, besides their names.
#[derive(Debug, Clone, Default)]
pub struct People {
    /// Whether even a name such as `ch1` is one person's in every recording.
    pub are_same_throughout: bool,
    /// How some speakers sound when they are calm, by their name or their [person]'s. That is then their arousal's zero.
    pub calm: BTreeMap<String, Prosody>,
}

/// What to call a `speaker` among several recordings, so that the name is one person's alone.
///
/// A name that someone chose, such as `client`, is one person's in all the recordings of one `subject`.
/// Where no subject is known, a name that a program made up holds only within its `recording`.
pub fn person(speaker: &str, subject: Option<&str>, recording: Option<&str>) -> String {
    owner(speaker, subject, recording).map_or(speaker.into(), |owner| format!("{owner}/{speaker}"))
}

/// The same as a table's subject, such as `P07#speaker=client`. Splits keep one owner's speakers together.
pub fn subject_of(speaker: &str, subject: Option<&str>, recording: Option<&str>) -> String {
    owner(speaker, subject, recording)
        .map_or(speaker.into(), |owner| format!("{owner}{SPEAKER_MARK}{speaker}"))
}

/// The owner and the speaker in a name that [`subject_of`] gave. Any other name is both.
pub fn owner_and_speaker(subject: &str) -> (&str, &str) {
    subject.split_once(SPEAKER_MARK).unwrap_or((subject, subject))
}

/// The subject or the recording within which a speaker's name holds, unless it holds everywhere.
fn owner<'a>(
    speaker: &str,
    subject: Option<&'a str>,
    recording: Option<&'a str>,
) -> Option<&'a str> {
    match subject {
        Some(subject) => (subject != speaker).then_some(subject),
        None => recording.filter(|_| is_made_up(speaker)),
    }
}

/// Whether a name only counts the speakers, as `ch1`, `SPEAKER_00`, `Speaker B` and `2` do.
pub(crate) fn is_made_up(name: &str) -> bool {
    let name = name.to_lowercase();
    let words = ["speaker", "spkr", "spk", "channel", "ch"];
    let rest = words.iter().find_map(|word| name.strip_prefix(word)).unwrap_or(&name);
    let count = rest.trim_start_matches([' ', '_', '-', '#']);
    let is_letter = count.len() == 1 && (count == name || count != rest);
    is_letter || count.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_chosen_name_is_one_person_in_every_recording() {
        for name in ["ch1", "SPEAKER_00", "Speaker B", "spk_2", "A", "3"] {
            assert_eq!(person(name, None, Some("a.wav")), format!("a.wav/{name}"));
        }
        for name in ["client", "Chloe", "Chi", "P07"] {
            assert_eq!(person(name, None, Some("a.wav")), name);
        }
        assert_eq!(person("client", Some("P07"), Some("a.wav")), "P07/client");
        assert_eq!(person("P07", Some("P07"), Some("a.wav")), "P07");
    }
}
