use std::io::{self, Write};

use delimited::{LABEL, SUBJECT, Sheet, protect};
use ndarray::ArrayView2;

use super::Names;
use super::columns::ID;

pub(super) fn write(out: &mut dyn Write, names: &Names, values: ArrayView2<f64>) -> io::Result<()> {
    // Text is quoted, so that a spreadsheet set for semicolons cannot split a formula out of it.
    let is_plain = |text: &String| !text.contains([';', '\t']);
    let all_text = [&names.columns, &names.ids, &names.labels, &names.subjects];
    let plain = all_text.into_iter().flatten().all(is_plain);
    let style = if plain { csv::QuoteStyle::Necessary } else { csv::QuoteStyle::NonNumeric };
    let mut csv = csv::WriterBuilder::new().quote_style(style).from_writer(out);

    let header = ["id", "label", "subject"].into_iter().chain(names.columns.iter().map(|c| &**c));
    csv.write_record(header.map(|name| protect(name).into_owned()))?;
    for (row, values) in values.rows().into_iter().enumerate() {
        let text =
            [&names.ids, &names.labels, &names.subjects].map(|all| protect(&all[row]).into());
        csv.write_record(text.into_iter().chain(values.iter().map(|value| format!("{value:?}"))))?;
    }
    csv.flush()
}

pub(super) fn parse(text: &str) -> Result<Sheet, delimited::Error> {
    let expected = [&ID[..1], &LABEL[..1], &SUBJECT, &ID[1..], &LABEL[1..]].concat();
    Sheet::parse(text, &expected)
}
