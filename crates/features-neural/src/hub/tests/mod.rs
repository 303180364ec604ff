//! Downloads from a hub that goes wrong.

mod mock;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mock::{COMMIT, Fault, GIT_HASH, Mock, SHA256, SIZE};

use super::{Environment, Failure, Repository, W2V_BERT};

const FILE: &str = "model.safetensors";

/// A mock hub, and an empty cache.
struct Setup {
    hub: Mock,
    environment: Environment,
    folder: tempfile::TempDir,
}

impl Setup {
    fn new(hash: &'static str, faults: &[Fault]) -> Self {
        let hub = Mock::start(hash, faults);
        let folder = tempfile::tempdir().unwrap();
        let environment = Environment {
            cache: folder.path().into(),
            endpoint: hub.endpoint.clone(),
            token: None,
            is_offline: false,
            shows_progress: false,
            timeout: Duration::from_secs(20),
            pause: Duration::ZERO,
        };
        Self { hub, environment, folder }
    }

    fn fetch_from(&self, model: &str) -> Result<PathBuf, Failure> {
        Repository::new(model, None).fetch(FILE, &self.environment)
    }

    fn fetch(&self) -> Result<PathBuf, Failure> {
        self.fetch_from("owner/model")
    }

    fn assert_fetches(&self) {
        assert!(fs::read(self.fetch().unwrap()).unwrap() == [b'a'; SIZE]);
    }

    fn in_cache(&self, path: &str) -> PathBuf {
        self.folder.path().join("models--owner--model").join(path)
    }

    fn blobs(&self) -> Vec<String> {
        let entries = fs::read_dir(self.in_cache("blobs")).into_iter().flatten();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }
}

#[test]
fn a_file_is_cached_where_python_looks_and_is_not_asked_for_again() {
    for hash in [SHA256, GIT_HASH] {
        let mut setup = Setup::new(hash, &[]);
        setup.assert_fetches();
        assert_eq!(setup.blobs(), [hash]);
        assert_eq!(fs::read_to_string(setup.in_cache("refs/main")).unwrap(), COMMIT);
        assert_eq!(setup.fetch().unwrap(), setup.in_cache(&format!("snapshots/{COMMIT}/{FILE}")));
        assert_eq!(setup.hub.requests("").len(), 2);
        setup.environment.is_offline = true;
        setup.assert_fetches();
    }
}

#[test]
fn offline_nothing_is_asked() {
    let mut setup = Setup::new(SHA256, &[]);
    setup.environment.is_offline = true;
    assert!(matches!(setup.fetch(), Err(Failure::Offline(_))));
    assert!(setup.hub.requests("").is_empty());
}

#[test]
fn a_cut_download_goes_on_from_where_it_stopped() {
    let setup = Setup::new(SHA256, &[Fault::CutAfter(1000); 5]);
    setup.assert_fetches();
    assert!(setup.hub.requests("get")[5].contains("range: bytes=5000-"));
}

#[test]
fn a_stalled_download_times_out_and_goes_on() {
    let mut setup = Setup::new(SHA256, &[Fault::StallAfter(700)]);
    setup.environment.timeout = Duration::from_secs(1);
    setup.assert_fetches();
    assert!(setup.hub.requests("get")[1].contains("range: bytes=700-"));
}

#[test]
fn a_server_that_cannot_resume_starts_again() {
    Setup::new(SHA256, &[Fault::CutAfter(1000), Fault::IgnoreRange]).assert_fetches();
}

#[test]
fn what_a_failed_run_got_is_kept_apart_for_the_next() {
    let busy = Fault::Status(503);
    let setup = Setup::new(SHA256, &[Fault::CutAfter(1234), busy, busy, busy]);
    assert!(setup.fetch().unwrap_err().to_string().contains("503"));
    assert_eq!(setup.blobs(), [format!("{SHA256}.incomplete")]);
    assert!(!setup.in_cache("snapshots").exists());
    setup.assert_fetches();
    assert!(setup.hub.requests("get")[4].contains("range: bytes=1234-"));
}

