//! What a channel holds.

/// Words that name a channel of events' codes.
const TRIGGER_WORDS: &str = "trigger triggers trig marker markers markerhardware markervalueint \
    event events status sti stim ttl";
/// Words that name a channel of a device's own state.
const BOOKKEEPING_WORDS: &str = "counter nseq seq sequence packet packetnumber battery batterypercent \
    digital interpolated rssi rawcq headbandon other markerindex markertype datalength \
    datareliability protocolversion unused used";
/// Words that may stand beside those.
const FILLERS: &str = "eeg channel ch code value index type id number no not sample in input line";

/// What a channel holds, which decides whether it is measured unasked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChannelRole {
    /// A signal of which nothing more is known.
    #[default]
    Unknown,
    /// The brain's voltages, on the scalp or within it.
    Eeg,
    /// The brain's magnetic field.
    Meg,
    /// The eyes' movements.
    Eog,
    /// The heart's voltage.
    Ecg,
    /// A muscle's voltage.
    Emg,
    /// An electrode that others are measured against.
    Reference,
    /// A signal that is stated to be of none of those kinds, such as breathing.
    Other,
    /// A port that is saved beside the channels that the device counts, such as an accelerometer.
    Spare,
    /// The codes of events, which could give a label away.
    Trigger,
    /// A device's own state, such as a counter or its battery.
    Bookkeeping,
    /// A channel that is marked as bad.
    Bad,
}

impl ChannelRole {
    /// The guess that a name allows. `Event Marker 2` is a trigger, but not `Stim EMG` or `Marker1 X`.
    pub fn of_name(name: &str) -> Self {
        let name = name.split(['(', '[']).next().unwrap_or_default().to_lowercase();
        let mut words = Vec::from_iter(name.split(|c: char| !c.is_alphabetic()));
        words.retain(|word| !word.is_empty());
        let is_among = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
        let has_any = |list: &str| words.iter().any(|word| is_among(list, word));
        let lists = [TRIGGER_WORDS, BOOKKEEPING_WORDS, FILLERS];
        let are_all_known = words.iter().all(|word| lists.iter().any(|list| is_among(list, word)));
        if are_all_known && has_any(BOOKKEEPING_WORDS) {
            return Self::Bookkeeping;
        }
        if are_all_known && has_any(TRIGGER_WORDS) {
            return Self::Trigger;
        }
        match words.first().copied().unwrap_or_default() {
            // Headsets call the quality of an electrode's contact so.
            "cq" | "hsi" => Self::Bookkeeping,
            kind @ ("eeg" | "eog" | "ecg" | "ekg" | "emg") => Self::of_type(kind),
            _ => Self::Unknown,
        }
    }

    /// The role that a type in BIDS or in MNE stands for, such as `HEOG` or `stim`.
    pub fn of_type(kind: &str) -> Self {
        match &*kind.to_lowercase() {
            "" | "n/a" => Self::Unknown,
            "eeg" | "ecog" | "seeg" | "dbs" | "csd" => Self::Eeg,
            "mag" | "grad" | "megmag" | "meggradaxial" | "meggradplanar" => Self::Meg,
            "eog" | "heog" | "veog" => Self::Eog,
            "ecg" | "ekg" => Self::Ecg,
            "emg" => Self::Emg,
            "ref" => Self::Reference,
            "trig" | "stim" => Self::Trigger,
            "sysclock" | "latency" | "syst" | "chpi" | "ias" | "exci" | "hlu" | "fiterr" => {
                Self::Bookkeeping
            }
            _ => Self::Other,
        }
    }

    /// This guess, overruled by a `stated` role. Converters give the type EEG or MISC to whatever
    /// they do not know, so those do not make a signal of a trigger or of bookkeeping.
    pub fn overruled_by(self, stated: Self) -> Self {
        let is_a_default = matches!(stated, Self::Eeg | Self::Other);
        if stated == Self::Unknown || is_a_default && !self.is_signal() { self } else { stated }
    }

    /// Whether it is a signal of the recording, and fit to be measured.
    pub fn is_signal(self) -> bool {
        !matches!(self, Self::Spare | Self::Trigger | Self::Bookkeeping | Self::Bad)
    }

    /// Its name, as messages give it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "signal",
            Self::Eeg => "EEG",
            Self::Meg => "MEG",
            Self::Eog => "EOG",
            Self::Ecg => "ECG",
            Self::Emg => "EMG",
            Self::Reference => "reference",
            Self::Other => "other",
            Self::Spare => "spare",
            Self::Trigger => "trigger",
            Self::Bookkeeping => "bookkeeping",
            Self::Bad => "bad",
        }
    }

    /// A recording is of its channels that have the lowest rank, and the others accompany those.
    pub(crate) fn rank(self) -> u8 {
        match self {
            Self::Eeg | Self::Meg => 0,
            Self::Eog | Self::Ecg | Self::Emg => 1,
            _ => 2,
        }
    }
}
