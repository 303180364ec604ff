//! A header and its rows, found in text whose delimiter is not known.

mod numbers;

use csv::{ReaderBuilder, StringRecord};
pub use numbers::Numbers;

use crate::Error;
use crate::formula::{protect, unprotect};

/// The header is looked for among this many lines that are not blank.
const HEADER_SEARCH_LINES: usize = 30;
/// The delimiters that are tried. A tie goes to the earlier one.
const DELIMITERS: [u8; 4] = *b",;\t|";
/// What a cell may hold in place of a missing value.
const MISSING_MARKS: [&str; 11] =
    ["", "?", "NA", "N/A", "#N/A", "NaN", "nan", "n/a", "NaT", "<NA>", "--undefined--"];
/// How many of the expected names an error gives as examples.
const EXAMPLE_NAMES: usize = 3;

/// Whether a cell is empty, or holds a mark for a missing value, such as `NA` or `?`.
pub fn is_missing(cell: &str) -> bool {
    MISSING_MARKS.contains(&cell)
}

/// What is wrong with a last row that starts with a [summary's word](is_summary_word).
pub const SUMMARY_ROW: &str =
    "this row seems to sum up the others; delete it, or rename it if it is data";

/// Whether a cell is what a spreadsheet's last row of totals or means is called.
pub fn is_summary_word(cell: &str) -> bool {
    let words = ["total", "totals", "grand total", "sum", "mean", "average", "summe", "gesamt"];
    words.iter().any(|word| is_name(cell, word))
}

/// A header and the rows under it.
#[derive(Debug)]
pub struct Sheet {
    header: Row,
    rows: Vec<Row>,
    delimiter: u8,
}

/// One row of a [`Sheet`].
#[derive(Debug)]
pub struct Row {
    line: usize,
    cells: StringRecord,
}

impl Row {
    /// A row that another format's parser has split into cells.
    pub fn new<S: AsRef<str>>(line: usize, cells: impl IntoIterator<Item = S>) -> Self {
        let mut record = StringRecord::new();
        for cell in cells {
            record.push_field(&protect(cell.as_ref()));
        }
        Self { line, cells: record }
    }

    /// A cell without the space around it. A cell past the row's end is empty.
    pub fn text(&self, column: usize) -> &str {
        unprotect(self.cells.get(column).unwrap_or_default().trim())
    }

    /// A cell's text. It is empty if it holds a mark for a missing value, such as `NA` or `?`.
    pub fn known(&self, column: usize) -> &str {
        let text = self.text(column);
        if is_missing(text) { "" } else { text }
    }

    /// Its line in the file, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).map(|column| self.text(column))
    }

    /// The number of cells, not counting empty ones at the end.
    fn width(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.text(column).is_empty()).map_or(0, |i| i + 1)
    }
}

impl Sheet {
    /// A sheet that another format's parser has split into rows.
    pub fn new(header: Row, rows: Vec<Row>) -> Self {
        Self { header, rows, delimiter: b',' }
    }

    /// Parses `text`. The header, and with it the delimiter, is the line that holds the most
    /// `expected` column names, or failing that the most names of any kind.
    pub fn parse(text: &str, expected: &[&str]) -> Result<Self, Error> {
        let examples = &expected[..expected.len().min(EXAMPLE_NAMES)];
        let no_header = || Error::NoHeader { expected: examples.join(",") };
        let (offset, delimiter) = find_header(text, expected).ok_or_else(no_header)?;
        let mut rows = parse_rows(text, offset, delimiter).filter(|row| row.width() > 0);
        let header = rows.next().ok_or_else(no_header)?;
        // Files joined end to end repeat their header.
        let rows = rows.filter(|row| !row.texts().eq(header.texts()));
        // A table that was copied from a chat or a web page ends with the fence of its code block.
        let rows = rows.filter(|row| row.width() > 1 || row.text(0) != "```").collect();
        let sheet = Self { header, rows, delimiter };
        sheet.check_row_widths()?;
        sheet.check_no_summary()?;
        sheet.check_quotes_close(&text[offset..])?;
        Ok(sheet)
    }

    /// Refuses a row with more cells than the header.
    fn check_row_widths(&self) -> Result<(), Error> {
        let width = self.width();
        if let Some(row) = self.rows.iter().find(|row| row.width() > width) {
            let problem = format!(
                "the row has {} cells, and the header {width}; put quotes around any cell that \
                 holds the separator",
                row.width()
            );
            return Err(self.error(row, width, problem));
        }
        Ok(())
    }

    /// Refuses a row of totals or means at the end, which would pass for one more row of data.
    fn check_no_summary(&self) -> Result<(), Error> {
        let Some((last, earlier)) = self.rows.split_last() else { return Ok(()) };
        let Some(column) = last.texts().position(|cell| !cell.is_empty()) else { return Ok(()) };
        let word = last.text(column);
        let is_figures =
            |cell: &str| !cell.contains(|c: char| c.is_alphabetic() && c != 'e' && c != 'E');
        let is_summary = is_summary_word(word)
            && earlier.len() > 1
            && last.texts().skip(column + 1).all(is_figures)
            && earlier.iter().all(|row| row.text(column) != word);
        if is_summary { Err(self.error(last, column, SUMMARY_ROW)) } else { Ok(()) }
    }

