//! Results go to standard output. Progress, warnings and errors go to standard error.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Error, Result};
use evaluate::Finding;
use indicatif::{ProgressBar, ProgressStyle};
use report::printable;

/// A mistake in the arguments, which exits with 2 as clap's own do.
#[derive(Debug)]
pub(crate) struct Usage(pub(crate) String);

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

pub(crate) fn fail(error: &Error) -> ExitCode {
    if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    tell(&format!("error: {error}"));
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

/// Writes to standard error. If that is closed there is nobody left to tell.
pub(crate) fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

pub(crate) fn warn(findings: &[Finding]) {
    findings.iter().for_each(|finding| tell(&format!("warning: {}", finding.message)));
}

pub(crate) fn warn_normalised(recipe: &pipeline::Recipe) {
    recipe.normalise.notice().into_iter().for_each(|notice| tell(&format!("note: {notice}")));
}

pub(crate) fn warn_skipped(files: &[pipeline::BadFile]) {
    files.iter().for_each(|file| tell(&format!("warning: skipped {}: {}", file.id, file.cause)));
}

pub(crate) fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    Ok(out.write_all(text.as_bytes()).and_then(|()| out.flush())?)
}

pub(crate) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(&(serde_json::to_string_pretty(value)? + "\n"))
}

/// Runs `job` under a spinner, which becomes a bar once the job reports its size. Both are drawn
/// only on a terminal.
pub(crate) fn with_progress<T>(label: &str, job: impl FnOnce(pipeline::Progress<'_>) -> T) -> T {
    let style = |template| {
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
    };
    let bar = ProgressBar::no_length()
        .with_message(printable(label))
        .with_style(style("{spinner} {msg} {elapsed}"));
    bar.enable_steady_tick(std::time::Duration::from_millis(150));
    let result = job(&|done, total| {
        if bar.length().is_none() {
            bar.set_length(total as u64);
            bar.set_style(style("{msg} {wide_bar} {pos}/{len}, {eta} left"));
        }
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    result
}
