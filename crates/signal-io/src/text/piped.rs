//! Delimited rows from a pipe or a serial port.

use std::collections::VecDeque;

use dsp_core::Header;

use super::cells::{delimiter_of, is_filled, is_numeric, split};
use super::layout::{RateSource, TextLayout};
use super::lines::{LineBlock, Lines};
use super::placed::PlacedRows;
use super::rows::Rows;
use super::shape::SEARCH_LINES;
use crate::Error;
use crate::arrival::{Arrival, Arriving, Flow};
use crate::stamps::Break;

/// The first stamps give the rate only if their jitter could move it by less than this share.
const MOST_DOUBT: f64 = 0.025;
/// Bytes that are not text within this many lines are a board's start-up, and later ones a garbled row.
const BOOT_LINES: usize = 20;
const MAX_OPENING_BYTES: u64 = 16 << 20;

/// Waits for as many lines as settle a file's shape.
pub(crate) fn piped(
    input: Flow,
    given: Option<f64>,
    notes: &mut Vec<String>,
) -> Result<(Header, Box<dyn Arriving>), Error> {
    let mut lines = Lines::of(input);
    let mut all = LineBlock { text: String::new(), first_line: 1 };
    read_opening(&mut lines, &mut all.text)?;
    leave_out_boot_noise(&mut all.text, notes)?;
    read_opening(&mut lines, &mut all.text)?;
    if starts_within_row(&all.text) {
        all.text.replace_range(..all.text.find('\n').unwrap_or(0), "");
        notes.push("its first line is only the end of a row, and is left out".into());
    }
    // Only the first lines decide the layout, however many more have already arrived.
    let mut filled = 0;
    let is_early = |line: &&str| {
        filled += usize::from(is_filled(line));
        filled <= SEARCH_LINES
    };
    let text = all.text.split_inclusive('\n').take_while(is_early).collect();
    let layout = TextLayout::find(&LineBlock { text, first_line: 1 }, given, true)?;
    let is_in_doubt = layout.opening_fit.is_some_and(|fit| !fit.is_exact && fit.doubt > MOST_DOUBT);
    if layout.rate_source == RateSource::Stamps && is_in_doubt {
        return Err(Error::UnevenStamps);
    }
    notes.extend_from_slice(&layout.notes);

    let header = layout.header();
    let mut columns = layout.columns(&Vec::from_iter(0..header.channels.len()));
    columns.extend(layout.shape.clock_columns());
    let mut rows = Rows::new(layout.shape.clone(), columns);
    // A serial line drops a byte now and then, which must not end a day of monitoring.
    rows.forgiven = Some(Vec::new());
    let mut text = PipedText {
        lines,
        rows,
        has_garbled_row: false,
        placed: PlacedRows::new(&layout, header.channels.len()),
        has_garbled_stamp: false,
        arrived: VecDeque::new(),
        cues: VecDeque::new(),
        placed_rows: 0,
        rate: layout.rate,
        has_ended: false,
    };
    text.parse(Some(all), notes)?;
    Ok((header, Box::new(text)))
}

/// Adds to `text` until it has enough lines.
fn read_opening(lines: &mut Lines, text: &mut String) -> Result<(), Error> {
    let mut filled = text.lines().filter(|line| is_filled(line)).count();
    // One extra line is read, since the first may be left out.
    while filled <= SEARCH_LINES {
        let block = match lines.next_arrived() {
            Ok(Some(block)) => block,
            Ok(None) => break,
            Err(Error::Io(cause)) => return Err(Error::Io(cause)),
            Err(_) => return Err(Error::UnknownPipe),
        };
        filled += block.text.lines().filter(|line| is_filled(line)).count();
        text.push_str(&block.text);
        Error::limit("the size of the first lines in bytes", text.len() as u64, MAX_OPENING_BYTES)?;
    }
    Ok(())
}

