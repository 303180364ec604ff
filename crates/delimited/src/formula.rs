//! Keeps text from being run as a formula when a CSV file is opened in a spreadsheet.

use std::borrow::Cow;

/// Puts an apostrophe before text that a spreadsheet would run. [`Row::text`](crate::Row::text)
/// takes it off again.
pub(crate) fn protect(text: &str) -> Cow<'_, str> {
    if looks_like_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`protect`].
pub(crate) fn unprotect(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| looks_like_formula(rest)).unwrap_or(text)
}

/// Leading apostrophes are ignored, so that [`protect`] can always be undone.
fn looks_like_formula(text: &str) -> bool {
    let bare = text.trim_start_matches('\'').trim_start();
    bare.starts_with(['=', '+', '-', '@']) && !is_number(bare)
}

fn is_number(text: &str) -> bool {
    text.parse().is_ok_and(f64::is_finite)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_formulas_change_and_all_text_reads_back() {
        let cases = [("=1+1", "'=1+1"), ("'=x", "''=x"), ("@a", "'@a"), ("-1", "-1"), ("'a", "'a")];
        for (text, written) in cases {
            assert_eq!(protect(text), written);
            assert_eq!(unprotect(written), text);
        }
    }
}
