//! Delimited rows from a pipe or a serial port.

use std::collections::VecDeque;

use dsp_core::Header;

use super::cells::{delimiter_of, is_filled, is_numeric, split};
use super::clock::{Clock, UNEVEN, are_even, least_gap};
use super::layout::TextLayout;
use super::lines::{LineBlock, Lines};
use super::rows::Rows;
use super::shape::SEARCH_LINES;
use crate::Error;
use crate::arrival::{Arrival, Arriving, Flow};

/// Among stamps that mark arrivals, and not samples, a wait of this many seconds is a gap.
const LONGEST_WAIT: f64 = 2.0;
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
    notes.extend_from_slice(&layout.notes);

    let header = layout.header();
    let mut columns = layout.columns(&Vec::from_iter(0..header.channels.len()));
    columns.extend(layout.shape.time_column());
    let mut rows = Rows::new(layout.shape.clone(), columns);
    // A serial line drops a byte now and then, which must not end a day of monitoring.
    rows.forgiven = Some(Vec::new());
    let has_stamps = layout.shape.time.is_some();
    let stamps = if has_stamps { Some(Stamps::new(&layout, given)?) } else { None };
    let mut text = PipedText {
        lines,
        rows,
        has_garbled_row: false,
        width: header.channels.len(),
        stamps,
        arrived: VecDeque::new(),
        has_ended: false,
    };
    text.parse(Some(all))?;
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

/// Follows the time stamps, and tells where they jump.
struct Stamps {
    /// The step from one sample to the next, unless the stamps mark arrivals.
    usual: Option<f64>,
    /// The length of their unit, in seconds.
    unit: f64,
    starts_even: bool,
    previous: Option<f64>,
    steps: usize,
    long_steps: usize,
}

impl Stamps {
    fn new(layout: &TextLayout, given: Option<f64>) -> Result<Self, Error> {
        let clock = Clock { stamps: &layout.stamps, unit: layout.shape.time_unit };
        let starts_even = clock.is_even()?;
        if given.or(layout.shape.stated.rate).is_none() && !starts_even {
            return Err(Error::UnevenStamps);
        }
        let usual = clock.median_step_above(0.0)?;
        let unit_if_usual = (usual * layout.rate).recip();
        let marks_samples = usual > 0.0
            && clock.unit.is_none_or(|unit| (unit / unit_if_usual).ln().abs() < UNEVEN.ln());
        let unit = if marks_samples { unit_if_usual } else { clock.unit.unwrap_or(0.0) };
        Ok(Self {
            usual: marks_samples.then_some(usual),
            unit,
            starts_even,
            previous: None,
            steps: 0,
            long_steps: 0,
        })
    }

    /// The seconds that were lost before the sample with this `stamp`, if any.
    fn gap_before(&mut self, stamp: f64) -> Option<f64> {
        if stamp.is_nan() {
            return None;
        }
        let step = stamp - self.previous.replace(stamp)?;
        let Some(usual) = self.usual else {
            let seconds = step * self.unit;
            return (seconds >= LONGEST_WAIT).then_some(seconds);
        };
        self.steps += 1;
        self.long_steps += usize::from(step >= UNEVEN * usual);
        let is_even = self.starts_even && are_even(self.long_steps, self.steps);
        (step >= least_gap(usual, is_even)).then_some((step - usual) * self.unit)
    }
}

struct PipedText {
    lines: Lines,
    rows: Rows,
    /// The number of channels. In each row that is parsed, any stamp follows them.
    width: usize,
    stamps: Option<Stamps>,
    arrived: VecDeque<Arrival>,
    has_garbled_row: bool,
    has_ended: bool,
}

impl PipedText {
    /// Parses a block of lines. `None` means that the input has ended.
    fn parse(&mut self, block: Option<LineBlock>) -> Result<(), Error> {
        let mut values = Vec::new();
        match &block {
            Some(block) => self.rows.push(block, &mut values)?,
            None => self.rows.finish(&mut values)?,
        }
        self.has_ended = block.is_none();
        // No label is used, and they would fill the memory.
        self.rows.labels.clear();
        if let Some(stamps) = &mut self.stamps {
            for row in std::mem::take(&mut values).chunks(self.width + 1) {
                if let Some(seconds) = stamps.gap_before(row[self.width]) {
                    self.arrived.extend([
                        Arrival::Frames(std::mem::take(&mut values)),
                        Arrival::Gap(seconds),
                    ]);
                }
                values.extend_from_slice(&row[..self.width]);
            }
        }
        self.arrived.push_back(Arrival::Frames(values));
        Ok(())
    }
}

impl Arriving for PipedText {
    fn next(&mut self, notes: &mut Vec<String>) -> Result<Option<Arrival>, Error> {
        if self.arrived.is_empty() && !self.has_ended {
            let block = self.lines.next_arrived()?;
            self.parse(block)?;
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
