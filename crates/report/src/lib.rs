//! Results as text, SVG and self-contained HTML.
//!
//! A [`Document`] is built once and rendered either way. All text is escaped as it is rendered,
//! so a label can never become markup.
//!
//! ```
//! use report::{Document, Table};
//!
//! let mut document = Document::new("Results");
//! document.table(Table::new(["Class", "Recall"]).row(["<b>", &report::percent(0.5)]));
//! assert!(document.to_text().contains("<b>     50.0%"));
//! assert!(document.to_html().contains("&lt;b&gt;"));
//! ```

mod chart;
pub mod cleaning;
pub mod conversation;
pub mod coupling;
mod document;
pub mod evaluation;
pub mod exploration;

mod figures;
mod html;
pub mod signal;
mod stress;
mod table;
mod text;
pub mod time;

pub use chart::{Axis, Chart};
pub use document::Document;
pub use figures::Figure;
pub use table::Table;
pub use text::{number, percent, printable};
pub use {cluster, evaluate};

/// How every page begins. This tells a page that bispec wrote from any other HTML file.
pub const HTML_START: &str = "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\"";
/// How every chart begins.
pub const SVG_START: &str = "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\"";
