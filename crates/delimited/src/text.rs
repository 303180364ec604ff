use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;

/// Reads a text file of at most `limit` bytes. See [`decode`].
pub fn read_text(path: &Path, limit: u64) -> Result<String, Error> {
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
        let clean = text.split(['\0', char::REPLACEMENT_CHARACTER]).next().unwrap_or_default();
        return Err(Error::Encoding { line: clean.split('\n').count() });
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
