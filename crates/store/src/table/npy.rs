use std::io::{self, Read, Write};
use std::path::Path;

use learn_core::{FeatureTable, distinct_names};
use ndarray::{Array2, ArrayView2, ShapeBuilder};
use npyz::WriterBuilder;

use super::{MAX_TABLE_BYTES, Names, checksum};
use crate::{Problem, companion_path};

pub(super) fn write(out: &mut dyn Write, values: ArrayView2<f64>) -> io::Result<()> {
    let shape = [values.nrows() as u64, values.ncols() as u64];
    let mut npy = npyz::WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    npy.extend(values.iter().copied())?;
    npy.finish()
}

/// Takes the `names` and the checksum that its companion file has.
pub(super) fn read(path: &Path, mut names: Names, expected: &str) -> Result<FeatureTable, Problem> {
    let values = read_values(path, names.ids.len(), names.columns.len());
    let values = values.map_err(delimited::Error::Io)?;
    let values = values.filter(|values| checksum(&names.columns, values.view()) == expected);
    let values = values.ok_or_else(|| Problem::OtherNames(companion_path(path)))?;
    // Version 1 allows a name to repeat.
    names.columns = distinct_names(names.columns);
    Ok(names.table(values)?)
}

/// The values, if they have this shape.
fn read_values(path: &Path, rows: usize, columns: usize) -> io::Result<Option<Array2<f64>>> {
    let file = std::fs::File::open(path)?.take(MAX_TABLE_BYTES);
    let npy = npyz::NpyFile::new(io::BufReader::new(file))?;
    if npy.shape() != [rows as u64, columns as u64] {
        return Ok(None);
    }
    let by_columns = npy.order() == npyz::Order::Fortran;
    let values = npy.data().map_err(io::Error::other)?.collect::<io::Result<_>>()?;
    Ok(Array2::from_shape_vec((rows, columns).set_f(by_columns), values).ok())
}
