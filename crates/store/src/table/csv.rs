use std::io::{self, Write};

use delimited::{LABEL, Layout, SUBJECT, Sheet};
use ndarray::ArrayView2;

use super::Names;
use super::columns::ID;

pub(super) const LAYOUT: Layout =
    Layout { first: &["id", "label", "subject"], last: &[], optional: &[] };

pub(super) fn write(out: &mut dyn Write, names: &Names, values: ArrayView2<f64>) -> io::Result<()> {
    let header = LAYOUT.header(&names.columns, &[]);
    let row = |row: usize| {
        let text = [&names.ids, &names.labels, &names.subjects].map(|all| all[row].clone());
        text.into_iter()
            .chain(values.row(row).iter().map(|value| ryu::Buffer::new().format(*value).into()))
            .collect()
    };
    delimited::write(out, [header].into_iter().chain((0..values.nrows()).map(row)))
}

pub(super) fn parse(text: &str) -> Result<Sheet, delimited::Error> {
    let expected = [&ID[..1], &LABEL[..1], &SUBJECT, &ID[1..], &LABEL[1..]].concat();
    Sheet::parse(text, &expected)
}
