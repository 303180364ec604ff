use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::PathBuf;
use std::sync::Arc;

/// An open file, or anything that reads like one.
pub trait Input: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> Input for T {}

/// The contents of a file, which can be opened any number of times.
pub trait Bytes: Send + Sync {
    /// Opens them at the start, and gives their length.
    fn open(self: Arc<Self>) -> io::Result<(Box<dyn Input>, u64)>;
}

impl Bytes for PathBuf {
    fn open(self: Arc<Self>) -> io::Result<(Box<dyn Input>, u64)> {
        let metadata = self.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok((Box::new(File::open(&*self)?), metadata.len()))
    }
}

impl Bytes for Vec<u8> {
    fn open(self: Arc<Self>) -> io::Result<(Box<dyn Input>, u64)> {
        struct Shared(Arc<Vec<u8>>);
        impl AsRef<[u8]> for Shared {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }
        let length = self.len() as u64;
        Ok((Box::new(Cursor::new(Shared(self))), length))
    }
}
