//! Results, as they are written.

mod prediction_files;
