//! What is known of a recording apart from its samples.

/// One channel of a recording.
#[derive(Debug, Clone, PartialEq)]
pub struct ChannelInfo {
    /// Its name, which no other channel has. Unnamed ones are `ch1`, `ch2` and so on.
    pub name: String,
    /// Samples a second.
    pub rate: f64,
    /// Its unit, if it states one. All voltages are given in `V`.
    pub unit: String,
}

impl ChannelInfo {
    /// The name of the mix of an audio file's channels.
    pub const MIX: &str = "mean";

    /// A channel that states no unit.
    pub fn new(name: impl Into<String>, rate: f64) -> Self {
        Self { name: name.into(), rate, unit: String::new() }
    }
}

/// What a file states before its samples.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Header {
    /// Its channels. A file of annotations alone has none.
    pub channels: Vec<ChannelInfo>,
    /// Whether its format is one for sound.
    pub is_audio: bool,
    /// Whether it has a place for annotations, though that may be empty.
    pub has_annotations: bool,
    /// Whether its samples may have been recorded with gaps between them.
    pub may_have_gaps: bool,
    /// Who was recorded, if the file says so.
    pub subject: Option<String>,
    /// What it says of its patient.
    pub patient: Patient,
}

/// Checksums of what identifies a patient. The text itself is never kept.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Patient {
    /// Of their hospital's code for them.
    pub code: Option<u64>,
    /// Of their name and date of birth.
    pub name: Option<u64>,
}

impl Header {
    /// The position of the channel called `name`, in any case. `A|B` is A, or else B, and a `*`
    /// at the end stands for any ending. Alone, it stands for a file's only channel.
    pub fn find(&self, name: &str) -> Option<usize> {
        let mut choices = [name].into_iter().chain(name.split('|'));
        choices.find_map(|choice| self.find_one(&choice.trim().to_lowercase()))
    }

    fn find_one(&self, wanted: &str) -> Option<usize> {
        let is_alone = self.channels.len() == 1;
        let start = wanted.strip_suffix('*').filter(|start| !start.is_empty() || is_alone);
        self.channels.iter().position(|channel| {
            let own = channel.name.to_lowercase();
            own == wanted || start.is_some_and(|start| own.starts_with(start))
        })
    }

    /// The channels' names.
    pub fn names(&self) -> Vec<String> {
        self.channels.iter().map(|channel| channel.name.clone()).collect()
    }
}

/// Where a part of a recording with no gap in it begins. It lasts until the next one's samples do.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Piece {
    /// When it was recorded, in seconds from the recording's start.
    pub start: f64,
    /// Where its samples start, in seconds of stored samples.
    pub offset: f64,
}
