//! Results kept under a hash of everything that they depend on.

use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Problem, write_atomically};

/// A folder of results, one to a file. It can be shared between runs, and deleted at any time.
#[derive(Debug, Clone)]
pub struct Cache {
    folder: PathBuf,
    base: blake3::Hasher,
}

/// What a result depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Key(blake3::Hash);

impl Cache {
    /// Creates the folder if need be. Every key depends on `settings`, on this release, and on the
    /// `code` that computes the results, or else the running program, since two builds can differ.
    pub fn open(
        folder: impl AsRef<Path>,
        code: Option<&Path>,
        settings: &impl Serialize,
    ) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let open = || {
            std::fs::create_dir_all(folder)?;
            let mut base = blake3::Hasher::new();
            serde_json::to_writer(&mut base, &(env!("CARGO_PKG_VERSION"), settings))?;
            base.update_reader(std::fs::File::open(
                code.map_or_else(std::env::current_exe, |path| Ok(path.into()))?,
            )?)?;
            Ok(Self { folder: folder.into(), base })
        };
        open().map_err(|error| Problem::Write(error).at(folder))
    }

    /// The key for some more settings.
    pub fn key(&self, settings: &impl Serialize) -> io::Result<Key> {
        let mut hash = self.base.clone();
        serde_json::to_writer(&mut hash, settings)?;
        Ok(Key(hash.finalize()))
    }

    fn path(&self, Key(key): Key) -> PathBuf {
        self.folder.join(&key.to_hex()[..2]).join(&key.to_hex()[2..])
    }

    /// The result kept under `key`. One that is damaged, or was written for another key, is absent.
    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let bytes = std::fs::read(self.path(key)).ok()?;
        let (seal, json) = bytes.split_first_chunk::<32>()?;
        (blake3::keyed_hash(key.0.as_bytes(), json) == *seal)
            .then(|| serde_json::from_slice(json).ok())?
    }

    /// Keeps a result.
    pub fn put(&self, key: Key, value: &impl Serialize) -> Result<(), Error> {
        write_atomically(self.path(key), |out| {
            let json = serde_json::to_vec(value)?;
            out.write_all(blake3::keyed_hash(key.0.as_bytes(), &json).as_bytes())?;
            out.write_all(&json)
        })
    }
}
