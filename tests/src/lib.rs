//! What tests and benchmarks share: real data, peers, and values pinned from peers.
//!
//! Each function panics if its part is missing, so that a check is never skipped in silence.

mod edf;
mod pinned;
mod scratch;

use std::path::{Path, PathBuf};
use std::process::Command;

pub use edf::{EdfSignal, edf};
pub use pinned::{Pinned, assert_close};
pub use scratch::{Scratch, buzz, sweep};

/// The repository's top folder.
pub fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// A path under `BISPEC_DATA`. A relative value is taken from the repository's top folder.
pub fn data(path: &str) -> PathBuf {
    let folder = std::env::var_os("BISPEC_DATA").expect("set BISPEC_DATA: see docs/testing.md");
    let path = root().join(folder).join(path);
    assert!(path.exists(), "{} is missing: see docs/testing.md", path.display());
    path
}

/// Runs a script of the repository with `BISPEC_PYTHON`, or else with `.venv`'s Python.
pub fn python(script: &str) -> Command {
    let python =
        std::env::var_os("BISPEC_PYTHON").unwrap_or(root().join(".venv/bin/python").into());
    let mut command = Command::new(python);
    command.arg(root().join(script));
    command
}

/// The standard output of a command that must succeed.
pub fn output(command: &mut Command) -> Vec<u8> {
    let program = command.get_program().to_owned();
    let output =
        command.output().unwrap_or_else(|e| panic!("{program:?}: {e}: see docs/testing.md"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The numbers that a command prints.
pub fn numbers(command: &mut Command) -> Vec<f64> {
    let printed = String::from_utf8(output(command)).expect("text");
    printed.split_whitespace().map(|word| word.parse().expect("a number")).collect()
}

/// Builds the `bispec` command, optimised, and gives its path.
pub fn build_bispec() -> PathBuf {
    let build = "build --release --workspace --bin bispec --message-format=json".split(' ');
    let printed = output(Command::new(env!("CARGO")).args(build));
    let messages =
        serde_json::Deserializer::from_slice(&printed).into_iter::<serde_json::Value>().flatten();
    messages
        .filter_map(|message| message["executable"].as_str().map(Into::into))
        .last()
        .expect("an executable")
}
