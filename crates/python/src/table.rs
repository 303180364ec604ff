//! Feature tables, on their way to Python and back.

use std::path::PathBuf;

use numpy::{PyArray1, PyReadonlyArray1};
use pipeline::Dataset;
use pyo3::prelude::*;

use crate::Failure;
use crate::runtime::run;

pub(crate) type Array<'py> = Bound<'py, PyArray1<f64>>;

/// The names and origin as JSON, the number of columns, and the values row by row.
#[derive(FromPyObject)]
pub(crate) struct Incoming<'py>(String, usize, PyReadonlyArray1<'py, f64>);

/// An [`Incoming`] table, copied so that it can be read without the GIL.
pub(crate) struct Copied {
    json: String,
    columns: usize,
    values: Vec<f64>,
}

impl Incoming<'_> {
    pub(crate) fn copied(self) -> Copied {
        let Self(json, columns, values) = self;
        Copied { json, columns, values: values.as_array().to_vec() }
    }
}

impl Copied {
    pub(crate) fn into_table(self) -> Result<Dataset, Failure> {
        let (names, description): (store::Names, Option<store::Description>) =
            serde_json::from_str(&self.json)?;
        let shape = (self.values.len() / self.columns.max(1), self.columns);
        let values = ndarray::Array2::from_shape_vec(shape, self.values)?;
        let table = names.table(values)?;
        match description {
            Some(description) => Ok(Dataset::described(table, &description)?),
            None => Ok(table.into()),
        }
    }
}

/// The names, origin and notes as JSON, and the values row by row.
pub(crate) fn outgoing(dataset: &Dataset) -> Result<(String, Vec<f64>), Failure> {
    let described = (store::Names::of(&dataset.table), dataset.description(), dataset.notes());
    Ok((serde_json::to_string(&described)?, dataset.table.values().iter().copied().collect()))
}

#[pyfunction]
pub(crate) fn save_table(py: Python<'_>, table: Incoming<'_>, path: PathBuf) -> PyResult<()> {
    let table = table.copied();
    run(py, || Ok(table.into_table()?.save(&path)?))
}
