use csv::{ReaderBuilder, StringRecord};

use crate::formula::{protect, unprotect};
use crate::{Error, Numbers};

/// The header is looked for among this many lines that are not blank.
const HEADER_SEARCH_LINES: usize = 30;

/// A header and the rows under it.
#[derive(Debug)]
pub struct Sheet {
    header: Row,
    rows: Vec<Row>,
    pub(crate) delimiter: u8,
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
        cells.into_iter().for_each(|cell| record.push_field(&protect(cell.as_ref())));
        Self { line, cells: record }
    }

    /// A cell without the space around it. A cell past the row's end is empty.
    pub fn text(&self, column: usize) -> &str {
        unprotect(self.cells.get(column).unwrap_or_default().trim())
    }

    /// A cell's text, or nothing if it holds a mark for a missing value, such as `NA` or `?`.
    pub fn known(&self, column: usize) -> &str {
        let marks = ["?", "NA", "N/A", "#N/A", "NaN", "nan", "n/a"];
        Some(self.text(column)).filter(|text| !marks.contains(text)).unwrap_or_default()
    }

    /// Its line in the file, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).map(|column| self.text(column))
    }

    /// Cells up to the last that is not empty.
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
        let no_header =
            || Error::NoHeader { expected: expected[..expected.len().min(3)].join(",") };
        let (offset, delimiter) = find_header(text, expected).ok_or_else(no_header)?;
        let mut rows = rows(text, offset, delimiter).filter(|row| row.width() > 0);
        let header = rows.next().ok_or_else(no_header)?;
        // Files joined end to end repeat their header.
        let rows = rows.filter(|row| !row.texts().eq(header.texts())).collect();
        let sheet = Self { header, rows, delimiter };

        let width = sheet.width();
        if let Some(row) = sheet.rows.iter().find(|row| row.width() > width) {
            let problem = format!(
                "the row has {} cells, and the header {width}; put quotes around any cell that \
                 holds the separator",
                row.width()
            );
            return Err(sheet.error(row, width, problem));
        }
        let runs_on = |row: &Row| row.texts().position(|cell| cell.contains('\n'));
        if let Some((row, column)) = sheet.rows.last().and_then(|row| Some((row, runs_on(row)?)))
            && text[offset..].matches('"').count() % 2 == 1
        {
            return Err(sheet.error(row, column, "a quote opens here and never closes"));
        }
        Ok(sheet)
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
    /// punctuation. A name that stands twice is an error.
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

    /// Settles the decimal mark of `columns`, and gives a reader for them.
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

fn is_name(cell: &str, name: &str) -> bool {
    let letters = cell.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase());
    letters.eq(name.chars().filter(|c| c.is_alphanumeric()))
}

/// The header's byte offset and delimiter.
fn find_header(text: &str, expected: &[&str]) -> Option<(usize, u8)> {
    let mut end = 0;
    let lines = text.split_inclusive('\n').map(|line| {
        end += line.len();
        (end - line.len(), line)
    });
    let mut best = None;
    for (offset, line) in lines.filter(|(_, l)| !l.trim().is_empty()).take(HEADER_SEARCH_LINES) {
        for delimiter in *b",;\t|" {
            let Some(row) = rows(line, 0, delimiter).next() else { continue };
            let known =
                row.texts().filter(|c| expected.iter().any(|name| is_name(c, name))).count();
            let numbers =
                row.texts().filter(|c| c.replace(',', ".").parse::<f64>().is_ok()).count();
            let names = row.texts().filter(|cell| !cell.is_empty()).count();
            let score = (known, names);
            if (known > 0 || numbers == 0 && names > 1) && best.is_none_or(|(s, _)| score > s) {
                best = Some((score, (offset, delimiter)));
            }
        }
    }
    best.map(|(_, found)| found)
}

fn rows(text: &str, offset: usize, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    let bytes = text.as_bytes();
    let (mut line, mut counted) = (1, 0);
    // Valid text, read flexibly from memory, gives no errors.
    builder.from_reader(&bytes[offset..]).into_records().flatten().map(move |cells| {
        // A record's position is that of any blank lines before it.
        let before = offset + cells.position().map_or(0, |position| position.byte() as usize);
        let start = before + bytes[before..].iter().take_while(|b| b"\r\n".contains(b)).count();
        line += bytes[counted..start].iter().filter(|&&byte| byte == b'\n').count();
        counted = start;
        Row { line, cells }
    })
}
