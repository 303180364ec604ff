//! Fetching one file, in as many attempts as it takes while they get further.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use ureq::http::StatusCode;

use super::cache::at;
use super::progress::Progress;
use super::{Client, Failure, Listing};

/// Completes the file at `path`, which may hold its beginning, and checks it against `listing`.
pub(super) fn download(
    client: &Client<'_>,
    file: &str,
    listing: &Listing,
    path: &Path,
) -> Result<(), Failure> {
    let name = format!("{}/{file}", client.model);
    let progress = Progress::new(name, listing.size, client.environment.shows_progress);
    let mut download = Download { client, file, listing, path, progress };
    download.persist()?;
    if !listing.matches(path).map_err(at(path))? {
        fs::remove_file(path).map_err(at(path))?;
        return Err(Failure::WrongHash);
    }
    Ok(())
}

struct Download<'a> {
    client: &'a Client<'a>,
    file: &'a str,
    listing: &'a Listing,
    path: &'a Path,
    progress: Progress,
}

impl Download<'_> {
    fn received(&self) -> u64 {
        fs::metadata(self.path).map_or(0, |file| file.len())
    }

    fn persist(&mut self) -> Result<(), Failure> {
        let mut furthest = self.received();
        while furthest < self.listing.size {
            let client = self.client;
            client.with_retries(|| match self.attempt() {
                Err(Failure::CutOff { received, .. }) if received > furthest => Ok(()),
                other => other,
            })?;
            furthest = self.received();
        }
        Ok(())
    }

    /// Adds the rest of the file to what there is.
    fn attempt(&mut self) -> Result<(), Failure> {
        let size = self.listing.size;
        let mut received = self.received();
        let mut response = self.client.get(&self.listing.commit, self.file, received)?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            received = 0;
        }
        // A proxy's own page must not cost what has been fetched so far.
        if response.body().content_length().is_some_and(|length| length != size - received) {
            return Err(Failure::WrongSize);
        }
        if received == 0 {
            File::create(self.path).map_err(at(self.path))?;
        }
        let mut kept = File::options().append(true).open(self.path).map_err(at(self.path))?;

        let mut body = response.body_mut().as_reader().take(size - received);
        let mut buffer = vec![0; 1 << 18];
        while let Ok(count @ 1..) = body.read(&mut buffer) {
            kept.write_all(&buffer[..count]).map_err(at(self.path))?;
            received += count as u64;
            self.progress.show(received);
            dsp_core::halt::check()?;
        }
        if received < size {
            return Err(Failure::CutOff { received, size });
        }
        kept.sync_all().map_err(at(self.path))
    }
}
