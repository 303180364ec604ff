use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// How much a [`Finding`] bears on a score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// The finding says how the data was read or the score was made.
    Note,
    /// The score may not mean what a reader would take it to.
    Warning,
    /// The score may be inflated.
    Critical,
}

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal, $severity:ident;)*) => {
        /// The kind of a [`Finding`]. Its name, such as `order-leak`, never changes.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])* #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            /// The code's name in results.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity,)* }
            }
        }
    };
}

codes! {
    /// Features depend on a row's position in the table.
    OrderLeak = "order-leak", Critical;
    /// A column is a code for the label or the subject.
    LabelInFeatures = "label-in-features", Critical;
    /// One feature follows a label that is a number so closely that it may be a second score.
    CloseFeature = "close-feature", Warning;
    /// Some labels are what a model predicted.
    PredictedLabels = "predicted-labels", Critical;
    /// Some rows were interpolated between others.
    MadeUpRows = "made-up-rows", Critical;
    /// Some recordings are altered copies of others, and were kept with them.
    NearDuplicates = "near-duplicates", Warning;
    /// Many recordings have an altered copy under another subject, so some were probably missed.
    ScatteredCopies = "scattered-copies", Critical;
    /// Neighbouring rows are alike, though each was measured alone.
    AlikeNeighbours = "alike-neighbours", Critical;
    /// Some rows are exactly the same.
    Duplicates = "duplicates", Warning;
    /// Some subjects are on both sides of the split.
    SubjectOverlap = "subject-overlap", Critical;
    /// A saved model is scored on rows that it was trained on.
    TrainingRows = "training-rows", Critical;
    /// A saved model is scored on people whom it was trained on.
    TrainingPeople = "training-people", Critical;
    /// The score is higher with recordings shuffled than with subjects held out.
    SplitGap = "split-gap", Note;
    /// The subject alone predicts the label.
    LabelFromSubject = "label-from-subject", Warning;
    /// The recording's duration alone predicts the label.
    LabelFromDuration = "label-from-duration", Critical;
    /// The file's rate alone predicts the label.
    LabelFromRate = "label-from-rate", Critical;
    /// The sound's level alone predicts the label.
    LabelFromLevel = "label-from-level", Critical;
    /// The level of its background alone predicts the label.
    LabelFromNoise = "label-from-noise", Critical;
    /// The time at which a row was recorded gives its label away.
    LabelFromTime = "label-from-time", Critical;
    /// A session, a file, a corpus or a column such as `site` gives the label away under the split.
    LabelFromFactor = "label-from-factor", Critical;
    /// The classes are uneven over a factor's groups, though the score does not rest on that.
UnevenClasses = "uneven-classes", Warning;
/// Everyone's sessions have the classes in one order.
    LabelFromOrder = "label-from-order", Warning;
    /// Which values or modalities a row lacks alone predicts the label.
    LabelFromMissing = "label-from-missing", Critical;
    /// A recording is on both sides of a split, and its rows share values through rolling means.
    ContextOverlap = "context-overlap", Critical;
    /// Decisions were smoothed within stretches whose ends the labels had set.
    SmoothedWithinLabels = "smoothed-within-labels", Critical;
    /// Each person was scored by a model of their own.
    WithinSubject = "within-subject", Warning;
    /// No subject is known.
    NoSubjects = "no-subjects", Critical;
    /// Every row is from one subject.
    OneSubject = "one-subject", Warning;
    /// Subjects were guessed from the paths.
    AssumedSubjects = "assumed-subjects", Critical;
    /// A class has fewer members than there are folds.
    SmallClass = "small-class", Warning;
    /// A class lies within one fold.
    UnsplitClass = "unsplit-class", Warning;
    /// The score is the best of a ranking.
    BestOfSeveral = "best-of-several", Critical;
    /// A check could not be made.
    NotChecked = "not-checked", Warning;
    /// Some recordings or windows were left out.
    Skipped = "skipped", Warning;
    /// Some rows to be classified are unlike the training data.
    Unfamiliar = "unfamiliar", Warning;
    /// The rows to be classified are, taken together, shifted from the training data.
    Shifted = "shifted", Warning;
    /// A threshold may not give the sensitivity or the specificity that it was chosen for.
    Threshold = "threshold", Warning;
    /// Intervals were set on too few people to hold for new ones.
    FewPeople = "few-people", Warning;
    /// Each speaker's rows were scaled by their own statistics.
    PerSpeaker = "per-speaker", Warning;
    /// A model was adapted to each person, or could not be.
    Adapted = "adapted", Warning;
    /// Some rows lack a modality, and are classified from the rest.
    LackingModality = "lacking-modality", Warning;
    /// Two corpora differ in classes, or share names or rows.
    CrossCorpus = "cross-corpus", Warning;
    /// Long wake around some nights was left out.
    TrimmedWake = "trimmed-wake", Note;
    /// A split file lists absent subjects, or tests several folds.
    GivenSplit = "given-split", Note;
    /// Some or all of the degraded copies that a recipe asks for are missing.
    Augmentation = "augmentation", Note;
    /// A column has one value throughout.
    ConstantColumn = "constant-column", Note;
    /// Some of a table's cells hold no value.
    MissingValues = "missing-values", Note;
    /// Several spellings were read as one name.
    MergedNames = "merged-names", Note;
    /// Something was set aside or assumed in reading a table.
    Table = "table", Note;
    /// Something was set aside or assumed in listing a corpus.
    Listing = "listing", Note;
    /// Something was set aside or assumed in reading a recording.
    Recording = "recording", Note;
    /// Something was assumed about who speaks in a conversation.
    Speakers = "speakers", Warning;
    /// Some channels are not measured.
    Channels = "channels", Note;
}

impl Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Something that a reader of a score should know.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of finding.
    pub code: Code,
    /// How much it bears on the score.
    pub severity: Severity,
    /// What was seen, why it matters and what to do.
    pub message: String,
    /// The message of each finding that this one stands for, if they are more than its message
    /// shows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
}

impl Finding {
    /// A finding with the severity of its kind.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, severity: code.severity(), message: message.into(), details: Vec::new() }
    }

    /// Attributes this finding to the modality with this `name`.
    pub fn of_modality(self, name: &str) -> Self {
        if name.is_empty() {
            return self;
        }
        Self { message: format!("For `{name}`: {}", self.message), ..self }
    }
}

/// One finding for each code, with the most severe first.
pub fn tidied(findings: Vec<Finding>) -> Vec<Finding> {
    const SHOWN: usize = 3;
    let mut by_code: BTreeMap<(Reverse<Severity>, Code), Vec<String>> = BTreeMap::new();
    for Finding { code, severity, message, details } in findings {
        let messages = by_code.entry((Reverse(severity), code)).or_default();
        messages.extend(if details.is_empty() { vec![message] } else { details });
    }
    let mut tidied = Vec::new();
    for ((_, code), mut messages) in by_code {
        let mut seen = HashSet::new();
        messages.retain(|message| seen.insert(message.clone()));
        let mut finding = Finding::new(code, messages[..messages.len().min(SHOWN)].join(" "));
        if messages.len() > SHOWN {
            finding.message += &format!(" The JSON result has {} more.", messages.len() - SHOWN);
            finding.details = messages;
        }
        tidied.push(finding);
    }
    tidied
}

/// The first few items, and a count of the rest, for use in a message.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(5).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}
