//! Annotations as text: a table with times or epochs' numbers, or a plain list of stages.

use delimited::{Numbers, Row, Sheet};
use dsp_core::Annotation;

use super::Target;
use super::stages::{epochs_in, in_epochs, stated_epoch};
use super::times::RunningClock;
use crate::decimal::number;
use crate::marks::last_until_next;
use crate::moment::unix_unit;
use crate::{Error, Moment};

pub(crate) const ONSET: &str = "onset,recording onset,onset ms,start ms,start,onset s,onset sec,start s,start sec,start time,time,time s,clock time,timestamp,time hh mm ss";
pub(crate) const DURATION: &str = "duration,duration ms,duration s,duration sec";
pub(crate) const END: &str = "end,end ms,stop,offset,end s,end sec,end time,stop time";
pub(crate) const MILLISECONDS: [&str; 4] = ["onset ms", "start ms", "end ms", "duration ms"];
const EPOCH: &str = "epoch,epoch number,epoch no,epoch index";
/// In order of preference.
const LABEL: &str = "label,class,trial type,emotion,labels,description,stage,sleep stage,annotation,event,event type,eventtype,target,value";
/// A title or a setting is looked for among this many lines.
const TOP_LINES: usize = 30;

pub(crate) fn names(list: &str) -> Vec<&str> {
    list.split(',').collect()
}

/// What a table lists.
pub(super) struct Listed {
    pub(super) annotations: Vec<Annotation>,
    /// The first onset, if the times were by the wall clock. They then count its seconds.
    pub(super) first_moment: Option<Moment>,
}

/// In a table that `is_bids`, the class is the `trial_type`, whatever other columns there are.
pub(super) fn read(
    text: &str,
    is_bids: bool,
    target: Target<'_>,
    notes: &mut Vec<String>,
) -> Result<Listed, Error> {
    let no_header = || delimited::Error::NoHeader { expected: "onset,duration,label".into() };
    if text.trim_start().starts_with('<') {
        return Err(Error::Foreign {
            format: "XML in a file of this name",
            advice: "give NSRR's XML the ending .xml, or export the annotations as text or EDF+",
        });
    }
    let epoch_seconds = text.lines().take(TOP_LINES).find_map(stated_epoch);
    let text = with_header(text);
    let expected =
        [vec!["onset", "duration"], [LABEL, ONSET, END, EPOCH].map(names).concat()].concat();
    let sheet = Sheet::parse(&text, &expected)?;
    let label = label_column(&sheet, is_bids)?.ok_or_else(no_header)?;
    let epoch = sheet.column(&names(EPOCH))?;
    let onset = sheet.column(&names(ONSET))?;
    let duration = sheet.column(&names(DURATION))?;
    let end = sheet.column(&names(END))?;
    let is_numeric =
        |&column: &usize| sheet.rows().iter().all(|row| clock_time(row.text(column)).is_none());
    let numeric: Vec<usize> =
        [epoch, onset, duration, end].into_iter().flatten().filter(is_numeric).collect();
    let table = AnnotationSheet { sheet: &sheet, numbers: sheet.numbers(&numeric)? };

    let is_called_stage = sheet.is_called(label, &["stage", "sleep stage"]);
    // Times of day are of no use without the recording's start, so epochs' numbers are then preferred.
    let is_usable =
        |column: &usize| target.clock.start.is_some() || is_numeric(column) || epoch.is_none();
    let mut clock = None;
    let mut annotations = if let Some(onset) = onset.filter(is_usable) {
        table.check_onsets(onset, label, notes)?;
        let mut timed = table.timed([Some(onset), duration, end], label, target, &mut clock)?;
        let has_lengths = duration.is_some() || end.is_some();
        if !has_lengths && (epoch.is_some() || is_called_stage || are_named_stages(&timed)) {
            last_until_next(&mut timed);
        }
        timed
    } else if epoch.is_none() && sheet.width() != 1 && !is_called_stage {
        return Err(no_header().into());
    } else if let (Some(duration), None) = (duration, epoch) {
        table.end_to_end(duration, label)?
    } else {
        let seconds = match (duration, sheet.rows().first()) {
            (Some(column), Some(first_row)) => Some(table.numbers.read(first_row, column)?),
            _ => epoch_seconds,
        };
        let stages = table.numbered(epoch, label, epochs_in(target, seconds))?;
        in_epochs(stages, seconds, target)?
    };
    annotations.retain(|annotation| !annotation.text.is_empty());
    Ok(Listed { annotations, first_moment: clock.and_then(|clock| clock.first_moment) })
}

