//! Telling the user how far a download has got, on standard error.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

const MEGABYTE: u64 = 1_000_000;
/// A terminal's line is rewritten this often.
const TERMINAL_INTERVAL: Duration = Duration::from_millis(250);
/// A log gets a new line this often.
const LOG_INTERVAL: Duration = Duration::from_secs(15);

pub(super) struct Progress {
    name: String,
    size: u64,
    is_wanted: bool,
    is_terminal: bool,
    last_shown: Option<Instant>,
}

impl Progress {
    /// Nothing is shown for a file of under a megabyte.
    pub(super) fn new(name: String, size: u64, is_wanted: bool) -> Self {
        Self {
            name,
            size,
            is_wanted: is_wanted && size >= MEGABYTE,
            is_terminal: std::io::stderr().is_terminal(),
            last_shown: None,
        }
    }

    pub(super) fn show(&mut self, received: u64) {
        let interval = if self.is_terminal { TERMINAL_INTERVAL } else { LOG_INTERVAL };
        let is_due = self.last_shown.is_none_or(|shown| shown.elapsed() >= interval);
        if !self.is_wanted || !(is_due || received == self.size) {
            return;
        }
        self.last_shown = Some(Instant::now());
        let [received, size] = [received, self.size].map(|bytes| bytes / MEGABYTE);
        let line = format!("Downloading {}: {received} of {size} MB", self.name);
        write(&if self.is_terminal { format!("\r{line}") } else { format!("{line}\n") });
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_terminal && self.last_shown.is_some() {
            write("\n");
        }
    }
}

/// A closed standard error is no reason to stop a download.
fn write(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}
