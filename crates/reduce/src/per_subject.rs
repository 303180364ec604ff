use learn_core::{Error, FeatureTable, Fit, Training, Transform};
use ndarray::Axis;

use crate::Standard;

/// With fewer rows than this, a subject's mean and deviation say more about the rows' classes than about the subject.
pub const LEAST_ROWS_PER_SUBJECT: usize = 8;

/// Scales each subject's rows to mean 0 and deviation 1 in every column.
///
/// Unlike a [`Step`](crate::Step), this learns from test rows too: from their values, and never
/// their labels. A subject's result depends on that subject's rows alone.
pub fn normalise_per_subject(table: &FeatureTable) -> Result<FeatureTable, Error> {
    let subjects =
        table.subjects().filter(|subjects| subjects.find("").is_none()).ok_or(Error::NoSubject)?;
    let mut members = vec![Vec::new(); subjects.names().len()];
    subjects.codes().iter().enumerate().for_each(|(row, &subject)| members[subject].push(row));
    let mut values = table.values().to_owned();
    for (name, rows) in subjects.names().iter().zip(members) {
        let count = separate_rows(rows.iter().map(|&row| &*table.ids()[row]));
        if count < LEAST_ROWS_PER_SUBJECT {
            return Err(Error::TooFewRows { subject: name.clone(), found: count });
        }
        let own = Training::unlabelled(values.select(Axis(0), &rows))?;
        let scaled = Standard::default().fit(&own)?.transform(own.values())?;
        rows.iter().zip(scaled.rows()).for_each(|(&row, new)| values.row_mut(row).assign(&new));
    }
    table.clone().with_values(values)
}

/// The number of rows, less the windows that overlap the last one counted.
fn separate_rows<'a>(ids: impl Iterator<Item = &'a str>) -> usize {
    let mut last = ("", 0.0);
    let is_new = |id: &&'a str| match FeatureTable::split_id(id) {
        (recording, Some(span)) if recording == last.0 && span.start < last.1 => false,
        (recording, span) => {
            last = (recording, span.map_or(0.0, |span| span.end));
            true
        }
    };
    ids.filter(is_new).count()
}
