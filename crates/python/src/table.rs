//! Feature tables, on their way to Python and back.

use std::path::PathBuf;

use numpy::{PyArray1, PyReadonlyArray1};
use pipeline::{Dataset, Origin};
use pyo3::prelude::*;

use crate::runtime::{Failure, run};

pub(crate) type Array<'py> = Bound<'py, PyArray1<f64>>;

/// The names and origin as JSON, the number of columns, and the values row by row.
#[derive(FromPyObject)]
pub(crate) struct Incoming<'py>(String, usize, PyReadonlyArray1<'py, f64>);

impl Incoming<'_> {
    /// Copies the values, and gives what is left to do without the GIL.
    pub(crate) fn detach(self) -> impl FnOnce() -> Result<Dataset, Failure> + Send + use<> {
        let (Self(json, columns, _), values) = (&self, self.2.as_array().to_vec());
        let (json, columns) = (json.clone(), *columns);
        move || {
            let (names, origin): (store::Names, Option<Origin>) = serde_json::from_str(&json)?;
            let values =
                ndarray::Array2::from_shape_vec((values.len() / columns.max(1), columns), values)?;
            let mut dataset = Dataset::from(names.table(values)?);
            dataset.origin = origin;
            Ok(dataset)
        }
    }
}

/// The names, origin and notes as JSON, and the values row by row.
pub(crate) fn outgoing(dataset: &Dataset) -> Result<(String, Vec<f64>), Failure> {
    let json = serde_json::to_string(&(
        store::Names::of(&dataset.table),
        &dataset.origin,
        dataset.notes(),
    ))?;
    Ok((json, dataset.table.values().iter().copied().collect()))
}

#[pyfunction]
pub(crate) fn save_table(py: Python<'_>, table: Incoming<'_>, path: PathBuf) -> PyResult<()> {
    let dataset = table.detach();
    run(py, || Ok(dataset()?.save(&path)?))
}
