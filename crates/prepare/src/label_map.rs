//! Which annotations stand for which class.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What scorers write where they could give no class.
const UNSCORED: [&str; 7] =
    ["Sleep stage ?", "Stage ?", "?", "(?", "n/a", "unscored", "not scored"];

/// Each class, with the annotation texts that mean it. If it is empty, each text is its own class.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct LabelMap(pub BTreeMap<String, Vec<String>>);

impl LabelMap {
    /// The class that an annotation with this `text` means, if any.
    pub fn class<'a>(&'a self, text: &'a str) -> Option<&'a str> {
        if self.0.is_empty() {
            return Some(text).filter(|text| {
                !UNSCORED.iter().any(|unscored| unscored.eq_ignore_ascii_case(text))
            });
        }
        // Case matters only in single letters, as it does among beat symbols.
        let matches =
            |listed: &String| listed == text || text.len() > 1 && listed.eq_ignore_ascii_case(text);
        let listing = self.0.iter().find(|(_, texts)| texts.iter().any(matches));
        let class = listing.map(|(class, _)| class).or_else(|| self.0.keys().find(|c| matches(c)));
        class.map(String::as_str)
    }
}

/// Where segments take their labels from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LabelSource {
    /// Whichever the recording has. If it has both, a note says which was used.
    Auto,
    /// Annotations, always.
    Annotations,
    /// The recording's own label, always.
    Recording,
}
