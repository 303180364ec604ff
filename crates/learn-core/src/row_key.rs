use std::ops::Range;

/// In an id, what follows this names a window of the recording that comes before it.
const WINDOW_MARK: &str = "#t=";

/// Where a row comes from.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RowKey {
    /// The id of the row's recording.
    pub recording: String,
    /// The row's window, in seconds from the recording's start, unless the row is the whole
    /// recording.
    pub span: Option<Range<f64>>,
    /// Who was recorded, if that is known.
    pub subject: Option<String>,
    /// On which occasion, if that is known.
    pub session: Option<String>,
}

impl RowKey {
    /// The key of a whole recording, of which nothing else is known.
    pub fn new(recording: impl Into<String>) -> Self {
        Self { recording: recording.into(), ..Self::default() }
    }

    /// What files and messages call the row: `night.edf`, or `night.edf#t=30.000,60.000`.
    pub fn id(&self) -> String {
        match &self.span {
            Some(span) => {
                format!("{}{WINDOW_MARK}{:.3},{:.3}", self.recording, span.start, span.end)
            }
            None => self.recording.clone(),
        }
    }

    /// What an id says, for a row that comes with nothing else.
    pub fn from_id(id: &str) -> Self {
        let Some((recording, window)) = id.rsplit_once(WINDOW_MARK) else { return Self::new(id) };
        let ends = window.split_once(',');
        let span = ends.and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
        Self { span, ..Self::new(recording) }
    }
}
