//! Where a text file's numbers start, and what each column is.

use std::ops::Range;

use crate::Error;

const SEARCH_LINES: usize = 200;
const TIME: [&str; 9] =
    ["time", "t", "timestamp", "times", "seconds", "sec", "ms", "elapsed", "time_stamp"];
const COUNTERS: [&str; 7] = ["", "index", "sample", "samples", "n", "subject", "unnamed"];

pub(super) struct Shape {
    /// Lines before the first row of numbers.
    skip: usize,
    /// A space stands for any run of them.
    delimiter: char,
    /// All empty if there is no header.
    pub(super) names: Vec<String>,
    pub(super) time: Option<usize>,
    label: Option<usize>,
    pub(super) channels: Vec<usize>,
}

fn split(line: &str, delimiter: char) -> impl Iterator<Item = &str> {
    let cells = line.split(delimiter).filter(move |cell| delimiter != ' ' || !cell.is_empty());
    cells.map(|cell| cell.trim().trim_matches(['"', '\'']))
}

fn number(cell: &str) -> Option<f64> {
    cell.parse().or_else(|_| cell.replace(',', ".").replace('−', "-").parse()).ok()
}

/// Runs of rows with one label.
type Labels = Vec<(Range<usize>, String)>;

impl Shape {
    pub(super) fn find(text: &str) -> Result<Self, Error> {
        let is_filled = |line: &str| line.contains(|c: char| !" \t,;".contains(c));
        let lines: Vec<(usize, &str)> =
            text.lines().enumerate().filter(|(_, l)| is_filled(l)).take(SEARCH_LINES).collect();
        let delimiter =
            |line: &str| "\t;,".chars().find(|&mark| line.contains(mark)).unwrap_or(' ');
        let kinds = |line: &str| {
            split(line.trim_end_matches([',', ';', '\t', ' ']), delimiter(line))
                .map(|c| number(c).is_some())
                .collect::<Vec<_>>()
        };
        let is_data = |at: usize| {
            let own = kinds(lines[at].1);
            let (numbers, next) = (own.iter().filter(|&&is| is).count(), lines.get(at + 1));
            2 * numbers >= own.len()
                && numbers > 0
                && next.is_none_or(|(_, next)| {
                    kinds(next).starts_with(&own[..numbers.min(1)])
                        && kinds(next).len().abs_diff(own.len()) <= 1
                })
        };
        let first = (0..lines.len())
            .find(|&at| is_data(at))
            .ok_or_else(|| Error::Unreadable("it has no rows of numbers".into()))?;
        let ((skip, line), above) =
            (lines[first], first.checked_sub(1).map(|at| lines[at].1.trim_start_matches('#')));
        // Under a header of one name, commas can only be decimal marks.
        let single = above.is_some_and(|header| delimiter(header) == ' ')
            && line.matches(',').count() == 1
            && !line.contains(['.', '\t', ';']);
        let (delimiter, kinds) =
            if single { ('\t', vec![true]) } else { (delimiter(line), kinds(line)) };
        let delimiter = if kinds.len() == 1 && delimiter == ' ' { '\t' } else { delimiter };
        let header = above.map(|line| {
            split(line.trim_end_matches([',', ';', '\t']), delimiter)
                .map(String::from)
                .collect::<Vec<_>>()
        });
        let header = header.filter(|names| names.len() == kinds.len());

        let column = |index: usize| {
            lines[first..].iter().filter_map(move |(_, line)| split(line, delimiter).nth(index))
        };
        if header.is_none()
            && delimiter == ','
            && kinds.len() == 2
            && column(0).all(|c| !c.contains('.'))
            && column(1).all(|c| c.bytes().all(|b| b.is_ascii_digit()))
        {
            return Err(Error::Unreadable("its commas could separate two channels or mark decimals; add a header row that names the columns".into()));
        }
        let names = header.clone().unwrap_or(vec![String::new(); kinds.len()]);
        let word = |index: usize| {
            names[index]
                .split([' ', '(', '[', '_', ':', '/'])
                .next()
                .unwrap_or_default()
                .to_lowercase()
        };
        let called =
            |words: &[&str], index: usize| header.is_some() && words.contains(&&*word(index));
        let rises = kinds.len() > 1
            && column(0).count() > 10
            && column(0).filter_map(number).is_sorted_by(|a, b| a < b);
        let time = (0..kinds.len())
            .find(|&i| called(&TIME, i))
            .or((header.is_none() && rises).then_some(0));
        let label = (0..kinds.len()).find(|&i| called(&delimited::LABEL, i));
        let channels: Vec<usize> = (0..kinds.len())
            .filter(|&i| ![time, label].contains(&Some(i)) && !called(&COUNTERS, i))
            .collect();
        if let Some(&words) =
            channels.iter().find(|&&i| column(i).all(|cell| number(cell).is_none()))
        {
            return Err(Error::Unreadable(format!(
                "column {} holds words; name it `label`, or remove it",
                words + 1
            )));
        }
        // Dates and clock times give no rate, and are passed over.
        Ok(Self { skip, delimiter, time: time.filter(|&i| kinds[i]), label, channels, names })
    }

    /// The numbers of `columns`, and the labels.
    pub(super) fn read(
        &self,
        text: &str,
        columns: &[usize],
        notes: &mut Vec<String>,
    ) -> Result<(Vec<Vec<f64>>, Labels), Error> {
        let (mut values, mut labels, mut cells) =
            (vec![Vec::new(); columns.len()], Labels::new(), Vec::new());
        let lines = text
            .lines()
            .zip(1..)
            .skip(self.skip)
            .filter(|(line, _)| line.contains(|c: char| !" \t,;".contains(c)));
        let mut lines = lines.enumerate().peekable();
        while let Some((row, (line, line_number))) = lines.next() {
            cells.clear();
            cells.extend(split(line, self.delimiter));
            let filled = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
            let cut = filled < self.names.len()
                || columns.iter().any(|&column| matches!(cells[column], "-" | "." | "e"));
            if cut
                && row > 0
                && lines.peek().is_none()
                && !(cells.len() >= self.names.len() && text.ends_with('\n'))
            {
                notes.push(format!(
                    "its last row, line {line_number}, is cut short, and is left out"
                ));
                break;
            }
            let wrong = |column: usize, problem: String| delimited::Error::Cell {
                line: line_number,
                column: (column + 1).to_string(),
                problem,
            };
            if filled > self.names.len() {
                return Err(wrong(
                    self.names.len(),
                    format!("the row has {filled} cells, and the first has {}", self.names.len()),
                )
                .into());
            }
            for (&column, values) in columns.iter().zip(&mut values) {
                let cell = cells.get(column).copied().unwrap_or_default();
                let value = number(cell).filter(|value| value.is_finite());
                values.push(value.ok_or_else(|| {
                    wrong(
                        column,
                        format!(
                            "`{cell}` is not a finite number; correct it, or split the file there"
                        ),
                    )
                })?);
            }
            match (
                self.label.map(|column| cells.get(column).copied().unwrap_or_default()),
                labels.last_mut(),
            ) {
                (Some(label), Some((rows, last))) if last == label => rows.end = row + 1,
                (Some(label), _) => labels.push((row..row + 1, label.into())),
                (None, _) => {}
            }
        }
        Ok((values, labels))
    }
}
