//! A NumPy array of one or two dimensions. Its longer side is time.

use std::io::{BufReader, Read, Seek};

use npyz::{Deserialize, NpyFile, Order};

use crate::biosignal::{Contents, Format, check_size, distinct};
use crate::{ChannelInfo, Error, Header, Input, MAX_CHANNELS};

const MAX_HEADER_BYTES: u64 = 10_000;
const MAX_BRACKETS: u64 = 4;
/// Few enough that the shape's product cannot overflow.
const MAX_DIGITS: u64 = 18;

pub(crate) struct Npy {
    file: NpyFile<BufReader<Box<dyn Input>>>,
    channels: usize,
    interleaved: bool,
    rate: f64,
}

impl Npy {
    pub(crate) fn open(mut input: Box<dyn Input>, rate: Option<f64>) -> Result<Self, Error> {
        // The header is a Python literal, whose parser slows steeply with length and nesting.
        let mut start = Vec::new();
        input.by_ref().take(MAX_HEADER_BYTES).read_to_end(&mut start)?;
        let &[.., version, _, a, b, c, d] = start.first_chunk::<12>().ok_or(Error::CutOff)?;
        let claimed = u32::from_le_bytes(if version == 1 { [a, b, 0, 0] } else { [a, b, c, d] });
        Error::limit("the header's size in bytes", claimed.into(), MAX_HEADER_BYTES - 12)?;
        let brackets = start
            .iter()
            .skip(10)
            .take(claimed as usize)
            .filter(|byte| b"([{".contains(byte))
            .count();
        Error::limit("the number of brackets in the header", brackets as u64, MAX_BRACKETS)?;
        let digits = start
            .iter()
            .skip(10)
            .take(claimed as usize)
            .filter(|byte| byte.is_ascii_digit())
            .count();
        Error::limit("the number of digits in the header", digits as u64, MAX_DIGITS)?;
        input.rewind()?;

        let file = NpyFile::new(BufReader::new(input))?;
        let (rows, columns) = match *file.shape() {
            [rows] => (rows, 1),
            [rows, columns] => (rows, columns),
            _ => {
                return Err(Error::Unreadable(
                    "a signal array must have one or two dimensions; save each recording alone"
                        .into(),
                ));
            }
        };
        check_size([rows.saturating_mul(columns)].into_iter())?;
        Error::limit("the number of channels", rows.min(columns), MAX_CHANNELS)?;
        let interleaved = (rows >= columns) == (file.order() == Order::C);
        Ok(Self {
            file,
            channels: rows.min(columns) as usize,
            interleaved,
            rate: rate.ok_or(Error::NoRate(""))?,
        })
    }
}

impl Format for Npy {
    fn header(&self) -> Header {
        let channel = ChannelInfo { name: String::new(), rate: self.rate, unit: String::new() };
        Header { channels: distinct(vec![channel; self.channels]), is_audio: false }
    }

    fn read(self: Box<Self>, wanted: &[usize]) -> Result<Contents, Error> {
        fn all<T: Deserialize>(
            file: NpyFile<impl Read>,
            to: fn(T) -> f64,
        ) -> Result<Vec<f64>, Error> {
            file.data().map_err(Error::malformed)?.map(|value| Ok(to(value?))).collect()
        }
        let (kind, file) = (self.file.dtype().descr(), self.file);
        let values = match kind.trim_matches(['\'', '<', '>', '|', '=']) {
            "f8" => all::<f64>(file, |x| x),
            "f4" => all::<f32>(file, f64::from),
            "i1" => all::<i8>(file, f64::from),
            "i2" => all::<i16>(file, f64::from),
            "i4" => all::<i32>(file, f64::from),
            "i8" => all::<i64>(file, |x| x as f64),
            "u1" => all::<u8>(file, f64::from),
            "u2" => all::<u16>(file, f64::from),
            "u4" => all::<u32>(file, f64::from),
            _ => Err(Error::Unreadable(format!(
                "an array of {kind} is not supported; save it as float64"
            ))),
        }?;
        let length = values.len() / self.channels.max(1);
        let channel = |&index: &usize| match self.interleaved {
            true => values.iter().skip(index).step_by(self.channels).copied().collect(),
            false => values[index * length..][..length].to_vec(),
        };
        Ok(Contents { samples: wanted.iter().map(channel).collect(), ..Default::default() })
    }
}
