//! Reading the rows of a text file whose shape is known.

use std::ops::Range;
use std::sync::Arc;

use super::cells::{is_filled, is_numeric, sample, split, stamp};
use super::lines::LineBlock;
use super::named_cells;
use super::shape::{Column, Shape};
use crate::Error;
use crate::triggers::{Trigger, take_events};

/// Takes a file's lines a block at a time, and gives the numbers in the chosen columns, row after row.
pub(super) struct Rows {
    shape: Arc<Shape>,
    columns: Vec<Column>,
    /// An incomplete row and its line's number. If no row follows it, the file may have been cut.
    incomplete: Option<(String, usize)>,
    ends_with_newline: bool,
    /// The line of the latest row.
    last_line: usize,
    /// The number of rows so far.
    pub(super) count: usize,
    /// Runs of rows with one label.
    pub(super) labels: Vec<(Range<usize>, String)>,
    /// What each column of markers has held.
    pub(super) triggers: Vec<Trigger>,
    pub(super) subject: Option<String>,
    face: Option<String>,
    /// The number of the last line, if it was cut short and left out.
    cut_short: Option<usize>,
    pub(super) has_missing: bool,
    /// If it is set, a garbled row counts as missing samples, and its fault is kept here.
    pub(super) forgiven: Option<Vec<Error>>,
    /// The number of rows that note an event in place of samples.
    without_samples: usize,
}

