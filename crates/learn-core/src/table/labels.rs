//! Which column holds a table's labels, and whether they are classes or numbers.

use super::FeatureTable;
use crate::{Categories, Error, Task, name_key};

impl FeatureTable {
    /// Gives each row a number as its label, or NaN if it has none.
    ///
    /// The [classes](Self::labels) then are the [strata](Categories::strata_of) of those. Folds are dealt by
    /// them, and the audit looks for what gives them away.
    pub fn with_numbers(self, numbers: Vec<f64>) -> Result<Self, Error> {
        crate::matrix::check_or_missing(
            ndarray::aview1(&numbers).insert_axis(ndarray::Axis(1)),
            1,
        )?;
        let mut table = self.with_labels(Categories::strata_of(&numbers))?;
        table.rows.numbers = Some(numbers);
        Ok(table)
    }

    /// Takes the labels' names as numbers, if that is the `task`.
    pub fn with_task(self, task: Task) -> Result<Self, Error> {
        match (self.labels(), self.task(), task) {
            (Some(labels), Task::Classes, Task::Numbers) => {
                let numbers = labels.numbers()?;
                self.with_numbers(numbers)
            }
            _ => Ok(self),
        }
    }

    /// What its labels are.
    pub fn task(&self) -> Task {
        if self.rows.numbers.is_some() { Task::Numbers } else { Task::Classes }
    }

    /// Each row's label, if the labels are numbers.
    pub fn numbers(&self) -> Option<&[f64]> {
        self.rows.numbers.as_deref()
    }

    /// Each row's class or number, as text. It is empty if unknown.
    pub fn label_texts(&self) -> Vec<String> {
        let text = |value: &f64| if value.is_nan() { String::new() } else { value.to_string() };
        match self.numbers() {
            Some(numbers) => numbers.iter().map(text).collect(),
            None => self.or_unknown(self.labels()).into_iter().map(String::from).collect(),
        }
    }

    /// Gives each row the label of its row among `donors`. Panics unless each is within the table.
    pub fn with_labels_of_rows(self, donors: &[usize]) -> Result<Self, Error> {
        if let Some(numbers) = self.numbers() {
            let moved = donors.iter().map(|&row| numbers[row]).collect();
            return self.with_numbers(moved);
        }
        let Some(labels) = self.labels() else { return Ok(self) };
        let codes = donors.iter().map(|&row| labels.codes()[row]).collect();
        let moved = Categories::among_names(labels.names(), codes);
        self.with_labels(moved)
    }

    /// Takes the labels from the feature or the attribute with this `name`, which is then neither. Any earlier
    /// labels stay as the attribute `label`.
    pub fn with_target(self, name: &str) -> Result<Self, Error> {
        let mut table = self.with_column_as_attribute(name)?;
        let is_named = |attribute: &&String| name_key(attribute) == name_key(name);
        let Some(found) = table.rows.attributes.keys().find(is_named).cloned() else {
            let known = table.rows.attributes.keys().chain(&table.columns).cloned().collect();
            return Err(Error::NoAttribute { name: name.into(), known });
        };
        let cells = table.rows.attributes.remove(&found);
        let known = |cell| if cell == "NaN" { "" } else { cell };
        let labels = Categories::new(table.or_unknown(cells.as_ref()).into_iter().map(known));
        if let Some(earlier) = table.rows.labels.take() {
            table = table.with_attribute("label", earlier)?;
        }
        table.rows.target = Some(found);
        table.without_column(name)?.with_labels(labels)
    }

    /// Says what the column that its labels were taken from was called.
    pub fn with_target_name(mut self, name: Option<String>) -> Self {
        self.rows.target = name;
        self
    }

    /// The name of the column that was [taken as the labels](Self::with_target), if one was.
    pub fn target(&self) -> Option<&str> {
        self.rows.target.as_deref()
    }
}
