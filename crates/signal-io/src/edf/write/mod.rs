//! Writing EDF+: cleaned recordings, and files that hold predictions alone.

mod header;
mod layout;
mod lists;
mod predictions;
mod recording;
mod scale;

pub(crate) use predictions::EDF_PREDICTIONS_START;
pub use predictions::write_edf_predictions;
pub use recording::{CleanedEdf, EdfContents};
