/// A note on a moment or a stretch of a recording.
#[derive(Debug, Clone, PartialEq)]
pub struct Annotation {
    /// When it starts, in seconds from the recording's start.
    pub onset: f64,
    /// How long it lasts; 0 for a moment.
    pub duration: f64,
    /// What it says.
    pub text: String,
}

impl Annotation {
    /// Whether `text` is one of WFDB's symbols for beats.
    pub fn is_beat_symbol(text: &str) -> bool {
        text.len() == 1 && "NLRBAaJSVrFejnE/fQ?".contains(text)
    }
}
