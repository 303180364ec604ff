//! Results go to standard output. Progress, warnings and errors go to standard error.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Error, Result};

use indicatif::{ProgressBar, ProgressStyle};
use learn_core::{Finding, Skipped};
use report::printable;

use crate::advice;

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
    if let Some(options) = advice::for_error(&**error) {
        tell(&options);
    }
    let is_wrong_usage = error.is::<Usage>() || present::blame(&**error) == present::Blame::Request;
    ExitCode::from(if is_wrong_usage { 2 } else { 1 })
}

/// Writes to standard error. If that is closed there is nobody left to tell.
pub(crate) fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

pub(crate) fn warn(findings: &[Finding]) {
    for finding in advice::with_options(findings) {
        tell(&format!("warning: {}", finding.message));
    }
}

pub(crate) fn warn_skipped(skipped: &[Skipped]) {
    for line in Skipped::by_cause(skipped) {
        tell(&format!("warning: skipped {line}"));
    }
}

pub(crate) fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    Ok(out.write_all(text.as_bytes()).and_then(|()| out.flush())?)
}

pub(crate) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, value).map_err(io::Error::from)?;
    Ok(writeln!(out).and_then(|()| out.flush())?)
}

/// Runs `job` under a spinner, which is a bar while the job counts through its items. Both are
/// drawn only on a terminal.
pub(crate) fn with_progress<T>(label: &str, job: impl FnOnce(pipeline::Progress<'_>) -> T) -> T {
    let style = |template| {
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
    };
    let spinner = style("{spinner} {msg} {elapsed}");
    let counter = style("{msg} {wide_bar} {pos}/{len}, {eta} left");
    let bar = ProgressBar::no_length().with_message(printable(label)).with_style(spinner.clone());
    bar.enable_steady_tick(std::time::Duration::from_millis(150));
    let result = job(&|done, total| {
        if done == total {
            bar.set_style(spinner.clone());
        } else if done == 1 {
            bar.set_length(total as u64);
            bar.reset_eta();
            bar.set_style(counter.clone());
        }
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    result
}
