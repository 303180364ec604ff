//! The two requests that are made of the hub.

use std::sync::Arc;

use ureq::config::RedirectAuthHeaders;
use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};

use super::{Environment, Failure, Listing};

/// A renamed model's address leads to its new one. More steps than this must be a circle.
const MAX_RENAMINGS: usize = 5;
const MAX_ATTEMPTS: usize = 3;

pub(super) struct Client<'a> {
    agent: Agent,
    pub(super) environment: &'a Environment,
    pub(super) model: &'a str,
}

impl<'a> Client<'a> {
    pub(super) fn new(environment: &'a Environment, model: &'a str) -> Self {
        #[allow(deprecated, reason = "the post-quantum provider takes minutes to build")]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        // The system's certificates include any that an employer's proxy needs.
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(cryptography)
            .build();
        let timeout = Some(environment.timeout);
        let config = Agent::config_builder()
            .tls_config(tls)
            .user_agent(concat!("bispec/", env!("CARGO_PKG_VERSION")))
            .accept_encoding("identity")
            .http_status_as_error(false)
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_per_read(timeout)
            .timeout_per_write(timeout)
            .build();
        Self { agent: config.into(), environment, model }
    }

    /// Calls `request` again, after a pause, if it fails in a way that may pass.
    pub(super) fn with_retries<T>(
        &self,
        mut request: impl FnMut() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        for _ in 1..MAX_ATTEMPTS {
            match request() {
                Err(failure) if may_pass(&failure) => std::thread::sleep(self.environment.pause),
                outcome => return outcome,
            }
            dsp_core::halt::check()?;
        }
        request()
    }

    /// Asks what `file` is at `revision`.
    pub(super) fn list(&self, revision: &str, file: &str) -> Result<Listing, Failure> {
        let origin = self.origin();
        let mut address = self.address(revision, file);
        for _ in 0..MAX_RENAMINGS {
            // A large file's address leads on to a store, which does not know its commit.
            let request = self.agent.head(&address).config().max_redirects(0).build();
            let response = self.send(request)?;
            let header = |name: &str| response.headers().get(name)?.to_str().ok();
            let location = header("location").unwrap_or_default();
            let path = location.strip_prefix(&origin).unwrap_or(location);
            if !path.starts_with('/') || header("x-linked-size").is_some() {
                return listing_in(header).ok_or(Failure::Unlisted);
            }
            address = format!("{origin}{path}");
        }
        Err(Failure::Unlisted)
    }

    /// Asks for the bytes of `file` from `start` on. A server may send all of it instead.
    pub(super) fn get(
        &self,
        commit: &str,
        file: &str,
        start: u64,
    ) -> Result<Response<Body>, Failure> {
        let mut request = self.agent.get(self.address(commit, file));
        if start > 0 {
            request = request.header("range", format!("bytes={start}-"));
        }
        self.send(request)
    }

    fn send(&self, mut request: RequestBuilder<WithoutBody>) -> Result<Response<Body>, Failure> {
        if let Some(token) = &self.environment.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let response = request.call()?;
        match response.status() {
            status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                Err(Failure::Denied(status))
            }
            status if status.is_success() || status.is_redirection() => Ok(response),
            status => Err(Failure::Status(status)),
        }
    }

    fn address(&self, revision: &str, file: &str) -> String {
        let endpoint = self.environment.endpoint.trim_end_matches('/');
        format!("{endpoint}/{}/resolve/{}/{file}", self.model, revision.replace('/', "%2F"))
    }

    /// The endpoint's scheme and host, without any path.
    fn origin(&self) -> String {
        Vec::from_iter(self.environment.endpoint.split('/').take(3)).join("/")
    }
}

/// The `x-linked` headers describe a large file where the others describe the way to it.
fn listing_in<'a>(header: impl Fn(&str) -> Option<&'a str>) -> Option<Listing> {
    let size = header("x-linked-size").or(header("content-length"))?.parse().ok()?;
    let tag = header("x-linked-etag").or(header("etag"))?;
    Listing::new(header("x-repo-commit")?, size, tag.trim_start_matches("W/").trim_matches('"'))
}

/// Whether another attempt may do better.
fn may_pass(failure: &Failure) -> bool {
    match failure {
        Failure::Network(_) | Failure::CutOff { .. } => true,
        Failure::Status(status) => {
            status.is_server_error() || *status == StatusCode::TOO_MANY_REQUESTS
        }
        _ => false,
    }
}
