//! Named arrays, as NumPy's `.npz`.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use ndarray::ArrayViewD;
use npyz::num_complex::Complex;
use npyz::{DType, WriteOptions, WriterBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::{Error, write_atomically};

/// One array of an `.npz` file.
#[derive(Debug, Clone)]
pub enum Array<'a> {
    /// Real numbers, in any shape.
    Real(ArrayViewD<'a, f64>),
    /// Complex ones.
    Complex(ArrayViewD<'a, Complex<f64>>),
    /// A list of texts.
    Texts(Vec<&'a str>),
}

impl Array<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Real(values) => write_numbers(values, out),
            Self::Complex(values) => write_numbers(values, out),
            Self::Texts(texts) => {
                let longest =
                    texts.iter().map(|text| text.chars().count()).max().unwrap_or(0).max(1);
                let kind = format!("<U{longest}").parse().map_err(io::Error::other)?;
                let options = WriteOptions::<str>::new().dtype(DType::Plain(kind));
                let mut npy = options.shape(&[texts.len() as u64]).writer(out).begin_nd()?;
                texts.iter().try_for_each(|text| npy.push(text))?;
                npy.finish()
            }
        }
    }
}

fn write_numbers<T: npyz::AutoSerialize + Copy>(
    values: &ArrayViewD<'_, T>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let shape = Vec::from_iter(values.shape().iter().map(|&side| side as u64));
    let mut npy = WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    npy.extend(values.iter().copied())?;
    npy.finish()
}

/// Writes `arrays`, each under its name.
pub fn write_arrays(path: impl AsRef<Path>, arrays: &[(&str, Array<'_>)]) -> Result<(), Error> {
    write_atomically(path, |out| {
        let mut zip = ZipWriter::new_stream(out);
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        for (name, array) in arrays {
            zip.start_file(format!("{name}.npy"), options.large_file(true))?;
            let mut buffered = BufWriter::new(&mut zip);
            array.write(&mut buffered)?;
            buffered.flush()?;
        }
        zip.finish()?;
        Ok(())
    })
}

/// Whether there is an `.npz` file at `path` whose first array has this `name`.
pub fn has_first_array(path: impl AsRef<Path>, name: &str) -> bool {
    // In a zip, the first file's name starts after this many bytes.
    const NAME_OFFSET: usize = 30;
    let mut start = vec![0; NAME_OFFSET + name.len()];
    let read = std::fs::File::open(path)
        .and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start));
    read.is_ok() && start.ends_with(name.as_bytes())
}
