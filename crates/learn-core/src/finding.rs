use std::fmt::Display;

use serde::Serialize;

/// Something that a reader of a score should know.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// A stable name for the kind of finding, such as `duplicates`.
    pub code: &'static str,
    /// What was seen, why it matters and what to do.
    pub message: String,
}

/// The first few items, and a count of the rest, for use in a message.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(5).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}