/// The number of cells up to the last that is not empty.
fn filled_count(cells: &[&str]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

fn cell_error(line: usize, position: usize, problem: String) -> Error {
    delimited::Error::Cell { line, column: (position + 1).to_string(), problem }.into()
}

impl Rows {
    pub(super) fn new(shape: Arc<Shape>, columns: Vec<Column>) -> Self {
        Self {
            triggers: vec![Trigger::default(); shape.markers.len()],
            face: None,
            shape,
            columns,
            incomplete: None,
            ends_with_newline: false,
            last_line: 0,
            count: 0,
            labels: Vec::new(),
            subject: None,
            cut_short: None,
            has_missing: false,
            forgiven: None,
            without_samples: 0,
        }
    }

    pub(super) fn push(&mut self, block: &LineBlock, out: &mut Vec<f64>) -> Result<(), Error> {
        let mut cells = Vec::new();
        for (line, line_number) in block.text.lines().zip(block.first_line..) {
            if line_number <= self.shape.skip || !is_filled(line) {
                continue;
            }
            if let Some((earlier, earlier_number)) = self.incomplete.take() {
                let mut cells = Vec::new();
                self.split(&earlier, &mut cells);
                self.add_or_forgive(&cells, earlier_number, out)?;
            }
            self.split(line, &mut cells);
            if self.count > 0 && self.is_incomplete(&cells) {
                self.incomplete = Some((line.into(), line_number));
            } else {
                self.add_or_forgive(&cells, line_number, out)?;
            }
        }
        self.ends_with_newline = block.text.ends_with('\n');
        Ok(())
    }

    pub(super) fn finish(&mut self, out: &mut Vec<f64>) -> Result<(), Error> {
        if let (Some((run, label)), Some(position)) = (self.labels.last(), self.shape.label)
            && run.len() == 1
            && delimited::is_summary_word(label)
        {
            return Err(cell_error(self.last_line, position, delimited::SUMMARY_ROW.into()));
        }
        let Some((line, line_number)) = self.incomplete.take() else { return Ok(()) };
        let mut cells = Vec::new();
        self.split(&line, &mut cells);
        if cells.len() >= self.shape.used_width() && self.ends_with_newline {
            return self.add_or_forgive(&cells, line_number, out);
        }
        self.cut_short = Some(line_number);
        Ok(())
    }

    /// The rows of the markers since this was last called, each with its text, in order. Where there is no column
    /// of markers, they are the rows from `first_new` on that start a run of one label.
    pub(super) fn take_cues(&mut self, first_new: usize) -> Vec<(usize, String)> {
        let names = self.shape.markers.iter().map(|&position| &self.shape.names[position]);
        let mut cues = take_events(names.zip(&mut self.triggers));
        if self.triggers.is_empty() {
            let new =
                self.labels.iter().filter(|(run, text)| run.start >= first_new && !text.is_empty());
            cues.extend(new.map(|(run, text)| (run.start, text.clone())));
        }
        // Only the latest run can go on, and the others would fill the memory.
        self.labels.drain(..self.labels.len().saturating_sub(1));

        cues
    }

    /// Notes on the rows that were left out.
    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(line) = self.cut_short {
            notes.push(format!("its last row, line {line}, is cut short, and is left out"));
        }
        if self.without_samples > 0 {
            notes.push("its rows that hold a remark and no samples are passed over".into());
        }
        notes
    }

    /// Replaces the contents of `cells` with those of `line`. A row with the wrong names has none.
    fn split<'a>(&self, line: &'a str, cells: &mut Vec<&'a str>) {
        cells.clear();
        if self.shape.has_named_cells {
            cells.extend(named_cells::values(line, &self.shape.names).unwrap_or_default());
        } else {
            cells.extend(split(line, self.shape.delimiter));
        }
    }

    fn is_incomplete(&self, cells: &[&str]) -> bool {
        let is_half_a_number =
            |column: &Column| matches!(cells.get(column.position), Some(&("-" | "." | "e")));
        filled_count(cells) < self.shape.used_width() || self.columns.iter().any(is_half_a_number)
    }

    fn add_or_forgive(
        &mut self,
        cells: &[&str],
        line: usize,
        out: &mut Vec<f64>,
    ) -> Result<(), Error> {
        let start = out.len();
        let Err(fault) = self.add_row(cells, line, out) else { return Ok(()) };
        let Some(faults) = &mut self.forgiven else { return Err(fault) };
        faults.push(fault);
        self.count += 1;
        out.truncate(start);
        out.resize(start + self.columns.len(), f64::NAN);
        Ok(())
    }

    fn add_row(&mut self, cells: &[&str], line: usize, out: &mut Vec<f64>) -> Result<(), Error> {
        let width = self.shape.names.len();
        let filled = filled_count(cells);
        // LabChart adds a comment to the end of the row at which it was made.
        if filled > width && !cells[width].starts_with('#') {
            let problem = format!("the row has {filled} cells, and the first has {width}");
            return Err(cell_error(line, width, problem));
        }
        let cell = |position: usize| cells.get(position).copied().unwrap_or_default();
        let is_remark = |position: usize| {
            let is_used = [self.shape.label, self.shape.subject].contains(&Some(position));
            !is_used && !cell(position).is_empty() && !is_numeric(cell(position))
        };
        if self.shape.channels.iter().all(|&position| cell(position).is_empty())
            && (0..filled).any(is_remark)
        {
            self.without_samples += 1;
            return Ok(());
        }
        if cells.len() < self.shape.channels.last().map_or(0, |last| last + 1) {
            let problem = format!("the row has {} cells, and the first has {width}", cells.len());
            return Err(cell_error(line, cells.len(), problem));
        }
        let is_lost =
            self.shape.success.is_some_and(|position| sample(cell(position)) == Some(0.0));
        for &Column { position, factor } in &self.columns {
            let text = cell(position);
            if self.shape.counter == Some(position) {
                out.push(sample(text).unwrap_or(f64::NAN));
                continue;
            }
            let value = if self.shape.time == Some(position) { stamp(text) } else { sample(text) };
            let wrong =
                || cell_error(line, position, format!("`{text}` is not a number; correct it"));
            let is_void = is_lost && self.shape.time != Some(position);
            let value = if is_void { f64::NAN } else { value.ok_or_else(wrong)? };
            self.has_missing |= !value.is_finite();
            out.push(value * factor);
        }
        if let Some(position) = self.shape.subject.filter(|&position| !cell(position).is_empty())
            && self.subject.get_or_insert_with(|| cell(position).into()) != cell(position)
        {
            let problem =
                "another subject starts here; save each subject's rows in a file of their own";
            return Err(cell_error(line, position, problem.into()));
        }
        if let Some(position) = self.shape.face
            && self.face.get_or_insert_with(|| cell(position).into()) != cell(position)
        {
            let problem =
                "another `face_id` starts here; save each face's rows in a file of their own";
            return Err(cell_error(line, position, problem.into()));
        }
        let row = self.count;
        for (trigger, &position) in self.triggers.iter_mut().zip(&self.shape.markers) {
            trigger.see_cell(row, cell(position), sample(cell(position)));
        }
        match (self.shape.label.map(cell), self.labels.last_mut()) {
            (Some(label), Some((run, last))) if last == label => run.end = row + 1,
            (Some(label), _) => self.labels.push((row..row + 1, label.into())),
            (None, _) => {}
        }
        self.count += 1;
        self.last_line = line;
        Ok(())
    }
}
