//! Reading the rows of a text file whose shape is known.

use std::ops::Range;

use super::shape::{Shape, is_filled, number, split};
use crate::Error;

pub(super) struct Rows<'a> {
    /// The numbers of each column that was asked for.
    pub(super) values: Vec<Vec<f64>>,
    /// Runs of rows with one label.
    pub(super) labels: Vec<(Range<usize>, &'a str)>,
    pub(super) subject: Option<&'a str>,
    /// The number of the last line, if it was cut short and left out.
    pub(super) cut_short: Option<usize>,
}

pub(super) fn read<'a>(shape: &Shape, text: &'a str, columns: &[usize]) -> Result<Rows<'a>, Error> {
    let mut rows = Rows {
        values: vec![Vec::new(); columns.len()],
        labels: Vec::new(),
        subject: None,
        cut_short: None,
    };
    let (width, mut cells) = (shape.names.len(), Vec::new());
    let mut lines = text
        .lines()
        .zip(1..)
        .skip(shape.skip)
        .filter(|(line, _)| is_filled(line))
        .enumerate()
        .peekable();
    while let Some((row, (line, line_number))) = lines.next() {
        cells.clear();
        cells.extend(split(line, shape.delimiter));
        let filled = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let cut = filled < width
            || columns.iter().any(|&column| matches!(cells[column], "-" | "." | "e"));
        if cut
            && row > 0
            && lines.peek().is_none()
            && !(cells.len() >= width && text.ends_with('\n'))
        {
            rows.cut_short = Some(line_number);
            break;
        }
        let wrong = |column: usize, problem: String| {
            Error::from(delimited::Error::Cell {
                line: line_number,
                column: (column + 1).to_string(),
                problem,
            })
        };
        if filled > width {
            return Err(wrong(
                width,
                format!("the row has {filled} cells, and the first has {width}"),
            ));
        }
        let cell = |column: usize| cells.get(column).copied().unwrap_or_default();
        for (&column, values) in columns.iter().zip(&mut rows.values) {
            let unusable = || {
                wrong(
                    column,
                    format!(
                        "`{}` is not a finite number; correct it, or split the file there",
                        cell(column)
                    ),
                )
            };
            values
                .push(number(cell(column)).filter(|value| value.is_finite()).ok_or_else(unusable)?);
        }
        if let Some(column) = shape
            .subject
            .filter(|&c| !cell(c).is_empty() && *rows.subject.get_or_insert(cell(c)) != cell(c))
        {
            return Err(wrong(
                column,
                "another subject starts here; save each subject's rows in a file of their own"
                    .into(),
            ));
        }
        match (shape.label.map(cell), rows.labels.last_mut()) {
            (Some(label), Some((run, last))) if *last == label => run.end = row + 1,
            (Some(label), _) => rows.labels.push((row..row + 1, label)),
            (None, _) => {}
        }
    }
    Ok(rows)
}
