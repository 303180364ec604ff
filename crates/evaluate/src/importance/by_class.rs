//! What tells each class from the others, down to single features and channels.
//!
//! Each held-out row is set against a held-out row of another class, and the model says what each column
//! adds to its margin between the two. A column that it leans on by chance helps as often as it harms, so
//! its mean effect is near 0.

use learn_core::{ColumnChannels, Error, FeatureTable, seeded};
use ndarray::{Array2, ArrayView1};
use rand::seq::SliceRandom;
use serde::Serialize;

use crate::{FoldModel, Pair, Rivalry, Splits};

/// About this many rows are explained in all, and as many of each class.
const MAX_ROWS: usize = 1200;
/// At most this many features of each class are listed.
const MAX_FEATURES: usize = 20;

/// What a model tells one class from the others by.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassImportance {
    /// The class.
    pub class: String,
    /// The features that help most, the best first.
    pub features: Vec<Weight>,
    /// All the channels or modalities that help, if there are several.
    pub channels: Vec<Weight>,
}

/// How much a feature or a channel helps.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Weight {
    /// The feature or the channel.
    pub name: String,
    /// Its share of the mean effects of all the features, or all the channels, that help.
    pub share: f64,
}

/// The sum of the effects on some `test` rows of each class, with a row for each class. Gives `None` if the
/// `model` cannot tell its effects, or the labels are numbers.
pub(crate) fn summed_effects(
    table: &FeatureTable,
    splits: &Splits,
    model: &impl FoldModel,
    test: &[usize],
) -> Result<Option<Array2<f64>>, Error> {
    let (Some(labels), None, Some(&first)) = (table.labels(), table.numbers(), test.first()) else {
        return Ok(None);
    };
    let class_of = |row: usize| labels.codes()[row];
    let classes = labels.names().len();
    let rows_of_each = MAX_ROWS.div_ceil(splits.count() * classes);
    let mut rng = seeded(splits.seed(), first as u64);
    let mut pairs = Vec::new();
    for class in 0..classes {
        let (own, mut others): (Vec<usize>, Vec<usize>) =
            test.iter().partition(|&&row| class_of(row) == class);
        // A fold of one patient has only one class.
        if others.is_empty() {
            others.extend((0..labels.codes().len()).filter(|&row| class_of(row) != class));
        }
        others.shuffle(&mut rng);
        pairs.extend(
            own.choose_multiple(&mut rng, rows_of_each).copied().zip(others.into_iter().cycle()),
        );
    }

    let values = table.values();
    let pair = |(row, other): (usize, usize)| Pair {
        row: values.row(row),
        reference: values.row(other),
        rivalry: Rivalry { class: class_of(row), rival: class_of(other) },
    };
    let pairs = Vec::from_iter(pairs.into_iter().map(pair));
    let Some(effects) = model.effects(&pairs)? else { return Ok(None) };
    let mut sums = Array2::zeros((classes, values.ncols()));
    for (pair, effects) in pairs.iter().zip(effects) {
        sums.row_mut(pair.rivalry.class).scaled_add(1.0, &effects);
    }
    Ok(Some(sums))
}

/// Those of the named `effects` that help, the best first.
fn weights(mut effects: Vec<(&str, f64)>) -> Vec<Weight> {
    effects.retain(|&(_, effect)| effect > 0.0);
    effects.sort_by(|a, b| b.1.total_cmp(&a.1));
    let total: f64 = effects.iter().map(|(_, effect)| effect).sum();
    effects
        .into_iter()
        .map(|(name, effect)| Weight { name: name.into(), share: effect / total })
        .collect()
}

impl ClassImportance {
    /// Pools the `folds`' [effects](summed_effects), for each class that anything helps.
    pub(crate) fn of_each(
        folds: Vec<Array2<f64>>,
        classes: &[String],
        columns: &[String],
        channels: &[String],
    ) -> Vec<Self> {
        let Some(sums) = folds.into_iter().reduce(|sum, fold| sum + fold) else {
            return Vec::new();
        };
        let channels = ColumnChannels::new(columns, channels);
        let of_class = |(class, effects): (&String, ArrayView1<'_, f64>)| {
            let mut features =
                weights(columns.iter().map(String::as_str).zip(effects.iter().copied()).collect());
            features.truncate(MAX_FEATURES);
            Self { class: class.clone(), features, channels: weights(channels.sums(effects)) }
        };
        classes
            .iter()
            .zip(sums.rows())
            .map(of_class)
            .filter(|class| !class.features.is_empty())
            .collect()
    }
}
