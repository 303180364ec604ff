//! The numbers in a sheet's cells.

use super::{Row, Sheet};
use crate::Error;

/// Reads a sheet's numbers, with the one decimal mark that they all use.
#[derive(Debug)]
pub struct Numbers<'a> {
    sheet: &'a Sheet,
    decimal_comma: bool,
}

impl<'a> Numbers<'a> {
    pub(super) fn new(sheet: &'a Sheet, columns: &[usize]) -> Result<Self, Error> {
        let cells = || {
            let rows = sheet.rows().iter();
            rows.flat_map(|row| columns.iter().map(move |&column| (row, column, row.text(column))))
        };
        let mut with_commas = cells().filter(|(.., text)| text.contains(',')).peekable();
        let first_with_comma = with_commas.peek().copied();
        let decimal_comma =
            first_with_comma.is_some() && !cells().any(|(.., text)| text.contains('.'));
        // Semicolons settle it: spreadsheets use them only where the comma is the decimal mark.
        if let Some((row, column, text)) = first_with_comma
            && decimal_comma
            && sheet.delimiter != b';'
            && with_commas.all(|(.., text)| could_be_thousands(text))
        {
            let problem = format!(
                "the comma in `{text}` could mark decimals or thousands; write numbers with a \
                 decimal point and no thousands separator"
            );
            return Err(sheet.error(row, column, problem));
        }
        Ok(Self { sheet, decimal_comma })
    }

    /// The finite number in a cell.
    pub fn read(&self, row: &Row, column: usize) -> Result<f64, Error> {
        let text = row.text(column);
        let value = text.parse().or_else(|_| {
            let text = text.replace('−', "-");
            if self.decimal_comma { text.replace(',', ".").parse() } else { text.parse::<f64>() }
        });
        if let Ok(value) = value
            && value.is_finite()
        {
            return Ok(value);
        }
        let problem = if text.is_empty() {
            "the cell is empty; fill it in or delete the row".into()
        } else if text.contains(',') {
            format!(
                "`{text}` is not a number; use one decimal mark throughout, and no thousands \
                 separator"
            )
        } else {
            format!("`{text}` is not a finite number; correct it or delete the row")
        };
        Err(self.sheet.error(row, column, problem))
    }
}

/// Whether the commas are placed as thousands separators would be, as in `44,100`.
fn could_be_thousands(text: &str) -> bool {
    let is_leading_group = |group: &str| (1..=3).contains(&group.len()) && !group.starts_with('0');
    let is_three_digits =
        |group: &str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = text.trim_start_matches(['-', '+']).split(',');
    groups.next().is_some_and(is_leading_group) && groups.all(is_three_digits)
}
