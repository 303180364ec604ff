//! A NumPy array of one or two dimensions. Its longer side is time.

use std::sync::Arc;

use dsp_core::{BlockSource, ChannelInfo, Header};
use npyz::{NpyHeader, Order};

use crate::array::{Array, Number};
use crate::bytes::read_start;
use crate::format::{Format, header_of};
use crate::scratch::seekable;
use crate::{Bytes, Error, MAX_CHANNELS};

const MAX_HEADER_BYTES: u64 = 10_000;
const MAX_BRACKETS: u64 = 4;
/// Few enough that the shape's product cannot overflow.
const MAX_DIGITS: u64 = 18;

pub(crate) struct Npy(Array);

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

impl Npy {
    pub(crate) fn open(bytes: Arc<dyn Bytes>, rate: Option<f64>) -> Result<Self, Error> {
        let start = read_start(&bytes, MAX_HEADER_BYTES)?;
        check_header(&start)?;
        let mut after_header = &start[..];
        let header = NpyHeader::from_reader(&mut after_header)?;
        let offset = (start.len() - after_header.len()) as u64;

        let (rows, columns) = match *header.shape() {
            [rows] => (rows, 1),
            [rows, columns] => (rows, columns),
            _ => return Err(Error::Dimensions(header.shape().len())),
        };
        let width = rows.min(columns);
        Error::limit("the number of channels", width, MAX_CHANNELS)?;
        let kind = header.dtype().descr();
        let number = Number::of_numpy(kind.trim_matches('\'')).ok_or(Error::ArrayType(kind))?;
        let (_, file_length) = bytes.clone().open()?;
        if (rows * columns).saturating_mul(number.size() as u64) > file_length - offset {
            return Err(Error::CutOff);
        }
        Ok(Self(Array {
            bytes,
            offset,
            number,
            width: width as usize,
            length: rows.max(columns) as usize,
            is_interleaved: width == 1 || (rows >= columns) == (header.order() == Order::C),
            rate: rate.ok_or(Error::NoRate)?,
            wanted: Vec::new(),
        }))
    }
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
