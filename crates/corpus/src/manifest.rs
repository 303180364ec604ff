//! A list of recordings: `path,label[,subject][,rate]`.

use std::path::Path;

use delimited::{Error, Sheet};

use crate::Entry;

const MAX_BYTES: u64 = 256 << 20;
const PATH: [&str; 4] = ["path", "filepath", "file", "filename"];
const RATE: [&str; 3] = ["rate", "sample rate", "sampling rate"];
const MAX_NOTE_COLUMNS: usize = 8;

fn parse(text: &str) -> Result<(Sheet, usize), Error> {
    let expected = [&PATH[..1], &["label", "subject", "rate"], &PATH[1..]].concat();
    let sheet = Sheet::parse(text, &expected)?;
    let no_path = || Error::NoHeader { expected: "path,label,subject".into() };
    let path = sheet.column(&PATH)?.ok_or_else(no_path)?;
    Ok((sheet, path))
}

/// Whether `text` is a manifest, as against a feature table.
///
/// Tools also call a table's ids `file` or `path`, so a manifest is told by having few other
/// columns of numbers: a handful (age, duration) beside `path`, and none beside its synonyms.
pub fn is_manifest(text: &str) -> bool {
    let head = text.split_inclusive('\n').take(100).map(str::len).sum();
    let Ok((sheet, _)) = parse(&text[..head]) else { return false };
    let column = |names: &[&str]| sheet.column(names).ok().flatten();
    let roles = [&delimited::LABEL[..], &delimited::SUBJECT, &RATE].map(column);
    let is_numeric = |i: usize| {
        sheet.rows().first().is_some_and(|r| r.text(i).replace(',', ".").parse::<f64>().is_ok())
    };
    let others = (0..sheet.width()).filter(|&i| !roles.contains(&Some(i)));
    let numeric = others.filter(|&i| !sheet.header().text(i).is_empty() && is_numeric(i)).count();
    numeric <= if column(&["path"]).is_some() { MAX_NOTE_COLUMNS } else { 0 }
}

pub(crate) fn entries(manifest: &Path) -> Result<Vec<Entry>, Error> {
    let (sheet, path) = parse(&delimited::read_text(manifest, MAX_BYTES)?)?;
    let label = sheet.column(&delimited::LABEL)?;
    let subject = sheet.column(&delimited::SUBJECT)?;
    let rate = sheet.column(&RATE)?;
    let numbers = sheet.numbers(rate.as_slice())?;
    let folder = manifest.parent().unwrap_or(Path::new(""));

    let entry = |row: &delimited::Row| {
        let filled = |column: Option<usize>| column.filter(|&c| !row.text(c).is_empty());
        let id = row.text(path).replace('\\', "/");
        if id.is_empty() {
            return Err(sheet.error(row, path, "the cell is empty; fill it in or delete the row"));
        }
        let rate = filled(rate).map(|column| match numbers.read(row, column)? {
            hertz if hertz > 0.0 => Ok(hertz),
            _ => Err(sheet.error(row, column, "a rate must be above 0 Hz")),
        });
        Ok(Entry {
            label: filled(label).map(|column| row.text(column).into()),
            subject: filled(subject).map(|column| row.text(column).into()),
            rate: rate.transpose()?,
            ..Entry::new(id.trim_start_matches("./").into(), folder.join(&id))
        })
    };
    sheet.rows().iter().map(entry).collect()
}
