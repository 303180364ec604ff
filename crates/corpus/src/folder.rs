use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::{Entry, is_clutter, matching};

/// Every file under `root`, following links.
pub(crate) fn files(root: &Path) -> io::Result<Vec<Entry>> {
    let walk = WalkDir::new(root).follow_links(true).into_iter();
    let mut files = Vec::new();
    for found in
        walk.filter_entry(|e| e.depth() == 0 || !is_clutter(&e.file_name().to_string_lossy()))
    {
        let path = match found {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => entry.into_path(),
            // A link to a folder above holds nothing that is not listed already.
            Err(error) if error.loop_ancestor().is_some() => continue,
            // A broken link is listed, and is named with its cause when it is read.
            Err(error) => match error.path().filter(|path| path.is_symlink() && !path.exists()) {
                Some(link) => link.to_path_buf(),
                None => return Err(error.into()),
            },
        };
        let inside = path.strip_prefix(root).unwrap_or(&path);
        let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
        if !parts.iter().any(|part| is_clutter(part)) {
            files.push(Entry::new(parts.join("/"), path));
        }
    }
    Ok(files)
}

/// One recording, with any file of annotations that stands beside it, or above it in a BIDS dataset.
pub(crate) fn one_file(path: &Path) -> Entry {
    // PhysioNet keeps some records' samples as MATLAB files, whose rate and unit are in the header.
    let header = path.with_extension("hea");
    let is_record =
        path.extension().is_some_and(|extension| extension == "mat") && header.is_file();
    let path = if is_record { &header } else { path };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let absolute = std::path::absolute(path).unwrap_or(path.into());
    // The deepest that BIDS has is `sub-01/ses-1/eeg`.
    let levels = if name.starts_with("sub-") { 4 } else { 1 };
    let entry = |path: PathBuf| Entry::new(path.to_string_lossy().replace('\\', "/"), path);
    let folders = absolute.ancestors().skip(1).take(levels);
    let beside = folders.flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
    let others = beside.map(|file| file.path()).filter(|other| *other != absolute).map(entry);
    // A TextGrid of predictions is usually given its recording's name.
    let is_no_prediction = |file: &Entry| {
        !file.id.to_lowercase().ends_with(".textgrid") || !signal_io::holds_predictions(&file.bytes)
    };
    let mut recording = [entry(absolute.clone())];
    matching::attach(
        others.filter(matching::is_annotations).filter(is_no_prediction).collect(),
        &mut recording,
    );
    let [Entry { annotations, has_transcript, .. }] = recording;
    Entry { annotations, has_transcript, ..Entry::new(name.into(), path.to_path_buf()) }
}
