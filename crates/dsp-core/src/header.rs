//! What is known of a recording apart from its samples.

use crate::ChannelRole;

/// The kinds of signal that recorders put before an electrode's name.
const KINDS: [&str; 5] = ["eeg", "ecg", "ekg", "eog", "emg"];

/// One channel of a recording.
#[derive(Debug, Clone, PartialEq)]
pub struct ChannelInfo {
    /// Its name, which no other channel has. Unnamed ones are `ch1`, `ch2` and so on.
    pub name: String,
    /// Samples a second.
    pub rate: f64,
    /// Its unit, if it states one. All voltages are given in `V`.
    pub unit: String,
    /// What it holds.
    pub role: ChannelRole,
}

impl ChannelInfo {
    /// The name of the mix of an audio file's channels.
    pub const MIX: &str = "mean";

    /// A channel that states no unit, and whose role is guessed from its name.
    pub fn new(name: impl Into<String>, rate: f64) -> Self {
        let name = name.into();
        Self { role: ChannelRole::of_name(&name), name, rate, unit: String::new() }
    }

    /// A name without what recorders add to it: of `EEG C3-REF` and `C3..`, that leaves `c3`.
    pub fn plain_name(name: &str) -> String {
        let name = name.to_lowercase();
        let mut name = name.trim_matches([' ', '.']);
        for kind in KINDS {
            if let Some(after_kind) = name.strip_prefix(kind)
                && let Some(electrode) = after_kind.strip_prefix([' ', '_', '-', '.'])
                && electrode.starts_with(char::is_alphabetic)
            {
                name = electrode;
            }
        }
        let without_reference =
            ["-ref", "-le", "-avg"].iter().find_map(|suffix| name.strip_suffix(suffix));
        without_reference.unwrap_or(name).replace(' ', "")
    }
}

/// One of the separate epochs that an array holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Epoch {
    /// Where it lies when all are put end to end, in seconds.
    pub span: std::ops::Range<f64>,
    /// When it began in the recording that it was cut from, if that is known.
    pub onset: Option<f64>,
    /// The seconds from its start to its cue. They are 0 unless the file says otherwise.
    pub cue: f64,
    /// Its class, if the file says.
    pub label: Option<String>,
    /// Who was recorded, if the file says.
    pub subject: Option<String>,
}

/// What a file states before its samples.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Header {
    /// Its channels. A file of annotations alone has none.
    pub channels: Vec<ChannelInfo>,
    /// Whether the channels' roles are stated, and not only guessed from their names.
    pub states_roles: bool,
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
    /// Its epochs, if it holds separate ones.
    pub epochs: Vec<Epoch>,
}

/// Checksums of what identifies a patient. The text itself is never kept.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Patient {
    /// The checksum of the hospital's code for the patient.
    pub code: Option<u64>,
    /// The checksum of the patient's name and date of birth.
    pub name: Option<u64>,
}

impl Patient {
    /// Whether `name` is what recorders and anonymisers write for nobody in particular.
    pub fn is_placeholder(name: &str) -> bool {
        const WORDS: [&str; 11] = [
            "anon",
            "anonymous",
            "anonymized",
            "unknown",
            "none",
            "noname",
            "no_name",
            "patient",
            "subject",
            "test",
            "n/a",
        ];
        let name = name.trim().to_lowercase();
        name.chars().all(|character| "x0-_".contains(character)) || WORDS.contains(&name.as_str())
    }
}

impl Header {
    /// The position of the channel called `name`, in any case. `A|B` is A, or else B, and a `*`
    /// at the end stands for any ending. Alone, it stands for a file's only channel.
    /// Failing that, a lone channel with the same [plain name](ChannelInfo::plain_name) will do.
    /// A channel that is no [signal](ChannelRole::is_signal), such as a bad one, is the last resort.
    pub fn find(&self, name: &str) -> Option<usize> {
        let choices = || [name].into_iter().chain(name.split('|'));
        let found = || choices().filter_map(|choice| self.find_one(choice));
        let signal = found().find(|&position| self.channels[position].role.is_signal());
        signal.or_else(|| found().next())
    }

    pub(crate) fn find_one(&self, wanted: &str) -> Option<usize> {
        let wanted = wanted.trim().to_lowercase();
        let is_signal = |position: &usize| self.channels[*position].role.is_signal();
        let positions = 0..self.channels.len();
        if wanted == "*" {
            let mut signals = positions.filter(|at| is_signal(at) || self.channels.len() == 1);
            return signals.next().filter(|_| signals.next().is_none());
        }
        let start = wanted.strip_suffix('*');
        let mut exact = positions.filter(|&position| {
            let name = self.channels[position].name.to_lowercase();
            name == wanted || start.is_some_and(|start| name.starts_with(start))
        });
        let best = exact.clone().find(is_signal).or_else(|| exact.next());
        best.or_else(|| self.find_by_plain_name(&wanted))
    }

    /// The position of the only channel that has the same plain name as `wanted`, and does not name
    /// another kind of signal. Gives `None` if there are several.
    fn find_by_plain_name(&self, wanted: &str) -> Option<usize> {
        let plain = ChannelInfo::plain_name(wanted);
        let kind_of =
            |name: &str| KINDS.iter().position(|kind| name.to_lowercase().starts_with(kind));
        let mut alike = Vec::new();
        for (position, channel) in self.channels.iter().enumerate() {
            let kinds_agree = match (kind_of(&channel.name), kind_of(wanted)) {
                (Some(kind), Some(wanted_kind)) => kind == wanted_kind,
                _ => true,
            };
            if kinds_agree && ChannelInfo::plain_name(&channel.name) == plain {
                alike.push(position);
            }
        }
        if let [only] = alike[..] { Some(only) } else { None }
    }

    /// Whether `channel` is among those that the recording is of. Where roles are stated, the EOG or
    /// EMG beside EEG is not.
    pub fn is_main(&self, channel: &ChannelInfo) -> bool {
        if !channel.role.is_signal() {
            return self.channels.len() == 1 && channel.role != ChannelRole::Bad;
        }
        let outranks = |other: &ChannelInfo| other.role.rank() < channel.role.rank();
        !self.states_roles
            || channel.role == ChannelRole::Unknown
            || !self.channels.iter().any(outranks)
    }

    /// The channels' names.
    pub fn names(&self) -> Vec<String> {
        self.channels.iter().map(|channel| channel.name.clone()).collect()
    }
}
