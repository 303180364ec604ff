//! Where a text file's numbers start, and what each column is.

use super::roles::{self, Role};
use crate::Error;

const SEARCH_LINES: usize = 200;
const UNITS: [&str; 14] =
    ["", "-", "s", "sec", "seconds", "ms", "min", "v", "mv", "uv", "µv", "μv", "%", "a.u."];

pub(super) struct Shape {
    /// Lines before the first row of numbers.
    pub(super) skip: usize,
    /// A space stands for any run of them.
    pub(super) delimiter: char,
    /// All empty if there is no header.
    pub(super) names: Vec<String>,
    pub(super) time: Option<usize>,
    pub(super) label: Option<usize>,
    pub(super) subject: Option<usize>,
    pub(super) channels: Vec<usize>,
    /// The names of the columns that are not used.
    pub(super) set_aside: Vec<String>,
}

pub(super) fn split(line: &str, delimiter: char) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let cells = line.split(move |c| {
        quoted ^= c == '"';
        c == delimiter && !quoted
    });
    cells
        .filter(move |cell| delimiter != ' ' || !cell.is_empty())
        .map(|cell| cell.trim().trim_matches(['"', '\'']))
}

pub(super) fn number(cell: &str) -> Option<f64> {
    cell.parse().or_else(|_| cell.replace(',', ".").replace('−', "-").parse()).ok()
}

pub(super) fn is_filled(line: &str) -> bool {
    line.contains(|c: char| !" \t,;\"".contains(c))
}

/// The mark that gives the most numbers. Commas come last in a tie, since they may be decimal ones.
fn delimiter_of(line: &str) -> char {
    let present = ",;\t".chars().filter(|&mark| split(line, mark).nth(1).is_some());
    present.max_by_key(|&mark| split(line, mark).filter_map(number).count()).unwrap_or(' ')
}

/// A line that is not blank, and its position in the file from 0.
type Line<'a> = (usize, &'a str);

fn has_role(cells: &[&str]) -> bool {
    cells.iter().any(|cell| matches!(roles::of(cell), Role::Time | Role::Label(_)))
}

/// The names in the last of `lines`; or, if that is a row of units, in the one before, as `name (unit)`.
fn header_of(lines: &[Line<'_>], delimiter: char) -> Option<Vec<String>> {
    let mut rows = lines.iter().rev().map(|(_, line)| {
        let line = line.trim_start_matches('#').trim_end_matches([',', ';', '\t']);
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
        Some(unit) if !unit.is_empty() && matches!(roles::of(name), Role::Time | Role::Channel) => {
            format!("{name} ({unit})")
        }
        _ => name.into(),
    };
    Some(above.into_iter().enumerate().map(with_unit).collect())
}

/// Whether each cell is a number, up to the last that is filled.
fn kinds_of(line: &str) -> Vec<bool> {
    split(line.trim_end_matches([',', ';', '\t', ' ']), delimiter_of(line))
        .map(|cell| number(cell).is_some())
        .collect()
}

/// The cells of the first lines, among which is any header.
pub(super) fn first_cells(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter(|line| is_filled(line))
        .take(3)
        .flat_map(|line| split(line, delimiter_of(line)))
}

/// The first line that is mostly numbers, and that the next line resembles.
fn first_row(lines: &[Line<'_>]) -> Option<usize> {
    let width = |line: &str| split(line, delimiter_of(line)).count();
    (0..lines.len()).find(|&at| {
        let (_, line) = lines[at];
        let kinds = kinds_of(line);
        let numbers = kinds.iter().filter(|&&is_number| is_number).count();
        let is_alike = |&(_, next): &Line<'_>| {
            kinds_of(next).starts_with(&kinds[..1]) && width(next).abs_diff(width(line)) <= 1
        };
        2 * numbers >= kinds.len() && numbers > 0 && lines.get(at + 1).is_none_or(is_alike)
    })
}

/// The delimiter of the first row of numbers, and how many of its cells are filled.
fn delimiter_and_width(row: &str, above: Option<&str>) -> (char, usize) {
    // Under a header of one name, commas can only be decimal marks.
    let is_one_number = above.is_some_and(|header| delimiter_of(header) == ' ')
        && row.matches(',').count() == 1
        && !row.contains(['.', '\t', ';']);
    match (delimiter_of(row), kinds_of(row).len()) {
        _ if is_one_number => ('\t', 1),
        // The name of a single column may hold spaces.
        (' ', 1) => ('\t', 1),
        found => found,
    }
}

/// Whether the line above a single column is more like a spoilt number than like a name.
fn is_damaged_number(line: &str) -> bool {
    line.starts_with(['-', '.'])
        || line.starts_with(char::is_numeric)
        || line.starts_with("#N/A")
        || line.ends_with('!')
}

/// The first cells of each column.
struct Columns<'a> {
    rows: &'a [Line<'a>],
    delimiter: char,
}

