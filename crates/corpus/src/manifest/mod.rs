//! A list of recordings: `path,label[,subject][,session][,start,end][,rate][,annotations]`.
//! In place of `path` there may be a column of files for each modality.

mod files;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use delimited::{Error, Numbers, Row, Sheet};
use signal_io::Moment;

use crate::Entry;
use crate::modality::column_key;
use crate::span::SharedFile;

const MAX_BYTES: u64 = 256 << 20;
const PATH: [&str; 4] = ["path", "filepath", "file", "filename"];
const RATE: [&str; 3] = ["rate", "sample rate", "sampling rate"];
const UTC_OFFSET: [&str; 1] = ["utc offset"];
const START: [&str; 4] = ["start", "start time", "start s", "onset"];
const END: [&str; 5] = ["end", "end time", "end s", "stop", "offset"];
/// The file endings that are tried, in this order, for a path that has none.
const ENDINGS: [&str; 12] =
    ["hea", "vhdr", "set", "edf", "bdf", "wav", "flac", "mp3", "mat", "npy", "csv", "txt"];
const MAX_NOTE_COLUMNS: usize = 8;
/// Whether a file is a manifest is told from this many lines.
const HEAD_LINES: usize = 100;

/// The id of the file that a cell names, if that is in `folder`.
fn existing(folder: &Path, cell: &str) -> Option<String> {
    let id = cell.replace('\\', "/");
    // A WFDB record is opened by its header, whichever of its files is named.
    let record =
        id.strip_suffix(".dat").or(id.strip_suffix(".mat")).map(|stem| format!("{stem}.hea"));
    let with_endings = ENDINGS.iter().map(|ending| format!("{id}.{ending}"));
    let mut candidates = record.into_iter().chain([id.clone()]).chain(with_endings);
    candidates.find(|candidate| folder.join(candidate).is_file())
}

/// The sheet, and its column of paths.
fn parse(text: &str, folder: &Path) -> Result<(Sheet, usize), Error> {
    let expected = [&PATH[..1], &["label", "subject", "rate"], &PATH[1..]].concat();
    let with_header = missing_header(text, folder).map(|header| format!("{header}\n{text}"));
    let sheet = Sheet::parse(with_header.as_deref().unwrap_or(text), &expected)?;
    let no_path = || Error::NoHeader { expected: "path,label,subject".into() };
    // One column of files beside numbers is more likely a feature table's ids.
    let path = sheet.column(&PATH)?.or_else(|| match files::columns(&sheet, folder)[..] {
        [only] if spare_numbers(&sheet).is_empty() => Some(only),
        [first, _, ..] => Some(first),
        _ => None,
    });
    Ok((sheet, path.ok_or_else(no_path)?))
}

/// The header that a list of paths and labels lacks, if its first row already names a file.
fn missing_header(text: &str, folder: &Path) -> Option<String> {
    let first =
        text.lines().find(|line| !line.trim().is_empty())?.trim_end_matches([',', ';', '\t']);
    let delimiter = ",;\t".chars().find(|&mark| first.contains(mark))?;
    let [path, _label] = first.split(delimiter).collect::<Vec<_>>()[..] else { return None };
    let path = path.trim_matches([' ', '"']);
    let is_name = PATH.iter().any(|name| name.eq_ignore_ascii_case(path));
    if is_name {
        return None;
    }
    let id = existing(folder, path)?;
    // A signal's first sample, or a column's name, might be some table's name by chance.
    (id == path || !signal_io::is_table_name(&id)).then(|| format!("path{delimiter}label"))
}

