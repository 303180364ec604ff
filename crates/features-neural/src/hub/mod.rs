//! Finding a model's files: in a folder, in the Hugging Face cache, or on the hub.

mod cache;
mod client;
mod download;
mod environment;
mod listing;
mod progress;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use cache::Cache;
use client::Client;
use environment::Environment;
use listing::Listing;

pub(crate) use listing::W2V_BERT;

/// Why a file could not be fetched.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("is no name of the form OWNER/MODEL")]
    BadName,
    #[error("its revision is neither a branch nor a commit")]
    BadRevision,
    #[error("there is no home folder to keep it in, so set HF_HOME")]
    NoCache,
    #[error("HF_HUB_OFFLINE is set, and {} does not hold it", .0.display())]
    Offline(PathBuf),
    #[error("{}: {cause}; HF_HOME moves the cache", path.display())]
    Cache { path: PathBuf, cause: std::io::Error },
    #[error("the hub answered {0}; a private or gated model needs HF_TOKEN")]
    Denied(ureq::http::StatusCode),
    #[error("the hub answered {0}")]
    Status(ureq::http::StatusCode),
    #[error("the hub did not state the file's commit, size and hash")]
    Unlisted,
    #[error("{0}; check the network, or allow more seconds with HF_HUB_DOWNLOAD_TIMEOUT")]
    Network(#[from] ureq::Error),
    #[error("the download stopped after {received} of {size} bytes; run it again")]
    CutOff { received: u64, size: u64 },
    #[error("what was sent has the wrong size, so a proxy may have answered in the hub's place")]
    WrongSize,
    #[error("what was sent has the wrong hash, and was thrown away")]
    WrongHash,
    #[error(transparent)]
    Halted(#[from] dsp_core::halt::Halted),
}

/// Where a model's files are.
pub(crate) struct Repository<'a> {
    /// A folder, or else a name on the hub.
    pub(crate) model: &'a str,
    /// A branch or a commit.
    revision: &'a str,
}

impl<'a> Repository<'a> {
    pub(crate) fn new(model: &'a str, revision: Option<&'a str>) -> Self {
        Self { model, revision: revision.unwrap_or(listing::usual_revision(model)) }
    }

    /// The path of one of the model's files, which is downloaded if need be.
    pub(crate) fn locate(&self, file: &str) -> Result<PathBuf, dsp_core::Error> {
        let folder = Path::new(self.model);
        if folder.is_dir() {
            return Ok(folder.join(file));
        }
        let refusal =
            |cause: String| crate::Error::Fetch { model: self.model.into(), cause }.into();
        let environment = Environment::of_process().map_err(|cause| refusal(cause.to_string()))?;
        self.fetch(file, &environment).map_err(|failure| match failure {
            Failure::Halted(halted) => halted.into(),
            Failure::BadName | Failure::BadRevision => refusal(failure.to_string()),
            _ => refusal(format!(
                "its {file} could not be fetched from {}: {failure}",
                environment.endpoint
            )),
        })
    }

    fn fetch(&self, file: &str, environment: &Environment) -> Result<PathBuf, Failure> {
        self.check_names()?;
        let cache = Cache::new(&environment.cache, self.model);
        if let Some(path) = cache.find(self.revision, file) {
            return Ok(path);
        }
        if environment.is_offline {
            return Err(Failure::Offline(environment.cache.clone()));
        }
        let client = Client::new(environment, self.model);
        // A branch stays at the commit that its first file came from, so that the files belong together.
        let revision = cache.commit_of(self.revision).unwrap_or(self.revision.into());
        let listing = match Listing::pinned(self.model, &revision, file) {
            Some(listing) => listing,
            None => client.with_retries(|| client.list(&revision, file))?,
        };

        let _lock = cache.lock(&listing)?;
        // Another job may have fetched it while this one waited.
        if let Some(path) = cache.find(self.revision, file) {
            return Ok(path);
        }
        if !cache.has(&listing) {
            download::download(&client, file, &listing, &cache.unfinished(&listing)?)?;
            cache.keep(&listing)?;
        }
        cache.link(self.revision, file, &listing)
    }

    /// Both become parts of paths and of addresses.
    fn check_names(&self) -> Result<(), Failure> {
        let is_word = |part: &str| {
            part.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
                && part.chars().all(|other| other.is_ascii_alphanumeric() || "-_.".contains(other))
        };
        if self.model.split('/').count() != 2 || !self.model.split('/').all(is_word) {
            return Err(Failure::BadName);
        }
        if self.revision.split('/').all(is_word) { Ok(()) } else { Err(Failure::BadRevision) }
    }
}
