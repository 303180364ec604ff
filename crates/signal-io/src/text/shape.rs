//! Where a text file's numbers start, and what each column is.

use super::cells::{delimiter_of, is_filled, is_numeric, split};
use super::columns::FirstCells;
use super::named_cells;
use super::preamble::Preamble;
use super::roles::{self, Role};
use crate::moment::{DAY, HOUR};
use crate::stamps::Readings;
use crate::{Error, MAX_CHANNELS, Moment};

pub(super) const SEARCH_LINES: usize = 200;
const UNITS: [&str; 14] =
    ["", "-", "s", "sec", "seconds", "ms", "min", "v", "mv", "uv", "µv", "μv", "%", "a.u."];

#[derive(Default)]
pub(super) struct Shape {
    /// Lines before the first row of numbers.
    pub(super) skip: usize,
    /// The mark between cells. A space stands for any run of spaces.
    pub(super) delimiter: char,
    /// The columns' names, which are all empty if there is no header.
    pub(super) names: Vec<String>,
    pub(super) stated: Preamble,
    pub(super) time: Option<usize>,
    /// The length in seconds of the time column's unit, if it is known.
    pub(super) time_unit: Option<f64>,
    /// Whether the stamps are times of day with no date.
    pub(super) is_daily: bool,
    pub(super) counter: Option<usize>,
    pub(super) markers: Vec<usize>,
    /// Whether each cell starts with its column's name.
    pub(super) has_named_cells: bool,
    /// The column that numbers the faces that a tracker found.
    pub(super) face: Option<usize>,
    pub(super) label: Option<usize>,
    pub(super) subject: Option<usize>,
    /// The column that is 0 where a face tracker lost the face, and wrote zeros for its scores.
    pub(super) success: Option<usize>,
    pub(super) channels: Vec<usize>,
    /// The names of the columns that are not used.
    pub(super) set_aside: Vec<String>,
}

/// A column to read, and what to multiply its numbers by.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub(super) position: usize,
    pub(super) factor: f64,
}

/// A line that is not blank, and its position in the file from 0.
type Line<'a> = (usize, &'a str);

fn has_role(cells: &[&str]) -> bool {
    cells.iter().any(|cell| matches!(roles::of(cell), Role::Time | Role::Label(_)))
}

/// The names in the last of `lines`; or, if that is a row of units, in the one before, as `name (unit)`.
fn header_of(lines: &[Line<'_>], delimiter: char) -> Option<Vec<String>> {
    let mut rows = lines.iter().rev().map(|(_, line)| {
        let line = line.trim_start_matches(['#', '%']).trim_end_matches([',', ';', '\t']);
        Vec::from_iter(split(line, delimiter))
    });
    let last = rows.next()?;
    let above = rows.next().unwrap_or_default();
    let units: Vec<&str> =
        last.iter().map(|cell| cell.trim_matches(['(', ')', '[', ']'])).collect();
    let known_units = units.iter().filter(|cell| UNITS.contains(&&*cell.to_lowercase())).count();
    let names_stand_above = above.len() > 2 && has_role(&above) && !has_role(&last);
    let are_units = 2 * known_units > units.len() || names_stand_above;
    if !are_units || above.len() < units.len() {
        return Some(last.into_iter().map(String::from).collect());
    }
    let with_unit = |(index, name): (usize, &str)| match units.get(index) {
        Some(unit)
            if !unit.is_empty()
                && !name.ends_with([')', ']'])
                && matches!(roles::of(name), Role::Time | Role::Channel) =>
        {
            format!("{name} ({unit})")
        }
        _ => name.into(),
    };
    Some(above.into_iter().enumerate().map(with_unit).collect())
}

fn cells_of(line: &str) -> Vec<&str> {
    // A date and its time are one cell, though a space parts them.
    if !line.contains([',', ';', '\t']) && line.contains(':') && Moment::parse(line).is_some() {
        return vec![line.trim()];
    }
    split(line.trim_end_matches([',', ';', '\t', ' ']), delimiter_of(line)).collect()
}

/// The cells of the first lines, among which is any header.
pub(super) fn first_cells(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| is_filled(line)).take(3).flat_map(cells_of)
}

