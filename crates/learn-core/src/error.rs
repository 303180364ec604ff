/// Why a table, a fit or a prediction failed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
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
        /// Its row, from zero.
        row: usize,
        /// Its column, from zero.
        column: usize,
    },
    /// A class that was asked for does not occur.
    #[error("there is no class `{class}`; the classes are {known}")]
    UnknownClass {
        /// The class asked for.
        class: String,
        /// Those that occur.
        known: String,
    },
    /// The data cannot support what was asked. The text says what to change.
    #[error("{0}")]
    Unsuitable(String),
    /// A model that was loaded contradicts itself.
    #[error("the model's {0} are inconsistent; train it again")]
    Damaged(&'static str),
}

impl Error {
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
