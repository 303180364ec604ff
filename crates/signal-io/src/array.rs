//! Samples stored as a plain array of numbers, as in a `.npy` file.

use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;

use dsp_core::{BlockReader, BlockSource};

use crate::format::{Pace, pick};
use crate::{Bytes, Error, Input};

/// How one number is stored.
#[derive(Clone, Copy)]
pub(crate) struct NumberType {
    size: usize,
    is_big_endian: bool,
    /// Reads it from the start of its little-endian bytes.
    read: fn([u8; 8]) -> f64,
}

fn read_f32(bytes: [u8; 8]) -> f64 {
    f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into()
}

impl NumberType {
    pub(crate) const F64: Self = Self { size: 8, is_big_endian: false, read: f64::from_le_bytes };

    pub(crate) const F32: Self = Self { size: 4, is_big_endian: false, read: read_f32 };

    /// The type that NumPy spells, for example, `<f4`.
    pub(crate) fn of_numpy(description: &str) -> Option<Self> {
        let kind = description.trim_start_matches(['<', '>', '|', '=']);
        let read: fn([u8; 8]) -> f64 = match kind {
            "f8" => f64::from_le_bytes,
            "f4" => read_f32,
            "i1" => |b| (b[0] as i8).into(),
            "i2" => |b| i16::from_le_bytes([b[0], b[1]]).into(),
            "i4" => |b| i32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
            "i8" => |b| i64::from_le_bytes(b) as f64,
            "b1" | "u1" | "u2" | "u4" | "u8" => |b| u64::from_le_bytes(b) as f64,
            _ => return None,
        };
        let size = kind[1..].parse().ok()?;
        Some(Self { size, is_big_endian: description.starts_with('>'), read })
    }

    pub(crate) fn size(self) -> usize {
        self.size
    }

    /// The number that `bytes` start with.
    #[inline]
    pub(crate) fn value(self, bytes: &[u8]) -> f64 {
        let mut padded = [0; 8];
        if self.size == 8
            && let Some(all) = bytes.first_chunk()
        {
            padded = *all;
        } else if self.size == 4
            && let Some(&all) = bytes.first_chunk()
        {
            // A copy of unknown length would cost more than all the rest.
            padded = u64::from(u32::from_le_bytes(all)).to_le_bytes();
        } else {
            padded[..self.size].copy_from_slice(&bytes[..self.size]);
        }
        if self.is_big_endian {
            padded[..self.size].reverse();
        }
        (self.read)(padded)
    }
}

/// Some channels of an array in a file.
#[derive(Clone)]
pub(crate) struct Array {
    pub(crate) bytes: Arc<dyn Bytes>,
    /// Where the numbers start.
    pub(crate) offset: u64,
    pub(crate) number: NumberType,
    /// The number of channels stored, and of samples in each.
    pub(crate) width: usize,
    pub(crate) length: usize,
    /// True if a sample of every channel comes before the next sample of any.
    pub(crate) is_interleaved: bool,
    pub(crate) rate: f64,
    /// What each stored channel is multiplied by.
    pub(crate) factors: Vec<f64>,
    /// The stored channels that are given.
    pub(crate) wanted: Vec<usize>,
}

impl BlockSource for Array {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, dsp_core::Error> {
        let (input, _) = self.bytes.clone().open().map_err(Error::from)?;
        let array = Self { wanted: pick(&self.wanted, channels), ..Self::clone(&self) };
        Ok(Box::new(ArrayReader {
            array,
            input,
            position: 0,
            pace: Pace::FULL,
            buffer: Vec::new(),
        }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        Some(vec![self.length; self.wanted.len()])
    }
}

struct ArrayReader {
    array: Array,
    input: Box<dyn Input>,
    /// The next sample of each channel.
    position: usize,
    pace: Pace,
    buffer: Vec<u8>,
}

impl ArrayReader {
    /// Fills the buffer with `count` stored numbers, from the one at `first`.
    fn fetch(&mut self, first: usize, count: usize) -> Result<(), Error> {
        let size = self.array.number.size;
        self.input.seek(SeekFrom::Start(self.array.offset + (first * size) as u64))?;
        self.buffer.resize(count * size, 0);
        Ok(self.input.read_exact(&mut self.buffer)?)
    }
}

impl BlockReader for ArrayReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, dsp_core::Error> {
        let Array { number, width, length, is_interleaved, .. } = self.array;
        let count = self.pace.next_block(width).min(length - self.position);
        if is_interleaved {
            self.fetch(self.position * width, count * width)?;
            for (&channel, out) in self.array.wanted.iter().zip(out) {
                let rows = self.buffer.chunks_exact(width * number.size);
                let factor = self.array.factors[channel];
                out.extend(rows.map(|row| factor * number.value(&row[channel * number.size..])));
            }
        } else {
            for (channel, out) in self.array.wanted.clone().into_iter().zip(out) {
                self.fetch(channel * length + self.position, count)?;
                let factor = self.array.factors[channel];
                out.extend(
                    self.buffer
                        .chunks_exact(number.size)
                        .map(|stored| factor * number.value(stored)),
                );
            }
        }
        self.position += count;
        Ok(count > 0)
    }

    fn skip(&mut self, seconds: f64) -> Result<f64, dsp_core::Error> {
        self.pace = Pace::AFTER_SKIP;
        self.position = ((seconds * self.array.rate) as usize).min(self.array.length);
        Ok(self.position as f64 / self.array.rate)
    }
}
