//! A coupling analysis as a summary, as JSON, as charts and as files.

mod charts;
mod files;
mod labels;
mod summary;

pub use charts::to_svg;
pub use files::CouplingFile;
pub use summary::{summary, to_json};
