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

/// The names in the last of `lines`; or, if that is a row of units, in the one before, as `name (unit)`.
fn header_of(lines: &[(usize, &str)], delimiter: char) -> Option<Vec<String>> {
    let mut rows = lines.iter().rev().map(|(_, line)| {
        Vec::from_iter(split(
            line.trim_start_matches('#').trim_end_matches([',', ';', '\t']),
            delimiter,
        ))
    });
    let last = rows.next()?;
    let units: Vec<&str> =
        last.iter().map(|cell| cell.trim_matches(['(', ')', '[', ']'])).collect();
    let is_unit = |cell: &&str| UNITS.contains(&&*cell.to_lowercase());
    let has_role = |cells: &[&str]| {
        cells.iter().any(|cell| matches!(roles::of(cell), Role::Time | Role::Label(_)))
    };
    let are_units = |names: &[&str]| {
        2 * units.iter().copied().filter(is_unit).count() > units.len()
            || names.len() > 2 && has_role(names) && !has_role(&last)
    };
    let names = rows.next().filter(|names| names.len() >= units.len() && are_units(names));
    let with_unit = |(index, name): (usize, &str)| match units.get(index) {
        Some(unit) if !unit.is_empty() && matches!(roles::of(name), Role::Time | Role::Channel) => {
            format!("{name} ({unit})")
        }
        _ => name.into(),
    };
    Some(names.map_or_else(
        || last.iter().map(|&name| name.into()).collect(),
        |names| names.into_iter().enumerate().map(with_unit).collect(),
    ))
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

fn first_row(lines: &[(usize, &str)]) -> Option<usize> {
    (0..lines.len()).find(|&at| {
        let own = kinds_of(lines[at].1);
        let (numbers, next) =
            (own.iter().filter(|&&is| is).count(), lines.get(at + 1).map(|(_, line)| line));
        let width = |line: &str| split(line, delimiter_of(line)).count();
        let is_alike = |next: &&str| {
            kinds_of(next).starts_with(&own[..1]) && width(next).abs_diff(width(lines[at].1)) <= 1
        };
        2 * numbers >= own.len() && numbers > 0 && next.is_none_or(is_alike)
    })
}

impl Shape {
    pub(super) fn find(text: &str) -> Result<Self, Error> {
        let lines: Vec<(usize, &str)> = text
            .lines()
            .enumerate()
            .filter(|(_, line)| is_filled(line))
            .take(SEARCH_LINES)
            .collect();
        let first = first_row(&lines)
            .ok_or_else(|| Error::Unreadable("it has no rows that are mostly numbers".into()))?;
        let ((skip, line), above) = (lines[first], first.checked_sub(1).map(|at| lines[at].1));
        // Under a header of one name, commas can only be decimal marks.
        let single = above.is_some_and(|header| delimiter_of(header) == ' ')
            && line.matches(',').count() == 1
            && !line.contains(['.', '\t', ';']);
        let filled = if single { 1 } else { kinds_of(line).len() };
        let delimiter = if single || filled == 1 && delimiter_of(line) == ' ' {
            '\t'
        } else {
            delimiter_of(line)
        };
        if let Some(damaged) = above.filter(|above| {
            filled == 1
                && (above.starts_with(['-', '.'])
                    || above.starts_with(char::is_numeric)
                    || above.starts_with("#N/A")
                    || above.ends_with('!'))
        }) {
            return Err(Error::Unreadable(format!(
                "`{damaged}`, on line {skip}, is neither a number nor a channel's name; correct it"
            )));
        }
        let header = header_of(&lines[..first], delimiter);
        let header =
            header.filter(|names| (filled..=split(line, delimiter).count()).contains(&names.len()));
        let column = |index: usize| {
            lines[first..].iter().filter_map(move |(_, line)| split(line, delimiter).nth(index))
        };
        if header.is_none()
            && delimiter == ','
            && filled == 2
            && column(0).all(|c| !c.contains('.'))
            && column(1).all(|c| c.bytes().all(|b| b.is_ascii_digit()))
        {
            return Err(Error::Unreadable("its commas could separate two channels or mark decimals; add a header row that names the columns".into()));
        }

        let rises = filled > 1
            && column(0).count() > 10
            && column(0).filter_map(number).is_sorted_by(|a, b| a < b);
        let roles: Vec<Role> = match &header {
            Some(names) if names.len() > 1 => names.iter().map(|name| roles::of(name)).collect(),
            _ => (0..filled)
                .map(|index| if index == 0 && rises { Role::Time } else { Role::Channel })
                .collect(),
        };
        let names = header.unwrap_or(vec![String::new(); filled]);
        let (all, has_numbers) =
            (0..roles.len(), |index: usize| column(index).any(|cell| number(cell).is_some()));
        let rank = |index: usize| {
            if let Role::Label(rank) = roles[index] { Some((rank, index)) } else { None }
        };
        let label = all.clone().filter_map(rank).min().map(|(_, index)| index);
        let channels: Vec<usize> =
            all.clone().filter(|&i| roles[i] == Role::Channel && has_numbers(i)).collect();
        let unused = all.clone().filter(|&i| {
            matches!(roles[i], Role::Channel | Role::Record | Role::Label(_))
                && Some(i) != label
                && !channels.contains(&i)
        });
        let set_aside = unused
            .map(|i| if names[i].is_empty() { (i + 1).to_string() } else { names[i].clone() })
            .collect();
        // Dates and clock times give no rate, and are passed over.
        let time = all.clone().find(|&i| roles[i] == Role::Time && has_numbers(i));
        Ok(Self {
            skip,
            delimiter,
            time,
            label,
            subject: roles.iter().position(|&role| role == Role::Subject),
            channels,
            set_aside,
            names,
        })
    }
}
