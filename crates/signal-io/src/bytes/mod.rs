//! Where a recording comes from: a path, bytes in memory, or samples that stand in for a file.

mod decoded;

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::PathBuf;
use std::sync::Arc;

pub use decoded::Decoded;

use crate::Error;

/// An open file, or anything that reads like one.
pub trait Input: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> Input for T {}

/// The contents of a file, which can be opened any number of times.
pub trait Bytes: Send + Sync {
    /// Opens the contents at their start, and gives their length in bytes.
    fn open(self: Arc<Self>) -> io::Result<(Box<dyn Input>, u64)>;

    /// The file's name, without its folder.
    fn name(&self) -> String;

    /// The file of that name in the same folder, if there is one.
    fn sibling(&self, name: &str) -> Option<Arc<dyn Bytes>>;

    /// The file of that name in the folder that is this many `levels` above its own, if there is one.
    fn in_folder_above(&self, levels: usize, name: &str) -> Option<Arc<dyn Bytes>> {
        if levels == 0 { self.sibling(name) } else { None }
    }

    /// Whether a seek has to read all that comes before, as in a zip.
    fn is_packed(&self) -> bool {
        false
    }

    /// Gives the samples if this is a [`Decoded`], which stands in for a file and has no bytes.
    fn decoded(self: Arc<Self>) -> Option<Arc<Decoded>> {
        None
    }
}

impl std::fmt::Debug for dyn Bytes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Bytes").field(&self.name()).finish()
    }
}

impl Bytes for PathBuf {
    fn open(self: Arc<Self>) -> io::Result<(Box<dyn Input>, u64)> {
        let metadata = self.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok((Box::new(File::open(&*self)?), metadata.len()))
    }

    fn name(&self) -> String {
        self.file_name().unwrap_or_default().to_string_lossy().into()
    }

    fn sibling(&self, name: &str) -> Option<Arc<dyn Bytes>> {
        // A header must not be able to point outside its own folder.
        // On Windows, `C:x.dat` does so with no separator.
        if name.contains(['/', '\\']) || cfg!(windows) && name.contains(':') {
            return None;
        }
        let path = self.with_file_name(name);
        if !path.is_file() {
            return None;
        }
        Some(Arc::new(path))
    }

    fn in_folder_above(&self, levels: usize, name: &str) -> Option<Arc<dyn Bytes>> {
        std::path::absolute(self).ok()?.ancestors().nth(levels)?.to_path_buf().sibling(name)
    }
}

/// A file held in memory, together with any files that lie beside it.
#[derive(Debug, Clone)]
pub struct InMemory {
    files: Vec<(String, Arc<[u8]>)>,
    current: usize,
}

impl InMemory {
    /// One file.
    pub fn file(name: &str, contents: Vec<u8>) -> Arc<dyn Bytes> {
        Self::with_siblings((name, contents), [])
    }

    /// One file, for where its own type is needed.
    pub fn new(name: &str, contents: Vec<u8>) -> Self {
        Self { files: vec![(name.into(), contents.into())], current: 0 }
    }

    /// A file with others beside it, as a WFDB header needs.
    pub fn with_siblings<'a>(
        file: (&'a str, Vec<u8>),
        siblings: impl IntoIterator<Item = (&'a str, Vec<u8>)>,
    ) -> Arc<dyn Bytes> {
        let files = [file]
            .into_iter()
            .chain(siblings)
            .map(|(name, contents)| (name.into(), contents.into()));
        Arc::new(Self { files: files.collect(), current: 0 })
    }
}

impl Bytes for InMemory {
    fn open(self: Arc<Self>) -> io::Result<(Box<dyn Input>, u64)> {
        let (_, contents) = &self.files[self.current];
        Ok((Box::new(Cursor::new(contents.clone())), contents.len() as u64))
    }

    fn name(&self) -> String {
        self.files[self.current].0.clone()
    }

    fn sibling(&self, name: &str) -> Option<Arc<dyn Bytes>> {
        Some(Arc::new(Self {
            current: self.files.iter().position(|(file_name, _)| file_name == name)?,
            files: self.files.clone(),
        }))
    }
}

/// How a Git LFS pointer starts.
pub(crate) const LFS_MARK: &[u8] = b"version https://git-lfs";

pub(crate) fn read_start(bytes: &Arc<dyn Bytes>, most: u64) -> Result<Vec<u8>, Error> {
    let mut start = Vec::new();
    bytes.clone().open()?.0.take(most).read_to_end(&mut start)?;
    Ok(start)
}

pub(crate) fn read_all(bytes: &Arc<dyn Bytes>, limit: u64) -> Result<Vec<u8>, Error> {
    Error::limit("the file's size in bytes", bytes.clone().open()?.1, limit)?;
    read_start(bytes, limit)
}
