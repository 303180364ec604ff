//! A fitted classifier applied to the rows of a table.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{
    Categories, Code, Error, FeatureTable, Finding, Predict, Ranges, RowKey, list, matrix,
};

/// A fitted classifier that knows the names of its columns and classes.
#[derive(Debug, Clone, PartialEq)]
pub struct Trained<P> {
    /// The classes, in the order of the probabilities.
    pub classes: Vec<String>,
    /// The features that it takes.
    pub columns: Vec<String>,
    /// Their ranges in training.
    pub ranges: Ranges,
    /// What was fitted.
    pub parameters: P,
}

impl<P: Predict> Trained<P> {
    /// Classifies each row. Columns are matched by name, and any others are passed over.
    pub fn decide(&self, table: &FeatureTable) -> Result<Decisions, Error> {
        let table = table.select(&self.columns)?;
        let values = table.values();
        let probabilities = self.parameters.probabilities(values)?;
        let are_sound = matrix::check(probabilities.view(), self.classes.len()).is_ok();
        Error::intact(are_sound && !self.classes.is_empty(), "classes and parameters")?;

        let mut rows = Vec::with_capacity(values.nrows());
        for (row, (key, probabilities)) in table.keys().zip(probabilities.rows()).enumerate() {
            rows.push(Decision {
                id: table.ids()[row].clone(),
                key,
                class: matrix::argmax(probabilities.iter().copied()),
                probabilities: probabilities.to_vec(),
                unfamiliar: self.ranges.excludes(values.row(row)),
            });
        }
        Ok(Decisions { classes: self.classes.clone(), rows })
    }
}

/// What a model says about one row.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// The row's id.
    pub id: String,
    /// Where the row comes from.
    pub key: RowKey,
    /// The most probable class, as a position among the model's.
    pub class: usize,
    /// The probability of each class.
    pub probabilities: Vec<f64>,
    /// Whether many of its features lie outside their range in training.
    pub unfamiliar: bool,
}

/// What a model says about some rows.
///
/// It serialises as a list of `id`, `label` and `probabilities` by class. A window also has its
/// `recording`, `start` and `end`.
#[derive(Debug, Clone, PartialEq)]
pub struct Decisions {
    /// The model's classes.
    pub classes: Vec<String>,
    /// A decision for each row.
    pub rows: Vec<Decision>,
}

impl Decisions {
    /// Leaves only `classes` to choose among, with their probabilities scaled to sum to 1. With
    /// none named, nothing changes.
    pub fn restrict(&mut self, classes: &[String]) -> Result<(), Error> {
        let is_kept = Categories::new(&self.classes).among(classes)?;
        if !is_kept.contains(&false) {
            return Ok(());
        }
        for Decision { class, probabilities, .. } in &mut self.rows {
            for (probability, &is_kept) in probabilities.iter_mut().zip(&is_kept) {
                *probability = if is_kept { probability.max(f64::MIN_POSITIVE) } else { 0.0 };
            }
            let total: f64 = probabilities.iter().sum();
            for probability in probabilities.iter_mut() {
                *probability /= total;
            }
            *class = matrix::argmax(probabilities.iter().copied());
        }
        Ok(())
    }

    /// A warning about the rows that are unfamiliar, if any are.
    pub fn unfamiliar(&self) -> Option<Finding> {
        let ids: Vec<_> =
            self.rows.iter().filter(|row| row.unfamiliar).map(|row| &row.id).collect();
        let message = format!(
            "Unlike the training data, with many features outside its range: {} of {} ({}). Do not \
             trust their labels. Check the level, units and equipment, and that they are not pauses.",
            ids.len(),
            self.rows.len(),
            list(&ids)
        );
        (!ids.is_empty()).then(|| Finding::new(Code::Unfamiliar, message))
    }
}

impl Serialize for Decisions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let named = |decision| Named { decision, classes: &self.classes };
        serializer.collect_seq(self.rows.iter().map(named))
    }
}

/// A decision, with the names of its classes.
struct Named<'a> {
    decision: &'a Decision,
    classes: &'a [String],
}

/// Probabilities by the names of their classes.
struct ByClass<'a>(&'a Named<'a>);

impl Serialize for ByClass<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.classes.iter().zip(&self.0.decision.probabilities))
    }
}

/// Rounds exactly as an id does, so that the two never disagree.
fn to_milliseconds(seconds: f64) -> f64 {
    format!("{seconds:.3}").parse().unwrap_or(seconds)
}

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Decision { id, key, class, unfamiliar, .. } = self.decision;
        let mut entry = serializer.serialize_map(None)?;
        entry.serialize_entry("id", id)?;
        entry.serialize_entry("label", &self.classes.get(*class))?;
        entry.serialize_entry("probabilities", &ByClass(self))?;
        if let Some(span) = &key.span {
            entry.serialize_entry("recording", &key.recording)?;
            entry.serialize_entry("start", &to_milliseconds(span.start))?;
            entry.serialize_entry("end", &to_milliseconds(span.end))?;
        }
        if *unfamiliar {
            entry.serialize_entry("unfamiliar", &true)?;
        }
        entry.end()
    }
}
