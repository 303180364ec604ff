use std::path::Path;

use delimited::{Row, SUBJECT, Sheet};

use crate::{Error, Problem};

const MAX_BYTES: u64 = 16 << 20;
const FOLD: [&str; 3] = ["fold", "split", "set"];

/// The pairs in a file of `subject,fold`.
pub fn read_split(path: impl AsRef<Path>) -> Result<Vec<(String, String)>, Error> {
    let path = path.as_ref();
    read(path).map_err(|cause| Problem::Text(cause).at(path))
}

fn read(path: &Path) -> Result<Vec<(String, String)>, delimited::Error> {
    let text = delimited::read_text(path, MAX_BYTES)?;
    let sheet = Sheet::parse(&text, &[&FOLD[..], &SUBJECT].concat());
    let no_header = || delimited::Error::NoHeader { expected: "subject,fold".into() };
    let sheet = match sheet {
        Err(delimited::Error::NoHeader { .. }) => return Err(no_header()),
        other => other?,
    };
    let (subject, fold) =
        sheet.column(&SUBJECT)?.zip(sheet.column(&FOLD)?).ok_or_else(no_header)?;
    let cell = |row: &Row, column| match row.text(column) {
        "" => Err(sheet.error(row, column, "the cell is empty; fill it in or delete the row")),
        text => Ok(text.to_owned()),
    };
    sheet.rows().iter().map(|row| Ok((cell(row, subject)?, cell(row, fold)?))).collect()
}
