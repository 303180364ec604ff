//! Several modalities in one table, and one decision from a model for each.
//!
//! A modality's columns are those whose names start with its own and a colon, as `face:smile` does.
//! A row lacks the modality if all of those are missing.

mod join;
mod trained;

use std::collections::BTreeSet;

use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

pub use join::JoinPart;
pub use trained::Parameters;

use crate::{Calibration, Code, Error, FeatureTable, Finding, Predict, matrix};

/// No modality alone can rule a class out more firmly than this.
const LEAST_PROBABILITY: f64 = 1e-6;

/// How the modalities come to one decision.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fusing {
    /// Their calibrated probabilities are multiplied.
    #[default]
    Product,
    /// Another classifier learns from the probabilities that they give to held-out people.
    Stacking,
    /// One classifier learns from all their columns.
    Concatenation,
}

impl Fusing {
    /// Its name in a recipe.
    pub fn name(self) -> &'static str {
        match self {
            Self::Product => "product",
            Self::Stacking => "stacking",
            Self::Concatenation => "concatenation",
        }
    }
}

/// Where one modality stands in a table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Modality {
    /// Its name.
    pub name: String,
    /// The positions of its columns.
    pub columns: Vec<usize>,
}

impl Modality {
    /// The most modalities of one table.
    pub const MAX_COUNT: usize = 16;

    /// Finds it among a table's `columns`.
    pub fn find(name: &str, columns: &[String]) -> Result<Self, Error> {
        let is_own = |&position: &usize| Self::own_name(name, &columns[position]).is_some();
        let columns = Vec::from_iter((0..columns.len()).filter(is_own));
        if columns.is_empty() {
            return Err(Error::NoModality(name.into()));
        }
        Ok(Self { name: name.into(), columns })
    }

    /// The modalities that `columns` are named after. There are none unless every column has one.
    pub fn all_in(columns: &[String]) -> Vec<Self> {
        let names = columns.iter().map(|own| own.split_once(':').map(|(name, _)| name));
        let names: BTreeSet<&str> = names.collect::<Option<_>>().unwrap_or_default();
        let is_joined =
            names.len() <= Self::MAX_COUNT && names.iter().all(|name| Self::is_name(name));
        names.iter().filter(|_| is_joined).flat_map(|name| Self::find(name, columns)).collect()
    }

    /// Whether `name` can be a modality's: it is letters, digits, `-` and `_`.
    pub fn is_name(name: &str) -> bool {
        !name.is_empty() && name.chars().all(|own| own.is_alphanumeric() || "-_".contains(own))
    }

    /// What the modality called `name` calls one of its columns, once it is joined to others.
    pub fn joined_name(name: &str, column: &str) -> String {
        format!("{name}:{column}")
    }

    fn own_name<'a>(name: &str, column: &'a str) -> Option<&'a str> {
        column.strip_prefix(name)?.strip_prefix(':')
    }

    /// Its columns' names among a table's `columns`, without its own name before them.
    pub(crate) fn own_names(&self, columns: &[String]) -> Vec<String> {
        columns.iter().filter_map(|own| Self::own_name(&self.name, own)).map(String::from).collect()
    }

    /// The numbers of those `rows` that have it.
    pub fn rows_in(&self, rows: ArrayView2<'_, f64>) -> Vec<usize> {
        let is_known =
            |row: usize, column: usize| rows.get((row, column)).is_some_and(|own| !own.is_nan());
        let has = |&row: &usize| self.columns.iter().any(|&column| is_known(row, column));
        (0..rows.nrows()).filter(has).collect()
    }

    /// A warning about the rows of `table` that lack it, if any do.
    pub fn lacking_in(&self, table: &FeatureTable) -> Option<Finding> {
        let rows = self.rows_in(table.values());
        let lacking = (0..table.ids().len()).filter(|row| rows.binary_search(row).is_err());
        let ids = Vec::from_iter(lacking.map(|row| &table.ids()[row]));
        let message = format!(
            "`{}` is lacking in {} of {} rows ({}). Those are classified from the other modalities.",
            self.name,
            ids.len(),
            table.ids().len(),
            crate::list(&ids)
        );
        (!ids.is_empty()).then(|| Finding::new(Code::LackingModality, message))
    }

    /// The rows of `table` that have it, with its columns alone and under their own names.
    pub fn table(&self, table: &FeatureTable) -> Result<FeatureTable, Error> {
        let rows = self.rows_in(table.values());
        let names = self.own_names(table.columns());
        let joined = Vec::from_iter(names.iter().map(|own| Self::joined_name(&self.name, own)));
        let own = table.select(&joined)?.filter(|row| rows.binary_search(&row).is_ok());
        own.with_column_names(names)
    }
}

/// What one modality says of some of a table's rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Opinion {
    /// The rows' numbers.
    pub rows: Vec<usize>,
    /// A probability for each of those rows and each class.
    pub probabilities: Array2<f64>,
}

