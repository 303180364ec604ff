//! One model's part of the Hugging Face cache, laid out as Python's client has it.
//!
//! `blobs/HASH` holds a file, `snapshots/COMMIT/NAME` links to that, and `refs/BRANCH` names a commit.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Failure;
use super::listing::{Listing, is_commit};

/// How often a job that waits for another's download looks again.
const LOCK_POLL: Duration = Duration::from_millis(100);

pub(super) struct Cache {
    folder: PathBuf,
    locks: PathBuf,
}

/// Names the file in a failure to read or write it.
pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |cause| Failure::Cache { path: path.into(), cause }
}

/// `path`, once its folder has been made.
fn with_folder(path: PathBuf) -> Result<PathBuf, Failure> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(at(folder))?;
    }
    Ok(path)
}

impl Cache {
    pub(super) fn new(root: &Path, model: &str) -> Self {
        let name = format!("models--{}", model.replace('/', "--"));
        Self { folder: root.join(&name), locks: root.join(".locks").join(name) }
    }

    /// The commit that `revision` stands for, if that is known.
    pub(super) fn commit_of(&self, revision: &str) -> Option<String> {
        if is_commit(revision) {
            return Some(revision.into());
        }
        let named = fs::read_to_string(self.folder.join("refs").join(revision)).ok()?;
        is_commit(named.trim()).then(|| named.trim().into())
    }

    pub(super) fn find(&self, revision: &str, file: &str) -> Option<PathBuf> {
        let path = self.snapshot(&self.commit_of(revision)?, file);
        path.is_file().then_some(path)
    }

    /// Waits until no other job, of ours or of Python's, is fetching the file. Others then wait
    /// until what is returned is dropped.
    pub(super) fn lock(&self, listing: &Listing) -> Result<File, Failure> {
        let path = with_folder(self.locks.join(format!("{}.lock", listing.hash)))?;
        let file = File::create(&path).map_err(at(&path))?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_POLL),
                Err(TryLockError::Error(cause)) => return Err(at(&path)(cause)),
            }
            dsp_core::halt::check()?;
        }
    }

    /// Whether the file is there already, from another commit.
    pub(super) fn has(&self, listing: &Listing) -> bool {
        fs::metadata(self.blob(listing)).is_ok_and(|blob| blob.len() == listing.size)
    }

    /// Where the file is kept until it is whole and has been checked.
    pub(super) fn unfinished(&self, listing: &Listing) -> Result<PathBuf, Failure> {
        with_folder(self.blob(listing).with_extension("incomplete"))
    }

    /// Takes in the [unfinished](Self::unfinished) file.
    pub(super) fn keep(&self, listing: &Listing) -> Result<(), Failure> {
        let blob = self.blob(listing);
        fs::rename(self.unfinished(listing)?, &blob).map_err(at(&blob))
    }

    /// Makes a file that was kept known as `file` of `revision`, and gives its path.
    pub(super) fn link(
        &self,
        revision: &str,
        file: &str,
        listing: &Listing,
    ) -> Result<PathBuf, Failure> {
        let path = with_folder(self.snapshot(&listing.commit, file))?;
        if !path.is_file() {
            // Where links are not allowed, as on most Windows machines, Python moves the file too.
            link_to_blob(listing, &path)
                .or_else(|_| fs::rename(self.blob(listing), &path))
                .map_err(at(&path))?;
        }
        if self.commit_of(revision).is_none() {
            let branch = with_folder(self.folder.join("refs").join(revision))?;
            fs::write(&branch, &listing.commit).map_err(at(&branch))?;
        }
        Ok(path)
    }

    fn blob(&self, listing: &Listing) -> PathBuf {
        self.folder.join("blobs").join(&listing.hash)
    }

    fn snapshot(&self, commit: &str, file: &str) -> PathBuf {
        self.folder.join("snapshots").join(commit).join(file)
    }
}

fn link_to_blob(listing: &Listing, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;

    symlink(PathBuf::from_iter(["..", "..", "blobs", &listing.hash]), link)
}
