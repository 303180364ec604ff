//! The ways that WFDB packs numbers into bytes.

use super::header::Signal;
use crate::Error;

/// The low `bits` of `value`, as a signed number.
fn signed(value: u32, bits: u32) -> i32 {
    (value << (32 - bits)) as i32 >> (32 - bits)
}

pub(super) fn unpack(format: u16, bytes: &[u8]) -> Result<Vec<i32>, Error> {
    /// Each `size` bytes, as a little-endian word, give `N` numbers. A last group may be partial.
    fn groups<const N: usize>(
        bytes: &[u8],
        size: usize,
        split: impl Fn(u32) -> [i32; N],
    ) -> Vec<i32> {
        let word =
            |group: &[u8]| group.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let mut values: Vec<i32> =
            bytes.chunks(size).flat_map(|group| split(word(group))).collect();
        values.truncate(bytes.len() * N / size);
        values
    }
    Ok(match format {
        8 => groups(bytes, 1, |w| [signed(w, 8)]),
        80 => groups(bytes, 1, |w| [w as i32 - 128]),
        16 => groups(bytes, 2, |w| [signed(w, 16)]),
        61 => groups(bytes, 2, |w| [signed(w.swap_bytes() >> 16, 16)]),
        160 => groups(bytes, 2, |w| [w as i32 - 32_768]),
        24 => groups(bytes, 3, |w| [signed(w, 24)]),
        32 => groups(bytes, 4, |w| [w as i32]),
        212 => groups(bytes, 3, |w| [signed(w, 12), signed(w >> 16 | (w >> 12 & 0xF) << 8, 12)]),
        310 => groups(bytes, 4, |w| {
            [w >> 1, w >> 17, w >> 11 & 0x1F | (w >> 27) << 5].map(|v| signed(v, 10))
        }),
        311 => groups(bytes, 4, |w| [w, w >> 10, w >> 20].map(|v| signed(v, 10))),
        _ => {
            return Err(Error::Unreadable(format!(
                "WFDB format {format} is not supported; rewrite it as format 16 with `xform`"
            )));
        }
    })
}

/// One signal's stored numbers in physical units. The format's mark for a missing sample becomes NaN.
pub(super) fn physical(
    signal: &Signal,
    stored: impl Iterator<Item = i32>,
    is_whole: bool,
) -> Result<Vec<f64>, Error> {
    let missing = match signal.format {
        8 => None,
        80 => Some(-128),
        310 | 311 => Some(-512),
        212 => Some(-2048),
        24 => Some(-(1 << 23)),
        32 => Some(i32::MIN),
        _ => Some(-32_768),
    };
    let (mut level, mut sum) = (signal.initial, 0i32);
    let convert = |value: i32| {
        // Format 8 holds differences.
        level = if signal.format == 8 { level.wrapping_add(value) } else { value };
        sum = sum.wrapping_add(level);
        if Some(level) == missing {
            f64::NAN
        } else {
            (f64::from(level) - signal.baseline) * signal.step
        }
    };
    let mut samples: Vec<f64> = stored.map(convert).collect();
    // Writers that compute no checksum put zero.
    if is_whole
        && signal.skew == 0
        && signal.checksum.is_some_and(|stated| stated != 0 && stated as u16 != sum as u16)
    {
        return Err(Error::malformed(format!(
            "the samples of `{}` do not match their checksum",
            signal.info.name
        )));
    }
    let (length, skipped) = (samples.len(), signal.skew.saturating_mul(signal.per_frame));
    samples.drain(..skipped.min(length.saturating_sub(1)));
    samples.resize(length, samples.last().copied().unwrap_or(0.0));
    Ok(samples)
}
