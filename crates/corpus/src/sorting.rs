//! Tells a folder's recordings from their annotation files, and from everything else.

use std::collections::BTreeMap;

use signal_io::{TextKind, is_recording_name, is_table_name, text_kind};

use crate::Entry;

/// What marks a name as a file of annotations. The part before it names the recording.
const MARKS: [&str; 3] = ["hypnogram", "annotations", "events"];

/// The start of a recording's id that a file of annotations would be for.
fn annotated_stem(id: &str) -> Option<String> {
    let id = id.to_lowercase();
    let name_start = id.rfind('/').map_or(0, |slash| slash + 1);
    let at = MARKS.iter().find_map(|mark| id[name_start..].rfind(&format!("{mark}.")))?;
    Some(id[..name_start + at].trim_end_matches(['-', '_', '.', ' ']).to_owned())
}

pub(crate) fn is_annotations(file: &Entry) -> bool {
    let is_edf = is_recording_name(&file.id) && file.id.to_lowercase().ends_with("df");
    (is_edf || is_table_name(&file.id)) && annotated_stem(&file.id).is_some()
}

/// The recordings, each with any file of annotations, and then the other files.
pub(crate) fn sort(files: Vec<Entry>) -> (Vec<Entry>, Vec<Entry>) {
    let (annotations, files): (Vec<_>, Vec<_>) = files.into_iter().partition(is_annotations);
    // Beside recordings in their own formats, tables are notes.
    let has_recordings = files.iter().any(|file| is_recording_name(&file.id));
    let (mut recordings, mut others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| {
        if has_recordings { is_recording_name(&file.id) } else { is_signal(file) }
    });

    let by_id: BTreeMap<String, usize> =
        recordings.iter().map(|entry| entry.id.to_lowercase()).zip(0..).collect();
    for file in annotations {
        let stem = annotated_stem(&file.id).unwrap_or_default();
        let mut fits = named_by(&by_id, &stem);
        // Sleep-EDF's hypnograms end in the scorer's letter, where the recording has a 0.
        if let Some(shorter) = stem.strip_suffix(char::is_alphabetic).filter(|_| fits.is_empty()) {
            fits = named_by(&by_id, &format!("{shorter}0"));
        }
        match fits[..] {
            [index] if recordings[index].annotations.is_none() => {
                recordings[index].annotations = Some(file.bytes)
            }
            _ => others.push(file),
        }
    }
    (recordings, others)
}

/// The positions of the recordings whose id is `stem`, then a separator, then the rest of a name.
fn named_by(by_id: &BTreeMap<String, usize>, stem: &str) -> Vec<usize> {
    let starting = by_id.range(stem.to_owned()..).take_while(|(id, _)| id.starts_with(stem));
    let fitting = starting.filter(|(id, _)| {
        let rest = &id[stem.len()..];
        !rest.contains('/') && rest.starts_with(['-', '_', '.', ' '])
    });
    fitting.map(|(_, &position)| position).collect()
}

fn is_document(file: &Entry) -> bool {
    let name = file.id.rsplit('/').next().unwrap_or_default().to_lowercase();
    ["readme", "licen", "sha256", "md5", "changes", "notes"]
        .iter()
        .any(|start| name.starts_with(start))
}

/// A table that is empty or damaged counts too, so that it is named and not passed over.
fn is_signal(file: &Entry) -> bool {
    let is_broken = || {
        matches!(
            signal_io::read_header(&file.bytes, None),
            Err(signal_io::Error::Empty | signal_io::Error::LfsPointer)
        )
    };
    is_table_name(&file.id)
        && !is_document(file)
        && (file.id.to_lowercase().ends_with(".npy")
            || text_kind(&file.bytes) != TextKind::Other
            || is_broken())
}

/// A note on those of the files passed over that could be recordings, annotations or a manifest.
pub(crate) fn describe_unused(others: &[Entry]) -> Option<String> {
    let could_matter = |file: &&Entry| {
        is_annotations(file)
            || is_table_name(&file.id)
                && !is_document(file)
                && (!file.id.to_lowercase().ends_with(".txt") || is_signal(file))
    };
    let mut ids: Vec<&str> = others.iter().filter(could_matter).map(|file| &*file.id).collect();
    ids.sort_unstable();
    if ids.is_empty() {
        return None;
    }
    Some(format!(
        "Tables or annotation files that are not used: {} ({}). To use a manifest, give its own \
         path. To use the others, list them in a manifest, under `path` or `annotations`.",
        ids.len(),
        ids[..ids.len().min(5)].join(", ")
    ))
}
