//! What Symphonia passes over in Matroska and WebM: how much of the last packet is padding.

use std::io::{self, BufReader, Read};
use std::sync::Arc;

use crate::Bytes;

/// The elements that contain the padding's element: a segment, a cluster and a block's group.
const PARENTS: [u64; 3] = [0x0853_8067, 0x0F43_B675, 0x20];
const DISCARD_PADDING: u64 = 0x35A2;

/// Gives the last packet's padding in seconds.
///
/// The elements are entered as they come, so those of unknown size do no harm.
pub(super) fn last_padding(bytes: &Arc<dyn Bytes>) -> io::Result<f64> {
    let mut input = BufReader::new(bytes.clone().open()?.0);
    let mut nanoseconds = 0;
    while let (Ok(id), Ok(size)) = (variable_number(&mut input), variable_number(&mut input)) {
        if id == DISCARD_PADDING && size <= 8 {
            nanoseconds = append_bytes(&mut input, 0, size as u32)?.cast_signed().max(0);
        } else if !PARENTS.contains(&id) && input.seek_relative(size as i64).is_err() {
            break;
        }
    }
    Ok(nanoseconds as f64 / 1e9)
}

/// A number whose leading zeros tell how many more bytes it has, without the bit that ends those.
fn variable_number(input: &mut impl Read) -> io::Result<u64> {
    let first = append_bytes(input, 0, 1)? as u8;
    let more = first.leading_zeros().min(7);
    append_bytes(input, u64::from(first & (0x7F >> more)), more)
}

fn append_bytes(input: &mut impl Read, mut value: u64, count: u32) -> io::Result<u64> {
    for _ in 0..count {
        let mut byte = [0];
        input.read_exact(&mut byte)?;
        value = value << 8 | u64::from(byte[0]);
    }
    Ok(value)
}
