/// Why a table, a fit or a prediction failed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text does not say how to bin labels.
    #[error(
        "`{0}` is neither a number of bins from 2 to 100, nor ascending edges such as at:10,20"
    )]
    Bins(String),
    /// This label was to be binned, or taken as a number.
    #[error("the label `{0}` is not a number; correct it, or leave its row out")]
    NotANumber(String),
    /// A label's comma could mark thousands or decimals.
    #[error(
        "the comma in the label `{0}` could mark thousands or decimals; write it without a comma"
    )]
    AmbiguousComma(String),
    /// This label lies far from all others, and is a usual code for a missing one.
    #[error(
        "the label {0} lies far from all others, and looks like a code for a missing one; empty those cells, or leave their rows out"
    )]
    CodeForMissing(f64),
    /// The labels are this many different whole numbers.
    #[error(
        "the labels are {0} different whole numbers, which could be measurements or codes for classes; say which"
    )]
    AmbiguousTask(usize),
    /// This was asked for with labels that are numbers.
    #[error(
        "{0} needs classes, and these labels are numbers; leave it out, or put the labels in bins"
    )]
    NeedsClasses(&'static str),
    /// A learner was given labels of the other kind.
    #[error(
        "`{kind}` cannot learn {task}, which these labels are taken to be; choose another learner, such as forest"
    )]
    WrongLearner {
        /// The learner's name in a recipe.
        kind: &'static str,
        /// What the labels are: `classes` or `numbers`.
        task: &'static str,
    },
    /// Nothing that is known of the rows has this name.
    #[error("there is no column `{name}`; the manifest or table has {}", if known.is_empty() { "no spare ones".into() } else { known.iter().take(30).cloned().collect::<Vec<_>>().join(", ") })]
    NoAttribute {
        /// The name given.
        name: String,
        /// The names that there are.
        known: Vec<String>,
    },
    /// A target was named for recordings that no manifest lists.
    #[error(
        "`{0}` can name only a column of a manifest or a feature table. In a signal's own file, call the labels' column `label`, so that it is no channel"
    )]
    TargetOfRecordings(String),
    /// Two sizes that must agree do not.
    #[error("expected {expected} {what}, but found {found}")]
    Shape {
        /// What was counted.
        what: &'static str,
        /// The count needed.
        expected: usize,
        /// The count given.
        found: usize,
    },
    /// A setting is outside its range.
    #[error("{name} is {value}, but must be {allowed}")]
    Setting {
        /// The setting's name.
        name: &'static str,
        /// The value given.
        value: String,
        /// The values allowed.
        allowed: String,
    },
    /// A value is NaN, infinite, or too large to square.
    #[error("the value in row {}, column {} is not a finite number under 1e150", row + 1, column + 1)]
    NotFinite {
        /// The value's row, from zero.
        row: usize,
        /// The value's column, from zero.
        column: usize,
    },
    /// A class that was asked for does not occur.
    #[error("there is no class `{class}`; {}", describe_classes(known))]
    UnknownClass {
        /// The class asked for.
        class: String,
        /// The classes that occur.
        known: Vec<String>,
    },
    /// Two single letters differ only in case, which some coding schemes tell apart.
    #[error(
        "`{0}` and `{1}` may be one name or two; spell them alike, or give them names that differ \
         in more than case"
    )]
    AmbiguousNames(String, String),
    /// Two columns have this name.
    #[error("two columns are called `{0}`; rename or remove one")]
    RepeatedColumn(String),
    /// A table lacks these columns.
    #[error("the table lacks columns that are needed: {}", crate::list(.0))]
    MissingColumns(Vec<String>),
    /// There are no rows or no columns.
    #[error("there is nothing to learn from: {rows} rows of {columns} columns")]
    Empty {
        /// The number of rows.
        rows: usize,
        /// The number of columns.
        columns: usize,
    },
    /// Every column is constant.
    #[error("no column varies, so there are no components")]
    NoVariation,
    /// The arithmetic of a fit left the range of the numbers, or did not settle.
    #[error("{what} could not be computed; {advice}")]
    Numerical {
        /// What was being computed.
        what: &'static str,
        /// What to change.
        advice: &'static str,
    },
    /// Another crate's solver failed.
    #[error("{name}: {cause}")]
    Solver {
        /// The name of the solver's crate.
        name: &'static str,
        /// The solver's message.
        cause: String,
    },
    /// Per-speaker normalisation met a row that has no subject.
    #[error(
        "per-speaker normalisation needs at least {needed} recordings of each speaker, given \
         together, but some rows have no subject. Name the speakers with a pattern or a manifest's \
         `subject` column"
    )]
    NoSubject {
        /// The number of rows needed of each subject.
        needed: usize,
    },
    /// Per-speaker normalisation has too few rows of one subject.
    #[error(
        "per-speaker normalisation needs at least {needed} recordings or separate windows of each \
         speaker, given together, with a mix of classes like that in training, but subject \
         {subject} has only {found}"
    )]
    TooFewRows {
        /// The subject.
        subject: String,
        /// The subject's number of rows.
        found: usize,
        /// The number needed.
        needed: usize,
    },
    /// A table has no columns of the modality with this name.
    #[error(
        "the table has no columns of `{0}`; a modality's columns start with its name and a colon, \
         or come from a table given as NAME=TABLE"
    )]
    NoModality(String),
    /// These columns are of no modality.
    #[error("these columns belong to none of the recipe's modalities: {}; add one, or remove them", crate::list(.0))]
    StrayColumns(Vec<String>),
    /// A table that is to be joined has one id in several rows.
    #[error(
        "`{modality}` has several rows for `{id}`, so they cannot be paired; give each row its own id"
    )]
    RepeatedId {
        /// The id.
        id: String,
        /// The table's modality.
        modality: String,
    },
    /// Tables that are to be joined differ on a row's label or subject.
    #[error("the {what} of `{id}` is `{}` in one modality and `{}` in another; correct one, or the ids", names[0], names[1])]
    Disagreement {
        /// The row's id.
        id: String,
        /// `label` or `subject`.
        what: &'static str,
        /// The two labels or subjects that differ.
        names: [String; 2],
    },
    /// Stacking or concatenation has no rows to learn from.
    #[error(
        "this fusion needs training rows that have every modality, and stacking needs them of two \
         subjects or more; use the product"
    )]
    NothingToJoin,
    /// A threshold was asked for without its class or its rate, or with two rates.
    #[error("a threshold needs a positive class, and either a sensitivity or a specificity")]
    IncompleteGoal,
    /// A threshold was asked for, and no row of the kind that sets it could be held out.
    #[error(
        "a threshold for `{0}` is chosen on held-out training subjects, and too few have that class, or \
         lack it; record at least two people of each kind"
    )]
    NothingToSetThreshold(String),
    /// Some of the classes were chosen for a model whose threshold is for this class.
    #[error(
        "this model's threshold for `{0}` was chosen among all its classes, and does not hold among \
         fewer; keep them all, or train a model of those that you want"
    )]
    ThresholdAmongFewer(String),
    /// A model that an earlier release trained was asked to explain itself.
    #[error(
        "this model does not know its classes' usual values, which an explanation needs; train it again with this release"
    )]
    NoUsualValues,
    /// One modality's learner failed.
    #[error("in `{name}`, {cause}")]
    InModality {
        /// The modality.
        name: String,
        /// How it failed.
        cause: Box<Error>,
    },
    /// A model that was loaded contradicts itself.
    #[error("the model's {0} are inconsistent; train it again")]
    Damaged(&'static str),
    /// The work was asked to stop.
    #[error(transparent)]
    Halted(#[from] halt::Halted),
}

fn describe_classes(classes: &[String]) -> String {
    if classes.is_empty() {
        return "there are no labels".into();
    }
    format!("the classes are {}", classes.join(", "))
}

impl Error {
    /// Attributes this error to the modality with this `name`.
    pub fn in_modality(self, name: &str) -> Self {
        if name.is_empty() {
            return self;
        }
        Self::InModality { name: name.into(), cause: Box::new(self) }
    }

    /// Returns [`Error::Setting`] unless `valid` holds.
    pub fn require(
        valid: bool,
        name: &'static str,
        value: impl ToString,
        allowed: impl ToString,
    ) -> Result<(), Self> {
        if valid {
            return Ok(());
        }
        Err(Self::Setting { name, value: value.to_string(), allowed: allowed.to_string() })
    }

    /// Returns [`Error::Setting`] unless `value` is a finite number above zero.
    pub fn require_positive(name: &'static str, value: f64) -> Result<(), Self> {
        Self::require(value > 0.0 && value.is_finite(), name, value, "above 0")
    }

    /// Returns [`Error::Setting`] unless `value` is from 1 to `most`.
    pub fn require_count(name: &'static str, value: usize, most: usize) -> Result<(), Self> {
        Self::require((1..=most).contains(&value), name, value, format_args!("from 1 to {most}"))
    }

    /// Returns [`Error::Shape`] unless the counts agree.
    pub fn same_size(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Shape { what, expected, found }) }
    }

    /// Returns [`Error::Damaged`] unless `consistent` holds.
    pub fn intact(consistent: bool, parts: &'static str) -> Result<(), Self> {
        if consistent { Ok(()) } else { Err(Self::Damaged(parts)) }
    }
}
