//! Finding a model's files: in a folder, in the Hugging Face cache, or on the hub.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::{Error, WhisperSettings};

/// The values that the hub's own Python client takes for true.
const TRUE_VALUES: [&str; 4] = ["1", "ON", "YES", "TRUE"];

/// The path of one of the model's files, which is downloaded if need be.
pub(super) fn locate(settings: &WhisperSettings, name: &str) -> Result<PathBuf, Error> {
    let model = &settings.model;
    if Path::new(model).is_dir() {
        return Ok(Path::new(model).join(name));
    }
    fetch(settings, name)
        .map_err(|cause| Error::Fetch { model: model.clone(), cause: cause.to_string() })
}

fn is_offline() -> bool {
    std::env::var("HF_HUB_OFFLINE").is_ok_and(|value| TRUE_VALUES.contains(&&*value.to_uppercase()))
}

fn fetch(settings: &WhisperSettings, name: &str) -> Result<PathBuf, Box<dyn std::error::Error>> {
    let is_word =
        |part: &str| part.starts_with(char::is_alphanumeric) && !part.contains(['/', '\\']);
    let (owner, repository) = settings
        .model
        .split_once('/')
        .filter(|(owner, repository)| is_word(owner) && is_word(repository))
        .ok_or("a name is OWNER/MODEL")?;
    // The client finds the cache from HF_HOME or HF_HUB_CACHE.
    let files = hf_hub::HFClientSync::new()?.model(owner, repository);
    let download = |cache_only: bool| {
        files
            .download_file()
            .filename(name)
            .revision(&settings.revision)
            .local_files_only(cache_only)
            .send()
    };
    if let Ok(path) = download(true) {
        return Ok(path);
    }
    let cache = hf_hub::resolve_cache_dir();
    if is_offline() {
        return Err(
            format!("HF_HUB_OFFLINE is set, and {} does not hold it", cache.display()).into()
        );
    }

    // The client's own lock gives up after ten seconds, which would fail every shard but the first.
    let locks = cache.join(".locks");
    std::fs::create_dir_all(&locks)?;
    let lock = File::create(locks.join(format!("bispec--{owner}--{repository}.lock")))?;
    lock.lock()?;
    Ok(download(true).or_else(|_| download(false))?)
}