/// The named columns of numbers that a manifest has no use for.
fn spare_numbers(sheet: &Sheet) -> Vec<&str> {
    let others = ["", "id", "fold", "split", "duration"];
    let roles = [
        &PATH[..],
        &delimited::LABEL,
        &delimited::SUBJECT,
        &delimited::SESSION,
        &RATE,
        &UTC_OFFSET,
        &START,
        &END,
        &others,
    ]
    .concat();
    let is_numeric = |&i: &usize| {
        sheet.rows().first().is_some_and(|row| row.text(i).replace(',', ".").parse::<f64>().is_ok())
    };
    let is_unused = |&i: &usize| !sheet.is_called(i, &roles) && !files::is_rate_column(sheet, i);
    let spare = (0..sheet.width()).filter(is_unused).filter(is_numeric);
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
    let folder = path.with_file_name("");
    let head = text.split_inclusive('\n').take(HEAD_LINES).map(str::len).sum();
    let Ok((sheet, column)) = parse(&text[..head], &folder) else { return false };
    let exists = |row: &Row| folder.join(row.text(column).replace('\\', "/")).is_file();
    match spare_numbers(&sheet).len() {
        0 => true,
        count => count <= MAX_NOTE_COLUMNS && sheet.rows().iter().any(exists),
    }
}

/// Reads the cells that hold numbers.
struct Cells<'a> {
    sheet: &'a Sheet,
    numbers: Numbers<'a>,
    rate: Option<usize>,
    start: Option<usize>,
    end: Option<usize>,
    duration: Option<usize>,
}

impl<'a> Cells<'a> {
    fn new(sheet: &'a Sheet) -> Result<Self, Error> {
        let rate = sheet.column(&RATE)?;
        // A column of dates, or of words such as `early`, says nothing of a span.
        let holds_times = |&column: &usize| {
            let first =
                sheet.rows().iter().map(|row| row.known(column)).find(|cell| !cell.is_empty());
            let is_time = |text: &str| {
                Moment::parse(text).map_or(
                    !text.contains(['-', '/']) && text.starts_with(|c: char| !c.is_alphabetic()),
                    |moment| moment.day < Some(365),
                )
            };
            first.is_none_or(is_time)
        };
        let mut start = sheet.column(&START)?.filter(holds_times);
        // An `offset` is an end only beside an `onset`.
        let is_end = |&column: &usize| start.is_some() || !sheet.is_called(column, &["offset"]);
        let end = sheet.column(&END)?.filter(holds_times).filter(is_end);
        let duration = sheet
            .column(&["duration"])?
            .filter(|column| start.is_some() && end.is_none() && holds_times(column));
        if end.is_none() && duration.is_none() {
            start = None;
        }
        let is_plain =
            |&column: &usize| sheet.rows().iter().all(|row| !row.text(column).contains(':'));
        let rates = (0..sheet.width()).filter(|&column| files::is_rate_column(sheet, column));
        let numeric = [rate, start, end, duration].into_iter().flatten().chain(rates);
        let plain: Vec<usize> = numeric.filter(is_plain).collect();
        Ok(Self { sheet, numbers: sheet.numbers(&plain)?, rate, start, end, duration })
    }

    fn rate(&self, row: &Row, column: Option<usize>) -> Result<Option<f64>, Error> {
        let Some(column) = filled(row, column) else { return Ok(None) };
        match self.numbers.read(row, column)? {
            hertz if hertz > 0.0 => Ok(Some(hertz)),
            _ => Err(self.sheet.error(row, column, "a rate must be above 0 Hz")),
        }
    }

    /// Seconds, or a time such as `00:01:02.5` or audformat's `0 days 00:01:02.5`.
    fn time(&self, row: &Row, column: Option<usize>) -> Result<Option<f64>, Error> {
        let Some(column) = filled(row, column) else { return Ok(None) };
        let text = row.text(column);
        let wrong = |problem: &str| self.sheet.error(row, column, problem);
        Moment::check_is_clear_length(text).map_err(wrong)?;
        let seconds = match Moment::parse(text) {
            Some(time) => time.total_seconds(),
            None if text == "0 days" => 0.0,
            None => self.numbers.read(row, column)?,
        };
        if seconds < 0.0 { Err(wrong("a time cannot be negative")) } else { Ok(Some(seconds)) }
    }

    /// The span of its file that a row stands for, or `None` if the row stands for the whole file.
    fn span(&self, row: &Row) -> Result<Option<Range<f64>>, Error> {
        let start = self.time(row, self.start)?;
        let duration = self.time(row, self.duration)?;
        let end =
            self.time(row, self.end)?.or(duration.map(|seconds| start.unwrap_or(0.0) + seconds));
        if let (Some(column), None, Some(_)) = (self.start, start, end) {
            return Err(self.sheet.error(
                row,
                column,
                "the span has an end and no start; fill it in",
            ));
        }
        let span = start.unwrap_or(0.0)..end.unwrap_or(f64::INFINITY);
        if span.is_empty()
            && let Some(column) = self.end.or(self.duration)
        {
            return Err(self.sheet.error(row, column, "the end must come after the start"));
        }
        Ok((span != (0.0..f64::INFINITY)).then_some(span))
    }
}

