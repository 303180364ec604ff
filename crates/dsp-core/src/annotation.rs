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
