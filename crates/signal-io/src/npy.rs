//! A NumPy array of one or two dimensions. Its longer side is time.

use std::sync::Arc;

use dsp_core::{BlockSource, ChannelInfo, Header};
use npyz::{NpyHeader, Order};

use crate::array::{Array, NumberType};
use crate::bytes::read_start;
use crate::format::{Format, header_of};
use crate::scratch::seekable;
use crate::{Bytes, Error, MAX_CHANNELS, bundle};

const MAX_HEADER_BYTES: u64 = 10_000;
const MAX_BRACKETS: u64 = 4;
/// Few enough that the shape's product cannot overflow.
const MAX_DIGITS: u64 = 18;

/// What the header of a `.npy` file says.
pub(crate) struct ArrayHeader {
    pub(crate) shape: Vec<usize>,
    pub(crate) is_fortran: bool,
    /// The type of its values, such as `<f8`.
    pub(crate) kind: String,
    /// Where they start.
    pub(crate) offset: usize,
}

impl ArrayHeader {
    pub(crate) fn read(start: &[u8]) -> Result<Self, Error> {
        check_header(start)?;
        let mut after_header = start;
        let header = NpyHeader::from_reader(&mut after_header)?;
        Ok(Self {
            shape: header.shape().iter().map(|&side| side as usize).collect(),
            is_fortran: header.order() == Order::Fortran,
            kind: header.dtype().descr().trim_matches('\'').into(),
            offset: start.len() - after_header.len(),
        })
    }
}

/// The header is a Python literal, whose parser slows steeply with length and nesting.
fn check_header(start: &[u8]) -> Result<(), Error> {
    let &[.., version, _, a, b, c, d] = start.first_chunk::<12>().ok_or(Error::CutOff)?;
    let length = u32::from_le_bytes(if version == 1 { [a, b, 0, 0] } else { [a, b, c, d] });
    Error::limit("the header's size in bytes", length.into(), MAX_HEADER_BYTES - 12)?;
    let text = start.iter().skip(10).take(length as usize);
    let brackets = text.clone().filter(|byte| b"([{".contains(byte)).count();
    Error::limit("the number of brackets in the header", brackets as u64, MAX_BRACKETS)?;
    let digits = text.filter(|byte| byte.is_ascii_digit()).count();
    Error::limit("the number of digits in the header", digits as u64, MAX_DIGITS)
}

struct Npy(Array);

/// An array of three dimensions holds epochs.
pub(crate) fn open(bytes: Arc<dyn Bytes>, rate: Option<f64>) -> Result<Box<dyn Format>, Error> {
    let ArrayHeader { shape, is_fortran, kind, offset } =
        ArrayHeader::read(&read_start(&bytes, MAX_HEADER_BYTES)?)?;
    let number = NumberType::of_numpy(&kind).ok_or(Error::ArrayType(kind))?;
    let (rows, columns) = match shape[..] {
        [rows] => (rows, 1),
        [rows, columns] => (rows, columns),
        [_, _, _] => return Ok(Box::new(Arc::new(bundle::open(&bytes, rate)?))),
        _ => return Err(Error::Dimensions(shape.len())),
    };
    let width = rows.min(columns);
    Error::limit("the number of channels", width as u64, MAX_CHANNELS)?;
    let (_, file_length) = bytes.clone().open()?;
    if (rows * columns).saturating_mul(number.size()) > file_length as usize - offset {
        return Err(Error::CutOff);
    }
    Ok(Box::new(Npy(Array {
        bytes,
        offset: offset as u64,
        number,
        width,
        length: rows.max(columns),
        is_interleaved: width == 1 || (rows >= columns) != is_fortran,
        rate: rate.ok_or(Error::NoRate)?,
        factors: vec![1.0; width],
        wanted: Vec::new(),
    })))
}

impl Format for Npy {
    fn header(&self) -> Header {
        header_of(vec![ChannelInfo::new("", self.0.rate); self.0.width])
    }

    fn samples(&self, wanted: &[usize]) -> Result<Arc<dyn BlockSource>, Error> {
        let mut array = Array { wanted: wanted.to_vec(), ..self.0.clone() };
        if !array.is_interleaved {
            array.bytes = seekable(&array.bytes)?;
        }
        Ok(Arc::new(array))
    }
}
