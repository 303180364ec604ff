//! Telling a feature table from recordings.

use std::path::Path;
use std::sync::Arc;

use signal_io::TextKind;

use crate::is_manifest;

/// Whether `path` is a feature table, as against a recording, a folder, a zip or a manifest.
///
/// Columns of numbers are a signal if they have time stamps or no header, or if a `rate` is given.
/// A bare `.npy` array is taken for a signal, since it names no columns.
pub fn is_table(path: impl AsRef<Path>, rate: Option<f64>) -> bool {
    let path = path.as_ref();
    let name = path.to_string_lossy().to_lowercase();
    if !path.is_file()
        || name.ends_with(".zip")
        || !signal_io::is_table_name(&name) && is_binary(path)
    {
        return false;
    }
    if name.ends_with(".arff") {
        return true;
    }
    if name.ends_with(".npy") {
        return false;
    }
    match signal_io::text_kind(&(Arc::new(path.to_path_buf()) as _)) {
        TextKind::Signal if signal_io::is_table_name(&name) => return false,
        TextKind::Numbers if rate.is_some() => return false,
        _ => {}
    }
    !is_manifest(path)
}

/// Whether a file's name or its start shows that it is neither a table nor a manifest.
pub(crate) fn is_binary(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let is_part =
        name.ends_with(".dat") && path.with_extension("hea").exists() || name.ends_with(".vmrk");
    let kinds =
        [signal_io::is_recording_name, signal_io::is_bundle_name, signal_io::is_foreign_name];
    let is_not_text = || {
        let start = signal_io::start_of_text(&(Arc::new(path.to_path_buf()) as _));
        matches!(start, Err(signal_io::Error::Text(delimited::Error::Binary)))
    };
    is_part || kinds.iter().any(|is_named| is_named(&name)) || is_not_text()
}