impl Columns<'_> {
    fn cells(&self, position: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().filter_map(move |(_, line)| split(line, self.delimiter).nth(position))
    }

    fn has_numbers(&self, position: usize) -> bool {
        self.cells(position).any(|cell| number(cell).is_some())
    }

    fn always_rises(&self, position: usize) -> bool {
        self.cells(position).count() > 10
            && self.cells(position).filter_map(number).is_sorted_by(|a, b| a < b)
    }

    /// Whether two columns could be the whole and decimal parts of one.
    fn could_be_decimals(&self) -> bool {
        self.delimiter == ','
            && self.cells(0).all(|cell| !cell.contains('.'))
            && self.cells(1).all(|cell| cell.bytes().all(|byte| byte.is_ascii_digit()))
    }
}

impl Shape {
    pub(super) fn find(text: &str) -> Result<Self, Error> {
        let filled_lines = text.lines().enumerate().filter(|(_, line)| is_filled(line));
        let lines: Vec<Line<'_>> = filled_lines.take(SEARCH_LINES).collect();
        let (heading, rows) = lines.split_at(first_row(&lines).ok_or(Error::NoNumbers)?);
        let (skip, row) = rows[0];
        let above = heading.last().map(|&(_, line)| line);
        let (delimiter, width) = delimiter_and_width(row, above);
        if let Some(damaged) = above.filter(|above| width == 1 && is_damaged_number(above)) {
            return Err(Error::DamagedFirstRow { text: damaged.into(), line: skip });
        }
        let possible_widths = width..=split(row, delimiter).count();
        let header =
            header_of(heading, delimiter).filter(|names| possible_widths.contains(&names.len()));
        let columns = Columns { rows, delimiter };
        if header.is_none() && width == 2 && columns.could_be_decimals() {
            return Err(Error::AmbiguousCommas);
        }

        let mut roles = vec![Role::Channel; width];
        if let Some(names) = header.as_ref().filter(|names| names.len() > 1) {
            roles = names.iter().map(|name| roles::of(name)).collect();
        } else if width > 1 && columns.always_rises(0) {
            roles[0] = Role::Time;
        }
        let mut shape = Self {
            skip,
            delimiter,
            names: header.unwrap_or(vec![String::new(); width]),
            time: None,
            label: None,
            subject: None,
            channels: Vec::new(),
            set_aside: Vec::new(),
        };
        shape.assign(&roles, &columns);
        Ok(shape)
    }

    /// Gives each column its job.
    fn assign(&mut self, roles: &[Role], columns: &Columns<'_>) {
        let label_ranks = roles.iter().enumerate().filter_map(|(position, role)| match role {
            Role::Label(rank) => Some((rank, position)),
            _ => None,
        });
        self.label = label_ranks.min().map(|(_, position)| position);
        for (position, role) in roles.iter().enumerate() {
            let has_numbers = columns.has_numbers(position);
            match role {
                Role::Channel if has_numbers => self.channels.push(position),
                // Dates and clock times give no rate, and are passed over.
                Role::Time if has_numbers => self.time = self.time.or(Some(position)),
                Role::Subject => self.subject = self.subject.or(Some(position)),
                Role::Time | Role::Counter => {}
                Role::Label(_) if self.label == Some(position) => {}
                Role::Channel | Role::Record | Role::Label(_) => {
                    let name = &self.names[position];
                    let shown = if name.is_empty() { &(position + 1).to_string() } else { name };
                    self.set_aside.push(shown.clone());
                }
            }
        }
    }
}
