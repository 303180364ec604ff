//! Telling a feature table from recordings.

use std::path::Path;
use std::sync::Arc;

use signal_io::TextKind;
use store::TableFormat;

use crate::is_manifest;

/// Whether `path` is a feature table, as against a recording, a folder, a zip or a manifest.
///
/// Columns of numbers are a signal if they have time stamps or no header, or if a `rate` is given.
pub(crate) fn is_table(path: &Path, rate: Option<f64>) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let is_wfdb_signal = name.ends_with(".dat") && path.with_extension("hea").exists();
    let is_binary = name.ends_with(".zip") || is_wfdb_signal || signal_io::is_recording_name(&name);
    if !path.is_file() || is_binary {
        return false;
    }
    match TableFormat::of(path) {
        Ok(TableFormat::Arff) => return true,
        Ok(TableFormat::Npy) => return store::companion_path(path).exists(),
        _ => {}
    }
    match signal_io::text_kind(&(Arc::new(path.to_path_buf()) as _)) {
        TextKind::Signal if signal_io::is_table_name(&name) => return false,
        TextKind::Numbers if rate.is_some() => return false,
        _ => {}
    }
    !is_manifest(path)
}
