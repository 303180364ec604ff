use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis};

use serde::{Deserialize, Serialize};

use crate::degraded::ChangeRows;
use crate::folds::corpus_folds;
use crate::{
    Categories, Degraded, Error, Fold, Modality, Role, Task, deal_folds, matrix, name_key,
};

/// The rows that a learner may see. It owns a copy of them, so no test row is within reach.
#[derive(Debug, Clone)]
pub struct Training {
    values: Array2<f64>,
    /// The classes, or the strata of `numbers`.
    labels: Vec<usize>,
    numbers: Option<Vec<f64>>,
    classes: Arc<[String]>,
    columns: Arc<[String]>,
    groups: Vec<usize>,
    /// A code for each row's corpus.
    corpora: Vec<usize>,
    /// Whether each row was set aside for tuning.
    is_validation: Vec<bool>,
    /// Degraded copies of the rows, which are not rows themselves until they are added.
    copies: Vec<Degraded>,
    seed: u64,
}

impl Training {
    /// The most classes. More usually means that the labels are ids or measurements.
    pub const MAX_CLASSES: usize = 1000;

    /// Takes at least one row and one column of finite values, with a class for each row.
    pub fn new(values: Array2<f64>, labels: &Categories) -> Result<Self, Error> {
        matrix::check(values.view(), values.ncols())?;
        Self::with_missing(values, labels)
    }

    /// Works like [`new`](Self::new), but NaN may stand for a missing value. Give these rows only
    /// to a learner that [takes them](crate::Fit::takes_missing).
    pub fn with_missing(values: Array2<f64>, labels: &Categories) -> Result<Self, Error> {
        matrix::check_or_missing(values.view(), values.ncols())?;
        Error::same_size("labels", values.nrows(), labels.codes().len())?;
        let count = labels.names().len();
        let allowed = format_args!("at most {}; check the labels", Self::MAX_CLASSES);
        Error::require(count <= Self::MAX_CLASSES, "the number of classes", count, allowed)?;
        let groups = (0..values.nrows()).collect();
        Ok(Self {
            values: row_major(values)?,
            labels: labels.codes().to_vec(),
            numbers: None,
            classes: labels.names().into(),
            columns: Arc::default(),
            groups,
            corpora: vec![0; labels.codes().len()],
            is_validation: vec![false; labels.codes().len()],
            copies: Vec::new(),
            seed: 0,
        })
    }

    /// Rows that are all of one class, for steps that use no labels.
    pub fn unlabelled(values: Array2<f64>) -> Result<Self, Error> {
        let labels = Categories::new(vec![""; values.nrows()]);
        Self::new(values, &labels)
    }

    /// Takes rows as [`new`](Self::new) does, with a number as each one's label.
    pub fn of_numbers(values: Array2<f64>, numbers: &[f64]) -> Result<Self, Error> {
        Self::unlabelled(values)?.with_numbers(numbers)
    }

    /// Gives each row a finite number as its label. The [classes](Self::labels) then are the
    /// [strata](Categories::strata_of) of those, which folds are dealt by.
    pub fn with_numbers(self, numbers: &[f64]) -> Result<Self, Error> {
        Error::same_size("labels", self.labels.len(), numbers.len())?;
        matrix::check(ndarray::aview1(numbers).insert_axis(Axis(1)), 1)?;
        let strata = Categories::strata_of(numbers);
        Ok(Self {
            labels: strata.codes().to_vec(),
            numbers: Some(numbers.to_vec()),
            classes: strata.names().into(),
            ..self
        })
    }

    /// Each row's label, if the labels are numbers.
    pub fn numbers(&self) -> Option<&[f64]> {
        self.numbers.as_deref()
    }

    /// What its labels are.
    pub fn task(&self) -> Task {
        if self.numbers.is_some() { Task::Numbers } else { Task::Classes }
    }

    /// The number of columns that a learner of these rows gives: one for each class, or one for the number.
    pub fn outputs(&self) -> usize {
        if self.numbers.is_some() { 1 } else { self.classes.len() }
    }

    /// Rows with the same group stay on one side of every inner split.
    pub fn with_groups(mut self, groups: &[usize]) -> Result<Self, Error> {
        Error::same_size("groups", self.labels.len(), groups.len())?;
        self.groups = groups.to_vec();
        Ok(self)
    }

