//! `predict MODEL -`: decisions on standard input, each printed as soon as it is made.

use std::io::{self, IsTerminal};

use anyhow::Result;
use corpus::signal_io::{Arrival, Pipe, RawPcm};
use model::{Decision, Decisions};
use pipeline::{Predicted, Predictor};
use present::predictions::{in_brief, shown_confidence, shown_label};
use report::printable;

use crate::common::Common;
use crate::output;

pub(crate) fn run(predictor: &Predictor<'_>, raw: Option<RawPcm>, common: &Common) -> Result<()> {
    // A model that cannot run live is refused before any signal is waited for.
    predictor.delay()?;
    if io::stdin().is_terminal() {
        output::tell(
            "Reading a signal from standard input. Pipe WAV, raw PCM or rows of numbers into it.",
        );
    }
    let options = common.options();
    let unreadable = |cause: corpus::signal_io::Error| pipeline::Error::Stream(cause.into());
    let mut pipe = Pipe::open(io::stdin(), raw, options.rate).map_err(unreadable)?;
    let mut stream = predictor.stream(&pipe.header, &options)?;
    let mut screen = Screen::new(common.json);
    loop {
        let arrival = pipe.read().map_err(unreadable)?;
        for note in pipe.notes.drain(..) {
            screen.end_line()?;
            output::tell(&format!("warning: stream: {note}."));
        }
        match arrival {
            Some(Arrival::Frames(frames)) => screen.show(&stream.push(&frames)?)?,
            Some(Arrival::Gap(seconds)) => screen.show(&stream.skip(seconds)?)?,
            Some(Arrival::Cue { text, ahead }) => {
                screen.show(&stream.cue(stream.seconds() + ahead, &text)?)?
            }
            None => break,
        }
    }
    screen.show(&stream.finish()?)?;
    if screen.count == 0 {
        output::tell("warning: the stream ended with nothing to classify.");
    }
    Ok(())
}

enum Style {
    JsonLines,
    /// A line for each decision.
    Lines,
    /// One line that is rewritten while the class stays the same.
    Current,
}

struct Screen {
    style: Style,
    /// The class on the line that is being rewritten.
    current: Option<String>,
    /// The characters that were last written on that line.
    width: usize,
    count: usize,
}

impl Screen {
    fn new(is_json: bool) -> Self {
        let style = match (is_json, io::stdout().is_terminal()) {
            (true, _) => Style::JsonLines,
            (false, true) => Style::Current,
            (false, false) => Style::Lines,
        };
        Self { style, current: None, width: 0, count: 0 }
    }

    fn show(&mut self, Predicted { decisions, findings, skipped, .. }: &Predicted) -> Result<()> {
        if !findings.is_empty() || !skipped.is_empty() {
            self.end_line()?;
            output::warn_skipped(skipped);
            output::warn(findings);
        }
        for (row, named) in decisions.rows.iter().zip(decisions.named()) {
            self.count += 1;
            match self.style {
                Style::JsonLines => output::print(&(serde_json::to_string(&named)? + "\n"))?,
                Style::Lines => output::print(&(line(decisions, row) + "\n"))?,
                Style::Current => {
                    // A number has no class to end its line, so it is rewritten in place.
                    let label = decisions.label(row).unwrap_or_default();
                    if self.current.as_deref() != Some(label) {
                        self.end_line()?;
                    }
                    self.current = Some(label.into());
                    // Spaces cover a longer line before it. Some Windows consoles obey no escape sequence.
                    let text = line(decisions, row);
                    output::print(&format!("\r{text:width$}", width = self.width))?;
                    self.width = text.chars().count();
                }
            }
        }
        Ok(())
    }

    fn end_line(&mut self) -> Result<()> {
        if self.current.take().is_some() {
            output::print("\n")?;
        }
        Ok(())
    }
}

/// Ends the current line, so that an error or the prompt starts on a line of its own.
impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.end_line();
    }
}

fn line(decisions: &Decisions, row: &Decision) -> String {
    let time = row.time.or(row.key.span.as_ref().map(|span| span.end)).unwrap_or(0.0);
    let width = decisions.classes.iter().map(|class| class.chars().count()).max().unwrap_or(0);
    let class = printable(&shown_label(decisions, row));
    let doubt = if row.unfamiliar { "  unfamiliar" } else { "" };
    let cue = row.cue.as_ref().map_or(String::new(), |cue| printable(&format!("  after {cue}")));
    let why = row
        .explanation
        .as_ref()
        .map_or(String::new(), |why| printable(&format!("  {}", in_brief(why))));
    format!("{time:9.2} s  {class:width$}  {:>6}{cue}{doubt}{why}", shown_confidence(row))
}
