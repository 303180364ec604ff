//! Numbers as people and devices write them.

/// Reads a number, which may have a decimal comma or a typographic minus sign.
pub(crate) fn number(text: &str) -> Option<f64> {
    text.parse().or_else(|_| text.replace(',', ".").replace('−', "-").parse()).ok()
}