    /// Says which corpus each row is from, so that [settings are chosen](Self::corpus_folds) for a
    /// corpus that the model has not met.
    pub fn with_corpora(mut self, corpora: &[usize]) -> Result<Self, Error> {
        Error::same_size("corpora", self.labels.len(), corpora.len())?;
        self.corpora = corpora.to_vec();
        Ok(self)
    }

    /// Marks the rows that were set aside for tuning. They then make the only inner fold.
    pub fn with_validation(mut self, is_validation: &[bool]) -> Result<Self, Error> {
        Error::same_size("validation marks", self.labels.len(), is_validation.len())?;
        self.is_validation = is_validation.to_vec();
        Ok(self)
    }

    /// Keeps those of the rows' `degraded` versions that are for training. They follow their sources
    /// into any [`subset`](Self::subset), and no learner sees them before [`augmented`](Self::augmented).
    pub fn with_copies(mut self, degraded: &[Degraded]) -> Result<Self, Error> {
        let copies = degraded.iter().filter(|version| matches!(version.role, Role::Training(_)));
        self.copies = copies.cloned().collect();
        for Degraded { values, .. } in &self.copies {
            Error::same_size("copies", self.labels.len(), values.nrows())?;
            matrix::check_or_missing(values.view(), self.values.ncols())?;
        }
        Ok(self)
    }

    /// How far each copy lies from its source, a row for each.
    pub fn displacements(&self) -> Array2<f64> {
        let mut all = Array2::zeros((0, self.values.ncols()));
        for copy in &self.copies {
            for row in copy.rows() {
                // `with_copies` saw to it that the widths agree.
                let _ = all.push_row((&copy.values.row(row) - &self.values.row(row)).view());
            }
        }
        all
    }

    /// The most copies that a row has.
    pub fn copies_of_each(&self) -> usize {
        self.copies.len()
    }