/// Whether most of the annotations are sleep stages. Bare numbers do not count, since they could be any codes.
fn are_named_stages(annotations: &[Annotation]) -> bool {
    let stages =
        annotations.iter().filter(|annotation| sleep_stage::is_score(&annotation.text)).count();
    let are_codes = annotations.iter().all(|annotation| number(&annotation.text).is_some());
    2 * stages > annotations.len() && !are_codes
}

/// Reads a time of day. It may have dots, as in `23.58.00`, which RemLogic writes in some countries.
fn clock_time(cell: &str) -> Option<Moment> {
    let has_dots = cell.len() >= 8
        && cell.match_indices('.').map(|(at, _)| at).take(2).eq([2, 5])
        && !cell.contains(':');
    Moment::parse(&if has_dots { cell.replacen('.', ":", 2) } else { cell.into() })
}

/// A bare list of stages, each perhaps after a time or an epoch's number, is given a header.
fn with_header(text: &str) -> String {
    let cells = |line: &str| -> Vec<String> {
        let line = line.trim_matches([' ', ',', ';', '\t']);
        let mark = "\t;,".chars().find(|&mark| line.contains(mark));
        let parts =
            line.split(mark.unwrap_or(if sleep_stage::is_score(line) { '\t' } else { ' ' }));
        parts
            .map(|cell| cell.trim_matches([' ', '"']).to_owned())
            .filter(|cell| !cell.is_empty())
            .collect()
    };
    let is_row = |line: &str| match &cells(line)[..] {
        [stage] => sleep_stage::is_score(stage) || number(stage).is_some(),
        [when, stage] => {
            sleep_stage::is_score(stage)
                && (number(when).is_some() || Moment::parse(when).is_some())
        }
        _ => false,
    };
    let lines: Vec<&str> = text.lines().collect();
    let Some(mut first) = lines.iter().take(TOP_LINES).position(|line| is_row(line)) else {
        return text.into();
    };
    // pandas calls a lone column `0`.
    if lines[first] == "0"
        && lines.len() > first + 1
        && lines[first + 1..].iter().all(|line| number(line).is_none())
    {
        first += 1;
    }
    let known = [LABEL, ONSET, EPOCH].map(names).concat();
    let is_header = |line: &&str| {
        stated_epoch(line).is_none()
            && Sheet::parse(line, &known)
                .is_ok_and(|sheet| matches!(label_column(&sheet, false), Ok(Some(_))))
    };
    if lines[..first].iter().any(is_header) {
        return text.into();
    }
    let rows: Vec<Vec<String>> = lines[first..].iter().map(|line| cells(line)).collect();
    let first_cell = |row: usize| number(rows.get(row)?.first()?);
    let counts = first_cell(0).zip(first_cell(1)).is_some_and(|(a, b)| b - a == 1.0);
    let header = match rows[0].len() {
        0 | 1 => "stage",
        _ if counts => "epoch\tstage",
        _ => "onset\tstage",
    };
    // The header replaces the line above the rows, so that errors give the right line numbers.
    // If the rows start on the first line, they move down by one.
    let rows = rows.iter().map(|row| row.join("\t") + "\n");
    format!("{}{header}\n{}", "\n".repeat(first.saturating_sub(1)), String::from_iter(rows))
}

/// The most preferred column of labels that is not all unknown.
fn label_column(sheet: &Sheet, is_bids: bool) -> Result<Option<usize>, delimited::Error> {
    let mut present = Vec::new();
    if is_bids {
        present.extend(sheet.column(&["trial type"])?);
    }
    for name in names(LABEL) {
        present.extend(sheet.column(&[name])?);
    }
    let is_filled =
        |&&column: &&usize| sheet.rows().iter().any(|row| !row.known(column).is_empty());
    Ok(present.iter().find(is_filled).or(present.first()).copied())
}

struct AnnotationSheet<'a> {
    sheet: &'a Sheet,
    numbers: Numbers<'a>,
}

/// A time in a cell.
#[derive(Clone, Copy)]
enum Time {
    Seconds(f64),
    Clock(Moment),
}