fn filled(row: &Row, column: Option<usize>) -> Option<usize> {
    column.filter(|&column| !row.known(column).is_empty())
}

fn utc_offset(sheet: &Sheet, row: &Row, column: usize) -> Result<f64, Error> {
    let wrong = || sheet.error(row, column, "write the offset from UTC as `+01:00`, or in hours");
    Moment::parse_zone(row.text(column)).ok_or_else(wrong)
}

pub(crate) fn entries(
    manifest: &Path,
    notes: &mut Vec<String>,
    spare: &mut Vec<String>,
) -> Result<Vec<Entry>, Error> {
    let folder = manifest.parent().unwrap_or(Path::new(""));
    let (sheet, path) = parse(&delimited::read_text(manifest, MAX_BYTES)?, folder)?;
    let label = sheet.column(&delimited::LABEL)?;
    let subject = sheet.column(&delimited::SUBJECT)?;
    let session = sheet.column(&delimited::SESSION)?;
    let annotations = sheet.column(&files::ANNOTATIONS)?;
    let zone = sheet.column(&UTC_OFFSET)?;
    let cells = Cells::new(&sheet)?;
    if let (Some(start), None) = (sheet.column(&START)?, cells.start) {
        let name = sheet.header().text(start);
        notes.push(format!(
            "In {}, `{name}` cuts no span, which needs a start and an end in seconds.",
            manifest.display()
        ));
    }
    spare.extend(spare_numbers(&sheet).into_iter().map(String::from));
    // A session that goes by another name stays a column of that name too.
    let plain_session = session.filter(|&column| sheet.is_called(column, &["session"]));
    let roles =
        [Some(path), label, subject, plain_session, annotations, zone, cells.start, cells.end];
    let others =
        Vec::from_iter((0..sheet.width()).filter(|&column| !roles.contains(&Some(column))));

    let mut file_columns = files::columns(&sheet, folder);
    file_columns.retain(|&column| column != path);
    file_columns.insert(0, path);
    let keys =
        Vec::from_iter(file_columns.iter().map(|&column| column_key(sheet.header().text(column))));

    let mut shared: HashMap<_, Arc<SharedFile>> = HashMap::new();
    let mut entries = Vec::new();
    for row in sheet.rows() {
        let text =
            |column: Option<usize>| filled(row, column).map(|column| row.text(column).to_owned());
        let attribute =
            |&column: &usize| (sheet.header().text(column).into(), row.known(column).into());
        let rate_of = |column: usize| {
            let fallback = if column == path { cells.rate } else { None };
            cells.rate(row, files::rate_column(&sheet, column).or(fallback))
        };
        let modalities = files::of_row(&sheet, row, &file_columns, folder, rate_of)?;
        // A row is named after the first file that it has.
        let Some(first) = keys.iter().find_map(|key| modalities.get(key)?.clone()) else {
            return Err(sheet.error(row, path, "the cell is empty; fill it in or delete the row"));
        };
        let id = first.name;
        let entry = Entry {
            label: text(label),
            subject: text(subject),
            session: text(session),
            attributes: others.iter().map(attribute).collect(),
            rate: first.rate,
            utc_offset: filled(row, zone)
                .map(|column| utc_offset(&sheet, row, column))
                .transpose()?,
            modalities,
            own_modality: Some(keys[0].clone()),
            annotations: text(annotations)
                .map(|cell| Arc::new(folder.join(cell.replace('\\', "/"))) as _),
            ..Entry::new(id.clone(), folder.join(&id))
        };
        entries.push(match cells.span(row)? {
            Some(seconds) => entry.with_span(
                seconds,
                shared.entry((id, text(cells.rate), text(annotations))).or_default().clone(),
            ),
            None => entry,
        });
    }
    Ok(entries)
}