impl Opinion {
    /// The logarithms of all the `opinions` side by side, for a table of `count` rows. They are
    /// missing where a modality says nothing.
    pub fn side_by_side(
        opinions: &[Self],
        count: usize,
        classes: usize,
    ) -> Result<Array2<f64>, Error> {
        let mut all = Array2::from_elem((count, opinions.len() * classes), f64::NAN);
        for (mut block, opinion) in all.axis_chunks_iter_mut(Axis(1), classes.max(1)).zip(opinions)
        {
            for (&row, own) in opinion.rows.iter().zip(opinion.probabilities.rows()) {
                Error::intact(row < count && own.len() == classes, "modalities")?;
                block.row_mut(row).assign(&own.mapv(|p| p.max(LEAST_PROBABILITY).ln()));
            }
        }
        Ok(all)
    }
}

/// One modality's fitted model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Voter<M> {
    /// The modality.
    pub modality: Modality,
    /// Each class's share of the weight in its training rows.
    pub priors: Vec<f64>,
    /// The model.
    pub model: M,
}

/// A model `M` for each modality, and what joins them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fused<M, T> {
    /// The modalities' own models.
    pub voters: Vec<Voter<M>>,
    /// Each class's share of the weight in all the training rows, whatever modalities they have.
    pub priors: Vec<f64>,
    /// How they are joined.
    pub fusing: Fusing,
    /// The classifier above them, unless they are joined by their product.
    pub top: Option<T>,
    /// What corrects the probabilities of a row that has every modality.
    pub calibration: Option<Calibration>,
}

impl<M, T> Fused<M, T> {
    fn classes(&self) -> usize {
        self.priors.len()
    }

    /// The product of what the modalities say of each row, given [side by side](Opinion::side_by_side).
    pub fn product(&self, logarithms: ArrayView2<'_, f64>) -> Array2<f64> {
        let classes = self.classes();
        let mut all = Array2::zeros((logarithms.nrows(), classes));
        for (mut scores, row) in all.rows_mut().into_iter().zip(logarithms.rows()) {
            // How common a class is counts once, and not once for each modality.
            scores
                .assign(&ndarray::aview1(&self.priors).mapv(|own| own.max(LEAST_PROBABILITY).ln()));
            for (voter, own) in
                self.voters.iter().zip(row.axis_chunks_iter(Axis(0), classes.max(1)))
            {
                for ((score, logarithm), &prior) in scores.iter_mut().zip(own).zip(&voter.priors) {
                    // A modality that never met a class has no say in it.
                    if !logarithm.is_nan() && prior > 0.0 {
                        *score += logarithm - prior.ln();
                    }
                }
            }
            matrix::softmax(scores);
        }
        all
    }

    /// The probabilities for `rows`, from each modality's `opinions`. A row that lacks one, or
    /// `is_doubtful`, takes the product of those that it has.
    fn join(
        &self,
        rows: ArrayView2<'_, f64>,
        opinions: &[Opinion],
        is_doubtful: impl Fn(usize) -> bool,
    ) -> Result<Array2<f64>, Error>
    where
        T: Predict,
    {
        Error::intact(self.classes() > 0, "modalities")?;
        let logarithms = Opinion::side_by_side(opinions, rows.nrows(), self.classes())?;
        let mut all = self.product(logarithms.view());
        let is_whole = |&row: &usize| !is_doubtful(row) && !logarithms.row(row).sum().is_nan();
        let whole = Vec::from_iter((0..rows.nrows()).filter(is_whole));
        if whole.is_empty() {
            return Ok(all);
        }
        let mut joined = match (self.fusing, &self.top) {
            (Fusing::Product, _) => all.select(Axis(0), &whole),
            (Fusing::Stacking, Some(top)) => {
                top.probabilities(logarithms.select(Axis(0), &whole).view())?
            }
            (Fusing::Concatenation, Some(top)) => {
                top.probabilities(rows.select(Axis(0), &whole).view())?
            }
            (_, None) => return Err(Error::Damaged("modalities")),
        };
        Error::intact(joined.ncols() == all.ncols(), "modalities")?;
        if let Some(calibration) = &self.calibration {
            joined = calibration.apply(joined);
        }
        for (&row, own) in whole.iter().zip(joined.rows()) {
            all.row_mut(row).assign(&own);
        }
        Ok(all)
    }
}

impl<M: Predict, T> Fused<M, T> {
    /// What each modality alone says of those `rows` that have it.
    pub fn opinions(&self, rows: ArrayView2<'_, f64>) -> Result<Vec<Opinion>, Error> {
        let mut opinions = Vec::new();
        for Voter { modality, model, .. } in &self.voters {
            Error::intact(modality.columns.iter().all(|&own| own < rows.ncols()), "modalities")?;
            let mut opinion = Opinion { rows: modality.rows_in(rows), ..Opinion::default() };
            if !opinion.rows.is_empty() {
                let own = rows.select(Axis(0), &opinion.rows).select(Axis(1), &modality.columns);
                opinion.probabilities = model.probabilities(own.view())?;
            }
            opinions.push(opinion);
        }
        Ok(opinions)
    }
}

impl<M: Predict, T: Predict> Predict for Fused<M, T> {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        self.join(rows, &self.opinions(rows)?, |_| false)
    }
}
