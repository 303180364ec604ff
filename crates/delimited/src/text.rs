use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;

/// A zero byte this early marks a file that is not text at all.
const OPENING_BYTES: usize = 4096;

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

/// Decodes a whole text file, and [checks](check_text) it. Every line ending becomes `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, Error> {
    let text = with_plain_endings(&text_of(bytes));
    check_text(&text, 1)?;
    Ok(text)
}

/// `text` with `\n` as every line's ending.
pub fn with_plain_endings(text: &str) -> String {
    if !text.contains('\r') {
        return text.into();
    }
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Decodes bytes that come in pieces, as UTF-8, or as UTF-16 after a byte-order mark.
///
/// Bytes that are not text become U+FFFD. They do no harm where the text is not used, as in a
/// recorder's comment. Text that is used must not be [garbled](is_garbled).
pub struct TextDecoder(encoding_rs::Decoder);

impl TextDecoder {
    /// Appends to `text` the characters that `bytes` complete.
    pub fn push(&mut self, bytes: &[u8], is_last: bool, text: &mut String) {
        text.reserve(self.0.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        // With that much room, it takes every byte.
        let _ = self.0.decode_to_string(bytes, text, is_last);
    }
}

impl Default for TextDecoder {
    fn default() -> Self {
        Self(encoding_rs::UTF_8.new_decoder())
    }
}

impl std::fmt::Debug for TextDecoder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TextDecoder").finish_non_exhaustive()
    }
}

/// What a [`TextDecoder`] gives for bytes that are all at hand.
pub fn text_of(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into()
}

/// Whether `text` was decoded from bytes that are not all text.
pub fn is_garbled(text: &str) -> bool {
    text.contains('\0') || text.contains("\u{fffd}")
}

/// Fails if any line is [garbled](is_garbled). The first has the number `first_line`.
pub fn check_text(text: &str, first_line: usize) -> Result<(), Error> {
    if !is_garbled(text) {
        return Ok(());
    }
    if first_line == 1 && text.bytes().take(OPENING_BYTES).any(|byte| byte == 0) {
        return Err(Error::Binary);
    }
    let clean_lines = text.lines().take_while(|line| !is_garbled(line)).count();
    Err(Error::Encoding { line: first_line + clean_lines })
}