#[test]
fn wrong_bytes_are_never_cached() {
    for hash in [SHA256, GIT_HASH] {
        let setup = Setup::new(hash, &[Fault::Flip]);
        assert!(matches!(setup.fetch(), Err(Failure::WrongHash)));
        assert!(setup.blobs().is_empty());
        setup.assert_fetches();
    }
}

#[test]
fn a_proxys_page_is_refused_and_costs_nothing_that_was_fetched() {
    let setup = Setup::new(SHA256, &[Fault::CutAfter(1234), Fault::LoginPage]);
    assert!(matches!(setup.fetch(), Err(Failure::WrongSize)));
    setup.assert_fetches();
    assert!(setup.hub.requests("get")[2].contains("range: bytes=1234-"));
}

#[test]
fn the_default_model_is_held_to_its_pinned_commit_and_size() {
    let setup = Setup::new(SHA256, &[]);
    assert!(matches!(setup.fetch_from(W2V_BERT), Err(Failure::WrongSize)));
    assert!(setup.hub.requests("head").is_empty());
    assert!(setup.hub.requests("get")[0].contains("/resolve/da985ba0"));
}

#[test]
fn a_refusal_is_not_tried_again() {
    let mut setup = Setup::new(SHA256, &[Fault::Status(401)]);
    setup.environment.token = Some("secret".into());
    assert!(setup.fetch().unwrap_err().to_string().contains("HF_TOKEN"));
    let [request] = &setup.hub.requests("get")[..] else { panic!("there must be one request") };
    assert!(request.contains("authorization: bearer secret"));
    assert!(setup.fetch_from("nobody/model").unwrap_err().to_string().contains("404"));
}

#[test]
fn a_renamed_model_is_followed() {
    let setup = Setup::new(SHA256, &[]);
    assert_eq!(fs::metadata(setup.fetch_from("old/model").unwrap()).unwrap().len(), SIZE as u64);
}

#[test]
fn nothing_from_outside_names_a_path_beyond_the_cache() {
    let setup = Setup::new("../../escaped", &[]);
    assert!(matches!(setup.fetch(), Err(Failure::Unlisted)));
    for model in ["../model", "owner/..", "owner", "a/b/c", "owner\\x/model", "owner/model?x"] {
        assert!(matches!(setup.fetch_from(model), Err(Failure::BadName)), "{model}");
    }
    let climbing = Repository::new("owner/model", Some("../main"));
    assert!(matches!(climbing.fetch(FILE, &setup.environment), Err(Failure::BadRevision)));
}

#[test]
fn jobs_that_start_together_share_one_download() {
    let setup = Setup::new(SHA256, &[]);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| setup.assert_fetches());
        }
    });
    assert_eq!(setup.hub.requests("get").len(), 1);
}

#[test]
fn the_cache_is_found_as_python_finds_it() {
    let cache = |variables: &[(&str, &str)]| {
        let variable = |name: &str| Some(variables.iter().find(|pair| pair.0 == name)?.1.into());
        Environment::new(variable, Some(Path::new("/me"))).unwrap().cache
    };
    assert_eq!(cache(&[("HF_HOME", "")]), Path::new("/me/.cache/huggingface/hub"));
    let all = [("HF_HUB_CACHE", "/c"), ("HF_HOME", "~/hf"), ("XDG_CACHE_HOME", "/x")];
    assert_eq!(cache(&all), Path::new("/c"));
    assert_eq!(cache(&all[1..]), Path::new("/me/hf/hub"));
    assert_eq!(cache(&all[2..]), Path::new("/x/huggingface/hub"));
    assert!(matches!(Environment::new(|_| None, None), Err(Failure::NoCache)));
}

#[test]
fn a_token_is_not_sent_if_the_user_says_so() {
    let token = |is_disabled: &str| {
        let variable = |name: &str| match name {
            "HF_TOKEN" => Some("secret".into()),
            "HF_HUB_DISABLE_IMPLICIT_TOKEN" => Some(is_disabled.into()),
            _ => None,
        };
        Environment::new(variable, Some(Path::new("/me"))).unwrap().token
    };
    assert_eq!([token("0"), token("1")], [Some("secret".into()), None]);
}
