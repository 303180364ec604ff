//! Which file of annotations belongs to which recording.

use std::collections::BTreeMap;

use signal_io::{InMemory, is_table_name};

use crate::Entry;

/// What marks a name as a file of annotations. The part before it names the recording.
const MARKS: [&str; 3] = ["hypnogram", "annotations", "events"];
/// Words that also mark a table as annotations. They mark an EDF file only if it has no signals.
const WEAK_MARKS: [&str; 2] = ["stages", "sleepscoring"];
/// CHB-MIT adds this to the name of each recording that has a seizure.
const SEIZURES: &str = ".seizures";
/// Praat and Profusion put these after a recording's own name, and NSRR the first two.
const ENDINGS: [&str; 4] = ["-nsrr.xml", "-profusion.xml", ".edf.xml", TEXT_GRID];
const TEXT_GRID: &str = ".textgrid";

/// A path's folder, with its last slash, and its name.
fn split(id: &str) -> (&str, &str) {
    id.split_at(id.rfind('/').map_or(0, |slash| slash + 1))
}

/// The start of a recording's id that a file of annotations would be for.
fn annotated_stem(id: &str) -> Option<String> {
    let id = id.to_lowercase();
    if let Some(recording) = id.strip_suffix(SEIZURES) {
        return Some(recording.into());
    }
    if let Some(stem) = ENDINGS.iter().find_map(|ending| id.strip_suffix(ending)) {
        return Some(stem.into());
    }
    let (folder, name) = split(&id);
    let is_edf = name.ends_with(".edf") || name.ends_with(".bdf");
    if let Some((stem, _)) = name.strip_prefix("hypnogram_").and_then(|rest| rest.rsplit_once('.'))
    {
        return is_table_name(name).then(|| format!("{folder}{stem}"));
    }
    let marks = MARKS.iter().chain(&WEAK_MARKS);
    let found = marks.filter_map(|mark| name.rfind(&format!("{mark}."))).next();
    let at = found?;
    if !is_edf && !is_table_name(name) {
        return None;
    }
    Some(format!("{folder}{}", name[..at].trim_end_matches(['-', '_', '.', ' '])))
}

pub(crate) fn is_annotations(file: &Entry) -> bool {
    let name = split(&file.id).1.to_lowercase();
    let is_plainly_marked = is_table_name(&name)
        || name.ends_with(SEIZURES)
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || MARKS.iter().any(|mark| name.contains(&format!("{mark}.")));
    let has_no_signals =
        || signal_io::read_header(&file.bytes, None).is_ok_and(|header| header.channels.is_empty());
    annotated_stem(&file.id).is_some() && (is_plainly_marked || has_no_signals())
}

/// Gives each recording its file among `files`, and gives back those that belong to none.
pub(crate) fn attach(mut files: Vec<Entry>, recordings: &mut [Entry]) -> Vec<Entry> {
    let by_id: BTreeMap<String, usize> =
        recordings.iter().map(|entry| entry.id.to_lowercase()).zip(0..).collect();
    let has_seizure_files = files.iter().any(|file| file.id.ends_with(SEIZURES));
    let mut by_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (id, &position) in &by_id {
        by_name.entry(split(id).1.into()).or_default().push(position);
    }
    // A file that is named as annotations comes before one that only shares a recording's name.
    files.sort_by_key(|file| {
        let id = file.id.to_lowercase();
        ENDINGS.iter().position(|ending| id.ends_with(ending))
    });
    let mut unmatched = Vec::new();
    for file in files {
        let stem = annotated_stem(&file.id).unwrap_or_default();
        let mut fits = named_by(&by_id, &stem);
        // Sleep-EDF's hypnograms end in the scorer's letter, where the recording has a 0.
        if fits.is_empty()
            && let Some(shorter) = stem.strip_suffix(char::is_alphabetic)
        {
            fits = named_by(&by_id, &format!("{shorter}0"));
        }
        // NSRR keeps the annotations in a folder of their own.
        if fits.is_empty() && file.id.to_lowercase().ends_with(".xml") {
            fits.extend(by_name.get(&format!("{}.edf", split(&stem).1)).into_iter().flatten());
        }
        match fits[..] {
            [index]
                if recordings[index].annotations.is_none()
                    && !is_shared(&stem, &recordings[index].id) =>
            {
                recordings[index].has_transcript = file.id.to_lowercase().ends_with(TEXT_GRID);
                recordings[index].annotations = Some(file.bytes);
            }
            _ => unmatched.push((stem, file)),
        }
    }
    // The nearest and most specific of the shared files come first.
    unmatched.sort_by_key(|(stem, _)| std::cmp::Reverse((split(stem).0.len(), stem.len())));
    unmatched.retain(|(stem, file)| {
        let (folder, name) = split(stem);
        if name.is_empty() && file.bytes.sibling("EDA.csv").is_none() {
            return true;
        }
        let below = by_id.range(folder.to_owned()..).take_while(|(id, _)| id.starts_with(folder));
        let mut is_used = false;
        for (_, &index) in below.filter(|(id, _)| is_shared(stem, id)) {
            is_used |= recordings[index].annotations.is_none();
            recordings[index].annotations.get_or_insert_with(|| file.bytes.clone());
        }
        !is_used
    });
    if has_seizure_files {
        for entry in recordings {
            entry.annotations.get_or_insert_with(|| InMemory::file(SEIZURES, Vec::new()));
        }
    }
    unmatched.into_iter().map(|(_, file)| file).collect()
}

/// The positions of the recordings whose id is `stem`, or that and a separator and the rest of a name.
fn named_by(by_id: &BTreeMap<String, usize>, stem: &str) -> Vec<usize> {
    let starting = by_id.range(stem.to_owned()..).take_while(|(id, _)| id.starts_with(stem));
    let fitting = starting.filter(|(id, _)| {
        let rest = &id[stem.len()..];
        rest.is_empty() || !rest.contains('/') && rest.starts_with(['-', '_', '.', ' '])
    });
    fitting.map(|(_, &position)| position).collect()
}

/// Whether annotations for `stem` may serve several recordings, and the one at `id` among them.
///
/// A plain `events.csv` serves the folder that an Empatica wristband saved. In BIDS, one serves every
/// recording below it whose name has all its `key-value` parts, and more.
fn is_shared(stem: &str, id: &str) -> bool {
    let id = id.to_lowercase();
    let (folder, name) = split(stem);
    let (own_folder, own_name) = split(&id);
    if name.is_empty() {
        return folder == own_folder;
    }
    let own_parts: Vec<&str> = own_name.split('_').filter(|part| part.contains('-')).collect();
    let is_wider = folder != own_folder || name.split('_').count() < own_parts.len();
    own_name.starts_with("sub-")
        && is_wider
        && name.split('_').all(|part| own_parts.contains(&part))
}
