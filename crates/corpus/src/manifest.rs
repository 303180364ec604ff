//! A list of recordings: `path,label[,subject][,session][,rate][,annotations]`.

use std::path::Path;
use std::sync::Arc;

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

/// The named columns of numbers that a manifest has no use for.
fn spare_numbers(sheet: &Sheet) -> Vec<&str> {
    let roles = [
        &PATH[..],
        &delimited::LABEL,
        &delimited::SUBJECT,
        &RATE,
        &["", "id", "session", "fold", "split"],
    ]
    .concat();
    let is_numeric = |&i: &usize| {
        sheet.rows().first().is_some_and(|row| row.text(i).replace(',', ".").parse::<f64>().is_ok())
    };
    let spare = (0..sheet.width()).filter(|&i| !sheet.is_called(i, &roles)).filter(is_numeric);
    spare.map(|i| sheet.header().text(i)).collect()
}

/// Whether the file at `path` is a manifest, as against a feature table or a signal. Only its start
/// is read.
///
/// Tools also call a table's ids `file` or `path`, and manifests carry notes such as an age. So it
/// is a manifest if it has no other numbers, or has a few and names a file that exists.
pub(crate) fn is_manifest(path: &Path) -> bool {
    let Ok(text) = signal_io::start_of_text(&(Arc::new(path.to_path_buf()) as _)) else {
        return false;
    };
    let head = text.split_inclusive('\n').take(100).map(str::len).sum();
    let Ok((sheet, column)) = parse(&text[..head]) else { return false };
    let exists = |row: &delimited::Row| {
        path.with_file_name("").join(row.text(column).replace('\\', "/")).is_file()
    };
    match spare_numbers(&sheet).len() {
        0 => true,
        count => count <= MAX_NOTE_COLUMNS && sheet.rows().iter().any(exists),
    }
}

pub(crate) fn entries(manifest: &Path, notes: &mut Vec<String>) -> Result<Vec<Entry>, Error> {
    let (sheet, path) = parse(&delimited::read_text(manifest, MAX_BYTES)?)?;
    let label = sheet.column(&delimited::LABEL)?;
    let subject = sheet.column(&delimited::SUBJECT)?;
    let session = sheet.column(&["session"])?;
    let rate = sheet.column(&RATE)?;
    let annotations = sheet.column(&["annotations", "hypnogram"])?;
    let numbers = sheet.numbers(rate.as_slice())?;
    if let spare @ [_, ..] = &spare_numbers(&sheet)[..] {
        notes.push(format!(
            "{} is read as a list of recordings, so these columns are not features: {}. To use them as \
             features instead, rename its `{}` column to `id`.",
            manifest.display(),
            spare.join(", "),
            sheet.header().text(path),
        ));
    }
    let roles = [Some(path), label, subject, session, annotations];
    let others =
        Vec::from_iter((0..sheet.width()).filter(|&column| !roles.contains(&Some(column))));
    let attribute = |row: &delimited::Row, column| {
        (sheet.header().text(column).into(), row.known(column).into())
    };
    let folder = manifest.parent().unwrap_or(Path::new(""));

    let entry = |row: &delimited::Row| {
        let filled = |column: Option<usize>| column.filter(|&c| !row.known(c).is_empty());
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
            session: filled(session).map(|column| row.text(column).into()),
            attributes: others.iter().map(|&column| attribute(row, column)).collect(),
            rate: rate.transpose()?,
            annotations: filled(annotations)
                .map(|column| Arc::new(folder.join(row.text(column).replace('\\', "/"))) as _),
            ..Entry::new(id.trim_start_matches("./").into(), folder.join(&id))
        })
    };
    sheet.rows().iter().map(entry).collect()
}
