//! The header of a kind of file, for both writing and recognising it.

use crate::Sheet;

/// The fixed columns of a kind of file. Any others stand between its first and its last.
///
/// A file's writer takes its header from here, and so does the code that recognises the file later.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    /// The columns that it starts with.
    pub first: &'static [&'static str],
    /// The columns that it ends with.
    pub last: &'static [&'static str],
    /// Groups of columns that may each follow those, in this order.
    pub optional: &'static [&'static [&'static str]],
}

impl Layout {
    /// A header with these columns in the `middle`. `has_optional` says, of each optional group in
    /// turn, whether it is there.
    pub fn header(&self, middle: &[String], has_optional: &[bool]) -> Vec<String> {
        let mut names = self.first.to_vec();
        names.extend(middle.iter().map(String::as_str));
        names.extend(self.last);
        for (group, &is_there) in self.optional.iter().zip(has_optional) {
            if is_there {
                names.extend(*group);
            }
        }
        names.into_iter().map(String::from).collect()
    }

    /// Whether `text`, which may be just the start of a file, has such a header.
    pub fn heads(&self, text: &str) -> bool {
        // Most files lack one of the names, which takes far less time to see than parsing does.
        if !self.first.iter().chain(self.last).all(|name| text.contains(name)) {
            return false;
        }
        let Ok(sheet) = Sheet::parse(text, self.first) else { return false };
        let names = Vec::from_iter((0..sheet.width()).map(|column| sheet.header().text(column)));
        let Some(mut rest) = names.strip_prefix(self.first) else { return false };
        for group in self.optional.iter().rev() {
            rest = rest.strip_suffix(*group).unwrap_or(rest);
        }
        rest.ends_with(self.last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_header_that_is_written_is_recognised_and_no_lookalike_is() {
        let layout =
            Layout { first: &["id", "label"], last: &["end"], optional: &[&["a"], &["b", "c"]] };
        for has_optional in [[false, false], [true, false], [false, true], [true, true]] {
            let mut text = Vec::new();
            let header = layout.header(&["x;y", "=z", "a"].map(String::from), &has_optional);
            crate::write(&mut text, [header].into_iter()).unwrap();
            assert!(layout.heads(&String::from_utf8(text).unwrap()), "{has_optional:?}");
        }
        for other in ["id,label,x,y\n", "id,label,end,c\n", "label,id,end\n", ""] {
            assert!(!layout.heads(other), "{other}");
        }
    }
}