/// The first line that is mostly numbers, and that resembles both the next line and later ones.
/// Settings such as `Gain,24` resemble each other, but not the later lines.
fn first_row(lines: &[Line<'_>]) -> Option<usize> {
    let width = |line: &str| split(line, delimiter_of(line)).count();
    let starts_with_word = |line: &str| {
        cells_of(line).first().is_some_and(|cell| !cell.is_empty() && !is_numeric(cell))
    };
    (0..lines.len()).find(|&at| {
        let (_, line) = lines[at];
        let cells = cells_of(line);
        let numbers = cells.iter().filter(|cell| is_numeric(cell)).count();
        let words = cells.iter().filter(|cell| !cell.is_empty()).count() - numbers;
        let is_alike = |other: usize| {
            lines.get(other).is_none_or(|(_, other)| {
                starts_with_word(other) == starts_with_word(line)
                    && width(other).abs_diff(width(line)) <= 1
            })
        };
        let later = [1, 2, 3].map(|quarters| at + 1 + (lines.len() - at - 1) * quarters / 4);
        // `2 channels` is no row of a file whose cells are parted by tabs.
        let is_phrase = words > 0
            && !later
                .iter()
                .filter_map(|&index| lines.get(index))
                .all(|(_, later_line)| delimiter_of(later_line) == delimiter_of(line));
        let is_row = numbers > 0 && numbers >= words && !is_phrase || line == "\"\"";
        is_row && is_alike(at + 1) && later.into_iter().any(is_alike)
    })
}

/// The delimiter of the first row of numbers, and how many of its cells are filled.
fn delimiter_and_width(row: &str, is_named_alone: bool) -> (char, usize) {
    // In a column that is named alone, commas can only be decimal marks.
    let is_one_number =
        is_named_alone && row.matches(',').count() == 1 && !row.contains(['.', '\t', ';']);
    let (delimiter, width) = (delimiter_of(row), cells_of(row).len());
    // A single column is not split at spaces, since its name may hold some.
    if is_one_number || (delimiter == ' ' && width == 1) {
        return ('\t', 1);
    }
    (delimiter, width)
}

/// Whether the line above a single column is more like a spoilt number than like a name.
fn is_damaged_number(line: &str) -> bool {
    line.starts_with(['-', '.']) || line.starts_with(char::is_numeric) || line.ends_with('!')
}

/// Whether the last of the lines `above` the rows is a row with a spoilt cell, and neither names nor units.
fn ends_with_damaged_row(above: &[Line<'_>], first_row: Option<&Line<'_>>) -> bool {
    let (Some(((_, last), higher)), Some((_, row))) = (above.split_last(), first_row) else {
        return false;
    };
    let delimiter = delimiter_of(row);
    let width = split(row, delimiter).count();
    let is_as_wide = |line: &str| width > 1 && split(line, delimiter).count() == width;
    let is_figures =
        |cell: &&str| cell.contains(char::is_numeric) && !cell.contains(char::is_alphabetic);
    let figures = Vec::from_iter(split(last, delimiter).filter(is_figures));
    let is_under_names = higher.last().is_some_and(|(_, line)| {
        is_as_wide(line) && !split(line, delimiter).any(|cell| is_figures(&cell))
    });
    // Channels may be numbered, as in `time,1,2`, but not with decimals or signs.
    let has_samples = figures.iter().any(|cell| cell.contains(['.', '-']));
    let is_named = split(last, delimiter)
        .next()
        .is_some_and(|cell| roles::of(cell) != Role::Channel && !cell.is_empty());
    is_as_wide(last) && !figures.is_empty() && !is_named && (is_under_names || has_samples)
}

/// Divides the lines into the device's preamble, the lines that may name the columns, and the rows.
fn divide<'a>(lines: &'a [Line<'a>]) -> Result<(Preamble, &'a [Line<'a>], &'a [Line<'a>]), Error> {
    if let Some(top) = lines.first_chunk()
        && let Some(stated) = Preamble::of_empatica(top.map(|(_, line)| cells_of(line)))
    {
        return Ok((stated, &[], &lines[2..]));
    }
    let mut stated = Preamble::default();
    let mut after_statements = 0;
    let mut rows_start = first_row(lines).ok_or(Error::NoNumbers)?;
    for (index, (_, line)) in lines[..=rows_start].iter().enumerate() {
        // What looks like the first row may be a name and its value.
        if (index < rows_start || cells_of(line).len() <= 2) && stated.read(line) {
            after_statements = index + 1;
        }
    }
    rows_start = rows_start.max(after_statements);
    if ends_with_damaged_row(&lines[after_statements..rows_start], lines.get(rows_start)) {
        rows_start -= 1;
    }
    let is_counts = |(_, line): &Line<'_>| {
        let counts = Vec::from_iter(line.split_whitespace().map(str::parse::<u64>));
        counts.iter().all(|count| count.is_ok() && *count == counts[0])
    };
    let has_counts = stated.has_counts && lines.get(rows_start).is_some_and(is_counts);
    let rows = &lines[rows_start + usize::from(has_counts)..];
    if rows.is_empty() {
        return Err(Error::NoNumbers);
    }
    Ok((stated, &lines[after_statements..rows_start], rows))
}

/// The start in the zone that it was recorded in, if one clock has it in UTC and another in local time.
fn local_start(starts: &[Moment]) -> Option<Moment> {
    let utc = starts.iter().find(|start| start.utc_offset.is_some())?;
    let local = starts.iter().find(|start| start.utc_offset.is_none())?;
    let ahead = local.total_seconds() - utc.instant();
    let ahead = (ahead + 11.0 * HOUR + 60.0).rem_euclid(DAY) - 11.0 * HOUR - 60.0;
    let quarters = (ahead / (HOUR / 4.0)).round() * HOUR / 4.0;
    // An offset of 0 would stand for UTC with the local zone unknown.
    let zoned =
        if quarters == 0.0 { Moment { utc_offset: None, ..*utc } } else { utc.in_zone(quarters) };
    ((ahead - quarters).abs() < 60.0).then_some(zoned)
}

impl Shape {
    pub(super) fn find(text: &str) -> Result<Self, Error> {
        let filled_lines = text.lines().enumerate().filter(|(_, line)| is_filled(line));
        let lines: Vec<Line<'_>> = filled_lines.take(SEARCH_LINES).collect();
        let Some(names) =
            named_cells::shared_names(&Vec::from_iter(lines.iter().map(|line| line.1)))
        else {
            return Self::of_lines(&lines);
        };
        // Such rows are judged as the table that they stand for.
        let tabulated = |&(position, line): &Line<'_>| {
            Some((position, named_cells::values(line, &names)?.join("\t")))
        };
        let header = (0, names.join("\t"));
        let table = Vec::from_iter([header].into_iter().chain(lines.iter().filter_map(tabulated)));
        let shape = Self::of_lines(&Vec::from_iter(table.iter().map(|(at, line)| (*at, &**line))))?;
        Ok(Self { has_named_cells: true, ..shape })
    }

    fn of_lines(lines: &[Line<'_>]) -> Result<Self, Error> {
        let (stated, heading, rows) = divide(lines)?;
        let (skip, row) = rows[0];
        let above = heading.last().map(|&(_, line)| line);
        let is_named_alone = match &stated.names {
            Some(names) => names.len() == 1,
            None => above.is_some_and(|header| delimiter_of(header) == ' '),
        };
        let (delimiter, width) = delimiter_and_width(row, is_named_alone);
        if let Some(damaged) = above.filter(|above| width == 1 && is_damaged_number(above)) {
            return Err(Error::DamagedFirstRow { text: damaged.into(), line: skip });
        }
        let fits = |names: &Vec<String>| {
            // Last columns that are seldom filled may be left off the other rows.
            let may_be_wider = width > 1
                && delimiter != ' '
                && names.first().is_some_and(|name| roles::of(name) == Role::Time);
            names.len() >= width && (may_be_wider || names.len() <= split(row, delimiter).count())
        };
        let header =
            header_of(heading, delimiter).filter(fits).or(stated.names.clone().filter(fits));
        let names = header.clone().unwrap_or(vec![String::new(); width]);
        // A feature table may have far more columns than any signal, and those are not looked at.
        let columns = FirstCells::of(rows, delimiter, names.len().min(2 * MAX_CHANNELS as usize));
        if let (None, ',', [whole, decimals]) = (&header, delimiter, &columns[..])
            && whole.could_be_before_decimals(decimals)
        {
            return Err(Error::AmbiguousCommas);
        }

        let role = |(position, name): (usize, &String)| match (columns.get(position), &header) {
            (None, _) => Role::Channel,
            (Some(only), _) if names.len() == 1 && only.has_numbers() => Role::Channel,
            (Some(cells), None) if position == 0 && cells.rises_like_a_clock() => Role::Time,
            (Some(cells), None) => cells.role(name),
            (Some(cells), Some(_)) => match roles::of(name) {
                Role::Channel if roles::is_digital_port(name, &names) => Role::Record,
                Role::Channel if roles::is_tracking_note(name, &names) => Role::Index,
                Role::Channel => cells.role(name),
                by_name => by_name,
            },
        };
        let roles: Vec<Role> = names.iter().enumerate().map(role).collect();
        let mut shape = Self { skip, delimiter, names, stated, ..Self::default() };
        let tracking_note = |wanted: &str| {
            let position = shape.names.iter().position(|name| name == wanted);
            position.filter(|_| roles::is_tracking_note(wanted, &shape.names))
        };
        (shape.success, shape.face) = (tracking_note("success"), tracking_note("face_id"));
        shape.assign(&roles);
        shape.choose_clock(&roles, &columns);
        Ok(shape)
    }

    /// Sorts the columns into channels, label, subject and unused ones. Clocks are left to `choose_clock`.
    fn assign(&mut self, roles: &[Role]) {
        let label_ranks = roles.iter().enumerate().filter_map(|(position, role)| match role {
            Role::Label(rank) => Some((rank, position)),
            _ => None,
        });
        self.label = label_ranks.min().map(|(_, position)| position);
        for (position, role) in roles.iter().enumerate() {
            match role {
                Role::Channel => self.channels.push(position),
                Role::Subject => self.subject = self.subject.or(Some(position)),
                Role::Time | Role::Index => {}
                Role::Label(_) if self.label == Some(position) => {}
                Role::Marker => self.markers.push(position),
                Role::Counter
                    if self.counter.is_none()
                        && roles::of(&self.names[position]) == Role::Counter =>
                {
                    self.counter = Some(position);
                }
                Role::Record | Role::Counter | Role::Label(_) => {
                    if *role == Role::Counter {
                        self.counter.get_or_insert(position);
                    }
                    let name = &self.names[position];
                    let shown = if name.is_empty() { &(position + 1).to_string() } else { name };
                    self.set_aside.push(shown.clone());
                }
            }
        }
    }

    /// Of several clocks, the first that ticks most often is used.
    fn choose_clock(&mut self, roles: &[Role], columns: &[FirstCells<'_>]) {
        let clocks = columns.iter().enumerate().filter(|&(at, _)| roles[at] == Role::Time);
        let ticks = |cells: &FirstCells<'_>| cells.stamps().chunk_by(|a, b| a == b).count();
        let finest = clocks.rev().max_by_key(|(_, cells)| ticks(cells));
        if let Some((position, cells)) = finest.filter(|(_, cells)| ticks(cells) > 0) {
            self.time = Some(position);
            let by_name =
                if cells.has_numbers() { roles::time_unit(&self.names[position]) } else { None };
            self.time_unit = by_name.or(cells.unit());
            self.is_daily = cells.start().is_some_and(|start| start.day.is_none());
            let starts = columns.iter().zip(roles).filter(|(_, role)| **role == Role::Time);
            let starts = Vec::from_iter(starts.filter_map(|(cells, _)| cells.start()));
            self.stated.start = local_start(&starts).or(cells.start()).or(starts.first().copied());
        }
    }

    /// The columns of the stamps and of the counter, as far as it has them.
    pub(super) fn clock_columns(&self) -> Vec<Column> {
        let positions = self.time.into_iter().chain(self.counter);
        positions.map(|position| Column { position, factor: 1.0 }).collect()
    }

    /// The readings in a parsed row that ends with the [clocks' columns](Self::clock_columns).
    pub(super) fn readings(&self, row: &[f64]) -> Readings {
        let mut from_the_end = row.iter().rev().copied();
        let mut reading =
            |column: Option<usize>| column.and_then(|_| from_the_end.next()).unwrap_or(f64::NAN);
        Readings { count: reading(self.counter), stamp: reading(self.time) }
    }

    /// The number of cells up to the last that is used.
    pub(super) fn used_width(&self) -> usize {
        let used = [self.time, self.label, self.subject, self.channels.last().copied()];
        used.into_iter().flatten().max().map_or(0, |last| last + 1)
    }
}
