//! Tells a folder's recordings from everything else.

use std::collections::HashSet;

use signal_io::{
    TextKind, is_bundle_name, is_foreign_name, is_recording_name, is_table_name, text_kind,
};

use signal_io::holds_predictions;

use crate::Entry;
use crate::matching::{attach, is_annotations};

/// Folders that hold other forms of a corpus's recordings: BIDS's, and MIT-BIH's excerpts.
const COPIES: [&str; 4] = ["sourcedata", "derivatives", "stimuli", "x_mitdb"];

/// Splits `files` into the recordings, each with any file of annotations, and the other files.
pub(crate) fn sort(mut files: Vec<Entry>, notes: &mut Vec<String>) -> (Vec<Entry>, Vec<Entry>) {
    leave_out_copies(&mut files, notes);
    leave_out_predictions(&mut files, notes);
    let (annotations, files): (Vec<_>, Vec<_>) = files.into_iter().partition(is_annotations);
    let (mut recordings, mut others) = recordings_and_others(files);
    others.extend(attach(annotations, &mut recordings));
    (recordings, others)
}

/// Removes files of predictions, which would be taken for a recording's labels or for a recording.
fn leave_out_predictions(files: &mut Vec<Entry>, notes: &mut Vec<String>) {
    let is_predicted = |file: &mut Entry| {
        (file.id.to_lowercase().ends_with(".edf") || is_annotations(file))
            && holds_predictions(&file.bytes)
    };
    let ids = Vec::from_iter(files.extract_if(.., is_predicted).map(|file| file.id));
    if !ids.is_empty() {
        notes.push(format!(
            "These hold a model's predictions, and are left out: {}.",
            learn_core::list(ids)
        ));
    }
}

fn leave_out_copies(files: &mut Vec<Entry>, notes: &mut Vec<String>) {
    let is_bids = files.iter().any(|file| file.id.split('/').any(|part| part.starts_with("sub-")));
    for folder in COPIES.into_iter().filter(|&folder| is_bids || folder == "x_mitdb") {
        let is_inside = |file: &Entry| file.id.split('/').any(|part| part == folder);
        let has_own = files.iter().any(|file| !is_inside(file) && is_recording_name(&file.id));
        if has_own && files.iter().any(is_inside) {
            files.retain(|file| !is_inside(file));
            notes.push(format!(
                "The folder {folder} is left out, since it holds copies or other material. To use it, \
                 give its own path."
            ));
        }
    }
}

/// Beside recordings in their own formats, tables and arrays are notes. Formats that are not read
/// count only if there is nothing else, so that they are refused by name.
fn recordings_and_others(files: Vec<Entry>) -> (Vec<Entry>, Vec<Entry>) {
    let count = |is: fn(&str) -> bool| files.iter().filter(|file| is(&file.id)).count();
    if count(is_recording_name) > 0 {
        let parts = parts_of_records(&files);
        return files
            .into_iter()
            .partition(|file| is_recording_name(&file.id) && !parts.contains(&file.id));
    }
    let bundles = count(is_bundle_name);
    let (signals, others): (Vec<_>, Vec<_>) = files.into_iter().partition(is_signal);
    if signals.len() >= bundles.max(1) {
        return (signals, others);
    }
    let is_wanted = if bundles > 0 { is_bundle_name } else { is_foreign_name };
    signals.into_iter().chain(others).partition(|file| is_wanted(&file.id))
}

/// The ids of the files, such as WAVs, that WFDB headers name as their signals.
fn parts_of_records(files: &[Entry]) -> HashSet<String> {
    let (headers, rest): (Vec<&Entry>, Vec<&Entry>) =
        files.iter().partition(|file| file.id.to_lowercase().ends_with(".hea"));
    if !rest.iter().any(|file| is_recording_name(&file.id)) {
        return HashSet::new();
    }
    let mut parts = HashSet::new();
    for header in headers {
        let folder = &header.id[..header.id.rfind('/').map_or(0, |slash| slash + 1)];
        let named = signal_io::files_of(&header.bytes).into_iter().skip(1);
        parts.extend(named.map(|file| format!("{folder}{}", file.name())));
    }
    parts
}

fn is_document(file: &Entry) -> bool {
    let name = file.id.rsplit('/').next().unwrap_or_default().to_lowercase();
    ["readme", "licen", "sha256", "md5", "changes", "notes"]
        .iter()
        .any(|start| name.starts_with(start))
}

/// Whether `file` counts as a signal. An empty or damaged table does, so that it is reported and
/// not passed over.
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
            || is_foreign_name(&file.id)
            || is_table_name(&file.id)
                && !is_document(file)
                && !file.id.ends_with("channels.tsv")
                && (!file.id.to_lowercase().ends_with(".txt") || is_signal(file))
    };
    let mut ids: Vec<&str> = others.iter().filter(could_matter).map(|file| &*file.id).collect();
    ids.sort_unstable();
    if ids.is_empty() {
        return None;
    }
    Some(format!(
        "Tables, annotations or other data that are not used: {} ({}). To use a manifest, give its \
         own path. To use the others, list them in a manifest, under `path` or `annotations`.",
        ids.len(),
        ids[..ids.len().min(5)].join(", ")
    ))
}
