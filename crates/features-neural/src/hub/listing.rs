//! What a file must be, which is known before any of it is fetched.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use ring::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};

/// The default model.
pub(crate) const W2V_BERT: &str = "facebook/w2v-bert-2.0";
/// Saved models name no revision of it, so this must never change.
const W2V_BERT_COMMIT: &str = "da985ba0987f70aaeb84a80f2851cfac8c697a7b";
/// The name, size and hash of each of its files.
const W2V_BERT_FILES: [(&str, u64, &str); 2] = [
    ("config.json", 1874, "a383a594dac18459628cd2837168cd276342a31a"),
    (
        "model.safetensors",
        2_322_063_736,
        "eb890c9660ed6e3414b6812e27257b8ce5454365d5490d3ad581ea60b93be043",
    ),
];

const SHA1_DIGITS: usize = 40;
const SHA256_DIGITS: usize = 64;

/// The revision that is taken when none is named.
pub(super) fn usual_revision(model: &str) -> &'static str {
    if model == W2V_BERT { W2V_BERT_COMMIT } else { "main" }
}

pub(super) fn is_commit(revision: &str) -> bool {
    is_hexadecimal(revision, SHA1_DIGITS)
}

fn is_hexadecimal(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

pub(super) struct Listing {
    pub(super) commit: String,
    pub(super) size: u64,
    /// The SHA-256 of a large file, or git's SHA-1 of a small one.
    pub(super) hash: String,
}

impl Listing {
    /// There is none unless `commit` and `hash` are hashes, since they become the names of files.
    pub(super) fn new(commit: &str, size: u64, hash: &str) -> Option<Self> {
        let is_hash = is_hexadecimal(hash, SHA1_DIGITS) || is_hexadecimal(hash, SHA256_DIGITS);
        (is_commit(commit) && is_hash).then(|| Self {
            commit: commit.into(),
            size,
            hash: hash.into(),
        })
    }

    /// The built-in size and hash of a file of the default model. The server is not asked.
    pub(super) fn pinned(model: &str, revision: &str, file: &str) -> Option<Self> {
        if (model, revision) != (W2V_BERT, W2V_BERT_COMMIT) {
            return None;
        }
        let (_, size, hash) = W2V_BERT_FILES.into_iter().find(|&(name, ..)| name == file)?;
        Self::new(revision, size, hash)
    }

    /// Whether the file at `path` has the listed hash.
    pub(super) fn matches(&self, path: &Path) -> io::Result<bool> {
        let mut context = Context::new(&SHA256);
        if self.hash.len() == SHA1_DIGITS {
            context = Context::new(&SHA1_FOR_LEGACY_USE_ONLY);
            context.update(format!("blob {}\0", self.size).as_bytes());
        }
        let mut file = File::open(path)?;
        let mut buffer = vec![0; 1 << 20];
        while let count @ 1.. = file.read(&mut buffer)? {
            context.update(&buffer[..count]);
        }
        let digest = context.finish();
        Ok(String::from_iter(digest.as_ref().iter().map(|byte| format!("{byte:02x}"))) == self.hash)
    }
}
