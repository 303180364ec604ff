use std::collections::HashMap;

use ndarray::{Array2, ArrayView2, Axis};

use crate::{Categories, Error, matrix};

/// A matrix of finite values, with a name for each row and column, and optional labels and subjects.
#[derive(Debug, Clone, PartialEq)]
pub struct FeatureTable {
    ids: Vec<String>,
    columns: Vec<String>,
    values: Array2<f64>,
    labels: Option<Categories>,
    subjects: Option<Categories>,
}

impl FeatureTable {
    /// In an id, what follows this names a window of the recording that comes before it.
    const WINDOW_MARK: &str = "#t=";

    /// The id of a window of `recording`, from its start and end in seconds.
    pub fn window_id(recording: &str, seconds: std::ops::Range<f64>) -> String {
        format!("{recording}{}{:.3},{:.3}", Self::WINDOW_MARK, seconds.start, seconds.end)
    }

    /// The recording that an id names, and the window of it, if any.
    pub fn split_id(id: &str) -> (&str, Option<std::ops::Range<f64>>) {
        let Some((recording, window)) = id.rsplit_once(Self::WINDOW_MARK) else {
            return (id, None);
        };
        let span = window
            .split_once(',')
            .and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
        (recording, span)
    }

    /// Checks that the sizes agree and every value is finite.
    pub fn new(ids: Vec<String>, columns: Vec<String>, values: Array2<f64>) -> Result<Self, Error> {
        Error::same_size("ids", values.nrows(), ids.len())?;
        matrix::check(values.view(), columns.len())?;
        Ok(Self { ids, columns, values, labels: None, subjects: None })
    }

    /// The rows of several tables with the same columns, one table after another.
    pub fn concatenate(tables: &[&Self]) -> Result<Self, Error> {
        let columns = tables.first().map_or(&[][..], |first| &first.columns);
        Error::require(
            tables.iter().all(|table| table.columns == columns),
            "the set of columns",
            "not the same in every table",
            "the same",
        )?;
        let values = ndarray::concatenate(
            Axis(0),
            &Vec::from_iter(tables.iter().map(|table| table.values())),
        )
        .unwrap_or_default();
        let names = |of: fn(&Self) -> Option<&Categories>| {
            Categories::new(tables.iter().flat_map(|table| table.or_unknown(of(table))))
        };
        let ids = tables.iter().flat_map(|table| table.ids.clone()).collect();
        Self::new(ids, columns.to_vec(), values)?
            .with_labels(names(Self::labels))?
            .with_subjects(names(Self::subjects))
    }

    /// Each row's name among `names`, which are this table's labels or subjects. An unknown one is empty.
    pub fn or_unknown<'a>(&self, names: Option<&'a Categories>) -> Vec<&'a str> {
        names.map_or_else(|| vec![""; self.ids.len()], |names| names.rows().collect())
    }

    /// The named columns alone, in that order. The error lists those that it lacks.
    pub fn select<'a>(&self, columns: &'a [String]) -> Result<Self, Vec<&'a String>> {
        let positions: HashMap<&String, usize> = self.columns.iter().zip(0..).collect();
        let order: Option<Vec<usize>> =
            columns.iter().map(|name| positions.get(name).copied()).collect();
        let order = order.ok_or_else(|| {
            Vec::from_iter(columns.iter().filter(|name| !positions.contains_key(name)))
        })?;
        Ok(Self {
            columns: columns.to_vec(),
            values: self.values.select(Axis(1), &order),
            ids: self.ids.clone(),
            labels: self.labels.clone(),
            subjects: self.subjects.clone(),
        })
    }

    /// Replaces the values by as many others.
    pub fn with_values(self, values: Array2<f64>) -> Result<Self, Error> {
        Ok(Self {
            labels: self.labels,
            subjects: self.subjects,
            ..Self::new(self.ids, self.columns, values)?
        })
    }

    /// Puts `prefix` before each id.
    pub fn with_id_prefix(mut self, prefix: &str) -> Self {
        self.ids.iter_mut().for_each(|id| id.insert_str(0, prefix));
        self
    }

    /// Gives each row a class. If every name is empty, the table stays unlabelled.
    pub fn with_labels(mut self, labels: Categories) -> Result<Self, Error> {
        self.labels = self.known("labels", labels)?;
        Ok(self)
    }

    /// Gives each row a subject. If every name is empty, the subjects stay unknown.
    pub fn with_subjects(mut self, subjects: Categories) -> Result<Self, Error> {
        self.subjects = self.known("subjects", subjects)?;
        Ok(self)
    }

    fn known(&self, what: &'static str, names: Categories) -> Result<Option<Categories>, Error> {
        Error::same_size(what, self.ids.len(), names.codes().len())?;
        Ok(names.names().iter().any(|name| !name.is_empty()).then_some(names))
    }

    /// The rows' names.
    pub fn ids(&self) -> &[String] {
        &self.ids
    }

    /// The columns' names.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The values, a row for each id.
    pub fn values(&self) -> ArrayView2<'_, f64> {
        self.values.view()
    }

    /// The classes, if any row has one.
    pub fn labels(&self) -> Option<&Categories> {
        self.labels.as_ref()
    }

    /// The subjects, if any row has one.
    pub fn subjects(&self) -> Option<&Categories> {
        self.subjects.as_ref()
    }

    /// The rows for which `keep` holds, given each row's number.
    pub fn filter(&self, keep: impl Fn(usize) -> bool) -> Self {
        let rows: Vec<usize> = (0..self.ids.len()).filter(|&row| keep(row)).collect();
        let names = |all: &Option<Categories>| {
            let all = all.as_ref()?;
            Some(Categories::new(rows.iter().map(|&row| &all.names()[all.codes()[row]])))
        };
        Self {
            ids: rows.iter().map(|&row| self.ids[row].clone()).collect(),
            columns: self.columns.clone(),
            values: self.values.select(Axis(0), &rows),
            labels: names(&self.labels),
            subjects: names(&self.subjects),
        }
    }

    /// The recording that each row comes from: its id, less any window.
    pub fn recordings(&self) -> Categories {
        Categories::new(self.ids.iter().map(|id| Self::split_id(id).0))
    }

    /// For each row, the first row that has the same values: itself, unless it is a copy.
    pub fn originals(&self) -> Vec<usize> {
        let mut first = HashMap::new();
        let rows = self.values.rows().into_iter().enumerate();
        // Adding zero makes −0 and 0 the same.
        rows.map(|(row, values)| *first.entry(values.mapv(|v| (v + 0.0).to_bits())).or_insert(row))
            .collect()
    }

    /// For each row, a code that it shares with the rest of its recording and with any copy of
    /// that recording. Codes follow the order of the ids, not of the rows.
    pub fn units(&self) -> Vec<usize> {
        let recordings = self.recordings();
        let mut contents = vec![Vec::new(); recordings.names().len()];
        for (&recording, original) in recordings.codes().iter().zip(self.originals()) {
            contents[recording].push(original);
        }
        let mut first = HashMap::new();
        let unit: Vec<usize> = contents
            .iter()
            .zip(0..)
            .map(|(rows, code)| *first.entry(rows).or_insert(code))
            .collect();
        recordings.codes().iter().map(|&recording| unit[recording]).collect()
    }
}