    /// The rows, and then their copies as rows of their own, each in its source's class and group.
    pub fn augmented(&self) -> Cow<'_, Self> {
        if self.copies.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut sources = Vec::from_iter(0..self.labels.len());
        let mut values = self.values.clone();
        for copy in &self.copies {
            for row in copy.rows() {
                sources.push(row);
                // `with_copies` saw to it that the widths agree.
                let _ = values.push_row(copy.values.row(row));
            }
        }
        Cow::Owned(Self {
            values,
            labels: sources.iter().map(|&row| self.labels[row]).collect(),
            numbers: self.numbers.as_ref().map(|all| sources.iter().map(|&row| all[row]).collect()),
            classes: self.classes.clone(),
            columns: self.columns.clone(),
            groups: sources.iter().map(|&row| self.groups[row]).collect(),
            corpora: sources.iter().map(|&row| self.corpora[row]).collect(),
            is_validation: sources.iter().map(|&row| self.is_validation[row]).collect(),
            copies: Vec::new(),
            seed: self.seed,
        })
    }

    /// Names the columns, for steps that choose them by name.
    pub fn with_columns(mut self, columns: &[String]) -> Result<Self, Error> {
        Error::same_size("columns", self.values.ncols(), columns.len())?;
        self.columns = columns.into();
        Ok(self)
    }

    /// The columns' names, or none if they were not given.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Sets the seed of every random choice made in fitting.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// The values, in row-major order.
    pub fn values(&self) -> ArrayView2<'_, f64> {
        self.values.view()
    }

    /// Each row's class, as a position in [`classes`](Self::classes).
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// The classes that a model must score. A subset may have no row of some.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The number of rows of each class.
    pub fn class_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        for &class in &self.labels {
            counts[class] += 1;
        }
        counts
    }

    /// Each row's group.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Up to `count` stratified folds that keep groups whole; none if there is only one group.
    pub fn folds(&self, count: usize) -> Vec<Fold> {
        if self.is_validation.contains(&true) && self.is_validation.contains(&false) {
            let (test, train) = (0..self.labels.len()).partition(|&row| self.is_validation[row]);
            return vec![Fold { train, test }];
        }
        let row_folds = deal_folds(&self.labels, &self.groups, count, self.seed);
        let folds = (0..count.min(row_folds.len())).map(|fold| Fold::of(&row_folds, fold));
        folds.filter(|fold| !fold.train.is_empty() && !fold.test.is_empty()).collect()
    }

    /// Up to `count` folds that hold out whole [corpora](Self::with_corpora). There are none if those
    /// are too few, too unequal or too unlike in their classes, or if rows were set aside for tuning.
    pub fn corpus_folds(&self, count: usize) -> Vec<Fold> {
        let is_one_corpus = self.corpora.array_windows().all(|[a, b]| a == b);
        if is_one_corpus || self.is_validation.contains(&true) {
            return Vec::new();
        }
        corpus_folds(&self.labels, &self.groups, &self.corpora, count, self.seed)
    }

    /// The given rows alone.
    pub fn subset(&self, rows: &[usize]) -> Result<Self, Error> {
        let last = rows.iter().copied().max().unwrap_or(0);
        Error::require(last < self.labels.len(), "a row number", last, "within the table")?;
        let pick = |all: &[usize]| rows.iter().map(|&row| all[row]).collect();
        let subset = Self {
            values: row_major(matrix::select_rows(self.values.view(), rows))?,
            labels: pick(&self.labels),
            numbers: None,
            classes: self.classes.clone(),
            columns: self.columns.clone(),
            groups: pick(&self.groups),
            corpora: pick(&self.corpora),
            is_validation: rows.iter().map(|&row| self.is_validation[row]).collect(),
            copies: self.copies.iter().map(|copy| copy.select(Axis(0), rows)).collect(),
            seed: self.seed,
        };
        match &self.numbers {
            // The strata are cut afresh, so that they owe nothing to the rows that are left out.
            Some(all) => subset.with_numbers(&Vec::from_iter(rows.iter().map(|&row| all[row]))),
            None => Ok(subset),
        }
    }

    /// Replaces the rows' `values` and drops their copies. `columns` may be empty.
    pub fn with_values(self, values: Array2<f64>, columns: &[String]) -> Result<Self, Error> {
        matrix::check(values.view(), values.ncols())?;
        Error::same_size("rows", self.labels.len(), values.nrows())?;
        let unnamed = Self {
            values: row_major(values)?,
            columns: Arc::default(),
            copies: Vec::new(),
            ..self
        };
        if columns.is_empty() { Ok(unnamed) } else { unnamed.with_columns(columns) }
    }

    /// The rows that have `modality`, with its columns alone. A copy in which those are unchanged is
    /// left out, since it was made for another modality.
    pub fn of_modality(&self, modality: &Modality) -> Result<Cow<'_, Self>, Error> {
        if modality.is_sole() {
            return Ok(Cow::Borrowed(self));
        }
        Error::intact(
            modality.columns.iter().all(|&column| column < self.values.ncols()),
            "modalities",
        )?;
        let mut selected = self.subset(&modality.rows_in(self.values()))?;
        selected.values = row_major(selected.values.select(Axis(1), &modality.columns))?;
        selected.columns = modality.own_names(&self.columns).into();
        for copy in &mut selected.copies {
            *copy = copy.select(Axis(1), &modality.columns);
            for (mut row, source) in copy.values.rows_mut().into_iter().zip(selected.values.rows())
            {
                if row == source {
                    row.fill(f64::NAN);
                }
            }
        }
        selected.copies.retain(|copy| copy.rows().next().is_some());
        Ok(Cow::Owned(selected))
    }

    /// Applies `change`, which gives these `columns`, to the rows and to their copies.
    pub(crate) fn changed(
        &self,
        change: ChangeRows<'_>,
        columns: Vec<String>,
    ) -> Result<Self, Error> {
        let values = row_major(change(self.values.view())?)?;
        matrix::check(values.view(), values.ncols())?;
        Error::same_size("rows", self.labels.len(), values.nrows())?;
        let copies = self.copies.iter().map(|copy| copy.changed(change, values.ncols()));
        Ok(Self {
            copies: copies.collect::<Result<_, _>>()?,
            values,
            labels: self.labels.clone(),
            numbers: self.numbers.clone(),
            classes: self.classes.clone(),
            columns: columns.into(),
            groups: self.groups.clone(),
            corpora: self.corpora.clone(),
            is_validation: self.is_validation.clone(),
            seed: self.seed,
        })
    }

    /// The weight of a row of each class, scaled so that the rows' mean weight is 1. Rows that have
    /// numbers as labels all weigh the same.
    pub fn class_weights(&self, weights: &ClassWeights) -> Result<Vec<f64>, Error> {
        weights.check()?;
        let counts = self.class_counts();
        let mut by_class = vec![1.0; counts.len()];
        match weights {
            _ if self.numbers.is_some() => {}
            ClassWeights::Equal => {}
            ClassWeights::Balanced => {
                by_class = counts.iter().map(|&count| 1.0 / count.max(1) as f64).collect();
            }
            ClassWeights::Tempered => {
                by_class =
                    counts.iter().map(|&count| (count.max(1) as f64).sqrt().recip()).collect();
            }
            ClassWeights::Given(given) => {
                for (name, &weight) in given {
                    by_class[find_weighted_class(&self.classes, name)?] = weight;
                }
            }
        }
        let total: f64 = by_class.iter().zip(counts).map(|(w, count)| w * count as f64).sum();
        let scale = self.labels.len() as f64 / total;
        Ok(by_class.iter().map(|weight| weight * scale).collect())
    }

    /// Each class's share of the rows' weight.
    pub fn priors(&self, weights: &ClassWeights) -> Result<Vec<f64>, Error> {
        let share =
            |(weight, count): (f64, usize)| weight * count as f64 / self.labels.len() as f64;
        Ok(self.class_weights(weights)?.into_iter().zip(self.class_counts()).map(share).collect())
    }

    /// Each row's weight. Their mean is 1.
    pub fn row_weights(&self, weights: &ClassWeights) -> Result<Vec<f64>, Error> {
        let by_class = self.class_weights(weights)?;
        Ok(self.labels.iter().map(|&class| by_class[class]).collect())
    }
}

