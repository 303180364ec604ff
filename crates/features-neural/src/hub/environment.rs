//! The variables that the hub's own Python client reads, with its defaults.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Failure;

const TRUE_VALUES: [&str; 4] = ["1", "ON", "YES", "TRUE"];
const USUAL_ENDPOINT: &str = "https://huggingface.co";
const USUAL_TIMEOUT_SECONDS: u32 = 30;

pub(super) struct Environment {
    pub(super) cache: PathBuf,
    pub(super) endpoint: String,
    pub(super) token: Option<String>,
    pub(super) is_offline: bool,
    pub(super) shows_progress: bool,
    /// The longest that the hub may stay silent.
    pub(super) timeout: Duration,
    /// The wait before a failed request is made again.
    pub(super) pause: Duration,
}

impl Environment {
    pub(super) fn of_process() -> Result<Self, Failure> {
        Self::new(|name| std::env::var_os(name), std::env::home_dir().as_deref())
    }

    pub(super) fn new(
        variable: impl Fn(&str) -> Option<OsString>,
        home: Option<&Path>,
    ) -> Result<Self, Failure> {
        let variable = |name: &str| variable(name).filter(|value| !value.is_empty());
        let text = |name: &str| variable(name)?.into_string().ok();
        let is_set = |name: &str| {
            text(name).is_some_and(|value| TRUE_VALUES.contains(&&*value.to_uppercase()))
        };
        let path = |name: &str| Some(with_home(variable(name)?.into(), home));

        // Python's client has the same default on Windows and macOS as on Linux.
        let caches = path("XDG_CACHE_HOME").or(home.map(|home| home.join(".cache")));
        let hub_home = path("HF_HOME").or(caches.map(|caches| caches.join("huggingface")));
        let in_hub_home = |name: &str| hub_home.as_ref().map(|folder| folder.join(name));
        let cache = path("HF_HUB_CACHE").or(path("HUGGINGFACE_HUB_CACHE")).or(in_hub_home("hub"));
        let token_file = path("HF_TOKEN_PATH").or(in_hub_home("token"));
        let token = text("HF_TOKEN").or_else(|| std::fs::read_to_string(token_file?).ok());
        let token = token.filter(|_| !is_set("HF_HUB_DISABLE_IMPLICIT_TOKEN"));
        let seconds = text("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        Ok(Self {
            cache: cache.ok_or(Failure::NoCache)?,
            endpoint: text("HF_ENDPOINT").unwrap_or(USUAL_ENDPOINT.into()),
            token: token.map(|token| token.trim().into()),
            is_offline: is_set("HF_HUB_OFFLINE"),
            shows_progress: !is_set("HF_HUB_DISABLE_PROGRESS_BARS"),
            timeout: Duration::from_secs(seconds.unwrap_or(USUAL_TIMEOUT_SECONDS).into()),
            pause: Duration::from_secs(2),
        })
    }
}

/// `path`, with the home folder in place of a `~` at its start.
fn with_home(path: PathBuf, home: Option<&Path>) -> PathBuf {
    match (path.strip_prefix("~"), home) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}
