//! Whether labels are classes or numbers.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Categories, Error};

/// Up to this many different numbers can be a scale's grades, or codes for classes.
pub const MAX_GRADES: usize = 10;

/// What labels are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// Each label names one of several classes, which have no order.
    Classes,
    /// Each label is a measurement.
    Numbers,
}

impl FromStr for Task {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "classes" => Ok(Self::Classes),
            "numbers" => Ok(Self::Numbers),
            _ => Err(Error::Setting {
                name: "the task",
                value: text.into(),
                allowed: "classes or numbers".into(),
            }),
        }
    }
}

impl Task {
    /// What a model that has these `classes` predicts. A model of numbers has none.
    pub fn of_model(classes: &[String]) -> Self {
        if classes.is_empty() { Self::Numbers } else { Self::Classes }
    }

    /// The error for a learner of this `kind` that cannot learn such labels.
    pub fn refused_by(self, kind: &'static str) -> Error {
        Error::WrongLearner {
            kind,
            task: match self {
                Self::Classes => "classes",
                Self::Numbers => "numbers",
            },
        }
    }

    /// Fails if the labels are numbers, since `what` needs classes.
    pub fn check_has_classes(self, what: &'static str) -> Result<(), Error> {
        match self {
            Self::Classes => Ok(()),
            Self::Numbers => Err(Error::NeedsClasses(what)),
        }
    }
}

/// The number that `text` is, with a decimal point or a decimal comma.
pub(crate) fn number(text: &str) -> Option<f64> {
    let plain = text.trim().trim_end_matches(['%', ' ']).replace(',', ".").replace('−', "-");
    plain.parse().ok().filter(|value: &f64| value.abs() < crate::matrix::LARGEST)
}

/// Whether the comma in a number such as `1,250` could mark thousands.
fn may_have_thousands(text: &str) -> bool {
    let Some((whole, rest)) = text.trim().trim_start_matches('-').split_once(',') else {
        return false;
    };
    (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3
}

/// A number such as −999 among the `distinct` ones, if it lies so far from the rest that it can only mean "missing".
fn code_for_missing(distinct: &[f64]) -> Option<f64> {
    const CODES: [f64; 5] = [88.0, 99.0, 888.0, 999.0, 9999.0];
    let (codes, rest): (Vec<f64>, Vec<f64>) =
        distinct.iter().partition(|value| CODES.contains(&value.abs()));
    let low = rest.iter().copied().fold(f64::INFINITY, f64::min);
    let high = rest.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    codes
        .into_iter()
        .find(|code| high > low && f64::max(code - high, low - code) > 2.0 * (high - low))
}

impl Categories {
    fn known_names(&self) -> impl Iterator<Item = &String> {
        self.names().iter().filter(|name| !name.is_empty())
    }

    /// What these labels are, if nobody says. Decimals are numbers, and words are classes.
    ///
    /// Many whole numbers could be either. They are refused if they `are_listed` in a manifest or a table, or
    /// if most stand alone. Elsewhere, as in the names of folders, they are classes.
    pub fn task(&self, are_listed: bool) -> Result<Task, Error> {
        let numbers = Vec::from_iter(self.known_names().filter_map(|name| number(name)));
        let words = self.known_names().count() - numbers.len();
        let are_many = numbers.len() > MAX_GRADES;
        // A stray word among many numbers is a slip, such as `<5`, and no reason to make classes of them.
        let are_all_but_slips = words == 0 || are_many && 5 * words <= numbers.len();
        if !are_all_but_slips {
            return Ok(Task::Classes);
        }
        if numbers.iter().any(|value| value.fract() != 0.0) {
            return Ok(Task::Numbers);
        }
        if are_many && are_listed || self.are_measurements() {
            return Err(Error::AmbiguousTask(numbers.len()));
        }
        Ok(Task::Classes)
    }

    /// Whether the names are many different numbers, most of which are too rare to be a class.
    pub fn are_measurements(&self) -> bool {
        let count = self.names().len();
        let rare = self.counts().into_iter().filter(|&rows| rows < 3).count();
        count > MAX_GRADES
            && 2 * rare > count
            && self.names().iter().all(|name| number(name).is_some())
    }

    /// Each row's name as a number, or NaN if it is unknown.
    pub fn numbers(&self) -> Result<Vec<f64>, Error> {
        let with_commas = Vec::from_iter(self.known_names().filter(|name| name.contains(',')));
        if let Some(&first) = with_commas.first()
            && with_commas.iter().all(|name| may_have_thousands(name))
        {
            return Err(Error::AmbiguousComma(first.clone()));
        }
        let mut by_code = Vec::new();
        for name in self.names() {
            let unknown = name.is_empty().then_some(f64::NAN);
            by_code.push(unknown.or(number(name)).ok_or_else(|| Error::NotANumber(name.clone()))?);
        }
        if let Some(code) = code_for_missing(&by_code) {
            return Err(Error::CodeForMissing(code));
        }
        Ok(self.codes().iter().map(|&code| by_code[code]).collect())
    }
}
