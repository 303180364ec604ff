//! Telling a signal from other text.

use std::sync::Arc;

use super::roles::{self, Role};
use super::shape::{self, Shape};
use crate::Bytes;

/// Columns that name files or rows, which no signal has.
const LISTING_COLUMNS: [&str; 6] = ["id", "path", "file", "filename", "filepath", "name"];

/// What a text file seems to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextKind {
    /// Rows of numbers with a time column, a stated rate, one column or no header, which a feature table never has.
    Signal,
    /// Named columns of numbers, which could be either.
    Numbers,
    /// Anything else.
    Other,
}

/// Judges a text file from its start.
pub fn text_kind(bytes: &Arc<dyn Bytes>) -> TextKind {
    let Ok(start) = super::first_block(bytes) else { return TextKind::Other };
    let shape = Shape::find(&start.text);
    let names: Vec<&str> = match &shape {
        Ok(shape) => shape.names.iter().map(String::as_str).collect(),
        Err(_) => shape::first_cells(&start.text).collect(),
    };
    // A feature table has labels, and may well have a column `min` or a note on the rate.
    let has_no_labels = shape.as_ref().is_ok_and(|shape| shape.label.is_none());
    let has_rate = shape.as_ref().is_ok_and(|shape| shape.stated.rate.is_some());
    let is_clock = |name: &&str| roles::of(name) == Role::Time && !name.eq_ignore_ascii_case("min");
    let is_signal = has_no_labels && (has_rate || names.iter().any(is_clock))
        || names.iter().any(|name| is_clock(name) && roles::starts_as_time(name));
    if names.iter().any(|name| LISTING_COLUMNS.contains(&&*name.to_lowercase())) {
        TextKind::Other
    } else if is_signal {
        TextKind::Signal
    } else if !shape.as_ref().is_ok_and(|shape| !shape.channels.is_empty()) {
        TextKind::Other
    } else if names.len() == 1 || names.concat().is_empty() {
        TextKind::Signal
    } else {
        TextKind::Numbers
    }
}