/// A board that resets prints some bytes at another speed. Their lines are emptied, and so still count.
fn leave_out_boot_noise(text: &mut String, notes: &mut Vec<String>) -> Result<(), Error> {
    let is_noise = |line: &&str| delimited::is_garbled(line);
    let lines = Vec::from_iter(text.split_inclusive('\n').take(SEARCH_LINES));
    if 2 * lines.iter().copied().filter(is_noise).count() > lines.len() {
        return Err(Error::UnknownPipe);
    }
    let Some(last) = lines.iter().take(BOOT_LINES).rposition(is_noise) else { return Ok(()) };
    let length = lines[..=last].concat().len();
    text.replace_range(..length, &"\n".repeat(last + 1));
    notes.push(format!("line {} is not UTF-8 text, and all up to there is left out", last + 1));
    Ok(())
}

/// A port is opened at any moment, so its first line may be numbers that are fewer than the next rows'.
fn starts_within_row(text: &str) -> bool {
    let [first, second, third] = Vec::from_iter(text.lines().take(3))[..] else { return false };
    let delimiter = delimiter_of(second);
    let numbers = |line: &str| split(line, delimiter).filter(|cell| is_numeric(cell)).count();
    let is_all_numbers = |line: &str| numbers(line) == split(line, delimiter).count();
    let has_letters = first.contains(|letter: char| letter.is_alphabetic() && letter != 'e');
    is_filled(first)
        && !has_letters
        && is_all_numbers(second)
        && numbers(first) < numbers(second)
        && numbers(second) == numbers(third)
}

struct PipedText {
    lines: Lines,
    rows: Rows,
    placed: PlacedRows,
    arrived: VecDeque<Arrival>,
    /// The cues of the rows that are not yet placed.
    cues: VecDeque<(usize, String)>,
    placed_rows: usize,
    rate: f64,
    has_garbled_row: bool,
    has_garbled_stamp: bool,
    has_ended: bool,
}

impl PipedText {
    /// Parses a block of lines. `None` means that the input has ended.
    fn parse(&mut self, block: Option<LineBlock>, notes: &mut Vec<String>) -> Result<(), Error> {
        let first_new = self.rows.count;
        let mut values = Vec::new();
        match &block {
            Some(block) => self.rows.push(block, &mut values)?,
            None => self.rows.finish(&mut values)?,
        }
        self.has_ended = block.is_none();
        self.cues.extend(self.rows.take_cues(first_new));
        let mut frames = Vec::new();
        self.placed.push(&values, self.has_ended, &mut frames, |placing, earlier| {
            if let Some(Break::Gap(seconds)) = placing.before {
                self.arrived
                    .extend([Arrival::Frames(std::mem::take(earlier)), Arrival::Gap(seconds)]);
            }
            let lost = if let Some(Break::Lost(samples)) = placing.before { samples } else { 0 };
            while let Some((_, text)) = self.cues.pop_front_if(|(row, _)| *row <= self.placed_rows)
            {
                let cue = Arrival::Cue { text, ahead: lost as f64 / self.rate };
                self.arrived.extend([Arrival::Frames(std::mem::take(earlier)), cue]);
            }
            self.placed_rows += 1;
            if placing.is_garbled && !self.has_garbled_stamp {
                self.has_garbled_stamp = true;
                notes.push("each row with a garbled time stamp counts as missing".into());
            }
        });
        self.arrived.push_back(Arrival::Frames(frames));
        Ok(())
    }
}

impl Arriving for PipedText {
    fn next(&mut self, notes: &mut Vec<String>) -> Result<Option<Arrival>, Error> {
        if self.arrived.is_empty() && !self.has_ended {
            let block = self.lines.next_arrived()?;
            self.parse(block, notes)?;
            if self.has_ended {
                notes.extend(self.rows.notes());
            }
        }
        for fault in self.rows.forgiven.iter_mut().flat_map(std::mem::take) {
            if !self.has_garbled_row {
                self.has_garbled_row = true;
                notes.push(format!(
                    "each garbled row is taken as a gap, and the first is at {fault}"
                ));
            }
        }
        Ok(self.arrived.pop_front())
    }
}
