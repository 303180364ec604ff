//! A hub on loopback that holds one file, and goes wrong when it is told to.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub(super) const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
/// The file is a million of the letter a, whose hashes are well known.
pub(super) const SIZE: usize = 1_000_000;
/// From FIPS 180-2.
pub(super) const SHA256: &str = "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0";
/// From `git hash-object`.
pub(super) const GIT_HASH: &str = "de1fbf0c2f34f67f01f355f31ed0cf7319643c5e";

/// How one request for the file's bytes is answered.
#[derive(Clone, Copy)]
pub(super) enum Fault {
    /// The connection is closed after this many bytes.
    CutAfter(usize),
    /// Nothing follows this many bytes.
    StallAfter(usize),
    /// The whole file is sent, whatever part was asked for.
    IgnoreRange,
    /// One byte is changed.
    Flip,
    /// A portal's page is sent, as if all were well.
    LoginPage,
    Status(u16),
}

#[derive(Default)]
struct State {
    faults: VecDeque<Fault>,
    /// Each request's line and headers, in lower case.
    requests: Vec<String>,
}

pub(super) struct Mock {
    pub(super) endpoint: String,
    state: Arc<Mutex<State>>,
}

impl Mock {
    /// It lists the file with this `hash`. The requests for bytes meet the `faults` in turn.
    pub(super) fn start(hash: &'static str, faults: &[Fault]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let faults = faults.iter().copied().collect();
        let state = Arc::new(Mutex::new(State { faults, ..State::default() }));
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let state = shared.clone();
                // A client may hang up before it has been answered.
                std::thread::spawn(move || answer(stream?, hash, &state));
            }
        });
        Self { endpoint, state }
    }

    /// The requests so far that begin with `start`.
    pub(super) fn requests(&self, start: &str) -> Vec<String> {
        let mut requests = self.state.lock().unwrap().requests.clone();
        requests.retain(|request| request.starts_with(start));
        requests
    }
}

fn answer(mut stream: TcpStream, hash: &str, state: &Mutex<State>) -> std::io::Result<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let request =
        Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n").to_lowercase();
    state.lock().unwrap().requests.push(request.clone());
    let mut reply = |status: u16, headers: String| {
        write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n\r\n")
    };
    let path = request.split(' ').nth(1).unwrap_or_default();
    if let Some(rest) = path.strip_prefix("/old/") {
        return reply(307, format!("content-length: 0\r\nlocation: /owner/{rest}"));
    }
    if path.starts_with("/nobody/") {
        return reply(404, "content-length: 0".into());
    }
    if request.starts_with("head") {
        // The store is this server too, though only a request for bytes should follow the link.
        let store =
            request.lines().find_map(|line| line.strip_prefix("host: ")).unwrap_or_default();
        let headers = format!(
            "content-length: 0\r\nlocation: http://{store}/store\r\nx-repo-commit: {COMMIT}\r\n\
             x-linked-size: {SIZE}\r\nx-linked-etag: \"{hash}\""
        );
        return reply(302, headers);
    }

    let fault = state.lock().unwrap().faults.pop_front();
    let range = request.lines().find_map(|line| line.strip_prefix("range: bytes="));
    let mut start = range.map_or(0, |range| range.trim_end_matches('-').parse().unwrap());
    let mut file = vec![b'a'; SIZE];
    match fault {
        Some(Fault::Status(status)) => return reply(status, "content-length: 0".into()),
        Some(Fault::IgnoreRange) => start = 0,
        Some(Fault::Flip) => file[SIZE - 9] = b'b',
        Some(Fault::LoginPage) => (start, file) = (0, b"<html>Sign in</html>".into()),
        _ => {}
    }
    let body = &file[start..];
    reply(if start > 0 { 206 } else { 200 }, format!("content-length: {}", body.len()))?;
    match fault {
        Some(Fault::CutAfter(count)) => stream.write_all(&body[..count]),
        Some(Fault::StallAfter(count)) => {
            stream.write_all(&body[..count])?;
            stream.read(&mut [0]).map(drop)
        }
        _ => stream.write_all(body),
    }
}
