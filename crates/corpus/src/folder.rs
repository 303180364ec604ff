use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::{Entry, is_clutter, sorting};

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

/// One recording, with any file of annotations that stands beside it.
pub(crate) fn one_file(path: &Path) -> Entry {
    let entry = |path: PathBuf| {
        Entry::new(path.file_name().unwrap_or_default().to_string_lossy().into(), path)
    };
    let own = entry(path.to_path_buf());
    let beside =
        Path::new(".").join(path).with_file_name("").read_dir().into_iter().flatten().flatten();
    let candidates = beside
        .map(|file| entry(file.path()))
        .filter(|file| file.id != own.id && sorting::is_annotations(file));
    let (mut recordings, _) = sorting::sort(candidates.chain([own.clone()]).collect());
    recordings.pop().unwrap_or(own)
}
