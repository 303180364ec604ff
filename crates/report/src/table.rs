/// A table of text. Columns of numbers are aligned to the right.
#[derive(Debug, Clone)]
pub struct Table {
    pub(crate) caption: Option<String>,
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<Cell>>,
    align_numbers: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Cell {
    pub(crate) text: String,
    /// How strongly HTML tints the cell, from 0 to 1.
    pub(crate) shade: f64,
}

impl Table {
    /// A table with these column names and no rows.
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        let header = header.into_iter().map(|name| name.to_string()).collect();
        Self { caption: None, header, rows: Vec::new(), align_numbers: true }
    }

    /// Sets the line above the table.
    pub fn caption(mut self, caption: impl Into<String>) -> Self {
        self.caption = Some(caption.into());
        self
    }

    /// A list of names and values, after `first`. Those with no value are left out.
    pub fn facts<'a>(
        first: (&str, &str),
        rest: impl IntoIterator<Item = (&'a str, Option<String>)>,
    ) -> Self {
        let mut table = Self::new([first.0, first.1]);
        table.align_numbers = false;
        for (name, value) in rest {
            if let Some(value) = value {
                table = table.row([name, &value]);
            }
        }
        table
    }

    /// Adds a row.
    pub fn row(self, cells: impl IntoIterator<Item = impl ToString>) -> Self {
        self.shaded_row(cells.into_iter().map(|text| (text.to_string(), 0.0)))
    }

    /// Adds several rows.
    pub fn rows<R: IntoIterator<Item: ToString>>(self, rows: impl IntoIterator<Item = R>) -> Self {
        rows.into_iter().fold(self, Self::row)
    }

    /// Adds a row of texts with their shades, padded or cut to the width of the header.
    pub(crate) fn shaded_row(mut self, cells: impl Iterator<Item = (String, f64)>) -> Self {
        let blanks = std::iter::repeat((String::new(), 0.0));
        let cells = cells.chain(blanks).take(self.header.len());
        self.rows.push(cells.map(|(text, shade)| Cell { text, shade }).collect());
        self
    }

    /// For each column, whether it is aligned to the right.
    pub(crate) fn numeric_columns(&self) -> Vec<bool> {
        let is_number = |text: &str| {
            text.is_empty() || text.starts_with(|c: char| c.is_ascii_digit() || "+-–".contains(c))
        };
        // The first column names the rows, even if the names are numbers.
        let is_numeric = |column: usize| {
            self.align_numbers
                && column > 0
                && self.rows.iter().all(|row| is_number(&row[column].text))
        };
        (0..self.header.len()).map(is_numeric).collect()
    }
}
