use std::io::{self, Write};

use crate::formula::protect;

/// Writes rows as CSV in which text stays text when a spreadsheet opens it.
pub fn write(out: &mut dyn Write, rows: impl Iterator<Item = Vec<String>>) -> io::Result<()> {
    write_with(b',', out, rows)
}

/// Writes rows as [`write()`] does, but with tabs between the cells.
pub fn write_tabbed(
    out: &mut dyn Write,
    rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    write_with(b'\t', out, rows)
}

fn write_with(
    delimiter: u8,
    out: &mut dyn Write,
    rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    for row in rows {
        // A spreadsheet set for semicolons or tabs could split a formula out of unquoted text.
        let plain = !row.iter().flat_map(|cell| cell.bytes()).any(|byte| b";\t".contains(&byte));
        let style = if plain { csv::QuoteStyle::Necessary } else { csv::QuoteStyle::NonNumeric };
        let mut line = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .quote_style(style)
            .from_writer(Vec::new());
        for cell in &row {
            line.write_field(&*protect(cell))?;
        }
        line.write_record(None::<&str>)?;
        let bytes = line.into_inner().map_err(|error| error.into_error())?;
        out.write_all(&bytes)?;
    }
    Ok(())
}