/// `values` in row-major order. Fails if there are none.
fn row_major(values: Array2<f64>) -> Result<Array2<f64>, Error> {
    let (rows, columns) = values.dim();
    if values.is_empty() {
        return Err(Error::Empty { rows, columns });
    }
    Ok(if values.is_standard_layout() { values } else { values.as_standard_layout().into_owned() })
}

/// How much a row of each class counts in fitting.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    rename_all = "kebab-case",
    expecting = "\"equal\", \"balanced\", \"tempered\", or a table of class = weight"
)]
pub enum ClassWeights {
    /// Every row counts the same.
    #[default]
    Equal,
    /// Every class counts the same in total, however many rows it has.
    Balanced,
    /// Between `Equal` and `Balanced`, for very rare classes: a row's weight is 1/√n, where n is
    /// the size of its class.
    Tempered,
    /// A weight for each class named. The others have 1.
    #[serde(untagged)]
    Given(BTreeMap<String, f64>),
}

impl ClassWeights {
    /// Fails unless every given weight is a finite number above zero.
    pub fn check(&self) -> Result<(), Error> {
        if let Self::Given(given) = self {
            for &weight in given.values() {
                Error::require_positive("a class weight", weight)?;
            }
        }
        Ok(())
    }

    /// Fails if a weight is given for a class that is not among `classes`, in any spelling.
    pub fn check_classes(&self, classes: &[String]) -> Result<(), Error> {
        if let Self::Given(given) = self {
            for name in given.keys() {
                find_weighted_class(classes, name)?;
            }
        }
        Ok(())
    }
}

/// The position in `classes` of a class that [`ClassWeights::Given`] names.
fn find_weighted_class(classes: &[String], name: &str) -> Result<usize, Error> {
    let key = name_key(name);
    let position = classes.iter().position(|class| name_key(class) == key);
    position.ok_or_else(|| Error::Setting {
        name: "a class in class_weights",
        value: name.into(),
        allowed: format!("one of {}", classes.join(", ")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subset_of_no_rows_is_refused() {
        let training = Training::unlabelled(Array2::zeros((3, 2))).unwrap();
        assert!(matches!(training.subset(&[]), Err(Error::Empty { rows: 0, columns: 2 })));
    }
}