impl AnnotationSheet<'_> {
    /// Each row's epoch, from 0, and its text. Epochs are numbered from 1 unless one is 0.
    ///
    /// In a list with no numbers, a blank line may be an epoch with no stage, or nothing. It is
    /// whichever gives the number of epochs that would `fit` the recording.
    fn numbered(
        &self,
        epoch: Option<usize>,
        label: usize,
        fit: f64,
    ) -> Result<Vec<(f64, String)>, Error> {
        let rows = self.sheet.rows();
        let lines_down = |row: &Row| (row.line() - rows[0].line()) as f64;
        let misfit = |count: f64| (count - fit).abs();
        let blanks_count = rows.last().is_some_and(|last| {
            misfit(lines_down(last) + 1.0) < misfit(rows.len() as f64).min(1.0)
        });
        let mut stages = Vec::new();
        for (row, position) in rows.iter().zip(0..) {
            let number = match epoch {
                Some(column) => self.numbers.read(row, column)?,
                None if blanks_count => lines_down(row),
                None => f64::from(position),
            };
            stages.push((number, row.known(label).to_owned()));
        }
        let first = if stages.iter().any(|&(number, _)| number == 0.0) { 0.0 } else { 1.0 };
        Ok(stages.into_iter().map(|(number, text)| (number - first, text)).collect())
    }

    /// Stages that each start where the one before ends.
    fn end_to_end(&self, duration: usize, label: usize) -> Result<Vec<Annotation>, Error> {
        let mut stages: Vec<Annotation> = Vec::new();
        for row in self.sheet.rows() {
            let onset = stages.last().map_or(0.0, |last| last.onset + last.duration);
            stages.push(Annotation {
                onset,
                duration: self.numbers.read(row, duration)?,
                text: row.known(label).into(),
            });
        }
        Ok(stages)
    }

    fn time(&self, row: &Row, column: Option<usize>) -> Result<Option<Time>, Error> {
        let Some(column) = column.filter(|&column| !row.known(column).is_empty()) else {
            return Ok(None);
        };
        if let Some(moment) = clock_time(row.text(column)) {
            return Ok(Some(Time::Clock(moment)));
        }
        let value = self.numbers.read(row, column)?;
        if let Some(unit) = unix_unit(value) {
            return Ok(Some(Time::Clock(Moment::of_unix(value * unit))));
        }
        let is_milliseconds = self.sheet.is_called(column, &MILLISECONDS);
        let seconds = if is_milliseconds { value / 1000.0 } else { value };
        Ok(Some(Time::Seconds(seconds)))
    }

    /// BIDS has `n/a` for the onset of an event that did not happen. An empty cell is a slip.
    fn check_onsets(
        &self,
        onset: usize,
        label: usize,
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        let is_untimed = |row: &&Row| row.known(onset).is_empty() && !row.known(label).is_empty();
        let untimed = Vec::from_iter(self.sheet.rows().iter().filter(is_untimed));
        if let Some(row) = untimed.iter().find(|row| row.text(onset) != "n/a") {
            let problem = "the event has no onset; fill it in, write n/a, or delete the row";
            return Err(self.sheet.error(row, onset, problem).into());
        }
        if let Some(first) = untimed.first() {
            let (count, line) = (untimed.len(), first.line());
            notes.push(format!(
                "events whose onset is n/a are left out: {count}, the first on line {line}"
            ));
        }
        Ok(())
    }

    /// The rows that have an onset. The first time of day starts `clock`, and later ones advance it.
    fn timed(
        &self,
        [onset, duration, end]: [Option<usize>; 3],
        label: usize,
        target: Target<'_>,
        clock: &mut Option<RunningClock>,
    ) -> Result<Vec<Annotation>, Error> {
        let time_columns = [onset, end];
        let mut since_start = |time: Time| -> Result<f64, Error> {
            match (time, &mut *clock) {
                (Time::Seconds(seconds), _) => Ok(seconds),
                (Time::Clock(moment), Some(running)) => Ok(running.advance_to(moment)),
                (Time::Clock(moment), none) => {
                    Ok(none.insert(RunningClock::starting_at(moment, target)?).advance_to(moment))
                }
            }
        };
        let mut annotations = Vec::new();
        for row in self.sheet.rows() {
            let Some(onset) = self.time(row, onset)? else { continue };
            let onset = since_start(onset)?;
            let end = self.time(row, end)?.map(&mut since_start).transpose()?;
            let duration = match self.time(row, duration)? {
                Some(Time::Seconds(seconds)) => seconds,
                Some(Time::Clock(length)) => length.total_seconds(),
                None => end.map_or(0.0, |end| end - onset),
            };
            annotations.push(Annotation { onset, duration, text: row.known(label).into() });
        }
        let are_times_of_day = clock.as_ref().is_some_and(|clock| clock.first_moment.is_some());
        if !are_times_of_day {
            self.check_are_clear_lengths(&time_columns)?;
        }
        self.check_are_clear_lengths(&[duration])?;
        Ok(annotations)
    }

    fn check_are_clear_lengths(&self, columns: &[Option<usize>]) -> Result<(), Error> {
        for row in self.sheet.rows() {
            for &column in columns.iter().flatten() {
                Moment::check_is_clear_length(row.text(column))
                    .map_err(|problem| self.sheet.error(row, column, problem))?;
            }
        }
        Ok(())
    }
}
