use std::io::{self, Read, Write};
use std::path::Path;

use ndarray::{Array2, ArrayView2, ShapeBuilder};
use npyz::WriterBuilder;

use super::{MAX_TABLE_BYTES, Names, checksum};
use crate::Problem;

pub(super) fn write(out: &mut dyn Write, values: ArrayView2<f64>) -> io::Result<()> {
    let shape = [values.nrows() as u64, values.ncols() as u64];
    let mut npy = npyz::WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    npy.extend(values.iter().copied())?;
    npy.finish()
}

/// `described` is the names and checksum in the companion file at `companion`.
pub(super) fn read(
    path: &Path,
    described: Option<(Names, &String)>,
    companion: &Path,
) -> Result<learn_core::FeatureTable, Problem> {
    let lost = |what: &str| {
        let companion = companion.display();
        Problem::Malformed(format!(
            "its names are kept in {companion}, which {what}; extract it again"
        ))
    };
    let (names, expected) = described.ok_or_else(|| lost("is missing"))?;
    let shape = (names.ids.len(), names.columns.len());
    let values = || -> io::Result<_> {
        let file = std::fs::File::open(path)?.take(MAX_TABLE_BYTES);
        let npy = npyz::NpyFile::new(io::BufReader::new(file))?;
        let by_columns = npy.order() == npyz::Order::Fortran;
        let fits = npy.shape() == [shape.0 as u64, shape.1 as u64];
        let values = if fits {
            npy.data().map_err(io::Error::other)?.collect::<io::Result<_>>()?
        } else {
            Vec::new()
        };
        Ok(Array2::from_shape_vec(shape.set_f(by_columns), values).ok())
    };
    let values = values().map_err(delimited::Error::Io)?;
    let table = values.map(|values| names.table(values)).transpose()?;
    table.filter(|table| checksum(table) == *expected).ok_or_else(|| lost("describes other values"))
}