    /// An unclosed quote takes the rest of `text` into one cell of what becomes the last row.
    fn check_quotes_close(&self, text: &str) -> Result<(), Error> {
        if let Some(row) = self.rows.last()
            && let Some(column) = row.texts().position(|cell| cell.contains('\n'))
            && text.matches('"').count() % 2 == 1
        {
            return Err(self.error(row, column, "a quote opens here and never closes"));
        }
        Ok(())
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.header.width()
    }

    /// The row of names.
    pub fn header(&self) -> &Row {
        &self.header
    }

    /// The rows under the header that are not empty.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The column called by the first of `names` that is present, ignoring case, spaces and
    /// punctuation. Two columns with that name are an error.
    pub fn column(&self, names: &[&str]) -> Result<Option<usize>, Error> {
        for name in names {
            let mut found = (0..self.width()).filter(|&i| is_name(self.header.text(i), name));
            match (found.next(), found.next()) {
                (_, Some(second)) => {
                    let problem = format!("there are two `{name}` columns; remove or rename one");
                    return Err(self.error(&self.header, second, problem));
                }
                (Some(column), None) => return Ok(Some(column)),
                (None, None) => {}
            }
        }
        Ok(None)
    }

    /// Whether a column is called by any of `names`, ignoring case, spaces and punctuation.
    pub fn is_called(&self, column: usize, names: &[&str]) -> bool {
        names.iter().any(|name| is_name(self.header.text(column), name))
    }

    /// Works out the decimal mark of `columns`, and gives a reader for their numbers.
    pub fn numbers(&self, columns: &[usize]) -> Result<Numbers<'_>, Error> {
        Numbers::new(self, columns)
    }

    /// An error that points at a cell.
    pub fn error(&self, row: &Row, column: usize, problem: impl Into<String>) -> Error {
        let column = match self.header.text(column) {
            "" => format!("{}", column + 1),
            name => format!("{} ({name})", column + 1),
        };
        Error::Cell { line: row.line, column, problem: problem.into() }
    }
}

/// Whether `cell` is the lower-case `name`, ignoring case, spaces and punctuation.
fn is_name(cell: &str, name: &str) -> bool {
    let letters = cell.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase());
    letters.eq(name.chars().filter(|c| c.is_alphanumeric()))
}

/// The header's byte offset and delimiter.
fn find_header(text: &str, expected: &[&str]) -> Option<(usize, u8)> {
    let mut best = None;
    for (offset, line) in non_blank_lines(text).take(HEADER_SEARCH_LINES) {
        // A line with no delimiter is one cell, which the first of them finds.
        let could_split = |mark: &u8| *mark == DELIMITERS[0] || line.as_bytes().contains(mark);
        for delimiter in DELIMITERS.into_iter().filter(could_split) {
            let Some(row) = parse_rows(line, 0, delimiter).next() else { continue };
            let Some(score) = HeaderScore::of(&row, expected) else { continue };
            if best.is_none_or(|(best_score, _)| score > best_score) {
                best = Some((score, (offset, delimiter)));
            }
        }
    }
    best.map(|(_, found)| found)
}

/// How much a row looks like a header. Fields are compared in this order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct HeaderScore {
    expected_names: usize,
    filled_cells: usize,
}

impl HeaderScore {
    /// `None` unless the row has an expected name, or else several cells and no number.
    fn of(row: &Row, expected: &[&str]) -> Option<Self> {
        let is_expected = |cell: &&str| expected.iter().any(|name| is_name(cell, name));
        let expected_names = row.texts().filter(is_expected).count();
        let filled_cells = row.texts().filter(|cell| !cell.is_empty()).count();
        let has_number = row.texts().any(|cell| cell.replace(',', ".").parse::<f64>().is_ok());
        let could_be_header = expected_names > 0 || (filled_cells > 1 && !has_number);
        could_be_header.then_some(Self { expected_names, filled_cells })
    }
}

/// Each line that is not blank, with its byte offset.
fn non_blank_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    let lines = text.split_inclusive('\n').map(move |line| {
        let start = end;
        end += line.len();
        (start, line)
    });
    lines.filter(|(_, line)| !line.trim().is_empty())
}

/// The rows from byte `offset` on, with lines counted from the start of `text`.
fn parse_rows(text: &str, offset: usize, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    let bytes = text.as_bytes();
    let mut line = 1;
    let mut counted_to = 0;
    // Valid text, read flexibly from memory, gives no errors.
    builder.from_reader(&bytes[offset..]).into_records().flatten().map(move |cells| {
        // A record's position is that of any blank lines before it.
        let before = offset + cells.position().map_or(0, |position| position.byte() as usize);
        let blank_bytes = bytes[before..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        let start = before + blank_bytes;
        line += bytes[counted_to..start].iter().filter(|&&byte| byte == b'\n').count();
        counted_to = start;
        Row { line, cells }
    })
}
