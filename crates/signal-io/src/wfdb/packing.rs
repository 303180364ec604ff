//! The ways that WFDB packs numbers into bytes.

use crate::Error;

/// How a format stores numbers: in groups of a few bytes.
#[derive(Clone, Copy)]
pub(super) struct Packing {
    group_bytes: usize,
    group_numbers: usize,
    unpack: fn(&[u8], &mut Vec<i32>),
    /// The number that marks a missing sample.
    pub(super) missing: Option<i32>,
}

/// The low `bits` of `value`, as a signed number.
fn signed(value: u32, bits: u32) -> i32 {
    (value << (32 - bits)) as i32 >> (32 - bits)
}

/// Splits each group, taken as a little-endian word. A last group may be partial.
fn unpack_groups<const BYTES: usize, const NUMBERS: usize>(
    bytes: &[u8],
    out: &mut Vec<i32>,
    split: impl Fn(u32) -> [i32; NUMBERS],
) {
    let word = |group: &[u8]| group.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    let (groups, rest) = bytes.as_chunks::<BYTES>();
    out.extend(groups.iter().flat_map(|group| split(word(group))));
    out.extend(&split(word(rest))[..rest.len() * NUMBERS / BYTES]);
}

macro_rules! packing {
    ($bytes:literal bytes, $numbers:literal numbers, $missing:expr, $split:expr) => {
        Packing {
            group_bytes: $bytes,
            group_numbers: $numbers,
            unpack: |bytes, out| unpack_groups::<$bytes, $numbers>(bytes, out, $split),
            missing: $missing,
        }
    };
}

impl Packing {
    /// A whole number of groups in every format.
    pub(super) const WHOLE_GROUPS: usize = 6;

    pub(super) fn of(format: u16) -> Result<Self, Error> {
        Ok(match format {
            8 => packing!(1 bytes, 1 numbers, None, |w| [signed(w, 8)]),
            80 => packing!(1 bytes, 1 numbers, Some(-128), |w| [w as i32 - 128]),
            16 => packing!(2 bytes, 1 numbers, Some(-32_768), |w| [signed(w, 16)]),
            61 => {
                packing!(2 bytes, 1 numbers, Some(-32_768), |w| [signed(w.swap_bytes() >> 16, 16)])
            }
            160 => packing!(2 bytes, 1 numbers, Some(-32_768), |w| [w as i32 - 32_768]),
            24 => packing!(3 bytes, 1 numbers, Some(-(1 << 23)), |w| [signed(w, 24)]),
            32 => packing!(4 bytes, 1 numbers, Some(i32::MIN), |w| [w as i32]),
            212 => packing!(3 bytes, 2 numbers, Some(-2048), split_212),
            310 => packing!(4 bytes, 3 numbers, Some(-512), split_310),
            311 => packing!(4 bytes, 3 numbers, Some(-512), split_311),
            _ => return Err(Error::WfdbFormat(format)),
        })
    }

    /// How many whole numbers `bytes` bytes hold.
    pub(super) fn numbers_in(self, bytes: u64) -> usize {
        bytes as usize * self.group_numbers / self.group_bytes
    }

    /// How many bytes the groups that hold `numbers` numbers take.
    pub(super) fn bytes_for(self, numbers: usize) -> u64 {
        (numbers.div_ceil(self.group_numbers) * self.group_bytes) as u64
    }

    pub(super) fn unpack(self, bytes: &[u8]) -> Vec<i32> {
        let mut numbers = Vec::with_capacity(self.numbers_in(bytes.len() as u64));
        (self.unpack)(bytes, &mut numbers);
        numbers
    }
}

/// The second number's high four bits share the middle byte with the first's.
fn split_212(word: u32) -> [i32; 2] {
    [signed(word, 12), signed(word >> 16 | (word >> 12 & 0xF) << 8, 12)]
}

/// The third number is made of the top five bits of each half.
fn split_310(word: u32) -> [i32; 3] {
    [word >> 1, word >> 17, word >> 11 & 0x1F | (word >> 27) << 5].map(|bits| signed(bits, 10))
}

fn split_311(word: u32) -> [i32; 3] {
    [word, word >> 10, word >> 20].map(|bits| signed(bits, 10))
}
