use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;

/// Reads a text file of at most `limit` bytes. See [`decode`].
pub fn read_text(path: impl AsRef<Path>, limit: u64) -> Result<String, Error> {
    let file = File::open(path)?;
    if file.metadata()?.len() > limit {
        return Err(Error::TooLarge { limit });
    }
    // A pipe states no length, and a file may grow while it is read.
    let mut bytes = Vec::new();
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(Error::TooLarge { limit });
    }
    decode(&bytes)
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark. Every line ending becomes `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, Error> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if damaged || text.contains('\0') {
        if is_binary(bytes) {
            return Err(Error::Binary);
        }
        let clean = text.split(['\0', char::REPLACEMENT_CHARACTER]).next().unwrap_or_default();
        return Err(Error::Encoding { line: clean.split('\n').count() });
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Whether a file that starts like this is not text in any encoding.
pub fn is_binary(start: &[u8]) -> bool {
    let start = &start[..start.len().min(4096)];
    let is_control = |&&byte: &&u8| byte < 9 || (14..26).contains(&byte);
    let controls = start.iter().filter(is_control).count();
    // In UTF-16, every other byte of plain text is 0.
    let zeros = start.iter().filter(|&&byte| byte == 0).count();
    let is_utf16 = encoding_rs::Encoding::for_bom(start).is_some()
        || controls == zeros && zeros == start.len() / 2;
    50 * controls > start.len() && !is_utf16
}
