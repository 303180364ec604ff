//! Rows that were made up between two others, as SMOTE makes them.

use learn_core::neighbours::near_each;
use learn_core::{Code, FeatureTable, Finding, map_jobs, matrix};
use ndarray::{Array1, Axis};

use crate::Error;

const NEIGHBOURS: usize = 12;
const MAX_ROWS: usize = 500;
/// Two directions with a cosine below this are opposite, to within the rounding of a saved table.
const OPPOSITE: f64 = -0.9999;
/// In fewer columns, or in whole numbers, three rows can be in line by luck.
const LEAST_COLUMNS: usize = 5;
const LEAST_SHARE: f64 = 0.02;

pub(crate) fn interpolated_rows(table: &FeatureTable, seed: u64) -> Result<Option<Finding>, Error> {
    let values = table.values();
    let has_fractions = |&column: &usize| {
        let cells = values.column(column);
        cells.iter().any(|x| x.fract() != 0.0) && !cells.iter().any(|x| x.is_nan())
    };
    let columns = Vec::from_iter((0..values.ncols()).filter(has_fractions));
    if columns.len() < LEAST_COLUMNS {
        return Ok(None);
    }
    let values = values.select(Axis(1), &columns);
    let (mean, deviation) = matrix::mean_and_deviation(values.view());
    let values = (values - mean) / deviation.mapv(|spread| if spread > 0.0 { spread } else { 1.0 });
    let neighbours = near_each(values.view(), NEIGHBOURS, seed)?;

    let step = values.nrows().div_ceil(MAX_ROWS).max(1);
    let is_between = map_jobs(values.nrows() / step, |index| {
        let row = index * step;
        let direction = |other: usize| {
            let difference = &values.row(other) - &values.row(row);
            let changed = difference.iter().filter(|&&change| change != 0.0).count();
            (changed >= LEAST_COLUMNS).then(|| &difference / difference.dot(&difference).sqrt())
        };
        let directions: Vec<Array1<f64>> =
            neighbours[row].iter().filter_map(|near| direction(near.row)).collect();
        directions.iter().any(|a| directions.iter().any(|b| a.dot(b) < OPPOSITE))
    });
    let share = is_between.iter().filter(|&&is| is).count() as f64 / is_between.len() as f64;
    let message = format!(
        "{} of the rows lie exactly between two others, as those that SMOTE makes do. Each gives its \
         sources away. Evaluate the table as it was before oversampling; bispec weights rare classes \
         itself.",
        crate::percent(share)
    );
    Ok((share >= LEAST_SHARE).then(|| Finding::new(Code::MadeUpRows, message)))
}
